"""The first stage of every job on audio: speech, utterances and features, through the cache."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from math import ceil
from pathlib import Path

import msgspec
import numpy as np

from unwritten.corpus import Corpus, Problem, Recording, Span, Utterance
from unwritten.corpus.timeline import subtract
from unwritten.errors import InputError
from unwritten.parallel import side_by_side
from unwritten.progress import Progress
from unwritten.project.cache import PROJECTIONS, Cache, audio_key, digest
from unwritten.speech import activity, features, projection
from unwritten.speech.audio import RATE, Audio, UnusableAudioError, decode, fingerprint, levelled
from unwritten.speech.cutting import cut_utterances
from unwritten.speech.encoder import Encoder
from unwritten.speech.features import Cepstra, Extractor
from unwritten.speech.projection import Projection, Voices
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretch, Stretches

_SHORTEST_STRETCH = 0.06
_CAUSES_SHOWN = 20


def choose_extractor(kind: str, encoder: str, device: str) -> Extractor:
    if kind not in ("encoder", "mfcc"):
        raise InputError(f"There are no features {kind!r}. Choose encoder or mfcc.")
    return Encoder(encoder, device) if kind == "encoder" else Cepstra()


@dataclass(frozen=True, slots=True)
class _Activity:
    seconds: float
    speech: list[Span]
    fault: str | None


def _features_key(recording: Recording, extractor: Extractor) -> str:
    return f"{audio_key(recording)}-{digest(extractor.name, features.VERSION, activity.VERSION)}"


def _hear(recording: Recording, store: Cache, extractor: Extractor) -> tuple[_Activity, bool]:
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
    key = _features_key(recording, extractor)
    if store.load(key) is not None:
        return found, False
    blocks = features.extract(audio().samples, found.speech, extractor)
    rows = len(features.frame_numbers(found.speech, found.seconds, extractor.rate))
    largest = np.finfo(np.float16).max
    store.save(key, (block.clip(-largest, largest).astype(np.float16) for block in blocks), rows)
    return found, True


def _voice(utterance: Utterance) -> Hashable:
    return utterance.speaker or (utterance.recording,)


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
    extractor: Extractor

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

    def _raw(
        self, stretches: Sequence[Stretch], step: int = 1
    ) -> Iterator[tuple[Hashable, Frames, Indices]]:
        """Each stretch's voice, every `step`th of its frames, and the numbers of those."""
        recordings, rate = {r.id: r for r in self.corpus.recordings}, self.extractor.rate
        for id_, group in groupby(stretches, lambda stretch: stretch.utterance.recording or ""):
            recording = recordings[id_]
            frames = self.store.load(_features_key(recording, self.extractor))
            if frames is None:
                raise InputError(f"{id_}: its features left the cache during the run. Run again.")
            numbers = features.frame_numbers(self.speech[id_], recording.duration or 0, rate)
            for utterance, span in group:
                limits = [ceil(time * rate - 0.5 - 1e-6) for time in span[:2]]
                first, last = np.searchsorted(numbers, limits)
                rows = slice(first, last, step)
                yield _voice(utterance), frames[rows].astype(np.float32), numbers[rows]

    def voices(self) -> Voices:
        """From speech alone. Overlapped speech counts only where there is no other."""
        stretches = self.speech_stretches()
        clean = [stretch for stretch in stretches if not stretch.utterance.overlapped]
        return Voices(block[:2] for block in self._raw(clean or stretches, step=2))

    def fit_projection(self, voices: Voices) -> tuple[Projection, str]:
        """The projection, and a version that changes with all that it is fitted on."""
        clean = [s for s in self.speech_stretches() if not s.utterance.overlapped]
        keys = {r.id: _features_key(r, self.extractor) for r in self.corpus.recordings}
        fitted_on = [(keys[u.recording or ""], u.speaker, span[:2]) for u, span in clean]
        version = f"{projection.VERSION}-{digest(fitted_on)}"

        def fit() -> Frames:
            frames = sum(span.duration for _, span in clean) * self.extractor.rate
            sample = self._raw(clean, step=ceil(frames / projection.SAMPLE_FRAMES))
            fitted = projection.fit_projection(voices, (block[:2] for block in sample))
            return np.column_stack([fitted.mean, fitted.scale, fitted.components])

        table = self.store.kept(PROJECTIONS + version, fit)
        return Projection(table[:, 0], table[:, 1], np.ascontiguousarray(table[:, 2:])), version

    def frames(
        self, stretches: Sequence[Stretch], voices: Voices, fitted: Projection, rate: int
    ) -> Stretches:
        """Projected frames at `rate`. A stretch has none for a long silence within it."""
        blocks, numbers = [], []
        for voice, raw, kept in self._raw(stretches, step=self.extractor.rate // rate):
            standard = voices.standardise(voice, raw, fitted.mean, fitted.scale)
            blocks.append(standard @ fitted.components)
            numbers.append(kept)
        offsets = np.cumsum([0, *map(len, blocks)])
        times = np.concatenate(numbers) / self.extractor.rate
        return Stretches(stretches, offsets, np.concatenate(blocks), times, rate)


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def listen(
    corpus: Corpus, store: Cache, extractor: Extractor, *, jobs: int | None, progress: Progress
) -> Heard:
    """Raises `InputError` if no recording is usable."""
    sizes = {recording.id: _size(recording.path) for recording in corpus.recordings}
    advance = progress("Finding speech and encoding it", sum(sizes.values()))

    def hear(recording: Recording) -> tuple[Recording, _Activity, bool] | Problem:
        try:
            recording = replace(recording, fingerprint=fingerprint(recording.path))
            return recording, *_hear(recording, store, extractor)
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
        causes = "".join(f"\n  {problem}" for problem in problems[:_CAUSES_SHOWN])
        raise InputError(f"{corpus.path} has no usable audio. Add recordings of speech.{causes}")
    usable = replace(
        corpus, recordings=tuple(recordings), utterances=tuple(utterances), problems=tuple(problems)
    )
    return Heard(usable, speech, encoded, store, extractor)
