"""Toolbox (Shoebox) interlinear texts, with the times that ELAN's export adds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from unwritten.errors import InputError
from unwritten.formats.clock import clock_seconds
from unwritten.formats.document import Document, MediaLink
from unwritten.formats.interlinear import Field, TierBuilder
from unwritten.formats.text import read_text

# The usual markers. Projects may name their own, whose roles are then guessed from content.
_ROLES = {
    **dict.fromkeys(("tx", "t"), "transcription"),
    **dict.fromkeys(("ft", "f", "fte", "ftn"), "translation"),
    **dict.fromkeys(("mb", "m"), "morphemes"),
    **dict.fromkeys(("ge", "gl", "gn", "g"), "gloss"),
    **dict.fromkeys(("ref", "ps", "p", "nt", "dt"), "note"),
}
_SOUND_MARKERS = ("ELANMediaURL", "sound", "wav", "sf")
_SOUND_WITH_TIMES = re.compile(r"(.+?)(?: ([\d.:]+) ([\d.:]+))?")
_MARKER = re.compile(r"[ \t]*\\(\S+)(.*)")


class _Entry(NamedTuple):
    marker: str
    line: int
    words: list[str]

    @property
    def text(self) -> str:
        return " ".join(self.words)


def read_toolbox(path: Path) -> list[Document]:
    """One document for each `\\id`, one annotation for each record, and a tier for each marker.

    Toolbox wraps a long sentence into several blocks of the same markers, which are joined again.
    """
    entries = [entry for entry in _entries(read_text(path)) if not entry.marker.startswith("_")]
    counts = Counter(entry.marker for entry in entries if entry.marker != "id")
    if not counts:
        raise InputError(f"{path}: has no line that starts with a Toolbox marker such as \\tx.")
    repeated = (marker for marker in counts if counts[marker] > 1)
    record_marker = "ref" if "ref" in counts else next(repeated, next(iter(counts)))
    main = next((m for m in counts if _ROLES.get(m) == "transcription"), record_marker)
    documents = (_document(path, text, record_marker, main) for text in _split(entries, "id"))
    return [document for document in documents if document.tiers]


def _entries(text: str) -> list[_Entry]:
    entries = []
    for number, line in enumerate(text.split("\n"), 1):
        if match := _MARKER.match(line):
            entries.append(_Entry(match[1], number, match[2].split()))
        elif entries:
            entries[-1].words.extend(line.split())
    return entries


def _split(entries: Sequence[_Entry], marker: str) -> Iterator[Sequence[_Entry]]:
    starts = [n for n, entry in enumerate(entries) if n == 0 or entry.marker == marker]
    for start, end in zip(starts, [*starts[1:], len(entries)], strict=True):
        yield entries[start:end]


def _document(path: Path, text: Sequence[_Entry], record_marker: str, main: str) -> Document:
    builder = TierBuilder()
    urls: dict[str, None] = {}
    for record in _split(text, record_marker):
        fields: dict[str, _Entry] = {}
        for marker, line, words in record:
            fields.setdefault(marker, _Entry(marker, line, [])).words.extend(words)
        fields.pop("id", None)
        start, end = (_time(path, fields.pop(m, None)) for m in ("ELANBegin", "ELANEnd"))
        for marker in _SOUND_MARKERS:
            if marker in fields and (sound := _SOUND_WITH_TIMES.fullmatch(fields.pop(marker).text)):
                urls[sound[1]] = None
                if sound[2]:
                    start, end = clock_seconds(sound[2]), clock_seconds(sound[3])
        if record_marker not in fields and main not in fields:
            continue  # The text's own heading.
        speaker = fields.pop("ELANParticipant").text if "ELANParticipant" in fields else None
        form = fields.pop(main).text if main in fields else ""
        sentence = builder.sentence(Field(main, _ROLES.get(main)), form, start, end, speaker)
        for marker, entry in fields.items():
            if not marker.startswith("ELANMedia"):
                builder.beside(sentence, Field(marker, _ROLES.get(marker)), entry.text)
    title = text[0].text if text[0].marker == "id" else ""
    media = tuple(MediaLink((url,)) for url in urls)
    return Document(path, "toolbox", builder.tiers(), media, title)


def _time(path: Path, entry: _Entry | None) -> float | None:
    if entry is None or not entry.words:
        return None
    if (time := clock_seconds(entry.text)) is None:
        raise InputError(
            f"{path}: line {entry.line}: \\{entry.marker} {entry.text} is not a time. "
            "Write seconds, such as 62.5 or 00:01:02.500."
        )
    return time
