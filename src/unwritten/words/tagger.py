"""Logistic regression from the symbols around a place to whether a word starts there."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.compile import kernel
from unwritten.words.text import Chances, Strings

Features = NDArray[np.int32]
"""For each position, the rows of the weights that apply to it."""

Weights = NDArray[np.float32]
Odds = NDArray[np.float64]
"""Log odds, for each position."""

NARROW, WIDE = ((2, 2), (2, 2), (3, 4)), ((3, 3), (3, 4), (4, 5))
"""For symbols, toneless symbols and their kinds: the most on one side, and the most in all."""

ROWS = 1 << 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def window_features(
    codes: NDArray[np.uint64], offsets: NDArray[np.intp], windows: Sequence[tuple[int, int]]
) -> Features:
    """A window is so many symbols before a position and so many from it on, within its piece."""
    places, sizes = np.arange(len(codes)), np.diff(offsets)
    first, last = np.repeat(offsets[:-1], sizes), np.repeat(offsets[1:], sizes)
    features = np.empty((len(codes), len(windows)), np.int32)
    beside = {
        step: np.roll(codes, -step) * ((places + step >= first) & (places + step < last))
        for step in {step for before, after in windows for step in range(-before, after)}
    }
    for column, (before, after) in enumerate(windows):
        mixed = np.full(len(codes), 16 * before + after + 1, np.uint64) * _MIXER
        for step in range(-before, after):
            mixed = (mixed ^ mixed >> np.uint64(29) ^ beside[step]) * _MIXER
        features[:, column] = mixed >> np.uint64(44)
    return features


def context_features(strings: Strings, reaches: Sequence[tuple[int, int]]) -> Features:
    details = strings.form, strings.letters, strings.kind
    return np.hstack(
        [
            window_features(
                codes,
                strings.offsets,
                [(a, b) for a in range(side + 1) for b in range(side + 1) if a + b <= most],
            )
            for codes, (side, most) in zip(details, reaches, strict=True)
        ]
    )


@kernel
def _total(weights: Weights, features: Features, place: int) -> float:
    total = 0.0
    for column in range(features.shape[1]):
        total += weights[features[place, column]]
    return total


@kernel
def log_odds(weights: Weights, features: Features) -> Odds:
    return np.array([_total(weights, features, place) for place in range(len(features))])


@kernel
def _descend(
    weights: Weights,
    squares: Weights,
    features: Features,
    targets: Chances,
    base: Odds,
    order: NDArray[np.intp],
    rate: float,
) -> None:
    for place in order:
        error = 1 / (1 + np.exp(-base[place] - _total(weights, features, place))) - targets[place]
        for row in features[place]:
            squares[row] += error * error
            weights[row] -= rate * error / np.sqrt(squares[row])


def fit_tagger(
    features: Features,
    targets: Chances,
    where: NDArray[np.bool_],
    *,
    base: Odds | None = None,
    passes: int = 5,
    rate: float = 0.1,
) -> Weights:
    """By AdaGrad. With `base`, it learns only what is to be added to those odds."""
    weights, squares = np.zeros(ROWS, np.float32), np.ones(ROWS, np.float32)
    random, places = np.random.default_rng(0), np.flatnonzero(where)
    base = np.zeros(len(targets)) if base is None else base
    for _ in range(passes):
        _descend(weights, squares, features, targets, base, random.permutation(places), rate)
    return weights
