"""What every segmenter is given, and what it gives back."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.corpus.lines import Symbol
from unwritten.words.sequences import Sequences

Piece = Sequence[Symbol]
"""Symbols from one certain boundary to the next, such as a pause or a comma. Never empty."""

Chances = NDArray[np.float64]
"""For each symbol, from 0 to 1, that a word starts there. Above a half is a boundary."""


@dataclass(frozen=True)
class Text:
    sentences: Sequence[Sequence[Piece]]
    translations: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    """By language, the words of each sentence's translation; none where it has none."""
    lessons: Sequence[Sequence[Piece]] = ()
    """Sentences that the user has segmented, as their words. A listed word stands alone."""

    def pieces(self) -> list[Piece]:
        return [piece for sentence in self.sentences for piece in sentence]

    def sentence_offsets(self) -> NDArray[np.intp]:
        return np.cumsum([0, *(sum(map(len, sentence)) for sentence in self.sentences)])


class Attended(NamedTuple):
    """For each symbol, the place of the translation word that it comes from, or -1."""

    places: NDArray[np.intp]
    entropy: NDArray[np.float64]
    """Normalised: 0 is sure of one word, and 1 cannot choose."""


class Segmentation(NamedTuple):
    chances: Chances
    attended: Mapping[str, Attended] = {}
    """By language, from a method that aligns as it segments."""
    alternatives: Mapping[str, Chances] = {}
    """What each language alone gives, and each way of joining them."""
    remarks: tuple[str, ...] = ()


class Strings:
    """Pieces end to end. A symbol has a code at each level of detail, the same in any text."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        numbers: dict[Symbol, int] = {}
        symbols = [numbers.setdefault(s, len(numbers)) for piece in pieces for s in piece]
        table = np.array([[_code(*field) for field in enumerate(s)] for s in numbers], np.uint64)
        self.form, self.letters, self.kind = table[symbols].T
        self.offsets = np.cumsum([0, *map(len, pieces)])
        self.inner = np.ones(len(symbols), bool)
        """False where a piece starts."""
        self.inner[self.offsets[:-1]] = False

    def sequences(self, *, tones: bool = True) -> Sequences:
        codes = self.form if tones else self.letters
        return Sequences(np.unique(codes, return_inverse=True)[1], self.offsets)


def _code(detail: int, name: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{detail}{name}".encode(), digest_size=8).digest())
