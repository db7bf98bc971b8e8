"""A recording's utterances: the user's own, and those cut from the speech between them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise
from pathlib import PurePosixPath

from unwritten.corpus import Recording, Span, Utterance
from unwritten.corpus.timeline import subtract
from unwritten.speech.activity import LONGEST_SECONDS

_PAUSE_BETWEEN_UTTERANCES = 0.5
_MARGIN = 0.1
# Annotators cut a little inside the speech, and what they leave over is no utterance.
_SHORTEST_LEFTOVER = 0.4


def _groups(speech: Sequence[Span]) -> Iterator[Span]:
    """Splits at the longest pause until no pause is long and no piece is."""
    pending = [speech] if speech else []
    while pending:
        group = pending.pop()
        pauses = [after.start - before.end for before, after in pairwise(group)]
        too_long = group[-1].end - group[0].start > LONGEST_SECONDS
        if pauses and (too_long or max(pauses) >= _PAUSE_BETWEEN_UTTERANCES):
            cut = pauses.index(max(pauses)) + 1
            pending += [group[cut:], group[:cut]]
        else:
            yield Span(group[0].start, group[-1].end)


def _pieces(speech: Sequence[Span], room: Span) -> Iterator[Span]:
    first = bisect_left(speech, room.start, key=lambda span: span.end)
    inside = [
        Span(max(span.start, room.start), min(span.end, room.end))
        for span in speech[first : bisect_left(speech, (room.end,))]
        if span.overlap(room) >= min(span.duration - 1e-6, _SHORTEST_LEFTOVER)
    ]
    groups = list(_groups(inside))
    limits = [room.start, *((a.end + b.start) / 2 for a, b in pairwise(groups)), room.end]
    for group, (low, high) in zip(groups, pairwise(limits), strict=False):
        yield Span(
            max(low, round(group.start - _MARGIN, 3)), min(high, round(group.end + _MARGIN, 3))
        )


def cut_utterances(
    recording: Recording, given: Sequence[Utterance], speech: Sequence[Span], taken: set[str]
) -> list[Utterance]:
    """Every utterance of a decoded recording, in time order and ending within it.

    A long recording with no times and no text is cut at its pauses, and so is unannotated speech
    where `recording.fill_gaps`. New ids are added to `taken`, and none repeats one in it.
    """
    assert recording.duration is not None
    whole = Span(0.0, recording.duration)
    kept, fill_gaps = [], recording.fill_gaps
    name, _, channel = recording.id.partition("#") if recording.channel else (recording.id, "", "")
    pattern = Utterance(
        PurePosixPath(name).stem + (channel and f"#{channel}"),
        recording.id,
        0,
        0,
        recording.speaker,
    )
    for utterance in given:
        bare = not (utterance.transcription or utterance.translations)
        if bare and utterance.end is None and not utterance.start and whole.end > LONGEST_SECONDS:
            pattern, fill_gaps = utterance, True
        elif utterance.start < whole.end:
            end = whole.end if utterance.end is None else min(utterance.end, whole.end)
            kept.append(replace(utterance, end=end))
    if fill_gaps:
        ids = (id_ for n in count(1) if (id_ := f"{pattern.id}_{n:04d}") not in taken)
        holes = [Span(u.start, u.end or 0) for u in kept] + list(recording.excluded)
        for room in subtract([whole], holes):
            for piece in _pieces(speech, room):
                kept.append(replace(pattern, id=next(ids), start=piece.start, end=piece.end))
                taken.add(kept[-1].id)
    return sorted(kept, key=lambda utterance: utterance.start)
