"""Cached features of a corpus as the frames that methods work on."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from math import ceil

import numpy as np

from unwritten.errors import InputError
from unwritten.jobs.listening import Heard, features_key
from unwritten.project.cache import PROJECTIONS, digest
from unwritten.speech import features, projection
from unwritten.speech.features import BASE_RATE, Extractor
from unwritten.speech.projection import Projection, Voices
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretch, Stretches


class Framing:
    """One kind of features. Every kind has the same frames at the same rate."""

    def __init__(self, heard: Heard, extractor: Extractor) -> None:
        self._heard, self.extractor = heard, extractor
        self._recordings = {recording.id: recording for recording in heard.corpus.recordings}

    def _raw(
        self, stretches: Sequence[Stretch], step: int = 1
    ) -> Iterator[tuple[Hashable, Frames, Indices]]:
        """Each stretch's voice, every `step`th of its frames, and the numbers of those."""
        rate = self.extractor.rate
        for id_, group in groupby(stretches, lambda stretch: stretch.utterance.recording or ""):
            recording = self._recordings[id_]
            frames = self._heard.store.load(features_key(recording, self.extractor))
            if frames is None:
                raise InputError(f"{id_}: its features left the cache during the run. Run again.")
            numbers = features.frame_numbers(self._heard.speech[id_], recording.duration or 0, rate)
            for utterance, span in group:
                limits = [
                    ceil(time * BASE_RATE - 0.500001) * rate // BASE_RATE for time in span[:2]
                ]
                first, last = np.searchsorted(numbers, limits)
                rows = slice(first, last, step)
                yield utterance.speaker or (id_,), frames[rows].astype(np.float32), numbers[rows]

    @cached_property
    def _clean_speech(self) -> list[Stretch]:
        stretches = self._heard.speech_stretches()
        return [stretch for stretch in stretches if not stretch.utterance.overlapped] or stretches

    @cached_property
    def _voices(self) -> Voices:
        return Voices(block[:2] for block in self._raw(self._clean_speech, step=2))

    def standardisation(self) -> Projection:
        """A projection that keeps the dimensions as they are."""
        mean, scale = self._voices.overall()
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
            sample = self._raw(self._clean_speech, step=ceil(frames / projection.SAMPLE_FRAMES))
            components = projection.components(self._voices, (b[:2] for b in sample), dimensions)
            return np.column_stack([*self._voices.overall(), components])

        table = self._heard.store.kept(PROJECTIONS + version, fit)
        return Projection(table[:, 0], table[:, 1], np.ascontiguousarray(table[:, 2:]), version)

    def frames(self, stretches: Sequence[Stretch], fitted: Projection, rate: int) -> Stretches:
        """Projected frames at `rate`. A stretch has none for a long silence within it."""
        blocks, times, in_speech = [], [], []
        edges = {id_: np.ravel([s[:2] for s in spans]) for id_, spans in self._heard.speech.items()}
        raws = self._raw(stretches, step=self.extractor.rate // rate)
        for (utterance, _), (voice, raw, numbers) in zip(stretches, raws, strict=True):
            standard = self._voices.standardise(voice, raw, fitted.mean, fitted.scale)
            blocks.append(standard @ fitted.components)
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
