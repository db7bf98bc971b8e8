"""Places edges more finely than a best path does.

First by their posterior mean, and then nearer to where the spectrum is halfway from one sound to
the next: a trained model has habits, and the token's own cepstra, 10 ms apart, have none.
"""

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.compile import kernel
from unwritten.speech.spectra import Frames

_REACH_FRAMES, _CEPSTRA = 12, 13
# Neighbouring frames are far from independent, so their scores count for little.
_TRUST_IN_SCORES, _TRUST_IN_LENGTHS = 0.25, 0.5


@kernel
def _kept_in_order(edges: NDArray[np.number], n: int, place: float) -> float:
    lowest = edges[n] - 0.45 * (edges[n] - edges[n - 1])
    return float(min(edges[n] + 0.45 * (edges[n + 1] - edges[n]), max(lowest, place)))


@kernel
def in_order(edges: NDArray[np.float64], wanted: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each edge as near to where it is `wanted` as its neighbours allow. The ends stay."""
    moved = edges.copy()
    for n in range(1, len(edges) - 1):
        moved[n] = _kept_in_order(edges, n, wanted[n])
    return moved


@kernel
def _halfway(cepstra: Frames, first: int, edge: int, last: int) -> float:
    before = np.zeros(_CEPSTRA)
    change = np.zeros(_CEPSTRA)
    # Each sound is heard best in the half of its frames that is farther from the edge.
    early, late = (first + edge + 1) // 2, (edge + last) // 2
    for row in range(first, early):
        for n in range(_CEPSTRA):
            before[n] += cepstra[row, n] / (early - first)
    for row in range(late, last):
        for n in range(_CEPSTRA):
            change[n] += (cepstra[row, n] - before[n]) / (last - late)
    place = float(last)
    for row in range(first, last):
        along, size = 0.0, 1e-9
        for n in range(_CEPSTRA):
            along += (cepstra[row, n] - before[n]) * change[n]
            size += change[n] ** 2
        place -= min(1.0, max(0.0, along / size))
    return place


@kernel
def halfway_edges(cepstra: Frames, edges: NDArray[np.float64]) -> NDArray[np.float64]:
    """`edges` rise, and are counted in rows of `cepstra`. The first and last stay."""
    moved = edges.copy()
    for n in range(1, len(edges) - 1):
        edge, before, after = edges[n], edges[n] - edges[n - 1], edges[n + 1] - edges[n]
        first = max(0, round(edge - min(0.75 * before, _REACH_FRAMES)))
        last = min(len(cepstra), round(edge + min(0.75 * after, _REACH_FRAMES)))
        if first < round(edge) < last:
            moved[n] = _kept_in_order(edges, n, _halfway(cepstra, first, round(edge), last))
    return moved


@kernel
def _expected(
    scores: Frames, columns: NDArray[np.int32], first: int, edge: int, last: int, timed: bool
) -> float:
    places = np.arange(first + 1, last)
    lead, chance = 0.0, np.empty(len(places))
    for n, place in enumerate(places):
        row = scores[place - 1]
        lead += max(row[columns[first]], row[columns[edge - 1]])
        lead -= max(row[columns[edge]], row[columns[last - 1]])
        chance[n] = _TRUST_IN_SCORES * lead
        if timed:
            chance[n] -= _TRUST_IN_LENGTHS * np.log((place - first) / (last - place)) ** 2
    chance = np.exp(chance - chance.max())
    return float((chance * places).sum() / chance.sum())


@kernel
def expected_edges(
    scores: Frames, columns: NDArray[np.int32], edges: NDArray[np.int64], timed: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Each edge's posterior mean between its neighbours, in place of its single best frame.

    `scores` are in typical mismatches, and `columns` is the path through them. Where `timed`, the
    two sounds are expected to be of like length, which settles edges that cannot be heard.
    """
    moved = edges.astype(np.float64)
    for n in range(1, len(edges) - 1):
        place = _expected(scores, columns, edges[n - 1], edges[n], edges[n + 1], timed[n])
        moved[n] = _kept_in_order(edges, n, place)
    return moved
