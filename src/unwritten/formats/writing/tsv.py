"""Tab-separated tables that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

Cell = str | int | float | None

# Apostrophes are skipped too, so that taking one off always gives the text back.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")


def inert(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def table_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """A UTF-8 table. Numbers stay numbers, None is an empty cell, and text cannot be a formula."""
    table = io.StringIO()
    writer = csv.writer(table, dialect="excel-tab", lineterminator="\n")
    writer.writerow(map(inert, header))
    writer.writerows([inert(c) if isinstance(c, str) else c for c in row] for row in rows)
    return table.getvalue().encode()
