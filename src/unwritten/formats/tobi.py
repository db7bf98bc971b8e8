"""Break indices of ToBI and J_ToBI: xwaves files, and what each mark means."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from unwritten.corpus import Span
from unwritten.errors import InputError
from unwritten.formats.table import cell_seconds
from unwritten.formats.text import read_text

System = Literal["tobi", "jtobi"]

# For each index from 0 up. The Boston Radio corpus goes on to 6, and early J_ToBI to 4.
_LEVELS: dict[System, str] = {"tobi": "0122333", "jtobi": "0123333"}
# What follows the digit marks doubt (3-, 4?), a disfluency (2p) or a variant (2+, 2m).
_MARK = re.compile(r"([0-6])(?![\d.,])")


def read_xwaves(path: Path) -> list[Span]:
    """A header that ends in `#`, if any, and then `time colour mark` on each line."""
    lines = [line.strip() for line in read_text(path).split("\n")]
    first = lines.index("#") + 1 if "#" in lines else 0
    points = []
    for number, line in enumerate(lines[first:], first + 1):
        if cells := line.split(maxsplit=2):
            if (time := cell_seconds(cells[0])) is None or len(cells) < 2:
                raise InputError(
                    f"{path}: line {number}: is not `time colour mark`, as in `1.25 121 3-`. "
                    "A header ends with a line that holds only #."
                )
            # With two columns, the second is a mark unless it is a colour.
            mark = cells[-1] if len(cells) == 3 or not re.fullmatch(r"-?\d\d+", cells[1]) else ""
            points.append(Span(time, time, mark))
    return points


def likely_system(marks: Iterable[str]) -> System:
    """Only ToBI needs a 4. J_ToBI's indices are the same as this program's levels."""
    return "tobi" if any(mark.startswith("4") for mark in marks) else "jtobi"


def level_of(mark: str, system: System) -> str | None:
    """From 1 to 3, or 0 for no break. None for a mark that is no index, such as X."""
    return _LEVELS[system][int(found[1])] if (found := _MARK.match(mark)) else None
