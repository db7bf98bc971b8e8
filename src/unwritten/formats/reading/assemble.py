"""Puts findings together as a corpus: recordings, utterances with lasting ids, and problems."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from unwritten.corpus import Corpus, Problem, Recording, Rendition, Span, Utterance
from unwritten.corpus.drafting import draft_orthography
from unwritten.formats.reading.files import folded
from unwritten.formats.reading.findings import Findings, Medium, Segment, TierUse
from unwritten.formats.reading.languages import UNKNOWN, language_tag
from unwritten.formats.reading.segments import without_excluded
from unwritten.formats.reading.settings import AUTO, LANGUAGE_TAG

_OVERLAP_SECONDS = 0.1
"""Less than this is a boundary placed by hand, and not two people speaking."""
_FOREVER = 1e9
"""Stands for the end of a recording, since JSON has no infinity."""


class _Ids:
    """A table's id; or else the file's stem, with the start in milliseconds where it has one."""

    def __init__(self, findings: Findings, media: Sequence[Medium]) -> None:
        self._findings = findings
        names = {medium.name for medium in media} | {s.file for s in findings.without_audio}
        self._media_stems = Counter(medium.path.stem for medium in media)
        self._stems = Counter(PurePosixPath(name).stem for name in names)
        self._paths = Counter(name.rpartition(".")[0] for name in names)
        self._given = {segment.id for medium in media for segment in medium.segments}
        self._taken: set[str] = set()
        self._renamed: Counter[str] = Counter()

    def base(self, name: str, *, medium: bool) -> str:
        stem, path = PurePosixPath(name).stem, name.rpartition(".")[0] or name
        if (self._media_stems if medium else self._stems)[stem] <= 1:
            return stem
        return path if self._paths[path] <= 1 else name

    def claim(self, segment: Segment, default: str) -> str:
        id_ = wanted = segment.id or default
        while id_ in self._taken or (id_ != segment.id and id_ in self._given):
            self._renamed[wanted] += 1
            id_ = f"{wanted}-{1 + self._renamed[wanted]}"
        if segment.id and id_ != wanted:
            message = f"the id {wanted!r} is used before, so this utterance is {id_!r}"
            self._findings.problems.append(Problem(segment.file, message, segment.place))
        self._taken.add(id_)
        return id_


def _overlapping(segments: Sequence[Segment]) -> set[int]:
    """Positions of segments during which someone else speaks."""
    flagged: set[int] = set()
    running: list[int] = []
    for n in sorted(range(len(segments)), key=lambda n: segments[n].start):
        segment = segments[n]
        if segment.end is None:
            continue
        running = [m for m in running if segments[m].span.end > segment.start + _OVERLAP_SECONDS]
        for m in running:
            other = segments[m]
            voice = segment.speaker or segment.tier
            one_person = voice and voice == (other.speaker or other.tier)
            if not one_person and segment.span.overlap(other.span) > _OVERLAP_SECONDS:
                flagged |= {m, n}
        running.append(n)
    return flagged


def _channels(medium: Medium, findings: Findings) -> Iterator[tuple[Recording, list[Segment]]]:
    """One recording, or one for each channel that has its own speaker."""
    rename = findings.settings.speaker
    segments = without_excluded(medium.segments or [Segment(file=medium.name)], medium.excluded)
    for segment in segments:
        segment.speaker = rename(segment.speaker or medium.speaker)
    recording = Recording(
        medium.name,
        medium.path,
        medium.channel,
        rename(medium.speaker),
        tuple(medium.sources),
        tuple(
            sorted(
                {
                    Span(span.start, min(span.end, _FOREVER))
                    for span in medium.excluded
                    if span.duration > 0
                }
            )
        ),
        fill_gaps=bool(medium.sources) and not medium.cut_by_table,
        role=medium.role,
    )
    if not medium.channel_speakers:
        yield recording, segments
        return
    speakers = [rename(name) for name in medium.channel_speakers]
    for channel, speaker in enumerate(speakers, 1):
        if speaker:
            own = [segment for segment in segments if segment.speaker == speaker]
            id_ = f"{medium.name}#{channel}"
            part = replace(recording, id=id_, channel=channel, speaker=speaker)
            yield part, own or [Segment(speaker=speaker, file=medium.name)]
    others = [s for s in segments if not s.speaker or s.speaker not in speakers]
    if lost := sum(segment.has_text or not segment.is_whole for segment in others):
        message = f"{lost} utterances are left out: their speakers are not in channel_speakers"
        findings.report(medium.path, message)


def _utterance(segment: Segment, id_: str, recording: str | None, overlapped: bool) -> Utterance:
    return Utterance(
        id_,
        recording,
        segment.start,
        segment.end,
        segment.speaker,
        segment.transcription,
        segment.translations,
        overlapped,
    )


def _default_id(base: str, segment: Segment) -> str:
    return base if segment.is_whole else f"{base}_{round(segment.start * 1000):07d}"


def _doubts(tiers: Sequence[TierUse]) -> Iterator[Problem]:
    """Said once for each tier name, however many files have it."""
    files = defaultdict(list)
    for tier in tiers:
        if tier.doubt:
            files[tier.name, tier.role, tier.doubt].append(tier.file)
    for (name, role, doubt), (first, *others) in files.items():
        more = f" (and in {len(others)} more files)" if others else ""
        verdict = "its text is not used: " if role == "unknown" else ""
        yield Problem(
            first,
            f'{verdict}{doubt}. Settle it in corpus.toml: [tiers."{name}"] role = "transcription", '
            '"translation" or "note"',
            f"tier {name!r}{more}",
        )


def _lookalike_speakers(findings: Findings, segments: Sequence[Segment]) -> Iterator[Problem]:
    spellings: dict[str, dict[str, str]] = defaultdict(dict)
    named = [(tier.speaker, tier.file) for tier in findings.tiers]
    for speaker, file in dict.fromkeys([*named, *((s.speaker, s.file) for s in segments)]):
        if speaker:
            spellings[re.sub(r"[\s_]", "", folded(speaker))].setdefault(speaker, file)
    for files in spellings.values():
        first, *others = files
        for other in others:
            yield Problem(
                files[other],
                f"the speakers {first!r} and {other!r} differ only in case or spacing. If they "
                f'are one person, say so in corpus.toml: [speakers] "{other}" = "{first}"',
            )


def _renditions(findings: Findings) -> Iterator[Rendition]:
    for medium in findings.media.values():
        if medium.role in ("respeaking", "oral-translation"):
            source = medium.renders.name if medium.renders else None
            pairs: Sequence[tuple[Span | None, Span | None]] = medium.rendered_spans
            for own, rendered in pairs or [(None, None)]:
                if not any(map((own or Span(0, _FOREVER)).overlap, medium.excluded)):
                    yield Rendition(medium.role, medium.name, own, source, rendered)


def _language(findings: Findings) -> str:
    if findings.settings.language != AUTO:
        return language_tag(findings.settings.language)
    tags = (tag for tag, _ in findings.languages.most_common() if re.match(LANGUAGE_TAG, tag))
    return next(tags, UNKNOWN)


def assemble(path: Path, findings: Findings) -> tuple[Corpus, dict[str, Segment]]:
    """The corpus, and for each utterance id the segment that says where it was written."""
    media = [m for m in findings.media.values() if m.role in ("speech", "respeaking")]
    ids = _Ids(findings, media)
    recordings, utterances, origins = [], [], {}
    for medium in media:
        base = ids.base(medium.name, medium=True)
        for recording, segments in _channels(medium, findings):
            recordings.append(recording)
            segments.sort(key=lambda segment: segment.start)
            overlapped = _overlapping(segments)
            channel = recording.id.removeprefix(medium.name)
            for n, segment in enumerate(segments):
                id_ = ids.claim(segment, _default_id(base + channel, segment))
                utterances.append(_utterance(segment, id_, recording.id, n in overlapped))
                origins[id_] = segment
            if overlapped:
                first = segments[min(overlapped)]
                message = f"{len(overlapped)} utterances overlap others, so train no model"
                findings.problems.append(Problem(first.file, message, first.place))
    numbers: Counter[str] = Counter()
    for segment in findings.without_audio:
        numbers[segment.file] += 1
        segment.speaker = findings.settings.speaker(segment.speaker)
        id_ = ids.claim(segment, f"{ids.base(segment.file, medium=False)}_{numbers[segment.file]}")
        utterances.append(_utterance(segment, id_, None, overlapped=False))
        origins[id_] = segment
    problems = (
        *findings.files.problems,
        *findings.problems,
        *_doubts(findings.tiers),
        *_lookalike_speakers(findings, list(origins.values())),
    )
    withheld = (
        medium.path
        for medium in findings.media.values()
        if medium.in_use()[0].role in ("excluded", "oral-translation")
        # A copy may be in a project from before its original was added, with the excluded part.
        or (medium.original and medium.in_use()[0].excluded)
    )
    corpus = Corpus(
        path,
        tuple(recordings),
        tuple(utterances),
        tuple(dict.fromkeys(problems)),
        _language(findings),
        tuple(findings.known_words),
        tuple(withheld),
        tuple(_renditions(findings)),
        findings.settings.orthography
        or draft_orthography(u.transcription for u in utterances if u.transcription),
    )
    return corpus, origins
