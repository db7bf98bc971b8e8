"""Finds a query in hours of speech: a scan of quantised frames proposes, and DTW confirms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.compile import kernel
from unwritten.kernels.dtw import add_row, best_within
from unwritten.kernels.groups import unit_length
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices

Codes = NDArray[np.uint16]

CODES, POOLED = 2048, 2
"""Each `POOLED` frames in a row share one of so many codes."""

LEAST_CANDIDATES = 600
_SCALE, _SCANNED_AT_ONCE = 127, 2048


class Found(NamedTuple):
    """Matches from frame `first` up to `last`, the best first."""

    first: Indices
    last: Indices
    similarity: NDArray[np.float64]


def stored(frames: Frames) -> NDArray[np.int8]:
    """Frames of unit length in a quarter of the room."""
    return np.rint(frames * _SCALE).astype(np.int8)


def pooled(frames: Frames) -> Frames:
    padded = np.pad(frames, ((0, -len(frames) % POOLED), (0, 0)), "edge")
    return unit_length(padded.reshape(-1, POOLED, frames.shape[1]).sum(axis=1))


@kernel
def _scan(table: Frames, codes: Codes) -> Frames:
    """The cost of the best path that ends at each code, in blocks that stay in the cache."""
    ends, run_up = np.empty(len(codes), np.float32), 2 * len(table)
    rows = np.empty((2, _SCANNED_AT_ONCE + run_up), np.float32)
    for start in range(0, len(codes), _SCANNED_AT_ONCE):
        first = max(0, start - run_up)
        block = codes[first : start + _SCANNED_AT_ONCE]
        for row in range(len(table)):
            costs, own = table[row], rows[row % 2, : len(block)]
            for at in range(len(block)):
                own[at] = costs[block[at]]
            if row:
                add_row(rows[1 - row % 2, : len(block)], own)
        ends[start : first + len(block)] = rows[(len(table) - 1) % 2, start - first : len(block)]
    return ends


@kernel
def _confirm(query: Frames, frames: NDArray[np.int8], firsts: Indices, lasts: Indices) -> Found:
    found = Found(firsts.copy(), lasts.copy(), np.empty(len(firsts)))
    scaled = query / np.float32(_SCALE)
    for number, first in enumerate(firsts):
        path, similarity = best_within(scaled, frames[first : lasts[number]].astype(np.float32))
        found.first[number], found.last[number] = first + path[0], first + path[-1] + 1
        found.similarity[number] = similarity
    return found


@kernel
def without_overlaps(first: Indices, last: Indices, order: Indices) -> Indices:
    """Those of `order` that share at most half of the shorter with any that is kept before."""
    kept, count = np.empty(len(order), np.intp), 0
    for one in order:
        clear = True
        for other in kept[:count]:
            shared = min(last[one], last[other]) - max(first[one], first[other])
            clear &= 2 * shared <= min(last[one] - first[one], last[other] - first[other])
        if clear:
            kept[count], count = one, count + 1
    return kept[:count]


class Index(NamedTuple):
    frames: NDArray[np.int8]
    offsets: Indices
    """Where each utterance starts, and the last ends. No match crosses one."""
    codes: Codes
    codebook: Frames

    def between(self, first: int, last: int) -> Frames:
        return np.asarray(self.frames[first:last] / np.float32(_SCALE))

    def find(self, query: Frames, candidates: int = LEAST_CANDIDATES) -> Found:
        """`query` has frames of unit length."""
        costs = _scan(1 - pooled(query) @ self.codebook.T, self.codes)
        edged = np.pad(costs, 1, constant_values=np.inf)
        dips = np.flatnonzero((costs < edged[:-2]) & (costs <= edged[2:]))
        if len(dips) > candidates:
            dips = np.sort(dips[np.argpartition(costs[dips], candidates)[:candidates]])
        ends = np.minimum(POOLED * (dips + 1), len(self.frames))
        owner = np.searchsorted(self.offsets, np.maximum(0, ends - 1 - len(query) // 3), "right")
        firsts = np.maximum(self.offsets[owner - 1], ends - 3 * len(query) // 2 - POOLED)
        lasts = np.minimum(self.offsets[owner], ends + 2 * POOLED)
        found = _confirm(np.ascontiguousarray(query), self.frames, firsts, lasts)
        kept = without_overlaps(
            found.first, found.last, np.argsort(-found.similarity, kind="stable")
        )
        return Found(found.first[kept], found.last[kept], found.similarity[kept])
