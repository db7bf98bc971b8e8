"""Hits and misses, added up first and turned into rates last."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from unwritten.corpus import Span

# Times arrive as decimals, so a distance of exactly the tolerance must not fail on rounding.
_SLACK = 1e-6


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


@dataclass(frozen=True, slots=True)
class Counts:
    """Rates are percentages, and 0 where there is nothing to count."""

    hits: int = 0
    found: int = 0
    reference: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.hits + other.hits, self.found + other.found, self.reference + other.reference
        )

    @property
    def precision(self) -> float:
        return percent(self.hits, self.found)

    @property
    def recall(self) -> float:
        return percent(self.hits, self.reference)

    @property
    def f(self) -> float:
        return percent(2 * self.hits, self.found + self.reference)


def is_near(one: float, other: float, tolerance: float) -> bool:
    return abs(one - other) <= tolerance + _SLACK


def edges(spans: Iterable[Span]) -> list[float]:
    """Starts and ends in order. Where two spans meet, that is one edge."""
    return sorted({round(time, 4) for span in spans for time in (span.start, span.end)})


def match_times(found: Sequence[float], reference: Sequence[float], tolerance: float) -> Counts:
    """Pairs two sorted lists one to one. Taking the earliest partner gives the most pairs."""
    hits = i = j = 0
    while i < len(found) and j < len(reference):
        if is_near(found[i], reference[j], tolerance):
            hits, i, j = hits + 1, i + 1, j + 1
        elif found[i] < reference[j]:
            i += 1
        else:
            j += 1
    return Counts(hits, len(found), len(reference))
