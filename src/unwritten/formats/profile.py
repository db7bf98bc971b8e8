"""Orthography profiles, as linguists write them for `segments` and CLDF."""

import csv
from collections.abc import Mapping
from pathlib import Path

import regex

from unwritten.corpus.characters import (
    APOSTROPHES,
    TONE_ACCENTS,
    TONE_SIGNS,
    composed,
    decomposed,
    is_vowel,
    usually_bears_tone,
)
from unwritten.corpus.orthography import Orthography
from unwritten.errors import InputError
from unwritten.formats.text import read_text

_HEADER = regex.compile(r"""(?:^|[\t,;|])[\s"']*grapheme[\s"']*(?:[\t,;|]|$)""", regex.I)
_SOUND_HEADINGS = ("ipa", "mapping", "bipa", "clts", "phoneme", "sound")
_TONE = regex.compile(f"[{''.join(TONE_ACCENTS)}{TONE_SIGNS}]")
_NO_SOUND = "NULL"


def read_profile(path: Path) -> Orthography:
    """A table with the column `Grapheme`, and optionally `IPA`, where `NULL` is no sound."""
    sounds = _sounds(path)
    spoken = {grapheme: sound for grapheme, sound in sounds.items() if sound != _NO_SOUND}
    multigraphs, letters, bearers = [], [], set()
    for grapheme, sound in spoken.items():
        bare = _toneless(grapheme)
        if len(regex.findall(r"\X", grapheme)) > 1:
            # A row may also spell out a whole syllable or word, whose sounds stay apart.
            if len(_toneless(sound).split()) <= 1:
                multigraphs.append(grapheme)
        elif not regex.match(r"[\p{L}\p{M}]", grapheme):
            if grapheme not in APOSTROPHES and (_toneless(sound or grapheme)).strip("+_- "):
                letters.append(grapheme)
        elif bare and bare != grapheme:
            if not _accent_is_tone(grapheme, spoken):
                letters.append(grapheme)
            elif not is_vowel(bare):
                bearers.add(bare)
    silent = {grapheme for grapheme in sounds if grapheme not in spoken}
    return Orthography(
        multigraphs=tuple(multigraphs),
        letters=tuple(letters),
        tone_bearers=tuple(sorted(bearers)),
        apostrophe="letter" if silent.isdisjoint(APOSTROPHES) else "elision",
        case_sensitive=any(spoken.get(g.lower(), sound) != sound for g, sound in spoken.items()),
        ipa=tuple((grapheme, sound or grapheme) for grapheme, sound in spoken.items()),
    )


def _toneless(text: str) -> str:
    return composed(_TONE.sub("", decomposed(text)))


def _accent_is_tone(grapheme: str, sounds: Mapping[str, str]) -> bool:
    """It is where the profile gives the same sound with the accent as without."""
    sound, plain = sounds[grapheme], sounds.get(_toneless(grapheme))
    if sound and plain:
        return _toneless(sound).split() == _toneless(plain).split()
    return is_vowel(grapheme) or usually_bears_tone(grapheme)


def _sounds(path: Path) -> dict[str, str]:
    lines = read_text(path).split("\n")
    top = next((n for n, line in enumerate(lines) if _HEADER.search(line)), None)
    if top is None:
        raise InputError(
            f"{path}: has no header with the column 'Grapheme'. Give the column of letters that "
            "heading, and the column of their sounds the heading 'IPA'."
        )
    separator = next((s for s in "\t;,|" if s in lines[top]), "\t")
    headings = [cell.lower() for cell in _cells(path, lines, top, separator)]
    sound_heading = next((h for h in _SOUND_HEADINGS if h in headings), None)
    sounds = {}
    for number in range(top + 1, len(lines)):
        row = dict(zip(headings, _cells(path, lines, number, separator), strict=False))
        # ^ and $ tie a row to the edge of a word; it names the same grapheme.
        grapheme = composed(row.get("grapheme", "").removeprefix("^").removesuffix("$"))
        if not regex.fullmatch(r"(?!#|```)\S+", grapheme) or _HEADER.search(lines[number]):
            continue
        if grapheme not in sounds or grapheme == composed(row["grapheme"]):
            sounds[grapheme] = composed(row.get(sound_heading, "") if sound_heading else "")
    if not sounds:
        raise InputError(f"{path}: line {top + 2}: no grapheme is listed. Put one on each line.")
    return sounds


def _cells(path: Path, lines: list[str], number: int, separator: str) -> list[str]:
    # A line at a time, since a quotation mark may be a grapheme and then closes nothing.
    try:
        cells = next(csv.reader([lines[number]], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"{path}: line {number + 1}: {error}. Put one grapheme there.") from error
    return [cell.strip() for cell in cells]
