"""Cached features of a corpus as the frames that methods work on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from math import ceil

import numpy as np

from unwritten.errors import InputError
from unwritten.jobs.listening import Heard, features_key
from unwritten.parallel import side_by_side
from unwritten.project.cache import PROJECTIONS, digest
from unwritten.speech import features, projection
from unwritten.speech.features import BASE_RATE, Extractor
from unwritten.speech.projection import Moments, Projection
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretch, Stretches

# Looking half floats up is over twice as fast as NumPy's conversion.
_WIDENED = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)
_STRETCHES_AT_ONCE, _MANY_STRETCHES = 200, 20


def _voice(stretch: Stretch) -> str | tuple[str]:
    return stretch.utterance.speaker or (stretch.utterance.recording or "",)


class Framing:
    """One kind of features. Every kind has the same frames at the same rate."""

    def __init__(self, heard: Heard, extractor: Extractor, jobs: int | None = 1) -> None:
        self._heard, self.extractor, self._jobs = heard, extractor, jobs
        self._recordings = {recording.id: recording for recording in heard.corpus.recordings}
        self._long: dict[str, Indices] = {}

    def _numbers(self, id_: str) -> Indices:
        """Remembered for a long recording, which is come back to at each change of speaker."""
        if (numbers := self._long.get(id_)) is None:
            speech, seconds = self._heard.speech[id_], self._recordings[id_].duration or 0
            numbers = features.frame_numbers(speech, seconds, self.extractor.rate)
            if len(speech) > _MANY_STRETCHES:
                self._long[id_] = numbers
        return numbers

    def _raw(self, stretches: Sequence[Stretch], step: int = 1) -> Iterator[tuple[Frames, Indices]]:
        """Every `step`th of each stretch's frames, and the numbers of those."""
        rate = self.extractor.rate
        for id_, group in groupby(stretches, lambda stretch: stretch.utterance.recording or ""):
            recording = self._recordings[id_]
            frames = self._heard.store.load(features_key(recording, self.extractor))
            if frames is None:
                raise InputError(f"{id_}: its features left the cache during the run. Run again.")
            numbers = self._numbers(id_)
            for _, span in group:
                limits = [
                    ceil(time * BASE_RATE - 0.500001) * rate // BASE_RATE for time in span[:2]
                ]
                first, last = np.searchsorted(numbers, limits)
                rows = slice(first, last, step)
                yield _WIDENED.take(frames[rows].view(np.uint16), mode="wrap"), numbers[rows]

    @cached_property
    def _clean_speech(self) -> list[Stretch]:
        stretches = self._heard.speech_stretches()
        return [stretch for stretch in stretches if not stretch.utterance.overlapped] or stretches

    @cached_property
    def _by_voice(self) -> dict[str | tuple[str], list[Stretch]]:
        grouped = defaultdict(list)
        for stretch in self._clean_speech:
            grouped[_voice(stretch)].append(stretch)
        return dict(grouped)

    def _measure(self, stretches: Sequence[Stretch]) -> Moments:
        return projection.moments(block for block, _ in self._raw(stretches, step=2))

    @cached_property
    def speakers(self) -> dict[str, Moments]:
        """Those that are named. Any other voice is one recording's, measured when needed."""
        named = {voice: own for voice, own in self._by_voice.items() if isinstance(voice, str)}
        return dict(
            zip(named, side_by_side(self._measure, named.values(), self._jobs), strict=True)
        )

    @cached_property
    def _overall(self) -> tuple[Frames, Frames]:
        unnamed = self._measure([s for s in self._clean_speech if not s.utterance.speaker])
        return projection.mean_and_scale(sum(self.speakers.values(), unnamed))

    def _standard(
        self, stretches: Sequence[Stretch], step: int, mean: Frames, scale: Frames
    ) -> Iterator[tuple[Frames, Indices]]:
        for voice, group in groupby(stretches, _voice):
            own = self.speakers.get(voice) if isinstance(voice, str) else None
            own = self._measure(self._by_voice.get(voice, ())) if own is None else own
            centre, spread = projection.expected_of(own, mean, scale)
            for raw, numbers in self._raw(list(group), step):
                raw -= centre
                yield np.divide(raw, spread, out=raw), numbers

    def standardisation(self) -> Projection:
        """A projection that keeps the dimensions as they are."""
        mean, scale = self._overall
        return Projection(mean, scale, np.eye(len(mean), dtype=np.float32), "standard")

    def cepstra_for_matching(self) -> Projection:
        """Their first and second differences are noisy, and so count for less in a cosine."""
        weights = np.repeat([1, 0.6, 0.3], 13).astype(np.float32)
        return replace(self.standardisation(), components=np.diag(weights))

    def fit_projection(self, dimensions: int = projection.DIMENSIONS) -> Projection:
        """Its version changes with all that it is fitted on."""
        keys = {id_: features_key(r, self.extractor) for id_, r in self._recordings.items()}
        fitted_on = [(keys[u.recording or ""], u.speaker, s[:2]) for u, s in self._clean_speech]
        version = f"{projection.VERSION}-{digest(fitted_on, dimensions)}"

        def fit() -> Frames:
            frames = sum(span.duration for _, span in self._clean_speech) * self.extractor.rate
            step = ceil(frames / projection.SAMPLE_FRAMES)
            sample = [
                block for block, _ in self._standard(self._clean_speech, step, *self._overall)
            ]
            components = projection.principal_axes(np.concatenate(sample), dimensions)
            return np.column_stack([*self._overall, components])

        table = self._heard.store.kept(PROJECTIONS + version, fit)
        return Projection(table[:, 0], table[:, 1], np.ascontiguousarray(table[:, 2:]), version)

    def frames(self, stretches: Sequence[Stretch], fitted: Projection, rate: int) -> Stretches:
        """Projected frames at `rate`. A stretch has none for a long silence within it."""
        if len(stretches) <= _STRETCHES_AT_ONCE or self._jobs == 1:
            return self._frames(fitted, rate, stretches)
        _ = self.speakers  # Once, and not in each thread.
        firsts = range(0, len(stretches), _STRETCHES_AT_ONCE)
        parts = (stretches[first : first + _STRETCHES_AT_ONCE] for first in firsts)
        return Stretches.joined(
            side_by_side(partial(self._frames, fitted, rate), parts, self._jobs)
        )

    def _frames(self, fitted: Projection, rate: int, stretches: Sequence[Stretch]) -> Stretches:
        blocks, times, in_speech = [], [], []
        ids = {utterance.recording or "" for utterance, _ in stretches}
        edges = {id_: np.ravel([span[:2] for span in self._heard.speech[id_]]) for id_ in ids}
        standards = self._standard(
            stretches, self.extractor.rate // rate, fitted.mean, fitted.scale
        )
        components = fitted.components.astype(np.float32)
        for (utterance, _), (standard, numbers) in zip(stretches, standards, strict=True):
            blocks.append(standard @ components)
            times.append(numbers / self.extractor.rate)
            passed = np.searchsorted(edges[utterance.recording or ""], times[-1] + 0.499 / rate)
            in_speech.append(passed % 2 == 1)
        offsets = np.cumsum([0, *map(len, blocks)])
        return Stretches(
            stretches,
            offsets,
            np.concatenate(blocks),
            np.concatenate(times),
            np.concatenate(in_speech),
            rate,
            0.5 - self.extractor.centre * rate / self.extractor.rate,
        )
