"""ZeroSpeech-style reference times: `utterance start end label` on each line."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from unwritten.corpus import Span, Tier
from unwritten.errors import InputError
from unwritten.formats.table import cell_seconds
from unwritten.formats.text import read_text

# Case matters, since `Pau` or `Sil` may well be a name.
SILENCE = frozenset(
    ["", "SIL", "sil", "<sil>", "<SIL>", "!SIL", "sp", "h#", "pau", "epi", "<eps>", "<p:>", "<p>"]
)

_NUMBER = r"[-+]?[\d:]*[.,]?\d+(?:[eE][-+]?\d+)?"
# Names and labels may hold spaces. The times are the last two numbers that a label follows.
_SPACED = re.compile(rf"(.+)\s({_NUMBER})\s+({_NUMBER})\s+(\S.*)|(\S+)\s+(\S+)\s+(\S+)\s*(.*)")
_PLAIN = re.compile(r"([^\s,;\"]+) (\d+\.\d+) (\d+\.\d+) (\S+)")
_SHAPE = "Each line is `utterance start end label`, with times in seconds."


def speech_only(spans: Iterable[Span]) -> list[Span]:
    """In time order, without silences, points and repeats, and with each label spelled one way."""
    speech = {
        Span(span.start, span.end, unicodedata.normalize("NFC", label))
        for span in spans
        if (label := span.label.strip()) not in SILENCE and span.end > span.start
    }
    return sorted(speech)


def _cells(line: str) -> list[str]:
    """The columns of a line, or none."""
    for separator in "\t;,":
        if line.count(separator) >= 3:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
            # Decimal commas, or a label's own punctuation, separate nothing.
            if separator == "\t" or (len(cells) > 3 and re.fullmatch(r"\S+", cells[1] or " ")):
                return cells
    match = _SPACED.fullmatch(line.strip())
    return [cell.strip() for cell in match.groups() if cell is not None] if match else []


def _row(line: str) -> tuple[str, Span]:
    """Raises ValueError, whose message is the cause."""
    if plain := _PLAIN.fullmatch(line):
        key, span = plain[1], Span(float(plain[2]), float(plain[3]), plain[4])
    else:
        cells = _cells(line)
        if len(cells) < 4 or not cells[0]:
            raise ValueError("a column is missing")
        if any(cells[4:]):
            raise ValueError("there are more than four columns")
        start, end = cell_seconds(cells[1]), cell_seconds(cells[2])
        if start is None or end is None:
            raise ValueError(f"{cells[1]!r} and {cells[2]!r} are not two times")
        key, span = cells[0], Span(start, end, cells[3])
    if span.end < span.start:
        raise ValueError(f"it ends at {span.end:g}, before it starts at {span.start:g}")
    return key, span


def _is_remark(line: str) -> bool:
    return not line.strip('\t ,;"') or line.startswith("# ")


def _is_header(line: str) -> bool:
    return bool(re.search(r"\w.*(start|begin|onset).*(end|stop|offset)", line, re.IGNORECASE))


def read_lines(path: Path) -> Tier:
    """Spans and points by the first column. Tabs, commas or semicolons may part columns."""
    tier: dict[str, list[Span]] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if _is_remark(line):
            continue
        try:
            key, span = _row(line)
        except (ValueError, csv.Error) as error:
            if not tier and _is_header(line):
                continue
            raise InputError(f"{path}: line {number}: {error}. {_SHAPE}") from error
        tier.setdefault(key, []).append(span)
    return tier


def read_reference(path: Path | str) -> Tier:
    """As `read_lines`, without silences and points."""
    speech = {key: speech_only(spans) for key, spans in read_lines(Path(path)).items()}
    if not any(speech.values()):
        raise InputError(f"{path}: holds nothing but silence, or nothing at all. {_SHAPE}")
    return speech
