"""The first stage of every job on audio: speech, utterances and features, through the cache."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from unwritten.corpus import Corpus, Problem, Recording, Span
from unwritten.corpus.timeline import subtract
from unwritten.errors import InputError
from unwritten.parallel import ahead, check_in_reach, spread
from unwritten.progress import Progress
from unwritten.project.cache import Cache, audio_key, digest
from unwritten.speech import activity, features
from unwritten.speech.audio import (
    RATE,
    Audio,
    Samples,
    UnusableAudioError,
    decode,
    fingerprint,
    levelled,
)
from unwritten.speech.cutting import cut_utterances
from unwritten.speech.encoder import Encoder
from unwritten.speech.features import Cepstra, Extractor
from unwritten.speech.stretches import Indices, Stretch

_SHORTEST_STRETCH = 0.06
_CAUSES_SHOWN = 20
_PIECE_SECONDS = 60
_LARGEST = float(np.finfo(np.float16).max)


class NoAudioError(InputError):
    """None of a corpus's recordings can be used."""

    def __init__(self, path: Path, causes: Sequence[Problem]) -> None:
        listed = "".join(f"\n  {problem}" for problem in causes[:_CAUSES_SHOWN])
        super().__init__(f"{path} has no usable audio. Add recordings of speech.{listed}")
        self.causes = causes


def choose_extractor(kind: str, encoder: str, device: str) -> Extractor:
    if kind not in ("encoder", "mfcc"):
        raise InputError(f"There are no features {kind!r}. Choose encoder or mfcc.")
    return Encoder(encoder, device) if kind == "encoder" else Cepstra()


@dataclass(frozen=True, slots=True)
class _Activity:
    seconds: float
    speech: list[Span]
    fault: str | None


def features_key(recording: Recording, extractor: Extractor) -> str:
    return f"{audio_key(recording)}-{digest(extractor.name, features.VERSION, activity.VERSION)}"


def _pieces(found: _Activity, rate: int) -> list[Sequence[Span]]:
    """The speech, cut about once a minute at a pause that no window of features reaches across."""
    numbers = features.frame_numbers(found.speech, found.seconds, rate)
    pieces: list[Sequence[Span]] = []
    first = 0
    for resumes in (numbers[1:][np.diff(numbers) > 1] / rate).tolist():
        if resumes - found.speech[first].start >= _PIECE_SECONDS:
            last = bisect_left(found.speech, (resumes,))
            pieces.append(found.speech[first:last])
            first = last
    return [*pieces, found.speech[first:]]


def _encoded(
    samples: Samples, found: _Activity, extractor: Extractor, jobs: int | None
) -> Iterator[NDArray[np.float16]]:
    """The pieces of a long recording are encoded side by side."""

    def encode(speech: Sequence[Span]) -> list[NDArray[np.float16]]:
        blocks = features.extract(samples, speech, extractor)
        return [block.clip(-_LARGEST, _LARGEST).astype(np.float16) for block in blocks]

    pieces = _pieces(found, extractor.rate) if found.seconds > _PIECE_SECONDS else [found.speech]
    for blocks in ahead(encode, pieces, jobs) if len(pieces) > 1 else map(encode, pieces):
        yield from blocks


def _fill_cache(
    recording: Recording, store: Cache, extractors: Sequence[Extractor], jobs: int | None
) -> tuple[_Activity, bool]:
    """Also says whether that took any encoding."""

    @cache
    def audio() -> Audio:
        decoded = decode(recording)
        return replace(decoded, samples=levelled(decoded.samples))

    def find() -> Indices:
        samples = audio().samples
        speech = subtract(activity.find_speech(samples), recording.excluded)
        found = _Activity(len(samples) / RATE, speech, audio().fault)
        return np.frombuffer(msgspec.json.encode(found), np.uint8)

    stored = store.kept(f"{audio_key(recording)}-speech{activity.VERSION}", find)
    found = msgspec.json.decode(stored.tobytes(), type=_Activity)
    if not found.speech:
        raise UnusableAudioError("holds no speech")
    kinds = {extractor.name: extractor for extractor in extractors}.values()
    missing = [kind for kind in kinds if not store.holds(features_key(recording, kind))]
    for extractor in missing:
        store.save(
            features_key(recording, extractor),
            _encoded(audio().samples, found, extractor, jobs),
            len(features.frame_numbers(found.speech, found.seconds, extractor.rate)),
        )
    return found, bool(missing)


def _hear(
    store: Cache, extractors: Sequence[Extractor], jobs: int | None, task: tuple[Recording, int]
) -> tuple[str, _Activity, bool] | Problem:
    """All the work on one recording, given its size in bytes. May run on another machine."""
    recording, size = task
    if size:
        check_in_reach(store.folder.parent, recording.path)
    try:
        sound = fingerprint(recording.path)
        return sound, *_fill_cache(replace(recording, fingerprint=sound), store, extractors, jobs)
    except UnusableAudioError as error:
        return Problem(recording.id, f"skipped: {error}")


@dataclass(frozen=True)
class Heard:
    """A corpus whose recordings are all usable and all have their features in the cache."""

    corpus: Corpus
    """With utterances as they were cut, and what was skipped among its problems."""
    speech: Mapping[str, Sequence[Span]]
    """By recording."""
    encoded: int
    """How many recordings were not in the cache."""
    store: Cache

    @cached_property
    def spoken(self) -> dict[str, list[Stretch]]:
        """For each utterance that has any speech, that from pause to pause."""
        stretches = defaultdict(list)
        for utterance in self.corpus.utterances:
            assert utterance.recording and utterance.end
            spans = self.speech[utterance.recording]
            first = bisect_left(spans, utterance.start, key=lambda span: span.end)
            for span in spans[first : bisect_left(spans, (utterance.end,))]:
                start, end = max(span.start, utterance.start), min(span.end, utterance.end)
                if end - start >= _SHORTEST_STRETCH:
                    stretches[utterance.id].append(Stretch(utterance, Span(start, end, *span[2:])))
        return dict(stretches)

    def seconds_spoken(self, utterance: str) -> float:
        return sum(span.duration for _, span in self.spoken[utterance])

    def speech_stretches(self) -> list[Stretch]:
        return [stretch for own in self.spoken.values() for stretch in own]


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def listen(
    corpus: Corpus,
    store: Cache,
    extractors: Sequence[Extractor],
    *,
    jobs: int | None,
    progress: Progress,
) -> Heard:
    """Raises `InputError` if no recording is usable."""
    sizes = [_size(recording.path) for recording in corpus.recordings]
    advance = progress("Finding speech and encoding it", sum(sizes))
    placed = (replace(recording, path=recording.path.absolute()) for recording in corpus.recordings)
    tasks = list(zip(placed, sizes, strict=True))
    outcomes = spread(partial(_hear, store, extractors, jobs), tasks, jobs, advance, sizes)
    store.sweep()
    given = defaultdict(list)
    for utterance in corpus.utterances:
        given[utterance.recording].append(utterance)
    taken = {utterance.id for utterance in corpus.utterances}
    recordings, utterances, problems, speech, encoded = [], [], list(corpus.problems), {}, 0
    for recording, outcome in zip(corpus.recordings, outcomes, strict=True):
        if isinstance(outcome, Problem):
            problems.append(outcome)
            continue
        sound, found, is_new = outcome
        recording = replace(recording, fingerprint=sound, duration=found.seconds)
        recordings.append(recording)
        utterances += cut_utterances(recording, given[recording.id], found.speech, taken)
        speech[recording.id], encoded = found.speech, encoded + is_new
        if found.fault:
            problems.append(Problem(recording.id, found.fault))
        problems += (
            Problem(recording.id, f"skipped: starts after the {found.seconds:.2f} s of sound", u.id)
            for u in given[recording.id]
            if u.start >= found.seconds
        )
    if not recordings:
        raise NoAudioError(corpus.path, problems)
    usable = replace(
        corpus, recordings=tuple(recordings), utterances=tuple(utterances), problems=tuple(problems)
    )
    return Heard(usable, speech, encoded, store)
