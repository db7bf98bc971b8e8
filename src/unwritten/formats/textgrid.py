"""Praat TextGrids, read by Praat itself: long, short, chronological and binary."""

import warnings
from pathlib import Path
from typing import Any

from unwritten.errors import InputError
from unwritten.formats.document import Annotation, Document, DocumentTier, unique_names
from unwritten.formats.text import read_bytes, read_head


def open_textgrid(path: Path) -> Any:
    """The file as a `parselmouth.TextGrid`, to be read or to have tiers added."""
    import parselmouth

    read_bytes(path, 0)  # Refuses a file that is missing or too large.
    # Praat opens whatever a file turns out to hold, and only TextGrids are wanted.
    if "TextGrid" not in read_head(path)[:200]:
        raise InputError(f"{path}: line 1: is not a TextGrid. Save it again from Praat.")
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
    from parselmouth.praat import call

    grid = open_textgrid(path)
    numbers = range(1, call(grid, "Get number of tiers") + 1)
    names = unique_names([call(grid, "Get tier name", number) for number in numbers])
    tiers = []
    for number, name in zip(numbers, names, strict=True):
        points = not call(grid, "Is interval tier", number)
        item = "point" if points else "interval"
        annotations = []
        for index in range(1, call(grid, f"Get number of {item}s", number) + 1):
            if points:
                start = end = call(grid, "Get time of point", number, index)
            else:
                start = call(grid, "Get start time of interval", number, index)
                end = call(grid, "Get end time of interval", number, index)
            text = call(grid, f"Get label of {item}", number, index)
            annotations.append(Annotation(f"{number}.{index}", text, start, end))
        tiers.append(DocumentTier(name, tuple(annotations), points=points))
    return Document(path, "textgrid", tuple(tiers))
