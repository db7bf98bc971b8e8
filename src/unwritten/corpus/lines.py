"""A line of text as the symbols that a segmenter sees, and back as the user's own characters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from unwritten.corpus.characters import TONE_ACCENTS, composed, decomposed, is_vowel
from unwritten.corpus.orthography import (
    Orthography,
    find_words,
    normalise,
    split_graphemes,
    split_words,
)

_OPENING = regex.compile(r"[\p{Ps}\p{Pi}¿¡]*$")
_WORD_GOES_ON = regex.compile(r"[\-‐‑=~]")


class Symbol(NamedTuple):
    """One sound, at three levels of detail."""

    form: str
    letters: str
    """Without its tone."""
    kind: str
    """`C`, or `V` with its tone."""


@lru_cache(4096)
def _symbol(form: str, letters: str, tone: str) -> Symbol:
    return Symbol(form, letters or form, f"V{tone}" if tone or is_vowel(letters) else "C")


@lru_cache(4096)
def named_symbol(name: str) -> Symbol:
    """A phone or a unit. Case and digits tell such names apart, so only accents are tones."""
    parts = decomposed(name)
    letters = composed("".join(part for part in parts if part not in TONE_ACCENTS))
    return _symbol(composed(name), letters, "".join(p for p in parts if p in TONE_ACCENTS))


class Line(NamedTuple):
    typed: list[str]
    """Each symbol as it was typed, with any punctuation; or all of a line that has no symbol."""
    symbols: list[Symbol]
    breaks: list[int]
    """Places among the symbols that no word crosses: the start, punctuation, and the end."""
    hyphens: frozenset[int] = frozenset()
    """Places where the writer says that the word goes on."""

    def word_edges(self, starts: Iterable[int]) -> list[int]:
        return sorted({0, *starts, len(self.typed)} - self.hyphens)

    def words(self, starts: Iterable[int], joiner: str = "") -> list[str]:
        return [joiner.join(self.typed[a:b]) for a, b in pairwise(self.word_edges(starts))]


@dataclass(frozen=True)
class Letters:
    """Text in an orthography, whose graphemes are the symbols."""

    orthography: Orthography

    def line(self, text: str) -> Line:
        """Spaces are ignored."""
        text = "".join(text.split())
        graphemes = split_graphemes(text, self.orthography)
        if not graphemes:
            return Line([text] if text else [], [], [0])
        word_starts = [word.start for word in find_words(text, self.orthography)]
        cuts, breaks, hyphens = [0], [0], set()
        for place, (before, after) in enumerate(pairwise(graphemes), 1):
            cut = after.start
            if between := text[before.end : cut]:
                if any(before.end <= start <= cut for start in word_starts):
                    breaks.append(place)
                    opens_quote = between.endswith('"') and text.count('"', 0, cut) % 2
                    cut -= opens_quote or len(_OPENING.search(between)[0])
                elif _WORD_GOES_ON.search(between):
                    hyphens.add(place)
                else:  # A stress mark stands before its syllable.
                    cut = before.end
            cuts.append(cut)
        return Line(
            [text[start:end] for start, end in pairwise([*cuts, len(text)])],
            [_symbol(g.form, g.letters, g.tone) for g in graphemes],
            [*breaks, len(graphemes)],
            frozenset(hyphens),
        )

    def spaced(self, text: str) -> list[list[Symbol]]:
        """The words of a line that is already segmented."""
        words = (self.line(word).symbols for word in split_words(text, self.orthography))
        return [word for word in words if word]

    def key(self, word: str) -> str:
        """The same for all spellings of one word, and empty for punctuation."""
        return normalise("".join(split_words(word, self.orthography)), self.orthography)


@dataclass(frozen=True)
class Names:
    """Phones or units with spaces between them. In a word, `joiner` stands between them."""

    inventory: Sequence[str]
    joiner: str = ""

    @cached_property
    def _longest_first(self) -> "regex.Pattern[str]":
        return regex.compile(r"\L<names>|\X", names=[composed(name) for name in self.inventory])

    def line(self, text: str) -> Line:
        names = text.split()
        return Line(names, list(map(named_symbol, names)), sorted({0, len(names)}))

    def spaced(self, text: str) -> list[list[Symbol]]:
        words = (
            word.split(self.joiner) if self.joiner else self._longest_first.findall(word)
            for word in composed(text).split()
        )
        return [[named_symbol(name) for name in word if name] for word in words if any(word)]

    def key(self, word: str) -> str:
        return composed(word)
