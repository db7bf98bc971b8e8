"""What a person has shown of the words in some speech, as targets for a network."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from unwritten.corpus import Span, Tier
from unwritten.prosody.learning import BELL_AREA, SPREAD
from unwritten.prosody.marks import bumps
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Mask, Stretches

UNKNOWN = -1
_COMMONEST_WORDS, _LEAST_TOKENS, _AROUND_A_BOUNDARY = 150, 3, 0.035


@dataclass(frozen=True)
class Lessons:
    """By utterance, and in time order."""

    words: Tier = field(default_factory=dict)
    """Labelled with their spelling, if that is known."""
    boundaries: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Besides the edges of `words`."""
    unbroken: Tier = field(default_factory=dict)
    """Spans within which there is no boundary, besides `words`."""
    letters: Tier = field(default_factory=dict)
    """Each grapheme of the words that were aligned."""
    spelled: Tier = field(default_factory=dict)
    """Those words, each labelled with its graphemes between spaces."""
    measured: bool = True
    """False where the times of most words are the aligner's and not a person's."""

    def edges(self) -> Tier:
        """As points."""
        times = {id_: {t for word in own for t in word[:2]} for id_, own in self.words.items()}
        return {
            id_: [Span(t, t) for t in sorted({*times.get(id_, ()), *self.boundaries.get(id_, ())})]
            for id_ in (*self.words, *self.boundaries)
        }


class Targets(NamedTuple):
    """For each frame."""

    curve: Frames
    known: Mask
    """Where the lessons say what `curve` is."""
    letter: Indices
    word: Indices
    """Which of the commonest words it lies in; 0 is any other."""
    place: Frames
    """The logarithms of the frames since its word's start and until its end, less their means."""
    letters: list[str]
    boundaries: int
    """How many were taught that no pause shows."""


def covering(speech: Stretches, tier: Tier) -> tuple[Indices, list[Span]]:
    """Each frame's span, by its number among those that are returned, or `UNKNOWN`."""
    which, spans = np.full(len(speech.times), UNKNOWN), list[Span]()
    for number, (utterance, whole) in enumerate(speech.stretches):
        if own := [s for s in tier.get(utterance.id, ()) if s.overlap(whole)]:
            centres = speech.times[speech.rows(number)] + 0.5 / speech.rate
            limits = speech.offsets[number] + np.searchsorted(centres, [s[:2] for s in own])
            for span, (first, last) in zip(own, limits.tolist(), strict=True):
                which[first:last] = len(spans)
                spans.append(span)
    return which, spans


def make_targets(speech: Stretches, lessons: Lessons) -> Targets:
    edges = lessons.edges()
    near = {
        id_: [Span(p.start - _AROUND_A_BOUNDARY, p.end + _AROUND_A_BOUNDARY) for p in points]
        for id_, points in edges.items()
    }
    inner = (speech.since_start > 2) & (speech.until_end > 2)
    curve = bumps(speech, edges, SPREAD)[0] * inner[:, None]
    (token, words), (sound, graphemes) = (
        covering(speech, tier) for tier in (lessons.words, lessons.letters)
    )
    known = (token >= 0) | (covering(speech, near)[0] >= 0)
    known |= covering(speech, lessons.unbroken)[0] >= 0
    letters = sorted({span.label for span in graphemes})
    letter = np.append(np.searchsorted(letters, [span.label for span in graphemes]), UNKNOWN)
    counts = Counter(word.label for word in words if word.label).most_common(_COMMONEST_WORDS)
    ranks = {label: n for n, (label, count) in enumerate(counts, 1) if count >= _LEAST_TOKENS}
    word = np.array([*(ranks.get(w.label, 0) if w.label else UNKNOWN for w in words), UNKNOWN])
    limits = np.array([*(w[:2] for w in words), (0, 0)])[token]
    seconds = np.abs(speech.times[:, None] + 0.5 / speech.rate - limits)
    place = (np.log(seconds * speech.rate + 0.5) - 1.8) * (token >= 0)[:, None]
    known &= speech.trusted
    count = round(float(curve[known].sum() / BELL_AREA))
    return Targets(curve, known, letter[sound], word[token], place.astype("f4"), letters, count)
