"""Raw features to a few dimensions that say more of the sound than of the speaker."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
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


class Voices:
    """The mean and spread of each speaker's frames, or each recording's where none is named."""

    def __init__(self, frames: Iterable[tuple[Hashable, Frames]]) -> None:
        self._sums: dict[Hashable, NDArray[np.float64]] = defaultdict(lambda: np.zeros(()))
        for voice, block in frames:
            sums = [np.full(block.shape[1], len(block)), block.sum(0), np.square(block).sum(0)]
            self._sums[voice] = self._sums[voice] + np.array(sums, np.float64)

    def overall(self) -> tuple[Frames, Frames]:
        """The mean and standard deviation over all voices."""
        count, total, squares = sum(self._sums.values(), np.zeros(()))
        spread = np.sqrt(np.maximum(squares / count - (total / count) ** 2, 1e-8))
        return (total / count).astype(np.float32), spread.astype(np.float32)

    def standardise(self, voice: Hashable, frames: Frames, mean: Frames, scale: Frames) -> Frames:
        """`mean` and `scale` are what to expect of a voice that has hardly been heard."""
        prior = _FRAMES_FOR_A_MEAN * np.array([np.ones_like(mean), mean, mean**2 + scale**2])
        count, total, squares = prior.astype(np.float64) + self._sums.get(voice, 0)
        spread = np.sqrt(np.maximum(squares / count - (total / count) ** 2, 1e-8))
        centre = (total / count).astype(np.float32)
        return np.asarray((frames - centre) / spread.astype(np.float32))


def components(voices: Voices, sample: Iterable[tuple[Hashable, Frames]], count: int) -> Frames:
    mean, scale = voices.overall()
    frames = np.concatenate([voices.standardise(*block, mean, scale) for block in sample])
    return principal_axes(frames, count)


def principal_axes(frames: Frames, count: int) -> Frames:
    """For centred frames. Each is scaled by its eigenvalue to the -1/4."""
    values, vectors = np.linalg.eigh((frames.T @ frames).astype(np.float64) / len(frames))
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    return np.asarray(vectors * np.maximum(values, 1e-3) ** -0.25, np.float32)
