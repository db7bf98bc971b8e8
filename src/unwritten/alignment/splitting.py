"""The question that best divides some contexts, at a node of a decision tree."""

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.compile import kernel
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Mask

Reals = NDArray[np.float64]

_POWER_STEPS = 20


@kernel
def _dot(a: Reals, b: Reals) -> float:
    total = 0.0
    for n in range(len(a)):
        total += a[n] * b[n]
    return total


@kernel
def _add(target: Reals, source: NDArray[np.floating], times: float) -> None:
    for n in range(len(target)):
        target[n] += times * source[n]


@kernel
def _ranked(centred: Reals, sizes: Reals, present: Indices) -> Indices:
    """Groups in their order along the direction in which they differ most, by power iteration."""
    axis, along = np.ones(centred.shape[1]), np.empty(len(present))
    for group in present:
        _add(axis, centred[group], _dot(centred[group], centred[group]) / sizes[group])
    for _ in range(_POWER_STEPS):
        length = np.sqrt(_dot(axis, axis)) + 1e-30
        for n, group in enumerate(present):
            along[n] = _dot(centred[group], axis) / length / sizes[group]
        axis[:] = 0
        for n, group in enumerate(present):
            _add(axis, centred[group], along[n])
    return present[np.argsort(along)]


@kernel
def best_split(
    values: Indices, kinds: int, sums: Frames, counts: Reals, rows: Indices, least: float
) -> tuple[float, int, Mask]:
    """The gain in log likelihood for unit variance, the field, and its values on the rarer side.

    `values` has a row for each field. Tries each cut along `_ranked`, and each value alone.
    """
    best, best_field, side = 0.0, 0, np.zeros(kinds, np.bool_)
    total, mean = counts[rows].sum(), np.zeros(sums.shape[1])
    if total < 2 * least:
        return best, best_field, side
    for row in rows:
        _add(mean, sums[row], 1 / total)
    for field in range(len(values)):
        centred, sizes = np.zeros((kinds, len(mean))), np.zeros(kinds)
        for row in rows:
            _add(centred[values[field, row]], sums[row], 1.0)
            sizes[values[field, row]] += counts[row]
        present = np.flatnonzero(sizes)
        for group in present:
            _add(centred[group], mean, -sizes[group])
        ranked, so_far, size_so_far = _ranked(centred, sizes, present), np.zeros(len(mean)), 0.0
        for last, group in enumerate(ranked):
            _add(so_far, centred[group], 1.0)
            size_so_far += sizes[group]
            for first, summed, size in (
                (0, so_far, size_so_far),
                (last, centred[group], sizes[group]),
            ):
                smaller = min(size, total - size)
                gain = _dot(summed, summed) * total / max(size * (total - size), 1) / 2
                if smaller >= least and gain > best:
                    best, best_field, side[:] = gain, field, False
                    for n, value in enumerate(ranked):
                        side[value] = (first <= n <= last) == (size == smaller)
    return best, best_field, side
