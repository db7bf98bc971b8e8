"""Units as a loop of Gaussian states, started by k-means and refined by Viterbi training."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from unwritten.kernels.gaussians import SharedGaussians, fit_gaussians
from unwritten.kernels.groups import means_by_label, means_of_runs, sums_by_label, unit_length
from unwritten.kernels.hmm import crossings, loop_graph, viterbi
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretches
from unwritten.units.spans import Units

_LEARNING_FRAMES, _KMEANS_FRAMES, _BLOCK_FRAMES = 150_000, 15_000, 50_000
_KMEANS_ROUNDS = 15
_EDGE_SECONDS, _FEATURE_WEIGHT = 0.5, 8.0
# A change of unit costs this much log likelihood for each dimension of the features.
_PENALTY = 0.11


def with_features(frames: Frames, features: Frames, centre: Frames) -> Frames:
    """Articulatory features keep units to differences between phones, and from those of voices."""
    return np.hstack([frames, _FEATURE_WEIGHT * (features - centre)])


def without_edge_effects(speech: Stretches) -> Frames:
    """Takes out what frames have in common just for being near a pause.

    Otherwise the start and end of speech get units of their own, and a word beside a pause no
    longer looks like the same word elsewhere.
    """
    frames, reach, trusted = (
        speech.frames.copy(),
        round(_EDGE_SECONDS * speech.rate),
        speech.trusted,
    )
    for distance in (speech.since_start, speech.until_end) * 2:
        place = np.where(trusted, np.minimum(distance, reach), reach + 1)
        # With few pauses, the mean is mostly of the sounds that happened to be there.
        seen = np.bincount(place, minlength=reach + 2)[:, None]
        effect = means_by_label(frames, place, reach + 2) * (seen / (seen + 50)).astype(np.float32)
        for first in range(0, len(frames), _BLOCK_FRAMES):
            rows = slice(first, first + _BLOCK_FRAMES)
            frames[rows] -= effect[np.minimum(distance[rows], reach)]
    return frames


def _decode(scores: Frames, penalty: float, shortest: int) -> Indices:
    graph = loop_graph(scores.shape[1], penalty, shortest)
    # With units of one frame, no path that is a change of unit behind can win.
    path, _ = viterbi(graph, scores, beam=1.1 * penalty if shortest == 1 else np.inf)
    return graph.emission[path].astype(np.intp)


def _nearest_centres(frames: Frames, centres: Frames) -> Indices:
    return np.asarray((frames @ centres.T - 0.5 * (centres**2).sum(axis=1)).argmax(axis=1))


def _learn(
    frames: Frames,
    count: int,
    penalty: float,
    shortest: int,
    rounds: int,
    random: np.random.Generator,
) -> SharedGaussians:
    sample = unit_length(frames[random.permutation(len(frames))[:_KMEANS_FRAMES]])
    centres = sample[:count]
    for _ in range(_KMEANS_ROUNDS):
        centres = means_by_label(sample, _nearest_centres(sample, centres), count)
    labels = _nearest_centres(unit_length(frames), centres)
    scatter = frames.T @ frames
    for finished in range(rounds + 1):
        counts = np.bincount(labels, minlength=count)
        model = fit_gaussians(sums_by_label(frames, labels, count), counts, scatter)
        model.bias[counts == 0] = -1e9
        if finished < rounds:
            labels = _decode(model.scores(frames), penalty, shortest)
    return model


@dataclass(frozen=True)
class HmmUnits:
    gaussians: SharedGaussians
    penalty: float
    shortest: int

    def find(self, speech: Stretches, frames: Frames) -> Units:
        parts = []
        # Blocks begin where stretches do.
        firsts = np.unique(speech.offsets[speech.owner[::_BLOCK_FRAMES]])
        for block in np.split(frames, firsts[1:]):
            scores = self.gaussians.scores(block)
            path = _decode(scores, self.penalty, self.shortest)
            # Neighbouring frames are far from independent, so raw posteriors would all be near 1.
            fits = softmax(scores * (2 / self.penalty), axis=1)[np.arange(len(block)), path]
            parts.append((path, fits, crossings(scores, path)))
        labels, fit, shifts = map(np.concatenate, zip(*parts, strict=True))
        starts = speech.changes(labels)
        return Units(starts, labels[starts], means_of_runs(fit, starts), shifts[starts])


def learn_units(
    speech: Stretches,
    frames: Frames,
    count: int,
    *,
    seed: int | tuple[int, ...],
    reluctance: float = 0.7,
    shortest: int = 2,
    rounds: int = 5,
) -> HmmUnits:
    """Learns `count` units on a sample of `frames`.

    `reluctance` scales the cost of changing unit: more gives longer units. `shortest` is in
    frames.
    """
    random = np.random.default_rng(seed)
    share = _LEARNING_FRAMES / speech.trusted.sum()
    chosen = (random.random(len(speech)) < share)[speech.owner] & speech.trusted
    penalty = _PENALTY * frames.shape[1] * reluctance
    return HmmUnits(
        _learn(frames[chosen], count, penalty, shortest, rounds, random), penalty, shortest
    )
