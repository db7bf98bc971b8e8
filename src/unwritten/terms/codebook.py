"""The codes by which an index stands for its frames."""

import numpy as np

from unwritten.kernels.groups import sums_by_label, unit_length
from unwritten.parallel import side_by_side
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices
from unwritten.terms.index import CODES, Codes, Index, pooled, stored

_FRAMES_A_CODE, _ROUNDS, _BLOCK = 25, 5, 4096


def _nearest_codes(vectors: Frames, codebook: Frames, jobs: int | None) -> Codes:
    blocks = np.split(vectors, range(_BLOCK, len(vectors), _BLOCK))
    codes = side_by_side(lambda block: (block @ codebook.T).argmax(axis=1), blocks, jobs)
    return np.concatenate(codes).astype(np.uint16)


def _learn_codebook(vectors: Frames, jobs: int | None) -> Frames:
    """Spherical k-means on a sample."""
    sample = np.random.default_rng(0).permutation(vectors)[: CODES * _FRAMES_A_CODE]
    codebook = sample[:CODES]
    for _ in range(_ROUNDS):
        sums = sums_by_label(sample, _nearest_codes(sample, codebook, jobs), len(codebook))
        codebook = unit_length(sums + 1e-3 * codebook)
    return codebook


def make_index(
    frames: Frames, offsets: Indices, codebook: Frames | None, jobs: int | None
) -> Index:
    """For frames of unit length. Learns a codebook if there is none."""
    vectors = pooled(frames)
    codebook = _learn_codebook(vectors, jobs) if codebook is None else codebook
    return Index(stored(frames), offsets, _nearest_codes(vectors, codebook, jobs), codebook)
