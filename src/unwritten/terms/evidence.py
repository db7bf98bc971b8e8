"""Keyword candidates by votes, and all that speaks for and against each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from unwritten.parallel import side_by_side
from unwritten.speech.stretches import Indices, Mask, Stretches
from unwritten.terms.ballots import Ballots, Floats
from unwritten.terms.moments import HOP, WINDOWS, Moments, Reals
from unwritten.terms.task import Places, Task

_WORDS_A_MOMENT, _MOMENTS_AT_ONCE = 3, 5000


@dataclass(frozen=True)
class Witnesses:
    words: Ballots
    stems: Ballots
    anywhere: Ballots
    """Each moment labelled with every word of its translation."""
    consensus: Ballots
    """Each moment labelled by its own matches, which reaches one match further."""
    about_words: Reals
    """In how many sentences each is, how well its own matches bore it out there, and its length."""
    company: sparse.csr_array
    """For each word, in what share of its translations each other word is."""

    @classmethod
    def of(
        cls,
        task: Task,
        words: Ballots,
        stems: Ballots,
        anywhere: Ballots,
        consensus: Ballots,
        cells: Indices,
        heard: Floats,
    ) -> Self:
        """`heard` are votes, each for a cell of a flat table of sentences by words."""
        size, (pairs, pair) = len(task.vocabulary), np.unique(cells, return_inverse=True)
        (sentence, word), best = np.divmod(pairs, size), np.zeros(len(pairs))
        np.maximum.at(best, pair, heard)
        count = np.bincount(word, minlength=size)
        borne_out = (np.bincount(word, best, size) + best.mean()) / (count + 1)
        about = np.column_stack([np.log1p(count), borne_out, list(map(len, task.vocabulary))])
        has = sparse.csr_array(
            (np.ones(len(word), "f4"), (sentence, word)), (sentence[-1] + 1, size)
        )
        others = has.T @ has - sparse.diags_array(count.astype("f4"))
        company = sparse.diags_array(1 / (count + 2)) @ others
        return cls(words, stems, anywhere, consensus, about, company.tocsr())

    def candidates(self, moments: Moments, utterances: Mask) -> Places:
        """A few utterances at a time: the votes for all would fill the memory."""
        asked = np.flatnonzero(utterances[moments.owner])
        owner = moments.owner[asked]
        cuts = np.unique(np.searchsorted(owner, owner[_MOMENTS_AT_ONCE::_MOMENTS_AT_ONCE]))
        blocks = np.split(asked, cuts)
        return Places.joined(
            side_by_side(lambda b: self._in(moments, b), blocks, moments.task.jobs)
        )

    def _in(self, moments: Moments, asked: Indices) -> Places:
        matches, size = moments.all_matches[asked], len(moments.stem)
        votes = self.words.count(matches).tocoo()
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
        first, last = _extents(moments.task.speech, moments.centres[asked[row]], share, pair, peak)
        at, word, utterance = row[peak].astype(np.intp), word[peak], moments.owner[asked[row[peak]]]
        views, known = [own[asked] for own in moments.matches], self.words.known
        found = sparse.csr_array((share[peak] ** 2, (utterance, word)), (utterance[-1] + 1, size))
        evidence = [
            share[peak],
            np.bincount(pair, share),
            share[peak] / rival[peak],
            *(
                kind.count_at(own, at, word)
                for own in views
                for kind in (self.words, self.anywhere)
            ),
            *(self.words.count_at(matches.power(power), at, word) for power in (0.4, 2.2)),
            self.stems.count_at(matches, at, moments.stem[word]),
            self.consensus.count_at(matches, at, word),
            *(np.log1p(own @ known.astype(np.float32))[at] for own in views),
            np.diff(moments.offsets)[utterance],
            (found @ self.company)[utterance, word],
            self.about_words[word],
        ]
        return Places(word, first, last, np.column_stack(evidence))


def _extents(
    speech: Stretches, centres: Indices, share: Reals, pair: Indices, peak: Indices
) -> tuple[Indices, Indices]:
    """The frames around each peak that have half of its votes."""
    first, last = centres[peak], centres[peak]
    near = (2 * share >= share[peak][pair]) & (abs(centres - first[pair]) <= WINDOWS[1])
    np.minimum.at(first, pair[near], centres[near])
    np.maximum.at(last, pair[near], centres[near])
    return (
        first - np.minimum(HOP, speech.since_start[first]),
        last + 1 + np.minimum(HOP, speech.until_end[last]),
    )
