"""Corpus tables: TSV, CSV and XLSX, as scripts write them and as spreadsheets save them."""

import csv
import datetime
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from unwritten.errors import InputError
from unwritten.formats.clock import clock_seconds
from unwritten.formats.formulas import as_typed
from unwritten.formats.reading.languages import UNKNOWN, language_tag, wider_language
from unwritten.formats.text import read_text

TABLE_SUFFIXES = frozenset({".tsv", ".csv", ".tab", ".xlsx", ".xlsm"})
MAX_UNPACKED_BYTES = 500_000_000
HEADER_WITHIN_ROWS = 30

_SEPARATORS = "\t,;|"
_OTHER_HEADINGS = {
    "audio": ("audio_file", "audio_path", "file", "filename", "file_name", "path", "wav", "media"),
    "id": ("utterance_id", "utt_id"),
    "start": ("start_time", "begin", "begin_time"),
    "end": ("end_time", "stop"),
    "speaker": ("speaker_id", "speaker_name", "participant"),
    "transcription": ("transcript",),
}
_FIELDS = {name: key for key, names in _OTHER_HEADINGS.items() for name in (key, *names)}
_TIME_UNIT = re.compile(r"_(?:(ms|msec|milliseconds)|s|sec|secs|seconds)$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.]\d{3})+")
_EXPONENT = re.compile(r"\d+(\.\d+)?e[+-]?\d{1,2}", re.IGNORECASE)

_Cells = tuple[int, list[str]]
_Strength = Callable[[Sequence[str]], int]
"""How much a row looks like the header; 0 is not at all."""


class NotACorpusTableError(InputError):
    """A table with no `audio` column: in a folder it is just some other spreadsheet."""

    has_text_columns = False
    """Whether it looks meant as a corpus table all the same."""


@dataclass(frozen=True, slots=True)
class Column:
    """A heading and what it is taken for."""

    heading: str
    field: str | None
    """audio, id, start, end, speaker, transcription or translation. None is not understood."""
    language: str = UNKNOWN
    milliseconds: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    """One sheet's columns, and its rows that are not empty."""

    sheet: str
    columns: tuple[Column, ...]
    rows: tuple[_Cells, ...]
    """The number that an editor or a spreadsheet shows for each row, and its cells."""


def cell_seconds(text: str, *, milliseconds: bool = False) -> float | None:
    """A time as a spreadsheet shows it, or None if the text is not one."""
    text = "".join(unicodedata.normalize("NFKC", text).split()).removesuffix("s").lstrip("+")
    if milliseconds and ":" not in text:
        whole = _THOUSANDS.fullmatch(text := text.removesuffix("m"))
        count = cell_seconds(re.sub("[,.]", "", text) if whole else text)
        return None if count is None else count / 1000
    if "," in text and "." in text:  # The earlier mark groups thousands.
        text = text.replace(min(",.", key=text.index), "")
    text = re.sub(r"^\.", "0.", text.replace(",", "."))
    return float(text) if _EXPONENT.fullmatch(text) else clock_seconds(text)


def _column(heading: str) -> Column:
    name = "_".join(re.findall(r"[^\W_]+", heading.casefold()))
    if (unit := _TIME_UNIT.search(name)) and (field := _FIELDS.get(name[: unit.start()])):
        return Column(heading, field, milliseconds=bool(unit[1]))
    before, translation, after = name.removeprefix("free_").partition("translation")
    if translation and not before and after[:1] in ("", "_"):
        return Column(heading, "translation", language_tag(after.strip("_")))
    if translation and not after and (language := wider_language(before.strip("_"))):
        return Column(heading, "translation", language)
    return Column(heading, _FIELDS.get(name))


def _columns(cells: Sequence[str]) -> tuple[Column, ...]:
    """A column under its documented name wins over one under another name for the same."""
    exact = {cell.casefold() for cell in cells} & _OTHER_HEADINGS.keys()
    return tuple(
        Column(c.heading, None) if c.field in exact and c.heading.casefold() != c.field else c
        for c in map(_column, cells)
    )


def _header_strength(cells: Sequence[str]) -> int:
    fields = {column.field for column in _columns(cells)} - {None}
    return len(fields) if "audio" in fields else 0


def _table(path: Path, sheet: str, rows: Iterator[_Cells]) -> Table | None:
    """Finds the header, which may lie under a title."""
    top = list(islice(rows, HEADER_WITHIN_ROWS))
    strengths = [_header_strength(cells) for _, cells in top]
    if not any(strengths):
        return None
    position = strengths.index(max(strengths))
    number, header = top[position]
    columns = _columns(header)
    seen: dict[tuple[str, str], str] = {}
    for column in columns:
        if column.field and (column.field, column.language) in seen:
            raise InputError(
                f"{path}: row {number}: the columns {seen[column.field, column.language]!r} and "
                f"{column.heading!r} both give the {column.field}. Rename or remove one."
            )
        seen[column.field or "", column.language] = column.heading
    # Tables that were pasted together repeat their header.
    body = (row for row in (*top[position + 1 :], *rows) if any(row[1]) and row[1] != header)
    return Table(sheet, columns, tuple((n, list(map(as_typed, cells))) for n, cells in body))


def _split(text: str, separator: str, *, quoted: bool = True, strict: bool = False) -> list[_Cells]:
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append((line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"row {line}: {error}") from error
    return rows


def _swallows_rows(rows: list[_Cells]) -> bool:
    return any("\t" in cell and "\n" in cell for _, cells in rows for cell in cells)


def _delimited_rows(text: str, strength: _Strength) -> list[_Cells]:
    top = "\n".join(text[:20_000].splitlines()[:HEADER_WITHIN_ROWS])
    strengths = {
        separator: max((strength(cells) for _, cells in _split(top, separator)), default=0)
        for separator in _SEPARATORS
    }
    separator = max(strengths, key=strengths.__getitem__)
    if not strengths[separator]:
        return [(1, re.split(f"[{_SEPARATORS}]", top.partition("\n")[0]))]
    if separator != "\t":
        return _split(text, separator, strict=True)
    # Spreadsheets quote the cells of a TSV. Scripts do not, and a sentence may open with a quote.
    try:
        if not _swallows_rows(rows := _split(text, separator, strict=True)):
            return rows
    except csv.Error:
        pass
    return _split(text, separator, quoted=False)


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        return str(value.total_seconds())
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def _sheets(path: Path) -> list[tuple[str, list[_Cells]]]:
    import openpyxl  # Slow to import, and few corpora need it.

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{path}: unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB, the limit "
                    "for a workbook. Save the corpus table alone, as CSV."
                )
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            sheets = []
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # The stated ones may lie.
                rows = enumerate(sheet.iter_rows(values_only=True), start=1)
                sheets.append((sheet.title, [(n, list(map(_cell_text, row))) for n, row in rows]))
            return sheets
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError) as error:
        raise InputError(
            f"{path}: cannot be read as a workbook ({error}). Save it again as XLSX or CSV."
        ) from error


def _rows(path: Path, strength: _Strength) -> list[tuple[str, list[_Cells]]]:
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _sheets(path)
    try:
        return [("", _delimited_rows(read_text(path), strength))]
    except csv.Error as error:
        raise InputError(
            f'{path}: {error}. Look for a stray quotation mark: inside a cell it is typed "", '
            "and the whole cell is quoted."
        ) from error


def read_column(path: Path, headings: Collection[str]) -> list[str]:
    """The filled cells under the first of `headings`, in any table. Empty if there is none."""

    def place(cells: Sequence[str]) -> int | None:
        names = [cell.casefold() for cell in cells]
        return next((names.index(heading) for heading in headings if heading in names), None)

    found: list[str] = []
    for _, rows in _rows(path, lambda cells: len(cells) * (place(cells) is not None)):
        for top, (_, header) in enumerate(rows[:HEADER_WITHIN_ROWS]):
            if (column := place(header)) is not None:
                body = (cells for _, cells in rows[top + 1 :] if cells != header)
                found += (as_typed(cell) for row in body for cell in row[column : column + 1])
                break
    return list(filter(None, found))


def read_tables(path: Path) -> list[Table]:
    """Each sheet that has an `audio` column. Raises `InputError`."""
    sheets = _rows(path, _header_strength)
    tables = [table for name, rows in sheets if (table := _table(path, name, iter(rows)))]
    if not tables:
        refusal = NotACorpusTableError(
            f"{path}: none of the first {HEADER_WITHIN_ROWS} rows is a header with the column "
            "'audio'. Give the column of recordings that heading."
        )
        first_rows = (cells for _, rows in sheets for _, cells in rows[:1])
        fields = {column.field for cells in first_rows for column in _columns(cells)}
        refusal.has_text_columns = bool(fields & {"transcription", "translation"})
        raise refusal
    return tables
