"""Points in speech, each with the points in translated speech that sound most like it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from unwritten.kernels.groups import unit_length
from unwritten.lexicon import links
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Mask
from unwritten.terms.likeness import Matcher, embed_windows, learn_metric
from unwritten.terms.task import Task

Reals = NDArray[np.float64]

HOP = 3
"""Frames from one moment to the next."""

WINDOWS = (14, 24, 36)
"""The lengths at which sounds are compared, in frames."""

_NEIGHBOURS, _SHARPNESS = 50, 10.0


class Choices(NamedTuple):
    """A row for each moment and each word of its translation."""

    moment: Indices
    word: Indices
    place: Indices
    length: Reals
    apart: Reals
    """How far the word is from the diagonal, as a share of the utterance."""

    def shared_out(self, weights: Reals) -> Reals:
        return np.asarray(weights / np.bincount(self.moment, weights)[self.moment])

    def prior(self, steepness: float) -> Reals:
        return self.shared_out(self.length * np.exp(-steepness * self.apart))


class _View(NamedTuple):
    """The translated moments, at one length of window."""

    axes: Frames
    matcher: Matcher
    usual: float
    """The similarity of a best match."""
    rarity: Reals


class Moments:
    """`matches` has a matrix for each window, whose columns are the moments of `sample`.

    With no `sample` they are matched among themselves.
    """

    def __init__(self, task: Task, sample: "Moments | None" = None) -> None:
        self.task, speech = task, task.speech
        self.centres = np.flatnonzero(speech.since_start % HOP == 0)
        self.centres += np.minimum(HOP // 2, speech.until_end[self.centres])
        self.owner = speech.owner[self.centres]
        self.offsets = np.searchsorted(self.owner, np.arange(len(speech) + 1))
        self._metric: Frames = sample._metric if sample else learn_metric(speech, task.jobs)
        self._views: dict[int, _View] = sample._views if sample else {}
        self._known: Indices = (
            sample._known if sample else np.flatnonzero(task.teachers[self.owner])
        )
        shape = len(self.owner), len((sample or self).owner)
        frames = unit_length(speech.frames @ self._metric)
        self.matches = [self._matches(frames, length, shape) for length in WINDOWS]
        self.all_matches = sum(self.matches[1:], self.matches[0]) / len(self.matches)
        stems = [links.stem(word) for word in task.vocabulary]
        self.stem = np.unique(stems, return_inverse=True)[1]

    def _matches(self, frames: Frames, length: int, shape: tuple[int, int]) -> sparse.csr_array:
        """A weight for each moment's best match in each other sentence."""
        task, known, view = self.task, self._known, self._views.get(length)
        vectors, axes = embed_windows(
            task.speech, frames, self.centres, length, task.jobs, view.axes if view else None
        )
        # Another recording of the same sentence has all its words, and so points to none of them.
        sentence = task.sentence[self.owner]
        matcher = view.matcher if view else Matcher(vectors[known], sentence[known])
        query, window, similarity = matcher.best(vectors, sentence, _NEIGHBOURS, task.jobs)
        if view is None:
            best = similarity[np.diff(query, prepend=-1) != 0]
            usual = float(np.median(best)) if len(best) else 0.0
            # A commonplace sound is near to very many others, and so says little about any of them.
            crowd = np.bincount(query, np.exp(_SHARPNESS * (similarity - usual)), shape[0])[known]
            rarity = np.median(crowd + 0.1) / (crowd + 0.1)
            view = self._views[length] = _View(axes, matcher, usual, rarity)
        weights = np.exp(_SHARPNESS * (similarity - view.usual))
        weights *= view.rarity[window]
        cells = query.astype(np.int32), known[window].astype(np.int32)
        return sparse.csr_array((weights, cells), shape=shape)

    def choices(self, utterances: Mask) -> Choices:
        rows = []
        for number in np.flatnonzero(utterances).tolist():
            moments = np.arange(*self.offsets[number : number + 2])
            edges, words = self.task.in_proportion(number), self.task.numbered[number]
            apart = abs((edges[:-1] + edges[1:]) / 2 - self.centres[moments, None]) / np.ptp(edges)
            columns = moments[:, None], words, np.arange(len(words)), np.diff(edges), apart
            rows.append(np.broadcast_arrays(*columns))
        return Choices(*(np.concatenate(column, axis=None) for column in zip(*rows, strict=True)))
