"""Speech and silence: Silero's detector, with its edges moved to where the signal changes."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from unwritten.corpus import Span
from unwritten.speech.audio import RATE, Samples
from unwritten.speech.silero import CHUNK, speech_probability
from unwritten.speech.spectra import HOP, MEL_RATE

VERSION = 1
LONGEST_SECONDS = 30
"""Speech that runs on for longer is split at its quietest points."""

# A stretch is speech while the probability stays above the first, if it ever reaches the second.
_STAYS, _REACHES = 0.25, 0.6
# In frames of 10 ms.
_SHORTEST_PAUSE, _SHORTEST_SPEECH, _ONSET_REACH, _OFFSET_REACH, _NOISE_REACH = 8, 10, 4, 6, 300
_DECIBELS_ABOVE_NOISE, _DECIBELS_BELOW_SPEECH = 6, 32


def _speech_probability(samples: Samples) -> NDArray[np.float64]:
    """For each 10 ms."""
    probability = speech_probability(samples)
    frame_centres = (np.arange(len(samples) // HOP) + 0.5) * HOP
    chunk_centres = (np.arange(len(probability)) + 0.5) * CHUNK
    return np.asarray(np.interp(frame_centres, chunk_centres, probability))


def _decibels(samples: Samples) -> NDArray[np.float32]:
    """For each 10 ms, without any constant offset."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    power = np.einsum("ij,ij->i", frames, frames) / HOP - frames.mean(axis=1) ** 2
    return np.asarray(10 * np.log10(np.maximum(uniform_filter1d(power, 2), 1e-10)))


def _refined(start: int, end: int, level: NDArray[np.float32]) -> tuple[int, int]:
    noise = np.percentile(level[max(0, start - _NOISE_REACH) : end + _NOISE_REACH], 5)
    speech = np.percentile(level[start:end], 90)
    threshold = max(noise + _DECIBELS_ABOVE_NOISE, speech - _DECIBELS_BELOW_SPEECH)

    def moved(edge: int, outward: int, reach: int) -> int:
        """The outermost loud frame, at most `reach` from where the detector put it."""
        loud = level[edge] > threshold
        for _ in range(reach):
            if loud and 0 <= edge + outward < len(level) and level[edge + outward] > threshold:
                edge += outward
            elif not loud and level[edge] <= threshold:
                edge -= outward
        return edge

    if end - start <= _ONSET_REACH + _OFFSET_REACH:
        return start, end
    # Weak onsets begin a little before they can be measured.
    return max(0, moved(start, -1, _ONSET_REACH) - 1), moved(end - 1, 1, _OFFSET_REACH) + 1


def _joined(stretches: list[tuple[int, int]], pause: int) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, end in stretches:
        first = joined.pop()[0] if joined and start - joined[-1][1] < pause else start
        joined.append((first, end))
    return joined


def _cuts(start: int, end: int, level: NDArray[np.float32]) -> list[int]:
    longest, cuts = LONGEST_SECONDS * MEL_RATE, [start]
    while end - cuts[-1] > longest:
        first, last = cuts[-1] + longest // 3, min(cuts[-1] + longest, end - longest // 6)
        cuts.append(first + int(uniform_filter1d(level[first:last], 10).argmin()))
    return [*cuts, end]


def find_speech(samples: Samples) -> list[Span]:
    """Stretches of speech between pauses, each with the detector's mean probability."""
    if len(samples) < _SHORTEST_SPEECH * HOP:
        return []
    probability, level = _speech_probability(samples), _decibels(samples)
    edges = np.flatnonzero(np.diff(probability > _STAYS, prepend=False, append=False))
    runs = [(a, b) for a, b in edges.reshape(-1, 2).tolist() if probability[a:b].max() > _REACHES]
    stretches = [
        _refined(start, end, level)
        for start, end in _joined(runs, _SHORTEST_PAUSE)
        if end - start >= _SHORTEST_SPEECH
    ]
    return [
        Span(a * HOP / RATE, b * HOP / RATE, "speech", round(float(probability[a:b].mean()), 3))
        for start, end in _joined(stretches, 1)
        for a, b in pairwise(_cuts(start, end, level))
    ]
