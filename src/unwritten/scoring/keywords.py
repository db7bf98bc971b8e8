"""Keywords against translations, ranked hits against relevant ones, and spans frame by frame."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.corpus import Tier
from unwritten.scoring.counts import Counts


class Curve(NamedTuple):
    """Percentages after each guess, from the surest on."""

    precision: NDArray[np.float64]
    recall: NDArray[np.float64]

    @property
    def average_precision(self) -> float:
        return float(self.precision @ np.diff(self.recall, prepend=0)) / 100

    def recall_at(self, precision: float) -> float:
        return float(self.recall[self.precision >= precision].max(initial=0))


def ranked_curve(right: Sequence[bool] | NDArray[np.bool_], wanted: int) -> Curve:
    hits = 100 * np.cumsum(right, dtype=float)
    return Curve(hits / np.arange(1, len(hits) + 1), hits / max(1, wanted))


def keyword_curve(
    found: Tier, translations: Mapping[str, Collection[str]], ignored: Collection[str] = ()
) -> Curve:
    """A word counts once for each of `translations`, with its highest confidence."""
    guesses = sorted(
        (
            (span.confidence or 0, id_, span.label)
            for id_ in translations
            for span in found.get(id_, ())
            if span.label not in ignored
        ),
        key=lambda guess: -guess[0],
    )
    right = [word in translations[id_] for id_, word in dict.fromkeys(g[1:] for g in guesses)]
    return ranked_curve(right, sum(len(set(w) - set(ignored)) for w in translations.values()))


def span_frames(found: Tier, reference: Tier) -> Counts:
    """Over pairs of a 10 ms frame and the word whose span holds it, in any letter case."""

    def pairs(tier: Tier) -> set[tuple[str, str, int]]:
        return {
            (id_, span.label.lower(), frame)
            for id_ in reference
            for span in tier.get(id_, ())
            for frame in range(round(100 * span.start), round(100 * span.end))
        }

    ours, truth = pairs(found), pairs(reference)
    return Counts(len(ours & truth), len(ours), len(truth))
