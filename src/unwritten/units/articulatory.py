"""Units in three steps (Godard et al. 2018): phone edges, articulatory features, clusters."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.cluster import KMeans

from unwritten.kernels.groups import means_of_runs
from unwritten.prosody.listener import Impressions
from unwritten.prosody.marks import cuts_at, peaks
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretches
from unwritten.units.spans import Units

_LEAST_EDGE, _SILENT, _SHORTEST_PHONE, _MOST_SEGMENTS = 0.45, 0.3, 0.03, 40_000


def _segments(speech: Stretches, heard: Impressions) -> tuple[Indices, Frames, Frames]:
    """Each one's first frame, the shift of that, and its mean features."""
    edges = peaks(speech, heard.edges, _LEAST_EDGE, _SHORTEST_PHONE)
    starts, shifts, _ = cuts_at(speech, edges, 1, 1)
    return starts, shifts, means_of_runs(heard.features, starts)


@dataclass(frozen=True)
class ArticulatoryUnits:
    centres: Frames

    @classmethod
    def learn(cls, speech: Stretches, heard: Impressions, count: int, seed: int) -> Self:
        starts, _, features = _segments(speech, heard)
        sample = np.unique(features[speech.trusted[starts]], axis=0)
        sample = np.random.default_rng(seed).permutation(sample)[:_MOST_SEGMENTS]
        clusters = KMeans(min(count, len(sample)), n_init=2, random_state=seed).fit(sample)
        return cls(clusters.cluster_centers_)

    def find(self, speech: Stretches, heard: Impressions) -> Units:
        starts, shifts, features = _segments(speech, heard)
        closeness = 2 * features @ self.centres.T - np.square(self.centres).sum(axis=1)
        fit = softmax(4 * closeness, axis=1).max(axis=1)
        first = speech.since_start[starts] == 0
        quiet = means_of_runs(heard.phones[:, :1], starts)[:, 0] > _SILENT
        # Every stretch keeps at least one.
        opening = quiet & first & ~np.roll(first, -1)
        silent = opening | (quiet & np.roll(first, -1) & ~first & ~np.roll(opening, 1))
        return Units(starts, closeness.argmax(axis=1), fit, shifts, silent)
