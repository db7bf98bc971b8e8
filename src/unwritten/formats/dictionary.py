"""Pronunciation dictionaries as Montreal Forced Aligner, Kaldi and CMUdict have them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import regex

from unwritten.corpus.characters import TONE_SIGNS, composed
from unwritten.corpus.orthography import Orthography, normalise
from unwritten.corpus.rules import Phone
from unwritten.errors import InputError
from unwritten.formats.text import read_text

Pronunciations = dict[str, list[tuple[Phone, ...]]]
"""By normalised spelling, the usual one first."""

_COMMENT = re.compile(r"^;;;.*|(?:^|\s)#.*")
_FIELDS = re.compile(r"\s*[\t,;|]\s*")
_NUMBER = re.compile(r"\d*\.?\d+")
_VARIANT_NUMBER = re.compile(r"\(\d+\)$")
_TONE = regex.compile(rf"(|.*?[\p{{L}}\p{{M}}])([{TONE_SIGNS}]+)")
_HEADINGS = {"word", "words", "spelling", "orthography", "grapheme", "form"}
_SOUND_HEADINGS = ("pron", "phon", "ipa", "transcription")


def _phones(symbols: Sequence[str]) -> tuple[Phone, ...]:
    """Tone letters and digits, CMUdict's for stress too, go with the sound before them."""
    phones: list[Phone] = []
    for symbol in map(composed, symbols):
        toned = _TONE.fullmatch(symbol)
        if toned is None or toned[1]:
            phones.append(Phone(*toned.groups()) if toned else Phone(symbol))
        elif phones:
            phones[-1] = phones[-1]._replace(tone=phones[-1].tone + symbol)
    return tuple(phones)


def read_dictionary(path: Path, orthography: Orthography) -> Pronunciations:
    """A word and its sounds on each line. Probabilities between the two are passed over."""
    words: dict[str, list[tuple[Phone, ...]]] = defaultdict(list)
    lines = [
        (number, parts)
        for number, line in enumerate(read_text(path).splitlines(), 1)
        if (parts := [p.strip('"') for p in _FIELDS.sub(" ", _COMMENT.sub("", line)).split()])
    ]
    for row, (_, (word, *rest)) in enumerate(lines[:5]):
        if (
            word.lower() in _HEADINGS
            and len(rest) == 1
            and rest[0].lower().startswith(_SOUND_HEADINGS)
        ):
            lines = lines[row + 1 :]
            break
    for number, (word, *symbols) in lines:
        while symbols and _NUMBER.fullmatch(symbols[0]):
            del symbols[0]
        if not (phones := _phones(symbols)):
            raise InputError(
                f"{path}: line {number}: {word!r} has no sounds. Write the word, a tab, and its "
                "sounds with spaces between them."
            )
        listed = words[normalise(_VARIANT_NUMBER.sub("", word), orthography)]
        if phones not in listed:
            listed.append(phones)
    if not words:
        raise InputError(f"{path} lists no words. Write a word, a tab and its sounds on each line.")
    spellings = [(word, listed[0]) for word, listed in words.items() if len(word) > 3]
    if sum(len(phones) == 1 for _, phones in spellings) > len(spellings) / 2:
        raise InputError(f"{path}: most words have one sound. Put spaces between a word's sounds.")
    return dict(words)


def dictionary_bytes(words: Pronunciations) -> bytes:
    """One line for each pronunciation: the word, a tab, and its sounds."""
    lines = (
        f"{word}\t{' '.join(phone.sound for phone in phones)}\n"
        for word in sorted(words)
        for phones in words[word]
        if word and not any(character.isspace() for character in word)
    )
    return "".join(lines).encode()
