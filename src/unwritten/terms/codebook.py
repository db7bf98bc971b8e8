"""The codes by which an index stands for its frames."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.groups import sums_by_label, unit_length
from unwritten.parallel import side_by_side, spread
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices
from unwritten.terms.index import CODES, POOLED, Codes, Index, pooled, stored

_FRAMES_A_CODE, _ROUNDS, _BLOCK = 25, 5, 4096


def _nearest_codes(codebook: Frames, frames: NDArray[np.int8]) -> Codes:
    vectors = pooled(frames.astype(np.float32))
    return np.asarray((vectors @ codebook.T).argmax(axis=1), np.uint16)


def _blocks(frames: NDArray[np.int8]) -> list[NDArray[np.int8]]:
    return np.split(frames, range(POOLED * _BLOCK, len(frames), POOLED * _BLOCK))


def _learn_codebook(frames: NDArray[np.int8], jobs: int | None) -> Frames:
    """Spherical k-means on a sample."""
    chosen = np.random.default_rng(0).permutation(-(-len(frames) // POOLED))
    rows = POOLED * chosen[: CODES * _FRAMES_A_CODE, None] + np.arange(POOLED)
    sample = frames.take(rows.ravel(), axis=0, mode="clip")
    vectors = pooled(sample.astype(np.float32))
    codebook = vectors[:CODES]
    for _ in range(_ROUNDS):
        codes = side_by_side(partial(_nearest_codes, codebook), _blocks(sample), jobs)
        sums = sums_by_label(vectors, np.concatenate(codes), len(codebook))
        codebook = unit_length(sums + 1e-3 * codebook)
    return codebook


def make_index(
    frames: Frames | NDArray[np.int8], offsets: Indices, codebook: Frames | None, jobs: int | None
) -> Index:
    """For frames of unit length, or those as `stored`. Learns a codebook if there is none."""
    small = np.asarray(frames if frames.dtype == np.int8 else stored(np.asarray(frames)), np.int8)
    codebook = _learn_codebook(small, jobs) if codebook is None else codebook
    codes = spread(partial(_nearest_codes, codebook), _blocks(small), jobs)
    return Index(small, offsets, np.concatenate(codes), codebook)
