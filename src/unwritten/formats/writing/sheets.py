"""Which ELAN or Praat files an export makes, and which tiers each of them gains."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from unwritten.corpus import Problem, Recording, Source, Span, Utterance
from unwritten.corpus.corrections import Place, text_digest
from unwritten.formats.document import MACHINE_PREFIX
from unwritten.formats.exported import Written, WrittenTier, WrittenUtterance
from unwritten.formats.writing.contents import Contents
from unwritten.formats.writing.names import UniqueNames, printable, valid_tag, vernacular_tag

UTTERANCES = f"{MACHINE_PREFIX}utterances"
TYPED = "typed-"
"""Starts the names of the tiers of transcriptions and translations that were typed in review."""

_DIGITS = 6


class Run(NamedTuple):
    """Some of one utterance's spans, none of which overlap."""

    spans: list[Span]
    utterance: str


@dataclass(frozen=True, slots=True)
class Lane:
    """A tier as ELAN and Praat need it: one speaker's, in time order, with no overlap."""

    name: str
    kind: str
    """The name without the speaker."""
    speaker: str | None
    language: str | None
    points: bool
    runs: Sequence[Run]

    @property
    def spans(self) -> list[Span]:
        return [span for run in self.runs for span in run.spans]


@dataclass(frozen=True, slots=True)
class Sheet:
    """One file to write: a copy of the user's `source`, or where that is None, a new one."""

    target: Path
    """Within the export's folder."""
    source: Path | None
    parts: Sequence[tuple[Recording, Source | None]]
    """Its recordings: several where channels or microphones are separate speakers."""

    def holes(self) -> list[Span]:
        """The excluded spans, in the file's own time."""
        return [
            _shifted(hole, source)
            for recording, source in self.parts
            for hole in recording.excluded
        ]

    def private_tiers(self) -> set[str]:
        return {name for _, source in self.parts if source for name in source.private_tiers}


def plan_sheets(contents: Contents, format: str, suffix: str) -> list[Sheet]:
    """A copy of each of the user's files in this format, and a new file for each other medium."""
    copies: dict[Path, list[tuple[Recording, Source | None]]] = defaultdict(list)
    new: dict[Path, list[tuple[Recording, Source | None]]] = defaultdict(list)
    for recording in contents.corpus.recordings:
        sources = [source for source in recording.sources if source.format == format]
        for source in sources:
            copies[source.path].append((recording, source))
        if not sources:
            new[recording.path].append((recording, None))
    corpus = contents.corpus.path
    root = corpus.parent if corpus.is_file() else corpus
    names = UniqueNames()

    def target(path: Path) -> Path:
        if contents.pseudonyms:
            stem = contents.pseudonyms.file(path.stem)
        elif path.is_relative_to(root) and ".." not in path.relative_to(root).parts:
            stem = str(path.relative_to(root).with_suffix(""))
        else:
            stem = path.stem
        return Path(names.claim(stem) + suffix)

    return [Sheet(target(path), path, parts) for path, parts in copies.items()] + [
        Sheet(target(path), None, parts) for path, parts in new.items()
    ]


@dataclass(frozen=True, slots=True)
class Ruler:
    """The times that a file can hold."""

    start: float
    end: float
    digits: int = _DIGITS
    point_seconds: float = 0.0
    """How long a point is made, in a format that has no points."""

    def fit(self, span: Span) -> Span | None:
        """The part of the span that is on the ruler, if any."""
        start, end = round(span.start, self.digits), round(span.end, self.digits)
        if span.start == span.end and not self.point_seconds:
            return Span(start, end, span.label) if self.start <= start <= self.end else None
        if start == end:
            length = self.point_seconds if span.start == span.end else 10**-self.digits
            end = round(start + length, self.digits)
        start, end = max(start, self.start), min(end, self.end)
        return Span(start, end, span.label) if start < end else None


def lay_out(
    contents: Contents,
    sheet: Sheet,
    utterances: Mapping[str | None, Sequence[Utterance]],
    ruler: Ruler,
) -> tuple[list[Lane], list[Problem]]:
    """The tiers to add, speaker by speaker, in the file's own time."""
    runs: dict[tuple[str | None, str, str | None, bool], list[Run]] = defaultdict(list)
    outside = 0
    for recording, source in sheet.parts:
        for utterance in utterances[recording.id]:
            speaker = utterance.speaker or recording.speaker
            for kind, language, spans in _rows(contents, utterance, with_text=source is None):
                fitted = [ruler.fit(_shifted(span, source)) for span in spans]
                outside += fitted.count(None)
                for run in _without_overlap(sorted(filter(None, fitted))):
                    runs[speaker, kind, language, run[0].duration == 0].append(
                        Run(run, utterance.id)
                    )
    speakers = list(dict.fromkeys(speaker for speaker, *_ in runs))
    names: dict[str, UniqueNames] = defaultdict(UniqueNames)
    lanes = []
    for key in sorted(runs, key=lambda key: speakers.index(key[0])):
        speaker, kind, language, points = key
        owner = f"@{' '.join(printable(speaker).split())}" if speaker else ""
        for packed in _packed(sorted(runs[key])):
            name = names[owner].claim(kind) + owner
            lanes.append(Lane(name, kind, speaker, language, points, packed))
    if not outside:
        return lanes, []
    message = (
        f"{outside} of the machine's annotations fell outside the time that this file covers, and "
        "had to be left out. --format tsv has them all"
    )
    return lanes, [Problem(str(sheet.source or sheet.target), message)]


def as_written(
    sheet: Sheet, utterances: Mapping[str | None, Sequence[Utterance]], lanes: Sequence[Lane]
) -> list[tuple[Place, bytes]]:
    """Each utterance's part of the lanes."""
    spans: dict[tuple[str, str], list[Written]] = defaultdict(list)
    for lane in lanes:
        for run, utterance in lane.runs:
            spans[lane.name, utterance] += (Written(*s[:2], text_digest(s.label)) for s in run)
    rows = []
    for recording, source in sheet.parts:
        for u in utterances[recording.id]:
            tiers = {
                lane.name: WrittenTier(lane.kind, spans[lane.name, u.id])
                for lane in lanes
                if lane.speaker == (u.speaker or recording.speaker)
            }
            written = WrittenUtterance(source.offset if source else 0.0, tiers)
            rows.append((Place.of(recording, u), written.to_bytes()))
    return rows


def text_kind(language: str | None) -> str:
    """What a tier of translations into `language`, or with None of transcriptions, is called."""
    if language is None:
        return "transcription"
    return "translation" if language == "und" else f"translation_{language}"


def _rows(
    contents: Contents, utterance: Utterance, *, with_text: bool
) -> Iterator[tuple[str, str | None, Sequence[Span]]]:
    """The kind, language and spans of each tier. A copy has the user's text already."""
    assert utterance.end is not None
    whole = Span(utterance.start, utterance.end, utterance.id)
    if with_text:
        if utterance.transcription:
            language = vernacular_tag(contents.corpus.language)
            yield text_kind(None), language, [whole._replace(label=utterance.transcription)]
        for code, text in utterance.translations.items():
            tag = None if code == "und" else valid_tag(code)
            yield text_kind(code), tag, [whole._replace(label=text)]
    yield UTTERANCES, None, [whole]
    for name, tier in contents.tiers.items():
        if not (with_text and name.startswith(TYPED)):
            yield MACHINE_PREFIX + name, None, tier.get(utterance.id, ())


def _shifted(span: Span, source: Source | None) -> Span:
    offset = source.offset if source else 0.0
    return Span(span.start - offset, span.end - offset, printable(span.label))


def _without_overlap(spans: Sequence[Span]) -> Iterator[list[Span]]:
    """An utterance's spans as runs of points and runs of intervals. Nearly always there is one."""
    if spans and all(a.start < a.end <= b.start < b.end for a, b in pairwise(spans)):
        yield list(spans)
        return
    for points in (False, True):
        for lane in _packed(Run([span], "") for span in spans if (span.duration == 0) == points):
            yield [run.spans[0] for run in lane]


def _packed(runs: Iterable[Run]) -> list[list[Run]]:
    """Each run goes whole on the first lane that is free by the time it starts."""
    lanes: list[list[Run]] = []
    for run in runs:
        first = run.spans[0]
        for lane in lanes:
            if (end := lane[-1].spans[-1].end) <= first.start and end < first.end:
                lane.append(run)
                break
        else:
            lanes.append([run])
    return lanes
