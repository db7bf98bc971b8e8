"""The corrections that turn an utterance's annotations as exported into those in an edited file."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from unwritten.corpus import Span
from unwritten.corpus.corrections import (
    ENTRY_ID,
    POINT_TIERS,
    UNKNOWN,
    WORDS,
    Blank,
    Correction,
    Edge,
    Mark,
    Place,
    text_digest,
)
from unwritten.corpus.timeline import subtract
from unwritten.formats.exported import Written, key
from unwritten.project.retiming import replay

# ELAN keeps milliseconds.
_SAME_TIME = 0.0011
_JOINED_IDS = re.compile(rf"(?:(?:{ENTRY_ID}|\?)\s*){{2,}}")


def differences(
    place: Place, tier: str, gone: Sequence[Written], new: Sequence[Span], same: Sequence[Written]
) -> list[Correction]:
    """The fewest that do it. `same` are the annotations that nobody has touched.

    A boundary or a label that stayed as the machine had it is still a guess, and is left out.
    """

    at = partial(_at, place)
    old, others = ([Span(*s[:2], str(s.digest)) for s in spans] for spans in (gone, same))
    if tier in POINT_TIERS:
        added = (at(s.start, s.start, Mark(tier, s.label)) for s in new if s.label)
        return [*(at(span.start, span.start, Blank(tier)) for span in old), *added]
    # In Praat, the second half of a divided interval has no text. Any other such is a pause.
    new = [s for s in new if s.duration and (s.label or any(_is_part(s, o) for o in old))]
    typed = [span for span in new if _is_typed(tier, span, old)]
    retimed = [span for span in new if span not in typed]
    found = [at(*times, edge) for times, edge in _edges(tier, old, retimed, [*new, *others])]
    holes = (hole for hole in subtract(old, new) if hole.duration >= _SAME_TIME)
    found += (at(*hole[:2], Blank(tier)) for hole in holes)
    found += (at(*span[:2], Mark(tier, span.label)) for span in typed)
    # Where boundaries alone do not tell it, as with a span drawn across a pause, its place does.
    made = {key(piece.span)[:2] for piece in replay(tier, [*old, *others], found)}
    missed = (span for span in (*retimed, *others) if key(span)[:2] not in made and span.duration)
    return [*found, *(at(*span[:2], Mark(tier, None)) for span in missed)]


def moved_since(place: Place, edit: Edge, corrections: Sequence[Correction]) -> list[Correction]:
    """The same edit where the boundary is now, if those on its tier have moved it elsewhere.

    A file goes on naming a boundary by its time in the export, however often it is imported.
    """
    if (exported := edit.was) is None:
        return []
    now = exported
    for at, change, _ in corrections:
        if not isinstance(change, Edge):
            now = exported if _has_edge([at.span], exported) else now
        elif change.time is not None:
            from_there = change.was is not None and abs(change.was - now) < _SAME_TIME
            now = change.time if from_there or abs(change.time - exported) < _SAME_TIME else now
    if abs(now - exported) < _SAME_TIME:
        return []
    return [_at(place, now, now if edit.time is None else edit.time, replace(edit, was=now))]


def _at(place: Place, start: float, end: float, change: Edge | Mark | Blank) -> Correction:
    return Correction(replace(place, start=min(start, end), end=max(start, end)), change)


def _is_part(part: Span, whole: Span) -> bool:
    inside = whole.start - _SAME_TIME < part.start and part.end < whole.end + _SAME_TIME
    return inside and part.duration < whole.duration - _SAME_TIME


def _forebears(span: Span, old: Sequence[Span]) -> list[Span]:
    """Those that had its label, and some of its time."""
    label = str(text_digest(span.label))
    return [one for one in old if one.label == label and one.overlap(span) >= _SAME_TIME]


def _is_typed(tier: str, span: Span, old: Sequence[Span]) -> bool:
    """Whether its label is a person's, and not what dividing or joining has left there."""
    if _forebears(span, old):
        return False
    before = [one for one in old if one.overlap(span) >= _SAME_TIME]
    if not before or any(key(one)[:2] == key(span)[:2] for one in before):
        return True
    return not (
        span.label in ("", UNKNOWN) or (tier == WORDS and _JOINED_IDS.fullmatch(span.label))
    )


def _has_edge(spans: Sequence[Span], time: float) -> bool:
    return any(abs(time - edge) < _SAME_TIME for span in spans for edge in span[:2])


def _edges(
    tier: str, old: Sequence[Span], retimed: Sequence[Span], now: Sequence[Span]
) -> Iterator[tuple[tuple[float, float], Edge]]:
    moves: dict[float, float | None] = {}
    for span in retimed:
        forebear = max(_forebears(span, old), key=span.overlap, default=None)
        for side, time in enumerate(span[:2]):
            if not _has_edge(old, time) and moves.get(time) is None:
                was = forebear[:2][side] if forebear else None
                moves[time] = None if was is None or _has_edge(now, was) else was
    for edge in sorted({edge for span in old for edge in span[:2]} - set(moves.values())):
        if any(span.start + _SAME_TIME < edge < span.end - _SAME_TIME for span in retimed):
            yield (edge, edge), Edge(tier, None, edge)
    for time, was in sorted(moves.items(), key=_turn):
        yield (time, time if was is None else was), Edge(tier, time, was)


def _turn(move: tuple[float, float | None]) -> tuple[int, float]:
    """A boundary that moves on to where the next one was must wait until that one has left."""
    time, was = move
    return (2, time) if was is None else (1, -time) if was < time else (0, time)
