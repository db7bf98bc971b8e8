"""The first stage of every job on audio: speech, utterances and features, through the cache."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from unwritten.corpus import Corpus, Problem, Recording, Span
from unwritten.corpus.timeline import subtract
from unwritten.errors import InputError
from unwritten.parallel import side_by_side
from unwritten.progress import Progress
from unwritten.project.cache import Cache, audio_key, digest
from unwritten.speech import activity, features
from unwritten.speech.audio import RATE, Audio, UnusableAudioError, decode, fingerprint, levelled
from unwritten.speech.cutting import cut_utterances
from unwritten.speech.encoder import Encoder
from unwritten.speech.features import Cepstra, Extractor
from unwritten.speech.stretches import Indices, Stretch

_SHORTEST_STRETCH = 0.06
_CAUSES_SHOWN = 20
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


def _hear(
    recording: Recording, store: Cache, extractors: Sequence[Extractor]
) -> tuple[_Activity, bool]:
    """Fills the cache for one recording, and says whether that took any encoding."""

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
    missing = [kind for kind in kinds if store.load(features_key(recording, kind)) is None]
    for extractor in missing:
        blocks = features.extract(audio().samples, found.speech, extractor)
        store.save(
            features_key(recording, extractor),
            (block.clip(-_LARGEST, _LARGEST).astype(np.float16) for block in blocks),
            len(features.frame_numbers(found.speech, found.seconds, extractor.rate)),
        )
    return found, bool(missing)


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

    def speech_stretches(self) -> list[Stretch]:
        """Each utterance's speech, from pause to pause."""
        ends = {id_: [span.end for span in spans] for id_, spans in self.speech.items()}
        stretches = []
        for utterance in self.corpus.utterances:
            assert utterance.recording and utterance.end
            first = int(np.searchsorted(ends[utterance.recording], utterance.start))
            for span in self.speech[utterance.recording][first:]:
                if span.start >= utterance.end:
                    break
                start, end = max(span.start, utterance.start), min(span.end, utterance.end)
                if end - start >= _SHORTEST_STRETCH:
                    stretches.append(Stretch(utterance, span._replace(start=start, end=end)))
        return stretches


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
    sizes = {recording.id: _size(recording.path) for recording in corpus.recordings}
    advance = progress("Finding speech and encoding it", sum(sizes.values()))

    def hear(recording: Recording) -> tuple[Recording, _Activity, bool] | Problem:
        try:
            recording = replace(recording, fingerprint=fingerprint(recording.path))
            return recording, *_hear(recording, store, extractors)
        except UnusableAudioError as error:
            return Problem(recording.id, f"skipped: {error}")
        finally:
            advance(sizes[recording.id])

    given = defaultdict(list)
    for utterance in corpus.utterances:
        given[utterance.recording].append(utterance)
    taken = {utterance.id for utterance in corpus.utterances}
    recordings, utterances, problems, speech, encoded = [], [], list(corpus.problems), {}, 0
    for outcome in side_by_side(hear, corpus.recordings, jobs):
        if isinstance(outcome, Problem):
            problems.append(outcome)
            continue
        recording, found, is_new = outcome
        recordings.append(recording := replace(recording, duration=found.seconds))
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
