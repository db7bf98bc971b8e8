"""Two ways in which the sound itself corrects the samplers' votes for word boundaries."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from unwritten.kernels.groups import unit_length
from unwritten.kernels.neighbours import nearest
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretches

Curve = NDArray[np.float64]
"""A value for each frame."""

_BLOCK_FRAMES = 20_000
_RIDGE = 0.2
# Frames are compared by the sound from 180 ms before them to 180 ms after.
_CONTEXT_FRAMES, _CONTEXT_DIMENSIONS, _WINDOW_DIMENSIONS = np.arange(-9, 10, 3), 48, 96
_NEIGHBOURS, _MOST_CANDIDATES = 12, 250_000


def _in_context(speech: Stretches, frames: Frames, rows: Indices, offsets: Indices) -> Frames:
    steps = np.clip(offsets, -speech.since_start[rows, None], speech.until_end[rows, None])
    return np.reshape(frames[rows[:, None] + steps], (len(rows), -1))


def _blocks(rows: Indices) -> list[Indices]:
    return np.split(rows, range(_BLOCK_FRAMES, len(rows), _BLOCK_FRAMES))


def predicted_from_sound(speech: Stretches, votes: Curve) -> Curve:
    """What a linear model of each frame and its neighbours makes of the votes.

    It is too simple to learn their mistakes, and keeps what boundaries have in common.
    """
    offsets = np.array([-2, 0, 2])
    inside = np.flatnonzero(speech.trusted & (speech.since_start > 2) & (speech.until_end > 2))
    target = (votes - votes[inside].mean()).astype(np.float32)
    size = len(offsets) * speech.frames.shape[1]
    scatter, pull = np.zeros((size, size)), np.zeros(size)
    for rows in _blocks(inside):
        inputs = _in_context(speech, speech.frames, rows, offsets)
        scatter += inputs.T @ inputs
        pull += inputs.T @ target[rows]
    ridge = _RIDGE * np.trace(scatter) / size + 1e-6
    weights = np.linalg.solve(scatter + ridge * np.eye(size), pull).astype(np.float32)
    blocks = _blocks(np.arange(len(votes)))
    return np.concatenate(
        [_in_context(speech, speech.frames, b, offsets) @ weights for b in blocks]
    )


def _windows(speech: Stretches) -> Frames:
    smooth = gaussian_filter1d(unit_length(speech.frames[:, :_CONTEXT_DIMENSIONS]), 1, axis=0)
    trusted = np.flatnonzero(speech.trusted)
    sample = _in_context(speech, smooth, trusted[:: 1 + len(trusted) // 40_000], _CONTEXT_FRAMES)
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -_WINDOW_DIMENSIONS:]
    windows = np.empty((len(smooth), axes.shape[1]), np.float32)
    for rows in _blocks(np.arange(len(smooth))):
        windows[rows] = unit_length(_in_context(speech, smooth, rows, _CONTEXT_FRAMES) @ axes)
    return windows


def shared_with_matches(speech: Stretches, votes: Curve, jobs: int | None) -> Curve:
    """The mean vote at the places elsewhere that sound most alike.

    One word is often spelled with different units, and this lets its tokens agree.
    """
    windows, trusted = _windows(speech), np.flatnonzero(speech.trusted)
    candidates = trusted[:: 1 + len(trusted) // _MOST_CANDIDATES]
    _, found = nearest(windows, windows[candidates], _NEIGHBOURS + 3, jobs=jobs)
    matches = candidates[found]
    elsewhere = (found >= 0) & (np.abs(matches - np.arange(len(votes))[:, None]) > speech.rate // 2)
    count = np.maximum(elsewhere.sum(axis=1), 1)
    return np.asarray(votes[matches].sum(axis=1, where=elsewhere) / count)
