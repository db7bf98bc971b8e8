"""A document's tiers as utterances with their text."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median

from unwritten.corpus import Span
from unwritten.corpus.timeline import subtract
from unwritten.formats.document import Annotation
from unwritten.formats.reading.findings import ALL, Segment
from unwritten.formats.reading.languages import UNKNOWN
from unwritten.formats.reading.roles import IGNORED, PAUSE, ReadTier, words_of

_PAUSE_BETWEEN_UTTERANCES = 0.5
_SHORTEST_TYPICAL_UTTERANCE = 0.5

_Key = tuple[str | None, str | None]
"""A tier's name and the id of an annotation on it."""


def _coincide(one: Span, other: Span) -> bool:
    return one.overlap(other) > 0.8 * max(one.duration, other.duration)


class Timeline:
    """Timed segments, for finding those that are about the same speech as another."""

    def __init__(self, segments: Iterable[Segment]) -> None:
        timed = (segment for segment in segments if segment.end is not None)
        self._segments = sorted(timed, key=lambda segment: segment.start)
        self._starts = [segment.start for segment in self._segments]
        self._longest = max((segment.span.duration for segment in self._segments), default=0.0)

    def matches(self, span: Span, speaker: str | None = None) -> list[Segment]:
        """The one with nearly the same times, or else all that mostly lie in it or hold it."""
        first = bisect_left(self._starts, span.start - self._longest)
        found = [
            segment
            for segment in self._segments[first : bisect_left(self._starts, span.end)]
            if segment.span.overlap(span) > min(span.duration, segment.span.duration) / 2
        ]
        found = [segment for segment in found if segment.speaker == speaker] or found
        for segment in found:
            if _coincide(segment.span, span):
                return [segment]
        return found


def _add_translation(segment: Segment, language: str, text: str) -> None:
    earlier = segment.translations.get(language)
    segment.translations[language] = f"{earlier} {text}" if earlier and earlier != text else text


def merge(segments: list[Segment], others: Iterable[Segment]) -> None:
    """Adds another file's segments: new stretches whole, and of known ones only missing text."""
    timeline = Timeline(segments)
    had = {id(segment): set(segment.translations) for segment in segments}
    for other in others:
        matches = timeline.matches(other.span, other.speaker)
        if not matches:
            segments.append(other)
        for segment in matches:
            for language in other.translations.keys() - had[id(segment)]:
                _add_translation(segment, language, other.translations[language])
            if _coincide(segment.span, other.span):
                segment.transcription = segment.transcription or other.transcription
                segment.speaker = segment.speaker or other.speaker


def _segment(read: ReadTier, annotation: Annotation, text: str | None = None) -> Segment:
    start, end = annotation.start, annotation.end
    place = f"tier {read.tier.name!r}"
    if start is None or end is None or end <= start:
        return Segment(speaker=read.speaker, transcription=text, place=place)
    return Segment(
        start, end, read.speaker, text, place=f"{place} at {start:.3f} s", tier=read.tier.name
    )


def _marked(read: ReadTier, format: str) -> list[Annotation]:
    """In Praat an empty interval is a gap. Elsewhere it is speech that awaits its text."""
    return [
        annotation
        for annotation in read.tier.annotations
        if (annotation.text.strip() or format != "textgrid")
        and not PAUSE.fullmatch(annotation.text.strip())
    ]


def _sentences(words: ReadTier) -> Iterator[Annotation]:
    """Words joined up under their parent, or else between pauses."""
    sentence = None
    for word in words.tier.annotations:
        if not (text := words_of(word)):
            continue
        pause = (word.start or 0) - (sentence.end or 0) if sentence else 0
        same = sentence and word.parent == sentence.parent
        if sentence and same and (word.parent or pause < _PAUSE_BETWEEN_UTTERANCES):
            sentence = replace(sentence, text=f"{sentence.text} {text}", end=word.end)
        else:
            if sentence:
                yield sentence
            sentence = replace(word, text=text)
    if sentence:
        yield sentence


def _transcribed(tiers: Sequence[ReadTier], format: str) -> Iterator[tuple[ReadTier, Annotation]]:
    written = [read for read in tiers if read.role == "transcription" and read.texts]
    words = {read.speaker: read for read in reversed(tiers) if read.role == "words" and read.texts}
    if words and not written:
        yield from ((read, line) for read in words.values() for line in _sentences(read))
        return
    speakers = {read.speaker for read in written}
    for read in tiers:
        if read.role == "transcription" and (read.texts or read.speaker not in speakers):
            yield from ((read, annotation) for annotation in _marked(read, format))


def _only_timed(tiers: Sequence[ReadTier], format: str) -> list[Segment]:
    """Where nothing is known to be text, a tier of unknown role still shows where speech is."""
    segments: list[Segment] = []
    for read in tiers:
        if read.role == "unknown" and read.tier.parent is None:
            found = [_segment(read, annotation) for annotation in _marked(read, format)]
            found = [segment for segment in found if not segment.is_whole]
            if found and median(s.span.duration for s in found) >= _SHORTEST_TYPICAL_UTTERANCE:
                merge(segments, found)
    return segments


def _lineage(key: _Key, parents: dict[_Key, _Key]) -> Iterator[_Key]:
    for _ in range(len(parents) + 1):  # Bounded, since a damaged file could loop.
        yield key
        if key not in parents:
            return
        key = parents[key]


def segments_of(tiers: Sequence[ReadTier], format: str) -> list[Segment]:
    """Times are the document's own."""
    parents: dict[_Key, _Key] = {
        (read.tier.name, annotation.id): (read.tier.parent, annotation.parent)
        for read in tiers
        if read.role in ("transcription", "translation", "words", "note", "unknown")
        for annotation in read.tier.annotations
        if annotation.parent
    }
    lines = list(_transcribed(tiers, format))
    segments = [_segment(read, line, words_of(line)) for read, line in lines]
    # A translation hangs from its transcription, or beside it from a tier of references.
    children = Counter((read.tier.parent, line.parent) for read, line in lines)
    owners: dict[_Key, Segment] = {}
    for (read, line), segment in zip(lines, segments, strict=True):
        owners[read.tier.name, line.id] = segment
        if line.parent and children[read.tier.parent, line.parent] == 1:
            owners[read.tier.parent, line.parent] = segment
    segments = segments or _only_timed(tiers, format)
    for read in tiers:
        if read.role == "translation":
            segments += _translate(read, segments, owners, parents)
    return [segment for segment in segments if segment.has_text or not segment.is_whole]


def _translate(
    read: ReadTier, segments: list[Segment], owners: dict[_Key, Segment], parents: dict[_Key, _Key]
) -> list[Segment]:
    """Gives segments a tier's translations. Returns new ones for translations that had none."""
    language = read.language or UNKNOWN
    timeline = Timeline(segments)
    # A second tier in one language is another version, and is not joined to the first.
    done = {id(segment) for segment in segments if language in segment.translations}
    new = []
    for annotation in read.tier.annotations:
        if not (text := words_of(annotation)):
            continue
        own = _segment(read, annotation)
        lineage = list(_lineage((read.tier.name, annotation.id), parents))
        targets = [owners[key] for key in lineage if key in owners][:1]
        if not targets and not own.is_whole:
            targets = timeline.matches(own.span, read.speaker)
        if not targets:
            new.append(owners.setdefault(lineage[:2][-1], own))
            targets = [own]
        for segment in targets:
            if id(segment) not in done:
                _add_translation(segment, language, text)
    return new


def exclusions_of(tiers: Sequence[ReadTier], format: str) -> list[Span]:
    """What is marked on a tier of exclusions, and what SayMore's user chose to ignore."""
    spans = []
    for read in tiers:
        if read.role == "exclude":
            marked = _marked(read, format)
        else:
            marked = [a for a in read.tier.annotations if IGNORED.fullmatch(a.text.strip())]
        spans += [_segment(read, annotation).span for annotation in marked]
    return spans


def shifted(span: Span, offset: float) -> Span:
    """The same stretch in a medium whose clock differs."""
    return span if span == ALL else Span(max(0.0, span.start + offset), span.end + offset)


def without_excluded(segments: Iterable[Segment], holes: Sequence[Span]) -> list[Segment]:
    """A segment that is partly excluded loses its text, which may quote the excluded part."""
    kept = []
    for segment in segments:
        if not any(segment.span.overlap(hole) > 0.001 for hole in holes):
            kept.append(segment)
        elif any(part.duration > 0.001 for part in subtract([segment.span], holes)):
            kept.append(replace(segment, transcription=None, translations={}))
    return kept
