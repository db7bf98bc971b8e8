"""Points in time as curves that a network can learn, and curves as points again.

A curve has two values a frame: for its start and its middle.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks

from unwritten.corpus import Span, Tier
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretches

Times = NDArray[np.float64]


def half_frame_times(speech: Stretches) -> Times:
    return np.add.outer(speech.times, [0, 0.5 / speech.rate]).ravel()


def _nearest(points: Sequence[Span], times: Times) -> tuple[Indices, Times]:
    places = np.array([point.start for point in points])
    which = np.searchsorted((places[1:] + places[:-1]) / 2, times)
    return which, np.abs(places[which] - times)


def bumps(speech: Stretches, points: Tier, spread: float) -> tuple[Frames, Indices]:
    """A bell of height 1 at each point, and each frame's nearest point within its utterance."""
    times = half_frame_times(speech)
    height, nearest = np.zeros(len(times), np.float32), np.zeros(len(times), np.intp)
    for number, (utterance, _) in enumerate(speech.stretches):
        if own := points.get(utterance.id):
            rows = slice(*2 * speech.offsets[number : number + 2])
            nearest[rows], distance = _nearest(own, times[rows])
            height[rows] = np.exp(-0.5 * np.minimum(distance / spread, 10) ** 2)
    return height.reshape(-1, 2), nearest[::2]


def peaks(speech: Stretches, curve: Frames, least: float, apart: float) -> Indices:
    """The places in the flattened curve of peaks above `least`, `apart` seconds from each other."""
    distance = max(1, round(2 * apart * speech.rate))
    # Gaps keep one stretch's peaks from suppressing the next one's.
    places = np.arange(curve.size) + distance * np.repeat(speech.owner + 1, 2)
    spread = np.zeros(curve.size + distance * (len(speech) + 1), np.float32)
    spread[places] = curve.ravel()
    found: Indices = find_peaks(spread, height=least, distance=distance)[0]
    return np.searchsorted(places, found)


def cuts_at(
    speech: Stretches, places: Indices, after: int, before: int
) -> tuple[Indices, Frames, Indices]:
    """First frames, their shifts, and their `places` or -1, for the pieces that `places` make.

    A place under `after` frames from its stretch's start, or `before` from its end, is dropped.
    """
    places = places[speech.until_end[places // 2] >= before]
    frames = (places + 1) // 2
    kept = speech.since_start[frames] >= after
    firsts = speech.offsets[:-1]
    starts, which = np.unique(np.concatenate([firsts, frames[kept]]), return_index=True)
    places = np.concatenate([np.full(len(firsts), -1), places[kept]])[which]
    return starts, np.where(places < 0, 0, places / 2 - starts).astype(np.float32), places


def on_half_frames(curve: NDArray[np.floating]) -> Frames:
    """From a value for each frame's start."""
    return np.column_stack([curve, (curve + np.roll(curve, -1)) / 2]).astype(np.float32)
