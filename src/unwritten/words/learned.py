"""What a segmentation teaches, as a model that segments new text."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from unwritten.corpus.lines import Symbol
from unwritten.words.collocations import SHALLOW, TRUST_IN_LESSONS, guided
from unwritten.words.sampler import Prior, boundary_posteriors
from unwritten.words.tagger import ROWS, WIDE, Weights, context_features, fit_tagger, log_odds
from unwritten.words.text import Chances, Strings, Text

_SAMPLES = 20


@dataclass(frozen=True)
class Learned:
    """A lexicon with counts, and a tagger's weights that are not zero."""

    words: list[tuple[Symbol, ...]]
    counts: list[int]
    rows: NDArray[np.int32]
    weights: Weights

    def segment(self, text: Text) -> Chances:
        pieces, weights = text.pieces(), np.zeros(ROWS, np.float32)
        weights[self.rows] = self.weights
        strings = Strings([*pieces, *self.words])
        odds, own = (
            log_odds(weights, context_features(strings, WIDE)),
            strings.offsets[len(pieces) :],
        )
        (votes,) = boundary_posteriors(
            strings.sequences(),
            Prior(SHALLOW.levels[:1], SHALLOW.order),
            sweeps=_SAMPLES,
            seed=0,
            weights=guided(odds, strings, TRUST_IN_LESSONS),
            learn=np.zeros(len(strings.offsets) - 1, bool),
            given=np.repeat(np.column_stack([own[:-1], np.diff(own)]), self.counts, axis=0),
        )
        return np.where(strings.inner, (votes + expit(odds)) / 2, 1)[: own[0]]


def learn(text: Text, chances: Chances, where: NDArray[np.bool_] | None = None) -> Learned:
    """From all of the text, or from the whole pieces that `where` marks."""
    strings, symbols = Strings(text.pieces()), list(chain(*text.pieces()))
    where = np.ones(len(symbols), bool) if where is None else where
    edges = np.append(np.flatnonzero(chances > 0.5), len(symbols)).tolist()
    counts = Counter(tuple(symbols[a:b]) for a, b in pairwise(edges) if where[a])
    weights = fit_tagger(context_features(strings, WIDE), chances, where & strings.inner)
    rows = np.flatnonzero(weights).astype(np.int32)
    return Learned(list(counts), list(counts.values()), rows, weights[rows])
