"""Corrections replayed on one utterance's spans, whichever run made those."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from math import copysign
from typing import NamedTuple, TypeVar

from unwritten.corpus import Span
from unwritten.corpus.corrections import (
    POINT_TIERS,
    UNKNOWN,
    WORDS,
    Blank,
    Correction,
    Edge,
    Mark,
    NotSaid,
    Said,
)

SAME_EDGE = 0.03
"""Boundaries within this many seconds are one."""

# A new boundary this near to an old one moves it, rather than leave a sliver between them.
_SNAP_SECONDS, _SNAP_SHARE = 0.06, 0.35
_TOUCHING, _ROOM_FOR_OVERRUN = 0.002, 0.02
_SAME_TOKEN, _KEEPS_ID = 0.5, 0.7
_TIERS_OF_IDS = (WORDS, "units")


class Piece(NamedTuple):
    """A span, with what a person has said of it."""

    start: float
    end: float
    label: str = ""
    confidence: float | None = None
    vouched: Said | Mark | None = None
    denied: tuple[str, ...] = ()
    """Entries that it is no example of."""

    @property
    def span(self) -> Span:
        return Span(*self[:4])


Timed = TypeVar("Timed", Span, Piece)


def likeness(a: Span | Piece, b: Span | Piece) -> float:
    """The share of their joint extent that both cover."""
    joint = max(a.end, b.end) - min(a.start, b.start)
    return max(0.0, min(a.end, b.end) - max(a.start, b.start)) / joint if joint else 1.0


def same_token(spans: Sequence[Timed], wanted: Span | Piece) -> Timed | None:
    """Of spans in time order, the one that is at about the same place, if any is."""
    reach = wanted.end - wanted.start
    first = bisect_left(spans, wanted.start - reach, key=lambda span: span.start)
    near = spans[first : bisect_right(spans, wanted.end, key=lambda span: span.start)]
    best = max(near, key=lambda span: likeness(span, wanted), default=None)
    return best if best and likeness(best, wanted) >= _SAME_TOKEN else None


def replay(tier: str, spans: Iterable[Span], corrections: Iterable[Correction]) -> list[Piece]:
    """A later correction overrides an earlier one."""
    pieces = sorted((Piece(*span) for span in spans), key=_times)
    longest = max((piece.end - piece.start for piece in pieces), default=0.0)
    for correction in corrections:
        # An utterance may last an hour, so only the neighbourhood is rewritten.
        start, end = correction.place.start - _SNAP_SECONDS, correction.place.end + _SNAP_SECONDS
        near = slice(
            *(bisect_left(pieces, t, key=lambda p: p.start) for t in (start - longest, end))
        )
        pieces[near] = changed = sorted(_apply(tier, pieces[near], correction), key=_times)
        longest = max([longest, *(piece.end - piece.start for piece in changed)])
    return pieces


def _times(piece: Piece) -> tuple[float, float]:
    return piece.start, piece.end


def _apply(tier: str, pieces: list[Piece], correction: Correction) -> list[Piece]:
    span, change = correction.place.span, correction.change
    if tier in POINT_TIERS:
        kept = [p for p in pieces if not span.start - SAME_EDGE <= p.start <= span.end + SAME_EDGE]
        if isinstance(change, Mark):
            kept.append(Piece(span.start, span.start, change.label or UNKNOWN, 1.0, change))
        return kept
    match change:
        case Edge(time=None, was=float(was)):
            return _join(tier, pieces, was)
        case Edge(above, float(time), float(was)) if above != tier:
            return _follow(pieces, was, time)
        case Edge(time=float(time), was=was):
            edge = None if was is None else _edge_near(pieces, was, time)
            return _cut(tier, pieces, time) if edge is None else _move(pieces, edge, time)
        case Blank():
            return _clear(pieces, span)
        case Said() | Mark():
            return _put(tier, pieces, span, change)
        case NotSaid(entry=entry):
            token = same_token(pieces, span)
            return [p._replace(denied=(*p.denied, entry)) if p is token else p for p in pieces]
    return pieces


def _edge_near(pieces: Sequence[Piece], was: float, time: float) -> float | None:
    """The boundary nearest to `was`, if there is one on the way from there to `time`."""
    low, high = min(was, time) - SAME_EDGE, max(was, time) + SAME_EDGE
    edges = (edge for piece in pieces for edge in _times(piece) if low <= edge <= high)
    return min(edges, key=lambda edge: abs(edge - was), default=None)


def _sides(pieces: Sequence[Piece], edge: float) -> tuple[Piece | None, Piece | None]:
    return (
        next((p for p in pieces if abs(p.end - edge) <= _TOUCHING), None),
        next((p for p in pieces if abs(p.start - edge) <= _TOUCHING), None),
    )


def _clear(pieces: Iterable[Piece], hole: Span | Piece) -> list[Piece]:
    kept = []
    for piece in pieces:
        if piece.end <= hole.start or piece.start >= hole.end:
            kept.append(piece)
        else:
            parts = piece._replace(end=hole.start), piece._replace(start=hole.end)
            kept += (part for part in parts if part.end - part.start > _TOUCHING)
    return kept


def _move(pieces: list[Piece], edge: float, time: float) -> list[Piece]:
    left, right = _sides(pieces, edge)
    rest = [piece for piece in pieces if piece is not left and piece is not right]
    for moved in (left and left._replace(end=time), right and right._replace(start=time)):
        if moved and moved.end > moved.start:
            rest = [*_clear(rest, moved), moved]
    return rest


def _follow(pieces: list[Piece], was: float, time: float) -> list[Piece]:
    """Follows a boundary of the tier above. What that runs over is squeezed, and never lost."""
    if any(_sides(pieces, time)) and not any(_sides(pieces, was)):
        return pieces  # It has been moved on this tier too.
    edge = _edge_near(pieces, was, was) or was
    limit = time + copysign(_ROOM_FOR_OVERRUN, time - edge)

    def moved(at: float) -> float:
        share = (at - edge) / (limit - edge)
        return round(time + share * (limit - time), 6) if 0 <= share < 1 else at

    return [piece._replace(start=moved(piece.start), end=moved(piece.end)) for piece in pieces]


def _part(tier: str, whole: Piece, start: float, end: float, keeps_text: bool) -> Piece:
    """An id stays only on what is nearly the same stretch. Text stays where `keeps_text` says."""
    part = Piece(start, end, whole.label, whole.confidence, None, whole.denied)
    keeps = likeness(part, whole) >= _KEEPS_ID if tier in _TIERS_OF_IDS else keeps_text
    return part if keeps else Piece(start, end, UNKNOWN)


def _cut(tier: str, pieces: list[Piece], time: float, text_right: bool = False) -> list[Piece]:
    whole = next((piece for piece in pieces if piece.start < time < piece.end), None)
    if whole is None:
        return pieces
    edge = min(_times(whole), key=lambda edge: abs(edge - time))
    if abs(edge - time) <= min(_SNAP_SECONDS, _SNAP_SHARE * (whole.end - whole.start)):
        return _move(pieces, edge, time)
    return [
        *(piece for piece in pieces if piece is not whole),
        _part(tier, whole, whole.start, time, not text_right),
        _part(tier, whole, time, whole.end, text_right),
    ]


def _join(tier: str, pieces: list[Piece], was: float) -> list[Piece]:
    edge = _edge_near(pieces, was, was)
    left, right = (None, None) if edge is None else _sides(pieces, edge)
    if not (left and right):
        return pieces
    longer = max(left, right, key=lambda piece: piece.end - piece.start)
    joined = _part(tier, longer, left.start, right.end, True)
    if tier not in _TIERS_OF_IDS:
        text = "".join(piece.label for piece in (left, right) if piece.label != UNKNOWN)
        joined = joined._replace(label=text or UNKNOWN)
    return [*(piece for piece in pieces if piece is not left and piece is not right), joined]


def _put(tier: str, pieces: list[Piece], span: Span, change: Said | Mark) -> list[Piece]:
    new = Piece(span.start, span.end, UNKNOWN, 1.0, change)
    old = same_token(pieces, span)
    if isinstance(change, Said):
        new = new._replace(label=change.entry)
    elif change.label is not None:
        new = new._replace(label=change.label)
    elif old:
        vouched = old.vouched if isinstance(old.vouched, Said) else change
        new = new._replace(label=old.label, vouched=vouched, denied=old.denied)
    # What is left of the span that this one replaces is something else.
    pieces = _cut(tier, pieces, span.start, bool(old and old.start < span.start))
    pieces = _cut(tier, pieces, span.end, not (old and old.end > span.end))
    return [*_clear(pieces, new), new]


def respelled(draft: Sequence[Span], text: str) -> list[Span]:
    """The words of `text` on the times of a draft. Changed ones share the time of the old."""
    words = text.split()
    shares: list[list[str]] = [[] for _ in draft]
    matcher = SequenceMatcher(None, [span.label for span in draft], words, autojunk=False)
    for _, first, last, new_first, new_last in matcher.get_opcodes() if draft else ():
        for n, word in enumerate(words[new_first:new_last]):
            owner = first + n * (last - first) // (new_last - new_first)
            shares[min(owner, len(draft) - 1)].append(word)
    return [
        Span(span.start + n * step, span.start + (n + 1) * step, word, 1.0)
        for span, own in zip(draft, shares, strict=True)
        for step in [span.duration / max(1, len(own))]
        for n, word in enumerate(own)
    ]
