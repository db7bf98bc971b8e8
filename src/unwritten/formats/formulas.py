"""Keeps a spreadsheet from running text as a formula, in a way that reading undoes."""

import re

# Apostrophes are skipped too, so that taking one off always gives the text back.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")


def inert(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def as_typed(cell: str) -> str:
    """Undoes `inert`. An apostrophe before anything else is a letter, and stays."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
