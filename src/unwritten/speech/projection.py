"""Raw features to a few dimensions that say more of the sound than of the speaker."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from unwritten.speech.spectra import Frames

VERSION = 1
DIMENSIONS = 128
SAMPLE_FRAMES = 40_000
"""Enough to fit a projection on."""

# A short clip's mean says more of its words than of its voice, so it counts for little until
# there are about this many frames.
_FRAMES_FOR_A_MEAN = 500


@dataclass(frozen=True, slots=True)
class Projection:
    """Principal components of standardised frames, each scaled by its eigenvalue to the -1/4."""

    mean: Frames
    scale: Frames
    components: Frames
    version: str

    def first(self, dimensions: int | None) -> "Projection":
        return replace(self, components=np.ascontiguousarray(self.components[:, :dimensions]))


Moments = NDArray[np.float64]
"""Three rows: the number of some frames, their sum, and the sum of their squares."""


def moments(blocks: Iterable[Frames]) -> Moments:
    rows = ([np.full(b.shape[1], len(b)), b.sum(0), np.square(b).sum(0)] for b in blocks)
    return sum((np.array(row, np.float64) for row in rows), np.zeros(()))


def mean_and_scale(sums: Moments) -> tuple[Frames, Frames]:
    count, total, squares = sums
    spread = np.sqrt(np.maximum(squares / count - (total / count) ** 2, 1e-8))
    return (total / count).astype(np.float32), spread.astype(np.float32)


def expected_of(voice: Moments, mean: Frames, scale: Frames) -> tuple[Frames, Frames]:
    """Its mean and scale. Those given are what to expect of a voice that has hardly been heard."""
    prior = _FRAMES_FOR_A_MEAN * np.array([np.ones_like(mean), mean, mean**2 + scale**2])
    return mean_and_scale(prior.astype(np.float64) + voice)


def principal_axes(frames: Frames, count: int) -> Frames:
    """For centred frames. Each is scaled by its eigenvalue to the -1/4."""
    values, vectors = np.linalg.eigh((frames.T @ frames).astype(np.float64) / len(frames))
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    return np.asarray(vectors * np.maximum(values, 1e-3) ** -0.25, np.float32)
