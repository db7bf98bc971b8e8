"""Spoken term discovery, after Jansen and Van Durme (2011).

Hashing finds like frames without comparing all of them. Where those lie along a diagonal, DTW
looks for a matching pair of segments, and the pairs are clustered as a graph.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from unwritten.kernels.compile import kernel
from unwritten.kernels.dtw import best_within
from unwritten.kernels.groups import unit_length
from unwritten.parallel import side_by_side
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretches

DTW_THRESHOLD = 0.9
"""As in the paper, a similarity runs from 0 to 1: it is half of one plus the cosine."""

_BITS, _PERMUTATIONS, _BEAM, _MOST_BITS_APART = 64, 12, 40, 13
# In frames of 20 ms.
_BAND, _GAP, _LEAST_DOTS, _REACH, _SHORTEST = 3, 8, 3, 25, 12
_SLACK, _SAME_SEGMENT = 0.1, 0.8


class Terms(NamedTuple):
    """Segments in time order, from frame `first` up to `last`."""

    first: Indices
    last: Indices
    cluster: Indices
    similarity: NDArray[np.float64]


def _like_frames(signs: NDArray[np.bool_], seed: tuple[int, int]) -> NDArray[np.int64]:
    """Sorts by the bits in a random order, and pairs near neighbours as a band and a frame."""
    shuffled = signs[:, np.random.default_rng(seed).permutation(_BITS)]
    hashes = np.ascontiguousarray(np.packbits(shuffled, axis=1)).view(np.uint64)[:, 0]
    order, dots = np.argsort(hashes, kind="stable"), []
    hashes = hashes[order]
    for step in range(1, _BEAM + 1):
        close = np.bitwise_count(hashes[step:] ^ hashes[:-step]) <= _MOST_BITS_APART
        one, other = order[step:][close], order[:-step][close]
        far = (apart := abs(one - other)) > 2 * _REACH
        dots.append((apart // _BAND * len(signs) + np.minimum(one, other))[far])
    return np.concatenate(dots)


def _diagonals(frames: Frames, seed: int, jobs: int | None) -> NDArray[np.int64]:
    """The two frames at the middle of each run of dots."""
    signs = frames @ np.random.default_rng(seed).normal(size=(frames.shape[1], _BITS)) > 0
    dots = np.concatenate(
        side_by_side(lambda n: _like_frames(signs, (seed, n)), range(_PERMUTATIONS), jobs)
    )
    dots.sort()
    dots = dots[np.diff(dots, prepend=-1) > 0]
    starts = np.flatnonzero(np.diff(dots, prepend=-_GAP - 1) > _GAP)
    sizes = np.diff(starts, append=len(dots))
    band, frame = np.divmod(dots[(starts + sizes // 2)[sizes >= _LEAST_DOTS]], len(frames))
    return np.column_stack([frame, np.minimum(frame + _BAND * band + 1, len(frames) - 1)])


@kernel
def _segmental_dtw(frames: Frames, windows: NDArray[np.int64], least: float) -> NDArray[np.float64]:
    """For each pair of windows, the best stretch of the path: its four edges and mean cosine."""
    found = np.zeros((len(windows), 5))
    for number, (first, last, other_first, other_last) in enumerate(windows):
        path = other_first + best_within(frames[first:last], frames[other_first:other_last])[0]
        start, gain, best = 0, 0.0, 0.0
        for at in range(len(path)):
            if gain < 0:
                start, gain = at, 0.0
            gain += frames[first + at] @ frames[path[at]] - (least - _SLACK)
            if gain > best:
                best, mean = gain, gain / (at + 1 - start) + least - _SLACK
                found[number, :4] = first + start, first + at + 1, path[start], path[at] + 1
                found[number, 4] = mean
    return found


def _clustered(first: Indices, last: Indices, similarity: NDArray[np.float64]) -> Terms:
    """Segments `2n` and `2n + 1` match. Others are joined where they are nearly the same."""
    order, pairs = np.lexsort((last, first)), [np.arange(len(first)).reshape(-1, 2)]
    for step in range(1, 6):
        one, other = order[:-step], order[step:]
        shared = np.minimum(last[one], last[other]) - first[other]
        same = shared >= _SAME_SEGMENT * (np.maximum(last[one], last[other]) - first[one])
        pairs.append(np.column_stack([one, other])[same])
    edges = np.vstack(pairs)
    graph = sparse.coo_array((np.ones(len(edges)), tuple(edges.T)), (len(first),) * 2)
    cluster = connected_components(graph, directed=False)[1]
    # A tier cannot hold overlaps, so the segment of the larger cluster stays.
    taken, kept = np.zeros(last.max(initial=0), bool), np.zeros(len(first), bool)
    for one in np.lexsort((-similarity, -np.bincount(cluster)[cluster])).tolist():
        if not taken[first[one] : last[one]].any():
            taken[first[one] : last[one]] = kept[one] = True
    rows = order[kept[order]]
    return Terms(first[rows], last[rows], cluster[rows].astype(np.intp), similarity[rows])


def discover_terms(speech: Stretches, threshold: float, *, seed: int, jobs: int | None) -> Terms:
    frames, least = unit_length(speech.frames), 2 * threshold - 1
    seeds = _diagonals(frames, seed, jobs)
    seeds = seeds[speech.trusted[seeds].all(axis=1)]
    before = np.minimum(_REACH, speech.since_start[seeds].min(axis=1, keepdims=True))
    after = np.minimum(_REACH, speech.until_end[seeds].min(axis=1, keepdims=True)) + 1
    windows = np.stack([seeds - before, seeds + after], axis=2).reshape(-1, 4)
    blocks = np.array_split(windows, 16)
    found = np.vstack(side_by_side(lambda b: _segmental_dtw(frames, b, least), blocks, jobs))
    lengths = np.minimum(found[:, 1] - found[:, 0], found[:, 3] - found[:, 2])
    found = found[(lengths >= _SHORTEST) & (found[:, 4] >= least)]
    first, last = found[:, :4].astype(np.intp).reshape(-1, 2).T
    return _clustered(first, last, np.repeat((1 + found[:, 4]) / 2, 2))
