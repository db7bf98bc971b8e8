"""How a language is spelled, and text as words and graphemes in that spelling.

Nothing here rewrites the user's text: words and graphemes carry their offsets into it.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from unwritten.corpus.characters import (
    APOSTROPHE_LETTERS,
    APOSTROPHES,
    STRESS_SIGNS,
    TIE_BARS,
    TONE_ACCENTS,
    TONE_SIGNS,
    composed,
    decomposed,
    is_vowel,
    visible,
)

_CACHED_WORDS = 2**17
# Morpheme, clitic and reduplication boundaries lie inside a word, and are no sound.
_BOUNDARIES = r"\-‐‑=~"
_TONE_SIGN = regex.compile(f"[{TONE_SIGNS}]")
_MODIFIER = regex.compile(r"[[\p{Lm}˞:]&&[^ʻʾʿ]&&[\p{Latin}\p{Common}\p{Greek}]]", regex.V1)
_SOUND = regex.compile(r"[\p{L}\p{M}\p{N}\p{Co}˞:']")
_CLUSTER = regex.compile(r"\X")


@dataclass(frozen=True, slots=True)
class Orthography:
    """The default suits the IPA. `drafting.draft_orthography` suits one to a corpus."""

    multigraphs: tuple[str, ...] = ()
    """Letters that write one sound together, such as `mbv`. The longest match wins."""
    letters: tuple[str, ...] = ()
    """Letters that could be taken for something else: `7`, `?`, `š`, or `é` where it is no tone."""
    tone_marks: tuple[str, ...] = tuple(composed(f"a{accent}") for accent in TONE_ACCENTS)
    """Accents that write tone or stress, alone or on any letter: `á` stands for the acute."""
    tone_bearers: tuple[str, ...] = ("y",)
    """Letters that carry tone marks as the vowels do, such as syllabic nasals."""
    apostrophe: Literal["letter", "elision"] = "letter"
    """An elision mark ends or starts a word, and is no sound."""
    case_sensitive: bool = False
    """True where capitals are sounds of their own, as in SAMPA."""
    ipa: tuple[tuple[str, str], ...] = ()
    """Each grapheme of the user's profile with its sound."""


class Word(NamedTuple):
    """`text[start:end]`, as typed."""

    start: int
    end: int
    text: str


class Grapheme(NamedTuple):
    """`text[start:end]`, which writes one sound and any tone on it or straight after it."""

    start: int
    end: int
    letters: str
    """Normalised and without tone. Empty for a tone or number that follows no letter."""
    tone: str
    """Combining accents, tone letters or digits."""
    form: str
    """Normalised, with the tone in place."""


def normalise(text: str, orthography: Orthography) -> str:
    """The key by which spellings match: composed, lower case, one apostrophe, single spaces.

    >>> normalise("L’ Apo\\u0301a", Orthography(apostrophe="elision"))
    'l apóa'
    """
    return " ".join(_rules(orthography).fold(text).split())


def find_words(text: str, orthography: Orthography) -> list[Word]:
    """The words of a transcription with their places. Punctuation belongs to none."""
    words = _rules(orthography).word.finditer(text)
    return [Word(word.start(), word.end(), word[0]) for word in words]


def split_words(text: str, orthography: Orthography) -> list[str]:
    """The words of a transcription, as typed."""
    return list(_rules(orthography).word.findall(text))


def split_graphemes(text: str, orthography: Orthography) -> list[Grapheme]:
    """Graphemes in order. Spaces, punctuation, stress and elision marks fall between them.

    >>> [g.letters for g in split_graphemes("Mbvá ni˧˩", Orthography(multigraphs=("mbv",)))]
    ['mbv', 'a', 'n', 'i']
    """
    rules = _rules(orthography)
    return [
        Grapheme(word.start() + start, word.start() + end, letters, tone, form)
        for word in rules.word.finditer(text)
        for start, end, letters, tone, form in rules.graphemes(word[0])
    ]


def tone_accents(orthography: Orthography) -> frozenset[str]:
    """The combining characters that `tone_marks` stands for."""
    return frozenset(regex.findall(r"\p{M}", decomposed("".join(orthography.tone_marks))))


class _Rules:
    """An orthography compiled, with the graphemes of the words that it has seen."""

    def __init__(self, orthography: Orthography) -> None:
        self._lower = not orthography.case_sensitive
        listed = "".join(orthography.letters + orthography.multigraphs)
        self._symbols = {c for c in listed if not c.isspace() and c not in APOSTROPHES}
        elides = orthography.apostrophe == "elision"
        self._apostrophes = str.maketrans(
            dict.fromkeys(APOSTROPHES, " ")
            if elides
            else dict.fromkeys(APOSTROPHES + APOSTROPHE_LETTERS, "'")
        )
        self._accents = tone_accents(orthography)
        self._letters = {self.fold(letter) for letter in orthography.letters} - {" "}
        self._bearers = {self.fold(letter) for letter in orthography.tone_bearers}
        self._read = lru_cache(_CACHED_WORDS)(self._letters_tone_form)
        self._multigraphs = {
            tuple(atom.letters or atom.form for atom in self._atoms(multigraph))
            for multigraph in orthography.multigraphs
        }
        self._longest = max(map(len, self._multigraphs), default=1)

        symbols = "".join(regex.escape(symbol) for symbol in sorted(self._symbols))
        run = rf"[\p{{L}}\p{{M}}\p{{N}}\p{{Co}}˞{TONE_SIGNS}{symbols}]++"
        mark = f"[{APOSTROPHES}]"
        inside = rf"[{_BOUNDARIES}\p{{Cf}}{'' if elides else APOSTROPHES}]++"
        length = r"(?<=[\p{L}\p{M}]):"  # Where the word goes on, a colon is no punctuation.
        self.word = regex.compile(f"{mark}?{run}(?:(?:{inside}|{length}){run})*+{mark}?")
        self.graphemes = lru_cache(_CACHED_WORDS)(self._graphemes)

    def fold(self, text: str) -> str:
        text = visible(text).translate(self._apostrophes)
        return composed(text.lower() if self._lower else text)

    def _graphemes(self, word: str) -> tuple[Grapheme, ...]:
        atoms = self._atoms(word)
        graphemes: list[Grapheme] = []
        position = 0
        while position < len(atoms):
            length = self._multigraph_length(atoms[position : position + self._longest])
            found = _merged(atoms[position : position + length])
            position += length
            if not found.letters and not found.tone:
                continue
            if graphemes and graphemes[-1].end == found.start and self._joins(graphemes[-1], found):
                found = _merged([graphemes.pop(), found])
            graphemes.append(found)
        return tuple(graphemes)

    def _atoms(self, word: str) -> list[Grapheme]:
        """Each character with its accents. One that is no sound has neither letters nor tone."""
        return [Grapheme(c.start(), c.end(), *self._read(c[0])) for c in _CLUSTER.finditer(word)]

    def _letters_tone_form(self, character: str) -> tuple[str, str, str]:
        form = self.fold(character)
        if form in self._letters:
            return form, "", form
        if _TONE_SIGN.match(form):
            return "", form, form
        if form[:1] in self._symbols or (_SOUND.match(form) and form[0] not in STRESS_SIGNS):
            return *self._without_tone(form), form
        return "", "", form

    def _without_tone(self, form: str) -> tuple[str, str]:
        parts = decomposed(form)
        bare = composed("".join(part for part in parts if part not in self._accents))
        # On a consonant, an accent makes another letter (š) or is a slip: either way, no tone.
        if is_vowel(bare) or bare in self._bearers:
            return bare, "".join(part for part in parts if part in self._accents)
        return form, ""

    def _multigraph_length(self, atoms: list[Grapheme]) -> int:
        spelled = tuple(atom.letters or atom.form for atom in atoms)
        lengths = range(len(atoms), 1, -1)
        return next((length for length in lengths if spelled[:length] in self._multigraphs), 1)

    def _joins(self, before: Grapheme, after: Grapheme) -> bool:
        """Whether `after` only modifies the sound before it."""
        if not after.letters or before.letters.endswith(TIE_BARS):
            return True
        if not before.letters or (after.letters in self._letters and after.letters != ":"):
            return False
        if after.letters == "'":  # An ejective after a consonant, a glottal stop after a vowel.
            return not is_vowel(before.letters) and not before.tone
        if after.letters in ("ⁿ", "ᵐ", "ᵑ"):  # Prenasalisation belongs to what follows.
            return False
        return before.letters in ("ⁿ", "ᵐ", "ᵑ") or bool(_MODIFIER.match(after.letters))


def _merged(parts: list[Grapheme]) -> Grapheme:
    if len(parts) == 1:
        return parts[0]
    starts, ends, letters, tones, forms = zip(*parts, strict=True)
    return Grapheme(starts[0], ends[-1], "".join(letters), "".join(tones), "".join(forms))


@lru_cache(maxsize=16)
def _rules(orthography: Orthography) -> _Rules:
    return _Rules(orthography)
