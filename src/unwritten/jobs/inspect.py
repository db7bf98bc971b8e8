"""`inspect`: what was understood of a corpus, before any long run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from unwritten.corpus import Corpus, Problem, Rendition, Span
from unwritten.corpus.inventory import Inventory, take_inventory
from unwritten.corpus.timeline import subtract
from unwritten.formats.read_corpus import Reading, read_in_detail
from unwritten.formats.reading.findings import Pairing, TierUse
from unwritten.jobs.corpus_setup import open_in_detail
from unwritten.progress import Progress, silent
from unwritten.speech.audio import UnusableAudioError
from unwritten.speech.length import Length, measure

_ROUNDING_SECONDS = 0.1
"""Annotation tools and codecs disagree by this much about where a recording ends."""


@dataclass(frozen=True, slots=True)
class MediumUse:
    """An audio or video file, and whether it is used."""

    file: str
    role: str
    """speech or respeaking, which are used; oral-translation, excluded, copy or unusable."""
    seconds: float | None
    channels: int | None
    original: str | None
    """What it is a copy, a respeaking or a translation of."""
    excluded_seconds: float


@dataclass(frozen=True, slots=True)
class Inspection:
    """What `inspect --json` prints. Counts leave out recordings that cannot be used."""

    recordings: int
    utterances: int
    """A recording that has no times counts as one, until `discover` cuts it."""
    seconds: float
    speakers: tuple[str, ...]
    language: str
    utterances_by_speaker: Mapping[str, int]
    without_speaker: int
    without_audio: int
    overlapped: int
    transcribed: int
    translated: Mapping[str, int]
    tokens: int
    types: int
    graphemes: Mapping[str, int]
    tones: Mapping[str, int]
    known_words: int
    tiers: tuple[TierUse, ...]
    pairings: tuple[Pairing, ...]
    media: tuple[MediumUse, ...]
    renditions: tuple[Rendition, ...]
    problems: tuple[Problem, ...]


def inspect(
    corpus: Path | str,
    work: Path | str | None = None,
    *,
    channel: int | None = None,
    progress: Progress = silent,
) -> Inspection:
    """Reads a corpus and measures its media, without decoding them.

    With `work`, follows that folder's corpus.toml and adds new guesses to it.
    """
    if work is None:
        reading = read_in_detail(Path(corpus), channel=channel)
    else:
        reading = open_in_detail(Path(corpus), Path(work), channel=channel)
    found = reading.corpus
    lengths, audio_problems = _measure(found, progress)
    utterances = [u for u in found.utterances if u.recording is None or u.recording in lengths]
    by_path = {r.path: lengths[r.id] for r in found.recordings if r.id in lengths}
    inventory = take_inventory((u.transcription or "" for u in utterances), found.orthography)
    speakers = Counter(u.speaker for u in utterances if u.speaker)
    return Inspection(
        recordings=len(lengths),
        utterances=len(utterances),
        seconds=round(sum(length.seconds for length in by_path.values()), 3),
        speakers=tuple(sorted(speakers)),
        language=found.language,
        utterances_by_speaker=dict(speakers.most_common()),
        without_speaker=len(utterances) - speakers.total(),
        without_audio=sum(u.recording is None for u in utterances),
        overlapped=sum(u.overlapped for u in utterances),
        transcribed=sum(bool(u.transcription) for u in utterances),
        translated=dict(Counter(tag for u in utterances for tag in u.translations).most_common()),
        tokens=inventory.tokens,
        types=inventory.types,
        graphemes=inventory.graphemes,
        tones=inventory.tones,
        known_words=len(found.known_words),
        tiers=_one_for_each_file(reading.findings.tiers),
        pairings=tuple(dict.fromkeys(reading.findings.pairings)),
        media=tuple(_media(reading, by_path)),
        renditions=found.renditions,
        problems=(
            *found.problems,
            *audio_problems,
            *_past_the_end(reading, lengths),
            *_suspects(reading, inventory, [u.id for u in utterances]),
        ),
    )


def _measure(corpus: Corpus, progress: Progress) -> tuple[dict[str, Length], list[Problem]]:
    lengths, problems = {}, []
    advance = progress("Measuring recordings", len(corpus.recordings))
    for recording in corpus.recordings:
        advance(1)
        try:
            length = measure(recording.path)
        except UnusableAudioError as error:
            problems.append(Problem(recording.id, f"skipped: {error}"))
            continue
        if (recording.channel or 1) > length.channels:
            message = f"has no channel {recording.channel}: choose from 1 to {length.channels}"
            problems.append(Problem(recording.id, f"skipped: {message}"))
            continue
        lengths[recording.id] = length
        if length.cut_short:
            message = f"is shorter than it claims to be; it holds {length.seconds:.2f} s"
            problems.append(Problem(recording.id, message))
    return lengths, problems


def _one_for_each_file(tiers: Iterable[TierUse]) -> tuple[TierUse, ...]:
    """A file of several texts has each tier once in every text."""
    merged: dict[tuple[str, str, str], TierUse] = {}
    for tier in tiers:
        if earlier := merged.get(key := (tier.file, tier.name, tier.role)):
            tier = replace(earlier, annotations=earlier.annotations + tier.annotations)
        merged[key] = tier
    return tuple(merged.values())


def _media(reading: Reading, lengths: Mapping[Path, Length]) -> Iterator[MediumUse]:
    for path, medium in reading.findings.media.items():
        length, original = lengths.get(path), medium.original or medium.renders
        unusable = length is None and medium.role in ("speech", "respeaking")
        seconds = length.seconds if length else 0.0
        kept = sum(span.duration for span in subtract([Span(0, seconds)], medium.excluded))
        yield MediumUse(
            medium.name,
            "unusable" if unusable else medium.role,
            round(seconds, 3) if length else None,
            length.channels if length else None,
            original.name if original else None,
            round(seconds - kept, 3),
        )


def _past_the_end(reading: Reading, lengths: Mapping[str, Length]) -> Iterator[Problem]:
    late = defaultdict(list)
    for utterance in reading.corpus.utterances:
        length = lengths.get(utterance.recording or "")
        if length and (utterance.end or utterance.start) > length.seconds + _ROUNDING_SECONDS:
            late[utterance.recording or ""].append(reading.origins[utterance.id])
    for recording, (first, *others) in late.items():
        yield Problem(
            first.file,
            f"runs past the end of {recording} at {lengths[recording].seconds:.2f} s"
            f"{f', as do {len(others)} more' if others else ''}. Check that this is the right "
            "medium and that times are in seconds.",
            first.place,
        )


def _suspects(reading: Reading, inventory: Inventory, ids: list[str]) -> Iterator[Problem]:
    for suspect in inventory.suspects:
        origin = reading.origins[ids[suspect.index]]
        yield Problem(origin.file, str(suspect), origin.place)
