"""Stretches of time and their labels."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

# Times that have been shifted by an offset are no longer exact.
_SLACK_SECONDS = 1e-6


class Span(NamedTuple):
    """A labelled stretch of a recording, in seconds from its start. A point has start == end."""

    start: float
    end: float
    label: str = ""
    confidence: float | None = None

    @property
    def duration(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Span") -> float:
        """Seconds that the two spans share."""
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))


Tier = Mapping[str, Sequence[Span]]
"""Spans in time order for each utterance id. Pauses have no span."""


def touches(start: float | None, end: float | None, holes: Sequence[Span]) -> bool:
    """Whether a stretch or a point lies partly in a hole. One with no time might, so it does."""
    if start is None or end is None:
        return bool(holes)
    slack = _SLACK_SECONDS if end > start else -_SLACK_SECONDS
    return any(start + slack < hole.end and hole.start < end - slack for hole in holes)


def subtract(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    """The parts of `spans` that lie outside every hole."""
    ordered = sorted(holes, key=lambda hole: hole.start)
    left = []
    for span in spans:
        start = span.start
        for hole in ordered:
            if hole.end > start and hole.start < span.end:
                if hole.start > start:
                    left.append(span._replace(start=start, end=hole.start))
                start = hole.end
        if start < span.end:
            left.append(span._replace(start=start))
    return left
