"""Mixtures of Gaussians with diagonal covariances, one for each state."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.speech.spectra import Frames

_FRAMES_A_COMPONENT, _VARIANCE_FLOOR, _UNUSED = 40, 0.05, -1e9


class Mixtures(NamedTuple):
    """Each component's log likelihood is linear in a frame, its square and 1."""

    weights: Frames
    """Shape (components, states, 2 * dimensions + 1)."""

    def scores(self, frames: Frames) -> Frames:
        """Shape (frames, states), by each state's best component."""
        terms = _terms(frames)
        best = terms @ self.weights[0].T
        for component in self.weights[1:]:
            np.maximum(best, terms @ component.T, out=best)
        return np.asarray(best)


def _terms(frames: Frames) -> Frames:
    return np.hstack([frames, frames**2, np.ones((len(frames), 1), np.float32)])


def _components(terms: Frames, groups: NDArray[np.intp]) -> Frames:
    member = (groups == np.unique(groups)[:, None]).astype(np.float32)
    sums = member @ terms
    counts = sums[:, -1:]
    # One frame's worth of the standardised whole keeps a rare state from collapsing.
    totals, squares = np.split(sums[:, :-1], 2, axis=1)
    means = totals / (counts + 1)
    variances = np.maximum((squares + 1) / (counts + 1) - means**2, _VARIANCE_FLOOR)
    constant = -0.5 * (means**2 / variances + np.log(variances)).sum(axis=1, keepdims=True)
    return np.hstack([means / variances, -0.5 / variances, constant + np.log(counts / len(terms))])


def _fit_state(frames: Frames, most: int) -> Frames:
    """Doubles the components by splitting each along its widest dimension, then refines them."""
    terms, groups = _terms(frames), np.zeros(len(frames), np.intp)
    wanted, size = min(most, len(frames) // _FRAMES_A_COMPONENT), 1
    while (size := 2 * size) <= wanted:
        for group in np.unique(groups):
            members = frames[rows := np.flatnonzero(groups == group)]
            widest = members[:, members.var(axis=0).argmax()]
            groups[rows[widest > widest.mean()]] += size // 2
        for _ in range(2):
            groups = (terms @ _components(terms, groups).T).argmax(axis=1)
    return _components(terms, groups)


def fit_mixtures(frames: Frames, labels: NDArray[np.integer], states: int, most: int) -> Mixtures:
    """Up to `most` components for each state, as its frames allow. A label of -1 is left out."""
    weights = np.zeros((most, states, 2 * frames.shape[1] + 1), np.float32)
    weights[:, :, -1] = _UNUSED
    # A state that no frame has is given the standardised whole.
    weights[0, :, frames.shape[1] : -1], weights[0, :, -1] = -0.5, 0
    order = np.argsort(labels, kind="stable")
    limits = np.searchsorted(labels[order], np.arange(states + 1))
    for state in np.flatnonzero(np.diff(limits)):
        fitted = _fit_state(frames[order[limits[state] : limits[state + 1]]], most)
        weights[: len(fitted), state] = fitted
    return Mixtures(weights)
