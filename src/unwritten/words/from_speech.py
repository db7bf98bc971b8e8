"""Word boundaries from speech: samplers vote on several inventories, and the sound corrects."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks
from scipy.stats import rankdata

from unwritten.parallel import side_by_side
from unwritten.progress import Progress
from unwritten.speech.stretches import Indices, Stretches
from unwritten.units.hmm import find_units, without_edge_effects
from unwritten.words.evidence import Curve, predicted_from_sound, shared_with_matches
from unwritten.words.sampler import Level, Prior, boundary_posteriors
from unwritten.words.sequences import Sequences

INVENTORIES = {14: 0.7, 16: 1.0, 18: 0.85, 20: 0.7, 22: 1.1, 25: 1.0, 28: 0.85, 32: 1.15}
"""Numbers of units, with the reluctance to change unit. Each errs in other places."""

_SWEEPS, _LONGEST_WORD_UNITS = 30, 12
# In seconds: words are seldom outside the first two, and never under the last.
_SHORT_WORD, _LONG_WORD, _SHORTEST_WORD = 0.12, 0.5, 0.08
# Speech is slow beside a pause, before it above all, so boundaries seldom lie that near to one.
_AFTER_PAUSE, _BEFORE_PAUSE = 0.26, 0.33


class Boundaries(NamedTuple):
    """The first frame of each word, and from 0 to 1 how the evidence for that boundary ranks."""

    starts: Indices
    confidence: Curve
    shifts: NDArray[np.float32] | float = 0.0
    """The part of a frame by which each start moves."""


def _duration_weights(starts: Indices, frames: int, rate: int) -> NDArray[np.float32]:
    edges = np.pad(starts, (0, _LONGEST_WORD_UNITS), constant_values=frames) / rate
    windows = np.lib.stride_tricks.sliding_window_view(edges, _LONGEST_WORD_UNITS + 1)
    seconds = (windows - windows[:, :1]).astype(np.float32)
    too_long = np.maximum(0, seconds - _LONG_WORD) / 0.2
    return np.asarray(np.minimum(1, seconds / _SHORT_WORD) ** 4 * np.exp(-(too_long**2)) + 1e-9)


def sampler_votes(speech: Stretches, labels: Indices, seed: tuple[int, ...]) -> Curve:
    """The posterior probability that a word starts at each frame, given one string of units."""
    starts = speech.changes(labels)
    sequences = Sequences(labels[starts], np.searchsorted(starts, speech.offsets))
    # The more speech there is, the more strings recur by chance.
    concentration = 5 * len(starts) ** 0.5
    votes = np.zeros(len(labels))
    votes[starts] = boundary_posteriors(
        sequences,
        Prior((Level(_LONGEST_WORD_UNITS, concentration),)),
        sweeps=_SWEEPS,
        seed=seed,
        weights=_duration_weights(starts, len(labels), speech.rate),
        learn=speech.trusted[speech.offsets[:-1]],
    )[0]
    return votes


def _standard(curve: Curve, speech: Stretches) -> Curve:
    trusted = curve[speech.trusted]
    return np.asarray((curve - trusted.mean()) / (trusted.std() + 1e-12))


def pick_boundaries(speech: Stretches, evidence: Curve, count: int) -> Boundaries:
    """The `count` strongest peaks within stretches, and the start of every stretch."""
    after = np.minimum(1, speech.since_start / (_AFTER_PAUSE * speech.rate))
    before = np.minimum(1, speech.until_end / (_BEFORE_PAUSE * speech.rate))
    strength = np.maximum(0, _standard(evidence, speech) + 1) * after * before**2
    shortest = round(_SHORTEST_WORD * speech.rate)
    peaks, _ = find_peaks(strength, distance=shortest)
    peaks = peaks[np.minimum(speech.since_start[peaks], speech.until_end[peaks]) >= shortest]
    chosen = peaks[np.argsort(-strength[peaks], kind="stable")[:count]]
    starts = np.concatenate([speech.offsets[:-1], chosen])
    ranks = np.concatenate([np.ones(len(speech)), rankdata(strength[chosen]) / (len(chosen) + 1)])
    order = np.argsort(starts)
    return Boundaries(starts[order], ranks[order])


def find_boundaries(
    speech: Stretches, *, seed: int, jobs: int | None, progress: Progress
) -> Boundaries:
    """The samplers also settle how many words there are: as many as they find on average."""
    frames = without_edge_effects(speech)

    def vote(count: int) -> Curve:
        units = find_units(
            speech,
            frames,
            count,
            seed=(seed, count),
            reluctance=INVENTORIES[count],
            shortest=1,
            rounds=3,
        )
        return sampler_votes(speech, units.labels, (seed, count)) * (speech.since_start > 0)

    advance = progress("Finding word boundaries", len(INVENTORIES) * 1.5)
    ballots = side_by_side(vote, INVENTORIES, jobs, advance)
    votes = gaussian_filter1d(np.mean(ballots, axis=0), 0.8)
    views = votes, predicted_from_sound(speech, votes), shared_with_matches(speech, votes, jobs)
    evidence = np.sum([_standard(view, speech) for view in views], axis=0)
    advance(len(INVENTORIES) * 0.5)
    return pick_boundaries(speech, evidence, round(votes.sum()))
