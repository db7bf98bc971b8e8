"""Pitch and formants, by Praat."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import parselmouth
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from unwritten.speech.audio import RATE, Samples
from unwritten.speech.features import BASE_RATE
from unwritten.speech.spectra import Frames

Hertz = NDArray[np.float64]

_WIDEST_PITCH_RANGE = (60.0, 600.0)
# Voices above this pitch tend to come from shorter vocal tracts.
_HIGH_VOICE, _FORMANT_CEILINGS = 165.0, (5000.0, 5500.0)


@dataclass(frozen=True, slots=True)
class Voice:
    """Praat's settings for a speaker, in Hz."""

    pitch_floor: float = _WIDEST_PITCH_RANGE[0]
    pitch_ceiling: float = _WIDEST_PITCH_RANGE[1]
    formant_ceiling: float = _FORMANT_CEILINGS[1]
    formants: float = 5.0
    """How many to look for below the ceiling."""


class Sound(NamedTuple):
    samples: Samples
    rate: int
    start: float
    """Its time in the recording."""

    def in_praat(self) -> parselmouth.Sound:
        # Praat refuses a sound that is shorter than its window.
        padded = np.pad(self.samples, (0, max(0, self.rate // 5 - len(self.samples))))
        return parselmouth.Sound(padded.astype(float), self.rate, self.start)


def voiced_pitches(sound: Sound) -> Hertz:
    pitch = sound.in_praat().to_pitch_ac(
        0.02, _WIDEST_PITCH_RANGE[0], pitch_ceiling=_WIDEST_PITCH_RANGE[1]
    )
    hertz = pitch.selected_array["frequency"]
    return np.asarray(hertz[hertz > 0])


def suited_voice(pitches: Hertz) -> Voice:
    """A range around the speaker's own quartiles keeps octave errors out (Hirst 2011)."""
    if len(pitches) < 10:
        return Voice()
    low, middle, high = np.percentile(pitches, [25, 50, 75])
    return Voice(round(0.75 * low), round(2 * high), _FORMANT_CEILINGS[int(middle > _HIGH_VOICE)])


def pitch_and_formants(sound: Sound, voice: Voice, times: list[float]) -> Hertz:
    """F0, F1, F2 and F3 at each time, or NaN where Praat finds none."""
    praat = sound.in_praat()
    pitch = praat.to_pitch_ac(None, voice.pitch_floor, pitch_ceiling=voice.pitch_ceiling)
    ceiling = min(voice.formant_ceiling, sound.rate / 2)
    # A narrow recording holds fewer formants, and asking for more would invent them.
    count = round(2 * voice.formants * ceiling / voice.formant_ceiling) / 2
    formant = praat.to_formant_burg(None, count, ceiling)
    tracks = [pitch.get_value_at_time, *(partial(formant.get_value_at_time, n) for n in (1, 2, 3))]
    return np.array([[track(time) for track in tracks] for time in times])


class Melody:
    """Pitch as features: semitones, their slope, their height over the phrase, and voicing."""

    name = "melody"
    rate = BASE_RATE
    centre = 0.5

    def __call__(self, window: Samples) -> Frames:
        floor, ceiling = _WIDEST_PITCH_RANGE
        pitch = (
            Sound(window, RATE, 0.0)
            .in_praat()
            .to_pitch_ac(1 / self.rate, floor, pitch_ceiling=ceiling)
        )
        hertz, times = pitch.selected_array["frequency"], pitch.xs()
        centres = (np.arange(len(window) * self.rate // RATE) + self.centre) / self.rate
        voicing = np.interp(centres, times, pitch.selected_array["strength"])
        voiced = hertz > 0
        line = (
            np.interp(centres, times[voiced], hertz[voiced])
            if voiced.any()
            else _HIGH_VOICE + 0 * centres
        )
        semitones = 12 * np.log2(line / 100)
        slope = np.diff(semitones, prepend=semitones[0]).clip(-2, 2)
        height = (semitones - uniform_filter1d(semitones, self.rate * 3 // 4)).clip(-8, 8)
        return np.column_stack([semitones, slope, height, voicing]).astype(np.float32)
