"""The default way to gloss: each moment of speech takes the words of those that sound like it.

A moment's own translation says which words are possible, and the votes of its matches say which
is spoken just then. Rounds of that place the words, and the same votes then name keywords.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from unwritten.kernels.groups import unit_length
from unwritten.lexicon import links
from unwritten.parallel import side_by_side
from unwritten.speech.stretches import Indices, Mask
from unwritten.terms.likeness import best_matches, embed_windows, learn_metric
from unwritten.terms.placing import place_words
from unwritten.terms.task import Learned, Places, Task

Reals = NDArray[np.float64]
T = TypeVar("T")

HOP = 3
"""Frames from one moment to the next."""

_WINDOWS, _NEIGHBOURS, _SHARPNESS = (14, 24, 36), 50, 10.0
_ROUNDS, _FREQUENCY_POWER, _FLOOR = 7, 0.8, 0.03
_STEEPNESSES = (0.0, 1.0, 2.0, 3.5, 5.0, 7.0)
_WORDS_A_MOMENT, _LEAST_LABEL, _BLOCK = 3, 0.03, 5000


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


class Moments:
    """Points in the speech, each with its matches among the translated utterances."""

    def __init__(self, task: Task) -> None:
        self.task, speech = task, task.speech
        self.centres = np.flatnonzero(speech.since_start % HOP == 0)
        self.centres += np.minimum(HOP // 2, speech.until_end[self.centres])
        self.owner = speech.owner[self.centres]
        self.offsets = np.searchsorted(self.owner, np.arange(len(speech) + 1))
        frames = unit_length(speech.frames @ learn_metric(speech, task.jobs))
        self.matches = [self._matches(frames, length) for length in _WINDOWS]
        self.all_matches = sum(self.matches[1:], self.matches[0]) / len(self.matches)
        stems = [links.stem(word) for word in task.vocabulary]
        self.stem = np.unique(stems, return_inverse=True)[1]

    def _matches(self, frames: NDArray[np.float32], length: int) -> sparse.csr_array:
        """A weight for each moment's best match in each other sentence."""
        task, known = self.task, np.flatnonzero(self.task.teachers[self.owner])
        vectors = embed_windows(task.speech, frames, self.centres, length)
        # Another recording of the same sentence has all its words, and so points to none of them.
        sentence = task.sentence[self.owner]
        query, window, similarity = best_matches(
            vectors, sentence, vectors[known], sentence[known], _NEIGHBOURS, task.jobs
        )
        usual = np.median(similarity[np.diff(query, prepend=-1) != 0]) if len(query) else 0
        weights = np.exp(_SHARPNESS * (similarity - usual))
        # A commonplace sound is near to very many others, and so says little about any of them.
        crowd = np.bincount(query, weights, len(vectors))[known] + 0.1
        weights *= np.median(crowd) / crowd[window]
        return sparse.csr_array((weights, (query, known[window])), shape=(len(vectors),) * 2)

    def choices(self, utterances: Mask) -> Choices:
        rows = []
        for number in np.flatnonzero(utterances).tolist():
            moments = np.arange(*self.offsets[number : number + 2])
            edges, words = self.task.in_proportion(number), self.task.numbered[number]
            apart = abs((edges[:-1] + edges[1:]) / 2 - self.centres[moments, None]) / np.ptp(edges)
            columns = moments[:, None], words, np.arange(len(words)), np.diff(edges), apart
            rows.append(np.broadcast_arrays(*columns))
        return Choices(*(np.concatenate(column, axis=None) for column in zip(*rows, strict=True)))


def _votes(matches: sparse.csr_array, known: Mask, labels: sparse.csr_array) -> sparse.csr_array:
    """Each moment's share of votes for each label. Weak matches mostly abstain."""
    return sparse.diags_array(1 / (1 + matches @ known.astype(np.float32))) @ (matches @ labels)


def _in_blocks(moments: Moments, function: Callable[[int, sparse.csr_array], T]) -> list[T]:
    """Given a block's first moment and its matches. All votes at once would fill the memory."""
    firsts, matches = range(0, len(moments.owner), _BLOCK), moments.all_matches
    return side_by_side(lambda n: function(n, matches[n : n + _BLOCK]), firsts, moments.task.jobs)


class Voting(Learned):
    def __init__(self, moments: Moments, utterances: Mask) -> None:
        self._moments, self._utterances, task = moments, utterances, moments.task
        self._known = (utterances & task.teachers)[moments.owner]
        choices = moments.choices(utterances)
        self._moment, self._word, self._place = choices[:3]
        priors, stem = [*map(choices.prior, _STEEPNESSES)], moments.stem[self._word]
        firsts = np.flatnonzero(self._place == 0)
        self._chance, self._steepness = priors[0], _STEEPNESSES[0]
        for _ in range(_ROUNDS):
            labels = self._labels(stem, moments.stem.max() + 1)
            share = (labels.sum(axis=0) + 1) / self._known.sum()
            self._heard = self._own_votes(labels, stem)
            fit = (self._heard + _FLOOR * np.sqrt(share[stem])) / share[stem] ** _FREQUENCY_POWER
            # The more alike the two languages' word orders, the steeper the prior that fits.
            likelihoods = [np.log(np.add.reduceat(prior * fit, firsts)).sum() for prior in priors]
            best = int(np.argmax(likelihoods))
            self._chance, self._steepness = (
                choices.shared_out(priors[best] * fit),
                _STEEPNESSES[best],
            )

    def _own_votes(self, labels: sparse.csr_array, columns: Indices) -> Reals:
        """For each word of each moment's translation."""

        def block(first: int, matches: sparse.csr_array) -> Reals:
            rows = slice(*np.searchsorted(self._moment, [first, first + _BLOCK]))
            if rows.start == rows.stop:
                return np.zeros(0, np.float32)
            votes = _votes(matches, self._known, labels)
            return np.asarray(votes[self._moment[rows] - first, columns[rows]])

        return np.concatenate(_in_blocks(self._moments, block))

    def _labels(self, columns: Indices, count: int) -> sparse.csr_array:
        kept = self._known[self._moment] & (self._chance > _LEAST_LABEL)
        cells = self._chance[kept].astype(np.float32), (self._moment[kept], columns[kept])
        return sparse.csr_array(cells, shape=(len(self._known), count))

    def spans(self) -> Places:
        moments, rows = self._moments, []
        edges = np.searchsorted(self._moment, moments.offsets)
        for number in np.flatnonzero(self._utterances).tolist():
            own, words = slice(*edges[number : number + 2]), moments.task.numbered[number]
            first, last = moments.task.speech.offsets[number : number + 2]
            cells = self._moment[own] - moments.offsets[number], self._place[own]
            chances = np.zeros((cells[0][-1] + 1, len(words)), np.float32)
            chances[cells] = self._chance[own]
            lengths = np.diff(moments.task.in_proportion(number)) / HOP
            for place, start, end in place_words(
                chances, lengths, self._steepness / _STEEPNESSES[-1]
            ):
                sureness = float(chances[start:end, place].mean())
                rows.append(
                    (words[place], first + HOP * start, min(last, first + HOP * end), sureness)
                )
        return Places.of(rows)

    @cached_property
    def _about_words(self) -> NDArray[np.float64]:
        """In how many sentences each word is, and how well its own matches bore it out there."""
        task, owner = self._moments.task, self._moments.owner[self._moment]
        size, known = len(task.vocabulary), self._known[self._moment]
        pairs, pair = np.unique(
            (task.sentence[owner] * size + self._word)[known], return_inverse=True
        )
        best = np.zeros(len(pairs))
        np.maximum.at(best, pair, self._heard[known])
        count = np.bincount(pairs % size, minlength=size)
        borne_out = (np.bincount(pairs % size, best, size) + best.mean()) / (count + 1)
        return np.column_stack([np.log1p(count), borne_out, list(map(len, task.vocabulary))])

    def _company(self, utterance: Indices, word: Indices, share: Reals) -> Reals:
        """How often each candidate shares a translation with its utterance's other candidates."""
        task, shape = self._moments.task, (len(self._utterances), len(self._moments.stem))
        rows = task.sentence[self._moments.owner[self._moment]], self._word
        has = sparse.csr_array((self._known[self._moment], rows), shape).astype(np.float32)
        together = has.T @ has
        counts = together.diagonal()
        given = sparse.diags_array(1 / (counts + 2)) @ (together - sparse.diags_array(counts))
        found = sparse.csr_array((share**2, (utterance, word)), shape)
        return np.asarray((found @ given)[utterance, word])

    def keywords(self, utterances: Mask) -> Places:
        moments, known, size = self._moments, self._known, len(self._moments.stem)
        asked = np.flatnonzero(utterances[moments.owner])
        labels, matches = self._labels(self._word, size), moments.all_matches[asked]
        votes = _votes(matches, known, labels).tocoo()
        if not votes.nnz:
            return Places.of([])
        order = np.lexsort((-votes.data, votes.row))
        row, word, share = votes.row[order], votes.col[order].astype(np.intp), votes.data[order]
        top = np.searchsorted(row, row)
        kept = np.arange(len(row)) - top < _WORDS_A_MOMENT
        row, word, share, rival = row[kept], word[kept], share[kept], share[top][kept]
        # A candidate is a word in an utterance, at the moment where it has the most votes.
        _, pair = np.unique(moments.owner[asked[row]] * size + word, return_inverse=True)
        order = np.lexsort((-share, pair))
        peak = order[np.flatnonzero(np.diff(pair[order], prepend=-1))]
        first, last = self._extents(moments.centres[asked[row]], share, pair, peak)
        at, word, utterance = row[peak], word[peak], moments.owner[asked[row[peak]]]

        def vote(weights: sparse.csr_array, marks: sparse.csr_array, columns: Indices) -> Reals:
            return np.asarray(_votes(weights, known, marks)[at, columns])

        views, stems = [own[asked] for own in moments.matches], moments.stem
        anywhere = sparse.csr_array((known[self._moment], (self._moment, self._word)), labels.shape)
        evidence = [
            share[peak],
            np.bincount(pair, share),
            share[peak] / rival[peak],
            *(vote(own, marks, word) for own in views for marks in (labels, anywhere)),
            *(vote(matches.power(power), labels, word) for power in (0.4, 2.2)),
            vote(matches, self._labels(stems[self._word], stems.max() + 1), stems[word]),
            vote(matches, self._consensus(labels), word),
            *(np.log1p(own @ known.astype(np.float32))[at] for own in views),
            np.diff(moments.offsets)[utterance],
            self._company(utterance, word, share[peak]),
            self._about_words[word],
        ]
        return Places(word, first, last, np.column_stack(evidence))

    def _consensus(self, labels: sparse.csr_array) -> sparse.csr_array:
        """Each known moment labelled by its own matches, which reaches one match further."""

        def block(first: int, matches: sparse.csr_array) -> sparse.csr_array:
            votes = _votes(matches, self._known, labels)
            return votes.multiply(votes > _LEAST_LABEL).multiply(
                self._known[first : first + _BLOCK, None]
            )

        return sparse.vstack(_in_blocks(self._moments, block), "csr")

    def _extents(
        self, centres: Indices, share: Reals, pair: Indices, peak: Indices
    ) -> tuple[Indices, Indices]:
        """The frames around each peak that have half of its votes."""
        speech, first, last = self._moments.task.speech, centres[peak], centres[peak]
        near = (2 * share >= share[peak][pair]) & (abs(centres - first[pair]) <= _WINDOWS[1])
        np.minimum.at(first, pair[near], centres[near])
        np.maximum.at(last, pair[near], centres[near])
        return (
            first - np.minimum(HOP, speech.since_start[first]),
            last + 1 + np.minimum(HOP, speech.until_end[last]),
        )
