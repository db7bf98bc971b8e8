"""Aligned edges against reference edges."""

from dataclasses import dataclass

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from unwritten.corpus import Tier
from unwritten.corpus.characters import decomposed


@dataclass(frozen=True, slots=True)
class EdgeScores:
    """Errors are in milliseconds, and shares in percent."""

    edges: int
    median: float
    mean: float
    within_20: float
    within_50: float

    def __str__(self) -> str:
        return (
            f"median {self.median:.1f} ms, mean {self.mean:.1f} ms, within 20 ms "
            f"{self.within_20:.1f}, within 50 ms {self.within_50:.1f} ({self.edges} edges)"
        )


def _summary(seconds: list[float]) -> EdgeScores:
    errors = np.abs(seconds).round(6) * 1000
    shares = (100 * float(np.mean(errors <= limit)) for limit in (20, 50))
    return EdgeScores(len(errors), float(np.median(errors)), float(errors.mean()), *shares)


def _letters(label: str) -> str:
    return "".join(regex.findall(r"\p{L}", decomposed(label.lower())))


def score_word_edges(aligned: Tier, reference: Tier) -> EdgeScores:
    """Starts and ends of the words that edit distance pairs by their letters."""
    errors = []
    for key, truth in reference.items():
        found = aligned.get(key, ())
        spellings = ([_letters(span.label) for span in spans] for spans in (found, truth))
        for block in Levenshtein.opcodes(*spellings):
            if block.tag == "equal":
                pairs = zip(
                    found[block.src_start :], truth[block.dest_start : block.dest_end], strict=False
                )
                errors += [error for a, b in pairs for error in (a.start - b.start, a.end - b.end)]
    return _summary(errors)


def score_phone_edges(aligned: Tier, reference: Tier) -> EdgeScores:
    """From each aligned edge to the nearest reference edge, since the two sets of phones differ."""
    errors = []
    for key, truth in reference.items():
        edges = np.array([span[:2] for span in truth]).ravel()
        for time in {time for span in aligned.get(key, ()) for time in span[:2]}:
            errors.append(float(np.abs(edges - time).min()))
    return _summary(errors)
