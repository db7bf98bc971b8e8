"""Sentences with their translations, from line-for-line text files or from a corpus."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from unwritten.corpus import Problem
from unwritten.corpus.entries import free_forms
from unwritten.errors import InputError
from unwritten.formats.annotations import annotation_format
from unwritten.formats.lift import read_lift
from unwritten.formats.read_corpus import read_corpus
from unwritten.formats.reading.languages import wider_language
from unwritten.formats.table import TABLE_SUFFIXES, NotACorpusTableError, read_column
from unwritten.formats.text import read_text

_WORD_HEADINGS = ("word", "words", "form", "headword", "lexeme", "lemma", "transcription")


class Sentence(NamedTuple):
    name: str
    """Its line number, or its utterance's id."""
    text: str
    translations: Mapping[str, str]


@dataclass(frozen=True)
class Sentences:
    all: list[Sentence]
    problems: tuple[Problem, ...] = ()


def _is_corpus(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in TABLE_SUFFIXES or bool(annotation_format(path))


def _lines(path: Path) -> list[str]:
    text = read_text(path)
    return text.removesuffix("\n").split("\n") if text else []


def _language(path: Path, taken: Sequence[str]) -> str:
    """`fr` for `train.fr.txt` or `french.txt`; otherwise the file's name."""
    parts = re.split(r"[\W_]+", path.name.removesuffix(".txt"))
    names = [*filter(None, map(wider_language, reversed(parts))), path.stem, path.name, str(path)]
    return next((name for name in names if name not in taken), str(path))


def read_sentences(path: Path, translations: Sequence[Path], work: Path | None) -> Sentences:
    """An utterance with no transcription is an empty sentence, so that the lines keep step."""
    if _is_corpus(path):
        corpus = read_corpus(path, work)
        found = [
            Sentence(u.id, " ".join((u.transcription or "").split()), u.translations)
            for u in corpus.utterances
        ]
        read = Sentences(found, corpus.problems)
    else:
        read = Sentences([Sentence(str(n), line, {}) for n, line in enumerate(_lines(path), 1)])
    taken = [tag for sentence in read.all for tag in sentence.translations]
    for file in translations:
        lines, tag = _lines(file), _language(file, taken)
        # Empty lines at the end of either file put nothing out of step.
        unmatched = [*lines[len(read.all) :], *(s.text for s in read.all[len(lines) :])]
        if "".join(unmatched).strip():
            raise InputError(
                f"{file} has {len(lines)} lines, and {path} has {len(read.all)}. A translation "
                "goes line for line: leave a line empty where there is none."
            )
        taken.append(tag)
        for number, (sentence, line) in enumerate(zip(read.all, lines, strict=False)):
            if line.strip():
                read.all[number] = sentence._replace(
                    translations={**sentence.translations, tag: line.strip()}
                )
    return read


def read_lessons(path: Path) -> list[str]:
    """Segmented sentences and listed words: lines of text, a table's column, LIFT or a corpus."""
    if path.suffix.lower() == ".lift":
        return free_forms(read_lift(path))
    if not _is_corpus(path):
        lines = _lines(path)
        if not (tabbed := [n for n, line in enumerate(lines, 1) if "\t" in line.strip()]):
            return lines
        place = f"line {tabbed[0]} has a tab, so this looks like a table, but "
    else:
        try:
            corpus = read_corpus(path)
            written = [u.transcription for u in corpus.utterances if u.transcription]
            return written + free_forms(corpus.known_words)
        except NotACorpusTableError:
            place = ""
    if column := read_column(path, _WORD_HEADINGS):
        return column
    raise InputError(
        f"{path}: {place}no column is headed 'word', 'form' or 'transcription'. Give the column "
        "to learn from one of those headings, or save it alone as a .txt file."
    )
