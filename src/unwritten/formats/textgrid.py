"""Praat TextGrids, read by Praat itself: long, short, chronological and binary."""

import math
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from unwritten.corpus import Problem
from unwritten.errors import InputError
from unwritten.formats.document import Annotation, Document, DocumentTier, unique_names
from unwritten.formats.text import read_bytes, read_head, read_text

_NO_TIERS = re.compile(r"[^<]*<absent>")
_VALUE = re.compile(r'"((?:[^"]++|"")*+)"|(\S+)')


def open_textgrid(path: Path) -> Any:
    """The file as a `parselmouth.TextGrid`, to be read or to have tiers added."""
    import parselmouth

    read_bytes(path, 0)  # Refuses a file that is missing or too large.
    # Praat opens whatever a file turns out to hold, and only TextGrids are wanted.
    head = read_head(path)
    if "TextGrid" not in head[:200]:
        raise InputError(f"{path}: line 1: is not a TextGrid. Save it again from Praat.")
    if _NO_TIERS.match(head):  # Praat crashes on these.
        raise InputError(f"{path}: has no tiers. Remove the file, or make it again in Praat.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", parselmouth.PraatWarning)
            grid = parselmouth.read(str(path.absolute()))
    except parselmouth.PraatError as error:
        cause = str(error).splitlines()[0]
        raise InputError(
            f"{path}: Praat cannot open it: {cause} Mend it there in a text editor, and check "
            "that each tier's `size` is the number of intervals that it holds."
        ) from error
    if not isinstance(grid, parselmouth.TextGrid):
        raise InputError(f"{path}: holds a Praat {grid.class_name}. Save each TextGrid by itself.")
    return grid


def read_textgrid(path: Path) -> Document:
    """Every tier, with its empty intervals too. An annotation's id is `tier.interval`."""
    values = _values(open_textgrid(path))
    names, tiers = [], []
    for number, kind in enumerate(values, 1):
        points = kind == "TextTier"
        name, _start, _end, size = islice(values, 4)
        annotations = []
        for index in range(1, int(size) + 1):
            start = _time(path, name, next(values))
            end = start if points else _time(path, name, next(values))
            annotations.append(Annotation(f"{number}.{index}", next(values), start, end))
        names.append(name)
        tiers.append((tuple(annotations), points))
    named = zip(unique_names(names), tiers, strict=True)
    return Document(
        path,
        "textgrid",
        tuple(DocumentTier(name, items, points=points) for name, (items, points) in named),
        problems=tuple(_encoding_problems(path)),
    )


def _time(path: Path, tier: str, value: str) -> float | None:
    if value == "--undefined--":
        return None
    if not math.isfinite(time := float(value)):
        raise InputError(f"{path}: tier {tier!r}: {value} is not a time. Write it in seconds.")
    return time


def _encoding_problems(path: Path) -> Iterator[Problem]:
    """Praat silently takes a file with a single invalid byte to be in an 8-bit encoding."""
    if not read_head(path).startswith("ooBinaryFile"):
        try:
            read_text(path)
        except InputError as error:
            cause = str(error).removeprefix(f"{path}: ")
            yield Problem(str(path), f"{cause} Until then, accented letters may be misread.")


def _values(grid: Any) -> Iterator[str]:
    """The strings and numbers of all tiers, from Praat's own tidy short text.

    Asking Praat for each time and label instead takes about fifty times as long.
    """
    with TemporaryDirectory() as folder:
        copy = Path(folder, "tidy.TextGrid")
        grid.save_as_short_text_file(str(copy))
        tiers = read_text(copy).partition("<exists>")[2]
    values = (number or text.replace('""', '"') for text, number in _VALUE.findall(tiers))
    return islice(values, 1, None)  # The first is the number of tiers.
