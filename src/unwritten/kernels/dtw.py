"""The one dynamic time warping: each frame of a query moves 0, 1 or 2 frames along the other.

No cell depends on its own row, so a row is a few vector instructions, and every path is as long
as the query, so that costs compare without a search over lengths.
"""

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.compile import kernel, step
from unwritten.kernels.groups import unit_length

Floats = NDArray[np.float32]
Path = NDArray[np.intp]
"""For each frame of the query, the frame that it is matched with."""

STAY, SKIP = np.float32(0.2), np.float32(0.1)
"""What a move of 0 and of 2 frames costs, beside frames whose cosine distance is from 0 to 2."""


@step
def add_row(above: Floats, row: Floats) -> None:
    """Turns `row` from the costs of one query frame into those of the best paths that end there."""
    row[0] += above[0] + STAY
    if len(row) > 1:
        row[1] += min(above[1] + STAY, above[0])
    for at in range(len(row) - 2):
        row[at + 2] += min(above[at + 2] + STAY, min(above[at + 1], above[at] + SKIP))


@kernel
def accumulate(costs: Floats) -> Floats:
    """In place, for paths that may start anywhere in the first row."""
    for row in range(1, len(costs)):
        add_row(costs[row - 1], costs[row])
    return costs


@kernel
def trace(totals: Floats, end: int) -> Path:
    """The best path to column `end` of the last row of `accumulate`'s result."""
    path = np.full(len(totals), end)
    for row in range(len(totals) - 2, -1, -1):
        at, best = end, totals[row, end] + STAY
        if end >= 1 and totals[row, end - 1] <= best:
            at, best = end - 1, totals[row, end - 1]
        if end >= 2 and totals[row, end - 2] + SKIP < best:
            at = end - 2
        path[row] = end = at
    return path


@kernel
def best_within(query: Floats, frames: Floats) -> tuple[Path, float]:
    """Subsequence DTW on frames of unit length: the path, and its mean similarity."""
    totals = accumulate(np.float32(1) - query @ frames.T)
    end = int(totals[-1].argmin())
    return trace(totals, end), 1 - totals[-1, end] / len(query)


def average(examples: list[Floats], start: Floats) -> Floats:
    """DTW barycentre averaging (Petitjean et al. 2011), with the length of `start`."""
    for _ in range(2):
        total = np.sum([frames[best_within(start, frames)[0]] for frames in examples], axis=0)
        start = unit_length(total)
    return start
