"""The joint model of Anastasopoulos, Bansal, Goldwater, Lopez and Chiang (2017).

Hard EM takes turns: each word's segments are clustered and averaged into prototypes, and each
token then picks the prototype and the span that fit best, under a prior for the diagonal.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from unwritten.kernels.dtw import accumulate, average, best_within, trace
from unwritten.kernels.groups import unit_length
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Mask
from unwritten.terms.codebook import make_index
from unwritten.terms.task import Learned, Places, Task

_ROUNDS, _DIAGONAL, _MOST_SEGMENTS, _CANDIDATES = 3, 0.3, 40, 30


class Settings(NamedTuple):
    """Thresholds are similarities from 0 to 1: half of one plus the mean cosine."""

    least_segment: float
    subcluster_threshold: float
    match_share: float
    match_threshold: float


class _Token(NamedTuple):
    utterance: int
    word: int
    first: int
    last: int
    similarity: float
    middle: float
    """Where the diagonal puts it."""


def _subclusters(segments: list[Frames], threshold: float) -> list[list[Frames]]:
    """Each segment joins the cluster whose first it is most like, or else starts one."""
    clusters: list[list[Frames]] = []
    for segment in segments:
        likeness = [(1 + best_within(cluster[0], segment)[1]) / 2 for cluster in clusters]
        if max(likeness, default=-1) >= threshold:
            clusters[int(np.argmax(likeness))].append(segment)
        else:
            clusters.append([segment])
    # A prototype of one segment only finds that segment again.
    return [cluster for cluster in clusters if len(cluster) > 1] or clusters


class Prototypes(Learned):
    def __init__(self, task: Task, settings: Settings, utterances: Mask) -> None:
        self._task, self._settings = task, settings
        self._frames, self._tokens = unit_length(task.speech.frames), []
        for number in np.flatnonzero(utterances).tolist():
            edges = task.in_proportion(number)
            self._tokens += [
                _Token(
                    number, word, int(start), max(int(start) + 1, int(end)), 0, (start + end) / 2
                )
                for word, start, end in zip(task.numbered[number], edges, edges[1:], strict=False)
            ]
        self._prototypes = self._estimate()
        for _ in range(_ROUNDS):
            self._tokens = list(map(self._align, self._tokens))
            self._prototypes = self._estimate()

    def _estimate(self) -> dict[int, list[Frames]]:
        segments, least = defaultdict(list), self._settings.least_segment * self._task.speech.rate
        for token in sorted(self._tokens, key=lambda token: -token.similarity):
            if token.last - token.first >= least and self._task.teachers[token.utterance]:
                segments[token.word].append(self._frames[token.first : token.last])
        threshold = self._settings.subcluster_threshold
        return {
            word: [
                average(cluster, cluster[0])
                for cluster in _subclusters(own[:_MOST_SEGMENTS], threshold)
            ]
            for word, own in segments.items()
        }

    def _align(self, token: _Token) -> _Token:
        rows, best = self._task.speech.rows(token.utterance), -np.inf
        frames, places = self._frames[rows], np.arange(rows.start, rows.stop)
        for prototype in self._prototypes.get(token.word, ()):
            totals = accumulate(1 - prototype @ frames.T)
            similarity = 1 - totals[-1] / len(prototype) / 2
            astray = abs(places - len(prototype) / 2 - token.middle) / len(frames)
            scores = similarity - _DIAGONAL * astray
            if scores[end := int(scores.argmax())] > best:
                best, path = scores[end], rows.start + trace(totals, end)
                token = token._replace(first=path[0], last=path[-1] + 1, similarity=similarity[end])
        return token

    def spans(self) -> Places:
        return Places.of([(t.word, t.first, t.last, max(0, t.similarity)) for t in self._tokens])

    def keywords(self, utterances: Mask) -> Places:
        speech, found = self._task.speech, []
        if not len(rows := np.flatnonzero(utterances[speech.owner])):
            return Places.of([])
        offsets = np.cumsum([0, *np.diff(speech.offsets)[utterances]])
        index = make_index(self._frames[rows], offsets, None, self._task.jobs)
        # An archive has room for more matches than a short recording does.
        candidates = _CANDIDATES + len(rows) // 2000
        for word, prototypes in self._prototypes.items():
            for prototype in prototypes:
                size = max(1, round(self._settings.match_share * len(prototype)))
                for start in {0, (len(prototype) - size) // 2, len(prototype) - size}:
                    first, last, cosine = index.find(prototype[start : start + size], candidates)
                    kept = (similarity := (1 + cosine) / 2) >= self._settings.match_threshold
                    places = zip(
                        rows[first[kept]], rows[last[kept] - 1] + 1, similarity[kept], strict=True
                    )
                    found += [(word, *place) for place in places]
        return Places.of(found)
