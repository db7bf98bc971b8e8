"""The graphemes that a corpus uses, and those that may be slips."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex

from unwritten.corpus.characters import decomposed, describe, visible
from unwritten.corpus.orthography import (
    Grapheme,
    Orthography,
    normalise,
    split_graphemes,
    split_words,
    tone_accents,
)

TONE_ON_CONSONANT = "tone mark on a consonant"

# Rare is at most this many uses, in a corpus large enough for that to be surprising.
_RARE_COUNT = 2
_RARE_SHARE = 0.001
_LOOK_ALIKES = (
    *("aаα", "cс", "eе", "iі", "jј", "oоο", "pр", "sѕ", "xх", "yу", "gɡ"),
    *("ɛεԑ", "əǝә", "ɣγ", "ɩι", "ɸφ", "ŋη", "ʔɂ", "ː:"),
)
_DAMAGE = regex.compile(r"[\p{Cc}\p{Co}\p{Cn}\ufffd]")


@dataclass(frozen=True, slots=True)
class Suspect:
    """A grapheme or character that the user should look at."""

    text: str
    reason: str
    count: int
    word: str
    """The first word that has it, as typed."""
    index: int
    """The position, among the texts given, of the first that has it."""

    def __str__(self) -> str:
        times = "once" if self.count == 1 else f"{self.count} times, first"
        return f"{self.reason}: {self.text!r} ({describe(self.text)}), {times} in {self.word!r}"


@dataclass(frozen=True, slots=True)
class Inventory:
    """Counts are listed with the most frequent first."""

    tokens: int
    types: int
    graphemes: dict[str, int]
    """By base letters, without tone."""
    tones: dict[str, int]
    """Accents are shown on a dotted circle."""
    suspects: tuple[Suspect, ...]


def take_inventory(texts: Iterable[str], orthography: Orthography) -> Inventory:
    """Counts the words, graphemes and tones of transcriptions, and finds what is suspect."""
    chunks: Counter[str] = Counter()
    first: dict[str, int] = {}
    for index, text in enumerate(texts):
        for chunk in text.split():
            chunks[chunk] += 1
            first.setdefault(chunk, index)

    words: Counter[str] = Counter()
    letters: Counter[str] = Counter()
    tones: Counter[str] = Counter()
    spelled = {chunk: split_graphemes(chunk, orthography) for chunk in chunks}
    for chunk, count in chunks.items():
        for word in split_words(chunk, orthography):
            words[normalise(word, orthography)] += count
        for grapheme in spelled[chunk]:
            if grapheme.letters:
                letters[grapheme.letters] += count
            if grapheme.tone:
                tones[regex.sub(r"\p{M}", r"◌\g<0>", grapheme.tone)] += count

    doubts = _doubtful_letters(letters, orthography)
    counts: Counter[tuple[str, str]] = Counter()
    example: dict[tuple[str, str], str] = {}
    for chunk, count in chunks.items():
        for found in _suspects_in(chunk, spelled[chunk], doubts):
            counts[found] += count
            example.setdefault(found, chunk)
    suspects = (Suspect(*key, counts[key], chunk, first[chunk]) for key, chunk in example.items())
    return Inventory(
        words.total(),
        len(words),
        dict(letters.most_common()),
        dict(tones.most_common()),
        tuple(suspects),
    )


def _suspects_in(
    chunk: str, graphemes: Iterable[Grapheme], doubts: dict[str, str]
) -> Iterator[tuple[str, str]]:
    for character in chunk:
        if character.isascii() and character.isprintable():
            continue
        if _DAMAGE.match(character):
            yield character, "left by a legacy font or a faulty conversion"
        elif not visible(character):
            yield character, "invisible character"
    for grapheme in graphemes:
        if not grapheme.letters:
            yield grapheme.tone, "number or tone with no letter before it"
        elif grapheme.letters in doubts and not _DAMAGE.match(grapheme.letters):
            yield grapheme.letters, doubts[grapheme.letters]


def _doubtful_letters(counts: Counter[str], orthography: Orthography) -> dict[str, str]:
    """The most telling reason for each grapheme that the orthography does not vouch for."""
    accents = tone_accents(orthography)
    profile = {g.letters for text, _ in orthography.ipa for g in split_graphemes(text, orthography)}
    listed = {normalise(t, orthography) for t in orthography.letters + orthography.multigraphs}
    rare = min(_RARE_COUNT, _RARE_SHARE * counts.total())
    doubts = {}
    for letters, count in counts.items():
        if letters in listed or letters in profile:
            continue
        alike = next((group for group in _LOOK_ALIKES if letters in set(group)), "")
        commoner = max(alike, key=lambda other: counts[other], default=letters)
        if regex.match(r"\p{M}", letters):
            doubts[letters] = "accent with no letter under it"
        elif not accents.isdisjoint(decomposed(letters)) and letters[0] not in listed:
            doubts[letters] = TONE_ON_CONSONANT
        elif counts[commoner] > count:
            doubts[letters] = f"looks like the commoner {commoner!r} ({describe(commoner)})"
        elif profile:
            doubts[letters] = "not in the orthography profile"
        elif count <= rare:
            doubts[letters] = "rare"
    return doubts
