"""The default way to gloss: each moment of speech takes the words of those that sound like it.

A moment's own translation says which words are possible, and the votes of its matches say which
is spoken just then. Rounds of that place the words, and the same votes then name keywords.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from unwritten.parallel import side_by_side
from unwritten.speech.stretches import Indices, Mask
from unwritten.terms.ballots import Ballots, Floats
from unwritten.terms.evidence import Witnesses
from unwritten.terms.moments import HOP, Choices, Moments, Reals
from unwritten.terms.placing import place_words
from unwritten.terms.task import Places, Portable, Task

_ROUNDS, _FREQUENCY_POWER, _FLOOR = 7, 0.8, 0.03
_STEEPNESSES = (0.0, 1.0, 2.0, 3.5, 5.0, 7.0)
_LEAST_LABEL, _BLOCK = 0.03, 5000


class Voting(Portable):
    def __init__(self, moments: Moments, utterances: Mask) -> None:
        self._moments, self._utterances = moments, utterances
        self._known = (utterances & moments.task.teachers)[moments.owner]
        self._choices = choices = moments.choices(utterances)
        priors, firsts = [*map(choices.prior, _STEEPNESSES)], np.flatnonzero(choices.place == 0)
        self._chance, self._steepness = priors[0], _STEEPNESSES[0]
        for _ in range(_ROUNDS):
            self._heard, fit = _fit(moments, choices, self._stems())
            # The more alike the two languages' word orders, the steeper the prior that fits.
            best = np.argmax([np.log(np.add.reduceat(p * fit, firsts)).sum() for p in priors])
            self._chance = choices.shared_out(priors[best] * fit)
            self._steepness = _STEEPNESSES[best]

    def _ballots(self, columns: Indices, count: int) -> Ballots:
        moment = self._choices.moment
        kept = self._known[moment] & (self._chance > _LEAST_LABEL)
        cells = self._chance[kept].astype(np.float32), (moment[kept], columns[kept])
        return Ballots(sparse.csr_array(cells, shape=(len(self._known), count)), self._known)

    def _stems(self) -> Ballots:
        return self._ballots(self._moments.stem[self._choices.word], self._moments.stem.max() + 1)

    def spans(self) -> Places:
        return _spans(self._moments, self._utterances, self._choices, self._chance, self._steepness)

    def keywords(self, utterances: Mask) -> Places:
        if not utterances.any():  # Gathering the witnesses takes seconds.
            return Places.of([])
        return self._witnesses.candidates(self._moments, utterances)

    def apply(self, task: Task) -> tuple[Places, Places]:
        moments, spans = Moments(task, self._moments), Places.of([])
        if task.translated.any():
            choices = moments.choices(task.translated)
            _, fit = _fit(moments, choices, self._witnesses.stems)
            chance = choices.shared_out(choices.prior(self._steepness) * fit)
            spans = _spans(moments, task.translated, choices, chance, self._steepness)
        return spans, self._witnesses.candidates(moments, ~task.translated)

    @cached_property
    def _witnesses(self) -> Witnesses:
        moments, known, (moment, word, *_) = self._moments, self._known, self._choices
        task, size = moments.task, len(moments.stem)
        words = self._ballots(word, size)

        def by_its_matches(first: int) -> sparse.csr_array:
            votes = words.count(moments.all_matches[first : first + _BLOCK])
            return votes.multiply(votes > _LEAST_LABEL).multiply(
                known[first : first + _BLOCK, None]
            )

        consensus = side_by_side(by_its_matches, range(0, len(known), _BLOCK), task.jobs)
        used = known[moment]
        anywhere = sparse.csr_array((used, (moment, word)), words.labels.shape)
        return Witnesses.of(
            task,
            words,
            self._stems(),
            Ballots(anywhere.astype(np.float32), known),
            Ballots(sparse.vstack(consensus, "csr"), known),
            task.sentence[moments.owner[moment[used]]] * size + word[used],
            self._heard[used],
        )


def _fit(moments: Moments, choices: Choices, stems: Ballots) -> tuple[Floats, Reals]:
    """The votes for each choice, and those against what its word gets anywhere."""
    stem, cells = moments.stem[choices.word], 10 * _BLOCK

    def count(first: int) -> Floats:
        rows = slice(first, first + cells)
        return stems.count_at(moments.all_matches, choices.moment[rows], stem[rows])

    heard = np.concatenate(side_by_side(count, range(0, len(stem), cells), moments.task.jobs))
    share = (stems.labels.sum(axis=0) + 1) / stems.known.sum()
    return heard, (heard + (_FLOOR * np.sqrt(share))[stem]) / (share**_FREQUENCY_POWER)[stem]


def _spans(
    moments: Moments, utterances: Mask, choices: Choices, chance: Reals, steepness: float
) -> Places:
    rows, task, edges = [], moments.task, np.searchsorted(choices.moment, moments.offsets)
    for number in np.flatnonzero(utterances).tolist():
        words, (first, last) = task.numbered[number], task.speech.offsets[number : number + 2]
        chances = chance[edges[number] : edges[number + 1]].reshape(-1, len(words)).astype("f4")
        lengths = np.diff(task.in_proportion(number)) / HOP
        for place, start, end in place_words(chances, lengths, steepness / _STEEPNESSES[-1]):
            sureness = float(chances[start:end, place].mean())
            rows.append((words[place], first + HOP * start, min(last, first + HOP * end), sureness))
    return Places.of(rows)
