"""All that `discover` learns of a language, and how that is applied to speech."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from unwritten.corpus import Span, Tier, Utterance
from unwritten.jobs.hearing import Ears, shipped_listener
from unwritten.lexicon.clustering import Types, embed_words, word_frames
from unwritten.lexicon.entries import Token
from unwritten.lexicon.types import Vocabulary
from unwritten.prosody.listener import Impressions
from unwritten.speech.encoder import torch_device
from unwritten.speech.projection import Projection
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Stretch, Stretches, as_tier
from unwritten.units.articulatory import ArticulatoryUnits
from unwritten.units.describing import Description
from unwritten.units.hmm import HmmUnits, learn_units, with_features
from unwritten.units.spans import Units
from unwritten.words.finder import Boundaries, Finder

UNIT_METHODS = ("hmm", "articulatory")


@dataclass(frozen=True)
class UnitModel:
    """One of the two."""

    hmm: HmmUnits | None = None
    articulatory: ArticulatoryUnits | None = None
    centre: Frames | None = None
    """The mean of the articulatory features, which `hmm` has beside the sound."""

    @classmethod
    def learn(
        cls, method: str, speech: Stretches, heard: Impressions, count: int, seed: int
    ) -> Self:
        if method == "hmm":
            centre = heard.features[speech.trusted].mean(axis=0)
            frames = with_features(speech.frames, heard.features, centre)
            return cls(hmm=learn_units(speech, frames, count, seed=seed), centre=centre)
        return cls(articulatory=ArticulatoryUnits.learn(speech, heard, count, seed))

    @property
    def method(self) -> str:
        return UNIT_METHODS[self.hmm is None]

    @property
    def count(self) -> int:
        if self.articulatory:
            return len(self.articulatory.centres)
        assert self.hmm
        return len(self.hmm.gaussians.bias)

    def find(self, speech: Stretches, heard: Impressions) -> Units:
        if self.articulatory:
            return self.articulatory.find(speech, heard)
        assert self.hmm and self.centre is not None
        return self.hmm.find(speech, with_features(speech.frames, heard.features, self.centre))


class Found(NamedTuple):
    """In some utterances. A word's label is the number of its type, or -1."""

    units: list[Stretch]
    words: list[Token]
    boundaries: list[Stretch]
    """Points with the chance that each is right, where that is known."""


@dataclass(frozen=True)
class Discoverer:
    features: str
    projection: Projection
    units: UnitModel
    descriptions: dict[str, Description]
    finder: Finder
    centre: Frames
    """What all words' frames have in common."""
    vocabulary: Vocabulary
    typed: dict[str, str]
    """Known words as the user writes them, by their graphemes."""
    ids: list[str] = field(default_factory=list)
    """Those of the vocabulary's types in the project's lexicon."""

    def apply(self, ears: Ears, device: str, utterances: Sequence[Utterance]) -> Found:
        """May run on another machine."""
        listener, device = shipped_listener(ears.sound.extractor), torch_device(device)
        speech, heard = ears.sense(utterances, listener, self.projection, 1, device)
        boundaries = self.finder.find(speech, heard, 1, device)
        spellings = [self.typed.get(s, s) for s in boundaries.spellings or ()]
        vectors = embed_words(word_frames(speech, heard.phones), boundaries.starts, self.centre)
        types = self.vocabulary.classify(vectors, spellings or [""] * len(vectors), 1)
        units = self.units.find(speech, heard).spans(speech)
        boundaries = boundaries._replace(spellings=spellings)
        return as_found(speech, units, boundaries, types, bool(self.finder.calibration))


def as_found(
    speech: Stretches, units: list[Stretch], boundaries: Boundaries, types: Types, calibrated: bool
) -> Found:
    starts, confidence, shifts, spellings = boundaries
    both_ends = np.sqrt(confidence * np.append(confidence[1:], 1))
    words = speech.spans(starts, list(map(str, types.labels.tolist())), both_ends, shifts)
    sounds, spelled = as_tier(units), spellings or [""] * len(words)
    tokens = [
        Token(u, span, units_within(span, sounds[u.id]), float(typical), spelling)
        for (u, span), typical, spelling in zip(words, types.typicality, spelled, strict=True)
    ]
    points = [
        Stretch(words[n].utterance, Span(time, time, "word", round(float(confidence[n]), 3)))
        for n in (np.flatnonzero(speech.since_start[starts]) if calibrated else ())
        for time in [words[n].span.start]
    ]
    return Found(units, tokens, points)


def units_within(word: Span, units: Sequence[Span]) -> str:
    near = units[max(0, bisect_left(units, (word.start,)) - 1) : bisect_left(units, (word.end,))]
    return " ".join(u.label for u in near if 2 * u.overlap(word) >= min(u.duration, word.duration))


def with_taught_words(speech: Stretches, found: Boundaries, taught: Tier) -> Boundaries:
    """Where a person has given the words, theirs replace the machine's."""
    shifts = np.broadcast_to(found.shifts, found.starts.shape)
    spellings = found.spellings or [""] * len(shifts)
    rows = dict(zip(found.starts.tolist(), zip(found.confidence, shifts, spellings), strict=True))  # noqa: B905
    for number, (utterance, whole) in enumerate(speech.stretches):
        first, last = speech.offsets[number : number + 2].tolist()
        words = [w for w in taught.get(utterance.id, ()) if 2 * w.overlap(whole) > w.duration]
        places = first + (np.array([w[:2] for w in words]) - speech.times[first]) * speech.rate
        for word, (start, end) in zip(words, places.tolist(), strict=True):
            # An edge that is near a pause is that pause.
            begin = first if start < first + 3 else min(round(start), last - 1)
            stop = last if end > last - 5 else max(round(end), begin + 1)
            for frame in range(begin + 1, min(last, stop + 2)):
                rows.pop(frame, None)
            rows[begin] = (
                1.0,
                0.0 if begin == first else np.clip(start - begin, -0.4, 0.4),
                word.label,
            )
            if stop < last:
                rows[stop] = (1.0, 0.0, "")
    starts = sorted(rows)
    confidence, moved, labels = zip(*(rows[start] for start in starts), strict=True)
    return Boundaries(np.array(starts), np.array(confidence), np.array(moved, "f4"), list(labels))
