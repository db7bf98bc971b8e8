"""Pronunciation dictionaries as Montreal Forced Aligner, Kaldi and CMUdict have them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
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
_FIELDS = re.compile(r"[\t,;|]")
_HEADER_WITHIN_ROWS = 10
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


def _entries(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each line's number, and its word followed by its symbols."""
    rows = [
        (number, [cell.strip('" ') for cell in _FIELDS.split(_COMMENT.sub("", line))])
        for number, line in enumerate(read_text(path).splitlines(), 1)
    ]
    for top, (_, cells) in enumerate(rows[:_HEADER_WITHIN_ROWS]):
        names = [name.lower() for name in (cells if len(cells) > 1 else cells[0].split())]
        word = [n for n, name in enumerate(names) if name in _HEADINGS]
        sounds = [n for n, name in enumerate(names) if name.startswith(_SOUND_HEADINGS)]
        if word and sounds:
            rows = [
                (number, [*own[word[0] : word[0] + 1], *own[sounds[0] : sounds[0] + 1]])
                if len(own) > 1 and (len(names) > 2 or word > sounds)
                else (number, own)
                for number, own in rows[top + 1 :]
            ]
            break
    for number, cells in rows:
        texts = [cell for cell in cells if cell and not _NUMBER.fullmatch(cell)]
        if len(texts) > 1 and (" " in texts[0] or (len(texts) > 2 and " " in "".join(texts))):
            raise InputError(
                f"{path}: line {number}: is not just one word and then its sounds. Remove other "
                "columns, or head the two 'word' and 'pronunciation'."
            )
        if parts := " ".join(cells).split():
            yield number, parts


def read_dictionary(path: Path, orthography: Orthography) -> Pronunciations:
    """A word and its sounds on each line. Probabilities between the two are passed over."""
    words: dict[str, list[tuple[Phone, ...]]] = defaultdict(list)
    for number, (word, *symbols) in _entries(path):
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
