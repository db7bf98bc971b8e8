"""What SayMore and LIG-Aikuma leave beside a recording: respeakings and oral translations."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from unwritten.corpus import Span
from unwritten.errors import InputError
from unwritten.formats.clock import clock_seconds
from unwritten.formats.reading.findings import Findings, Medium, Segment, TierUse
from unwritten.formats.reading.languages import language_tag
from unwritten.formats.reading.pairing import MediaFinder
from unwritten.formats.reading.roles import known_speaker
from unwritten.formats.reading.settings import AUTO
from unwritten.formats.text import read_text
from unwritten.formats.xml import parse_xml, text_of

_SAYMORE_FOLDER = "_Annotations"
_SAYMORE_SEGMENT = re.compile(r"([\d.,]+)_to_([\d.,]+)_(?:Careful|Translation)")
_TRANSLATION = re.compile(r"_trsl(?![a-z])|[_ .-]oral[_ -]?(?:translation|annotations)")
_RESPEAKING = re.compile(r"_rspk(?![a-z])|[_ .-](?:careful|respeaking|respoken)$")
_MAYBE_TRANSLATION = re.compile(
    r"(?:^|/)(?:oral[_ -]?)?translations?(?:/|[_ -]|$)|[_ .-]translation(?:[_ -][a-z]{2,3})?$"
)
_MAP_LINE = re.compile(r"\s*(\d{1,12}),(\d{1,12}):(\d{1,12}),(\d{1,12})\s*")
_METADATA_ENDING = "-metadata.json"


class _Metadata(msgspec.Struct):
    """All that is read of LIG-Aikuma's record: never the device's id or its location."""

    speaker_name: str | None = None
    recording_lang: str | None = None
    sample_rate: int = msgspec.field(default=16_000, name="sampleRate")
    source_name: str | None = msgspec.field(default=None, name="suffix")


def _role_in_name(stem: str) -> str:
    if _TRANSLATION.search(stem.casefold()):
        return "oral-translation"
    return "respeaking" if _RESPEAKING.search(stem.casefold()) else "speech"


def mark_roles(findings: Findings, skip: int = 0) -> None:
    """Tells respeakings, oral translations and consent recordings from speech, by their names.

    The first `skip` media have been marked already.
    """
    settings = findings.settings
    for path, medium in list(findings.media.items())[skip:]:
        if medium.role not in ("speech", "copy"):
            continue
        role, folder = _role_in_name(path.stem), path.parent.name
        if folder.endswith(_SAYMORE_FOLDER) and (part := _SAYMORE_SEGMENT.fullmatch(path.stem)):
            role = "oral-translation" if role == "speech" else role
            source = path.parent.with_name(folder.removesuffix(_SAYMORE_FOLDER) or folder)
            medium.renders = findings.media.get(source)
            start, end = map(clock_seconds, part.groups())
            medium.segments = medium.segments or [Segment(file=medium.name)]
            if start is not None and end is not None:
                medium.rendered_spans = [(None, Span(start, end))]
        elif role == "speech" and not medium.in_table:
            sections = settings.sections_for(medium.name)
            if any(settings.recordings[name].role != AUTO for name in sections):
                continue
            if path.stem.casefold().endswith("_consent"):
                role, kind = "excluded", "a record of consent"
            elif _MAYBE_TRANSLATION.search(medium.name.rpartition(".")[0].casefold()):
                role, kind = "oral-translation", "an oral translation"
            else:
                continue
            findings.report(
                path,
                f"left out as {kind}, by its name. If it is not, say so in corpus.toml: "
                f'[recordings."{medium.name}"] role = "speech"',
            )
        if role != "speech":
            medium.role, medium.original = role, None


def _read_metadata(path: Path, findings: Findings) -> _Metadata:
    try:
        return msgspec.json.decode(read_text(path), type=_Metadata, strict=False)
    except (InputError, msgspec.DecodeError, RecursionError) as error:
        findings.report_unreadable(path, InputError(str(error)))
        return _Metadata()


def _read_map(path: Path, rate: int, source_rate: int) -> list[tuple[Span | None, Span]]:
    """Each line is `source start,end:own start,end`, in samples."""
    pairs: list[tuple[Span | None, Span]] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if samples := _MAP_LINE.fullmatch(line):
            first, last, start, end = map(int, samples.groups())
            source = Span(first / source_rate, last / source_rate)
            pairs.append((Span(start / rate, end / rate), source))
        elif line.strip():
            raise InputError(
                f"{path}: line {number}: is not two spans of samples such as 0,2048:0,5445. "
                "Mend or remove that line."
            )
    return pairs


def add_aikuma(paths: Sequence[Path], findings: Findings, finder: MediaFinder) -> None:
    """Speakers and languages from the metadata, and links to the source from each `.map`."""
    metadata = {
        path.name.removesuffix(_METADATA_ENDING): (path, _read_metadata(path, findings))
        for path in paths
        if path.name.endswith(_METADATA_ENDING)
    }

    def medium_named(stem: str | None, near: Path) -> Medium | None:
        found = finder.with_stem(stem or "", near)
        return findings.media.get(found[0]) if found else None

    def record(stem: str | None) -> _Metadata:
        return metadata[stem][1] if stem in metadata else _Metadata()

    for stem, (path, own) in metadata.items():
        if (medium := medium_named(stem, path)) is None:
            continue
        medium.speaker = medium.speaker or known_speaker(own.speaker_name)
        medium.renders = medium_named(own.source_name, path)
        languages = {own.recording_lang, record(own.source_name).recording_lang} - {None, ""}
        if len(languages) > 1:  # It was made in respeaking mode, but in another language.
            medium.role = "oral-translation"
        elif own.recording_lang and medium.role == "speech":
            findings.languages[language_tag(own.recording_lang)] += 1
    for path in paths:
        if path.suffix.lower() != ".map" or (role := _role_in_name(path.stem)) == "speech":
            continue
        own = record(path.stem)
        source = own.source_name or re.sub(r"_(rspk|trsl)$", "", path.stem)
        try:
            pairs = _read_map(path, own.sample_rate or 16_000, record(source).sample_rate or 16_000)
        except InputError as error:
            findings.report_unreadable(path, error)
            continue
        name = findings.files.name(path)
        if (medium := medium_named(path.stem, path)) is None:
            findings.report(path, f"found no recording {path.stem}.wav. Put it beside this file.")
        else:
            role, medium.rendered_spans = medium.role, pairs
            medium.renders = medium_named(source, path)
            medium.segments = medium.segments or [
                Segment(span.start, span.end, file=name, place=f"pair {number}")
                for number, (span, _) in enumerate(pairs, 1)
                if span and span.duration > 0
            ]
        findings.tiers.append(TierUse(name, "segments", role, len(pairs), basis="recorder"))


def add_saymore(paths: Sequence[Path], findings: Findings) -> None:
    """The project's language, and the speaker of each session that lists just one person."""
    speakers = {}
    for path in paths:
        if path.suffix not in (".session", ".sprj"):
            continue
        try:
            root = parse_xml(path).getroot()
        except InputError as error:
            findings.report_unreadable(path, error)
            continue
        if code := text_of(root.find("VernacularISO3CodeAndName")).partition(":")[0].strip():
            findings.languages[language_tag(code)] += 1
        people = [*filter(None, map(known_speaker, text_of(root.find("participants")).split(";")))]
        if len(people) == 1:
            speakers[path.parent] = people[0]
    for path, medium in findings.media.items() if speakers else ():
        if medium.role == "speech":
            medium.speaker = medium.speaker or speakers.get(path.parent)
