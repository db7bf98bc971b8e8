"""What an ELAN or Praat export held, and what the user has changed in it since."""

import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from unwritten.corpus import Span
from unwritten.corpus.corrections import (
    ENTRY_ID,
    POINT_TIERS,
    UNKNOWN,
    WORDS,
    Blank,
    Edge,
    Mark,
    text_digest,
)
from unwritten.corpus.timeline import subtract

# ELAN keeps milliseconds.
_SAME_TIME = 0.0011
_JOINED_IDS = re.compile(rf"(?:(?:{ENTRY_ID}|\?)\s*){{2,}}")


class Written(NamedTuple):
    """An annotation, in the file's own time."""

    start: float
    end: float
    digest: int


class WrittenTier(msgspec.Struct, array_like=True):
    kind: str
    """The tier's name without a speaker or a number."""
    spans: list[Written]


class WrittenUtterance(msgspec.Struct, array_like=True):
    offset: float
    """Time in the recording = time in the file + offset."""
    tiers: dict[str, WrittenTier]
    """By name: every tier of the utterance's speaker, also where it had nothing."""

    def to_bytes(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 1)

    @classmethod
    def from_bytes(cls, data: bytes) -> "WrittenUtterance":
        return msgspec.msgpack.decode(zlib.decompress(data), type=cls)


def _same(a: float, b: float) -> bool:
    return abs(a - b) < _SAME_TIME


def key(span: Span | Written) -> tuple[int, int, int]:
    """Equal for an annotation that nobody has touched."""
    digest = span.digest if isinstance(span, Written) else text_digest(span.label)
    return round(span.start * 1000), round(span.end * 1000), digest


def edits(
    tier: str, gone: Sequence[Written], new: Sequence[Span]
) -> Iterator[tuple[Span, Edge | Mark | Blank]]:
    """The least that turns the annotations that are `gone` into the `new` ones, and where.

    A boundary or a label that stayed as the machine had it is still a guess, and is left out.
    """
    old = [Span(span.start, span.end, str(span.digest)) for span in gone]
    if tier in POINT_TIERS:
        yield from ((Span(span.start, span.start), Blank(tier)) for span in old)
        yield from ((Span(s.start, s.start), Mark(tier, s.label)) for s in new if s.label)
        return
    # In Praat, the second half of a divided interval has no text. Any other such is a pause.
    new = [s for s in new if s.duration and (s.label or any(_is_part(s, o) for o in old))]
    old_edges, new_edges = ([edge for span in spans for edge in span[:2]] for spans in (old, new))
    moves: dict[float, float | None] = {}
    typed, kept = [], []
    for span in new:
        before = [o for o in old if o.overlap(span) >= _SAME_TIME]
        namesakes = [o for o in before if o.label == str(text_digest(span.label))]
        unnamed = span.label in ("", UNKNOWN) or (
            tier == WORDS and _JOINED_IDS.fullmatch(span.label)
        )
        renamed = unnamed and not namesakes and any(key(o)[:2] == key(span)[:2] for o in before)
        if not before or renamed or not (namesakes or unnamed):
            typed.append(span)
            continue
        kept.append(span)
        forebear = max(namesakes, key=span.overlap, default=None)
        for side, time in enumerate(span[:2]):
            if not any(_same(time, edge) for edge in old_edges):
                was = forebear[:2][side] if forebear else None
                moved = was is not None and not any(_same(was, edge) for edge in new_edges)
                if moves.get(time) is None:
                    moves[time] = was if moved else None
    removed = {
        edge
        for edge in old_edges
        if edge not in moves.values()
        and any(span.start + _SAME_TIME < edge < span.end - _SAME_TIME for span in kept)
    }
    yield from ((Span(edge, edge), Edge(tier, None, edge)) for edge in sorted(removed))
    for time, was in sorted(moves.items(), key=_turn):
        other = time if was is None else was
        yield Span(min(time, other), max(time, other)), Edge(tier, time, was)
    yield from ((hole, Blank(tier)) for hole in subtract(old, new) if hole.duration >= _SAME_TIME)
    yield from ((span, Mark(tier, span.label)) for span in typed)


def _turn(move: tuple[float, float | None]) -> tuple[int, float]:
    """A boundary that moves on to where the next one was must wait until that one has left."""
    time, was = move
    return (2, time) if was is None else (1, -time) if was < time else (0, time)


def _is_part(part: Span, whole: Span) -> bool:
    inside = whole.start - _SAME_TIME < part.start and part.end < whole.end + _SAME_TIME
    return inside and part.duration < whole.duration - _SAME_TIME
