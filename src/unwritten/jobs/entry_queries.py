"""What people have confirmed and dismissed for an entry, as part of a search."""

from collections.abc import Iterable, Sequence

from unwritten.corpus import Example
from unwritten.corpus.corrections import Said
from unwritten.errors import InputError
from unwritten.formats.reading.files import folded
from unwritten.jobs.clip_queries import Clip, blend
from unwritten.jobs.indexing import Archive
from unwritten.jobs.word_queries import Known, Query
from unwritten.project.overlay import Overlay
from unwritten.project.retiming import same_token

_MOST_CONFIRMED, _CLEAREST = 12, 5


def chosen_entry(
    overlay: Overlay,
    asked: str | None,
    clips: Sequence[Clip],
    text: str | None,
    translation: str | None,
) -> str | None:
    """The one asked for, or else the one that a person has tied to the query, if any."""
    decisions = overlay.decisions
    if asked:
        entry = decisions.resolve(asked)
        if entry not in decisions.by_entry and not overlay.tokens(entry):
            raise InputError(f"There is no entry {asked!r}. Give an id from the lexicon, like w17.")
        return entry
    if text is not None:
        return decisions.spelled(text)
    if translation is not None:
        glossed = (
            id_
            for id_, decision in decisions.by_entry.items()
            if decision.status != "rejected"
            and folded(translation.strip()) in map(folded, decision.glosses.values())
        )
        return next(glossed, None)
    words = (
        same_token(overlay.words(utterance.id), clip.span)
        for clip in clips
        for utterance in overlay.guesses.homes.within.get(clip.recording.id, ())
        if utterance.start < clip.span.end and clip.span.start < (utterance.end or 0)
    )
    return next((word.label for word in words if word and isinstance(word.vouched, Said)), None)


def _rows(archive: Archive, examples: Iterable[Example]) -> list[tuple[int, int]]:
    rows = (archive.rows(one.utterance, (one.start, one.end)).tolist() for one in examples)
    return [(first, last) for first, last in rows if last > first]


def sharpened(query: Query | None, overlay: Overlay, entry: str, archive: Archive) -> Query:
    """With no query and nothing confirmed, the entry's clearest examples stand in."""
    tokens = overlay.tokens(entry)
    confirmed = _rows(archive, (token.example for token in tokens if token.confirmed))
    heard = confirmed[-_MOST_CONFIRMED:]
    if not (query or heard):
        heard = _rows(archive, (token.example for token in tokens[:_CLEAREST]))
    examples = [archive.index.between(first, last) for first, last in heard]
    if not (examples := [*examples, query.frames] if query else examples):
        raise InputError(f"The entry {entry} has no example to search by. Confirm one in review.")
    known = [
        *(Known(first, last, 1.0) for first, last in confirmed),
        *(query.known if query else ()),
    ]
    return Query(blend(examples), known, _rows(archive, overlay.denied(entry)))
