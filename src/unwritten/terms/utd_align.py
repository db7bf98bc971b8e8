"""Bansal et al.'s (2017) pipeline: discovered terms, aligned to translation words, predict them."""

import numpy as np

from unwritten.lexicon.links import link_words
from unwritten.speech.stretches import Mask
from unwritten.terms.discovery import Terms
from unwritten.terms.task import Learned, Places, Task


class AlignedTerms(Learned):
    def __init__(self, task: Task, terms: Terms, utterances: Mask) -> None:
        self._task, self._terms, self._utterances = task, terms, utterances
        self._owner = task.speech.owner[terms.first]
        self._meaning: dict[int, tuple[int, float]] = {}
        numbers = np.unique(self._owner[(utterances & task.teachers)[self._owner]])
        if not len(numbers):
            return
        rows = zip(*(np.searchsorted(self._owner, numbers + side) for side in (0, 1)), strict=True)
        links = link_words(
            [list(map(str, terms.cluster[first:last])) for first, last in rows],
            [task.translations[number] for number in numbers],
            spelled=False,
        )
        place = {word: number for number, word in enumerate(task.vocabulary)}
        for type_, word, confidence in sorted(zip(*links.pairs(), strict=True), key=lambda p: p[2]):
            self._meaning[int(links.types[type_])] = place[links.words[word]], float(confidence)

    def spans(self) -> Places:
        found = self.keywords(self._utterances)
        owners = self._task.speech.owner[found.first]
        said = [word in self._task.numbered[n] for word, n in zip(found.word, owners, strict=True)]
        return found.take(np.array(said, bool))

    def keywords(self, utterances: Mask) -> Places:
        first, last, cluster, _ = (column[utterances[self._owner]] for column in self._terms)
        return Places.of(
            [
                (meaning[0], start, end, meaning[1])
                for start, end, own in zip(first, last, cluster, strict=True)
                if (meaning := self._meaning.get(own))
            ]
        )
