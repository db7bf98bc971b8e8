"""What every method of `gloss` is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.speech.stretches import Indices, Mask, Stretches


@dataclass(frozen=True)
class Task:
    speech: Stretches
    """A stretch for each utterance."""
    translations: Sequence[Sequence[str]]
    """The words of each; none where it has no translation."""
    seed: int = 0
    jobs: int | None = None
    corpus: Sequence[Sequence[str]] = ()
    """Where this is one of several batches, the translations of all, so that numbers agree."""

    @cached_property
    def vocabulary(self) -> list[str]:
        return sorted({word for words in self.corpus or self.translations for word in words})

    @cached_property
    def numbered(self) -> list[Indices]:
        number = {word: n for n, word in enumerate(self.vocabulary)}
        return [np.array([number[word] for word in words], np.intp) for words in self.translations]

    @cached_property
    def translated(self) -> Mask:
        return np.array([bool(words) for words in self.translations])

    @cached_property
    def teachers(self) -> Mask:
        """The translated utterances in which only one person speaks."""
        return self.translated & self.speech.trusted[self.speech.offsets[:-1]]

    @cached_property
    def sentence(self) -> Indices:
        """The same for utterances with the same translation."""
        texts = sorted({" ".join(words) for words in self.corpus or self.translations})
        number = {text: n for n, text in enumerate(texts) if text}
        own = (" ".join(words) for words in self.translations)
        return np.array([number.get(text, len(texts) + n) for n, text in enumerate(own)], np.intp)

    def in_proportion(self, utterance: int) -> NDArray[np.float64]:
        """The frames at which its words would start and end if each letter took the same time."""
        letters = np.cumsum([0, *map(len, self.translations[utterance])])
        first, last = self.speech.offsets[utterance : utterance + 2]
        return np.asarray(first + (last - first) * letters / letters[-1])


class Places(NamedTuple):
    """Words of the vocabulary, each from frame `first` up to `last`."""

    word: Indices
    first: Indices
    last: Indices
    evidence: NDArray[np.float64]
    """A row for each. The first column alone ranks them; higher is surer."""

    @staticmethod
    def of(rows: Sequence[tuple[int, int, int, float]]) -> "Places":
        table = np.array(rows, float).reshape(-1, 4)
        word, first, last = table[:, :3].astype(np.intp).T
        return Places(word, first, last, table[:, 3:])

    @staticmethod
    def joined(parts: Sequence["Places"]) -> "Places":
        filled = [part for part in parts if len(part.word)] or [Places.of([])]
        return Places(*map(np.concatenate, zip(*filled, strict=True)))

    def take(self, rows: Indices | Mask) -> "Places":
        return Places(self.word[rows], self.first[rows], self.last[rows], self.evidence[rows])


class Learned(ABC):
    """What a method has learned from some of the translations."""

    @abstractmethod
    def spans(self) -> Places:
        """Where the words of those translations are spoken, with a confidence from 0 to 1."""

    @abstractmethod
    def keywords(self, utterances: Mask) -> Places:
        """Candidates for utterances that it has not learned from."""


class Portable(Learned):
    """Can also be applied to speech that was not there while it learned."""

    @abstractmethod
    def apply(self, task: Task) -> tuple[Places, Places]:
        """The `spans` of its translated utterances, and the `keywords` of the others."""
