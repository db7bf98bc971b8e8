"""A trained model that finds word boundaries in speech, and spells words if it was taught to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit
from scipy.stats import rankdata

from unwritten.kernels.blstm import Weights
from unwritten.parallel import side_by_side
from unwritten.prosody.listener import SYLLABIC, Impressions
from unwritten.prosody.marks import cuts_at, on_half_frames, peaks
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretches
from unwritten.words.speller import Speller

CURVE, PLACE, FIRST_LETTER = slice(0, 2), slice(2, 4), 4
"""The networks' outputs. After the letters come the commonest words."""

LEAN = 0.4
_SHORTEST_WORD = 0.08


class Boundaries(NamedTuple):
    """The first frame of each word, and from 0 to 1 how sure that boundary is."""

    starts: Indices
    confidence: NDArray[np.floating]
    shifts: NDArray[np.float32] | float = 0.0
    """The part of a frame by which each start moves."""
    spellings: list[str] | None = None


def inputs(speech: Stretches, heard: Impressions, scale: float) -> Frames:
    """The sound, how near a pause is, and what a listener of other languages makes of it."""
    pauses = 3 * np.exp([-speech.since_start / 8, -speech.until_end / 12], dtype=np.float32).T
    return np.hstack(
        [speech.frames / np.float32(scale), pauses, 2 * heard.features - 1, 4 * heard.breaks]
    )


def leaned(curve: Frames, heard: Impressions, lean: float = LEAN) -> Frames:
    """Smoothed, and moved from the ends of vowels toward their starts.

    What recurs is a stem, so samplers cut before a consonant even where a vowel begins the word.
    """
    vowel = gaussian_filter1d(heard.features[:, SYLLABIC], 0.6)
    ending = on_half_frames(np.roll(vowel, 2) - np.roll(vowel, -1))
    return np.reshape(gaussian_filter1d((curve * (1 - lean * ending)).ravel(), 1.5), (-1, 2))


def candidates(speech: Stretches, curve: Frames, least: float = 1e-3) -> Indices:
    """Half frames at which a word may start."""
    places = cuts_at(speech, peaks(speech, curve, least, _SHORTEST_WORD), 3, 4)[2]
    return places[places >= 0]


def strongest(speech: Stretches, curve: Frames, count: int) -> Indices:
    places = candidates(speech, curve)
    return np.sort(places[np.argsort(-curve.ravel()[places], kind="stable")[:count]])


@dataclass(frozen=True)
class Finder:
    networks: tuple[Weights, ...]
    """Their outputs are averaged."""
    scale: float
    least: float | None
    """The lowest peak that is a boundary. None leaves the choice to the speller."""
    speller: Speller | None = None
    calibration: tuple[float, float] | None = None
    """The slope and intercept that turn a peak's log odds into those of its being right."""
    lean: float = 0.0
    """For `leaned`, where it learned from samplers."""

    def logits(self, frames: Frames, offsets: Indices, jobs: int | None, device: str) -> Frames:
        kept = FIRST_LETTER + (len(self.speller.letters) if self.speller else 0)
        each = (
            n.first(kept).read(frames, offsets, jobs=jobs, device=device) for n in self.networks
        )
        return np.asarray(sum(each, np.float32(0)) / len(self.networks))

    def find(
        self, speech: Stretches, heard: Impressions, jobs: int | None, device: str
    ) -> Boundaries:
        logits = self.logits(inputs(speech, heard, self.scale), speech.offsets, jobs, device)
        curve = expit(logits[:, CURVE])
        curve = leaned(curve, heard, self.lean) if self.lean else curve
        return self.choose(speech, logits, curve, jobs)

    def choose(
        self, speech: Stretches, logits: Frames, curve: Frames, jobs: int | None
    ) -> Boundaries:
        places = None if self.least is None else candidates(speech, curve, self.least)
        return self.read(speech, logits, curve, places, jobs)

    def read(
        self,
        speech: Stretches,
        logits: Frames,
        curve: Frames,
        places: Indices | None,
        jobs: int | None,
    ) -> Boundaries:
        """Words that start at the half frames `places`, or with None where the speller likes."""
        spelled: dict[int, str] = {}
        if speller := self.speller:

            def spell(number: int) -> dict[int, str]:
                rows, (first, last) = speech.rows(number), 2 * speech.offsets[number : number + 2]
                given = (
                    logits[rows, CURVE]
                    if places is None
                    else places[slice(*np.searchsorted(places, [first, last]))] - first
                )
                cuts, words = speller.read(logits[rows, FIRST_LETTER:], given)
                return dict(zip([first, *(first + cuts).tolist()], words, strict=True))

            _ = speller.graph  # Once, and not in each thread.
            for part in side_by_side(spell, range(len(speech)), jobs):
                spelled |= part
        if places is None:
            places = np.setdiff1d(list(spelled), 2 * speech.offsets)
        starts, shifts, places = cuts_at(speech, places, 1, 1)
        inner, heights = places >= 0, curve.ravel()[places]
        confidence = np.ones(len(starts))
        if self.calibration:
            confidence[inner] = expit(np.polyval(self.calibration, log_odds(heights[inner])))
        else:
            confidence[inner] = rankdata(heights[inner]) / (inner.sum() + 1)
        keys = np.where(inner, places, 2 * starts).tolist()
        spellings = [spelled.get(key, "") for key in keys] if speller else None
        return Boundaries(starts, confidence, shifts, spellings)


def log_odds(chances: Frames) -> Frames:
    return np.log((chances + 1e-4) / (1 + 1e-4 - chances))
