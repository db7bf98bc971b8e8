"""Corpus tables: each row is an utterance."""

from collections.abc import Sequence
from pathlib import Path

from unwritten.errors import InputError
from unwritten.formats.document import Annotation, Document, DocumentTier, unique_names
from unwritten.formats.reading.files import absolute, is_medium
from unwritten.formats.reading.findings import ALL, Findings, Segment
from unwritten.formats.reading.languages import UNKNOWN
from unwritten.formats.reading.pairing import MediaFinder, exact, is_one_recording, spellings
from unwritten.formats.reading.roles import ReadTier, known_speaker, read_tiers
from unwritten.formats.table import Column, NotACorpusTableError, Table, cell_seconds, read_tables

_TEXT_FIELDS = (None, "transcription", "translation")
_NO = frozenset({"", "no", "n", "non", "false", "0", "-"})


def _cell(cells: Sequence[str], position: int | None) -> str:
    return cells[position] if position is not None and position < len(cells) else ""


def _text_columns(path: Path, table: Table, findings: Findings) -> dict[int, ReadTier]:
    """Columns of text are tiers, whose roles are guessed and corrected like any other's."""
    names = unique_names([column.heading for column in table.columns])
    tiers = {
        position: DocumentTier(
            names[position],
            tuple(Annotation("", _cell(cells, position)) for _, cells in table.rows),
            role=column.field,
            language=column.language,
        )
        for position, column in enumerate(table.columns)
        if column.field in _TEXT_FIELDS and column.heading
    }
    document = Document(path, "table", tuple(tiers.values()))
    return dict(zip(tiers, read_tiers(document, findings.files.name(path), findings), strict=True))


def _media(
    path: Path, names: Sequence[str], findings: Findings, finder: MediaFinder
) -> dict[str, Path]:
    """The file for each `audio` cell. One that is not found keeps its path, to be listed."""
    found = {}
    for name in names:
        if medium := exact(name, path.parent):
            if findings.media and medium not in findings.media:  # Perhaps by a link or other case.
                same = (p for p in finder.with_stem(medium.stem, path) if _same_file(p, medium))
                medium = next(same, medium)
            found[name] = medium
    taken = set(found.values())
    for name in names:
        if name not in found:
            moved = [medium for medium in finder.moved(name, path) if medium not in taken]
            stated = absolute(path.parent / spellings(name)[0].replace("//", "/"))
            found[name] = moved[0] if is_one_recording(moved) else stated
            taken.add(found[name])
    return found


def _same_file(one: Path, other: Path) -> bool:
    return one.exists() and one.samefile(other)


def _time(text: str, column: Column) -> float:
    if (time := cell_seconds(text, milliseconds=column.milliseconds)) is None:
        raise ValueError(f"{column.heading} {text!r} is not a time. Write 83.5 or 1:23.5")
    return time


def _segment(
    table: Table, cells: Sequence[str], fields: dict[str, int], texts: dict[int, ReadTier]
) -> Segment:
    """Raises ValueError for a row that cannot be read."""
    cell = {field: text for field, position in fields.items() if (text := _cell(cells, position))}
    if any(cells[len(table.columns) :]):
        raise ValueError("has more cells than the header. Quote cells that hold the separator")
    if "audio" not in cell:
        raise ValueError("names no audio. Fill that cell in")
    start, end = (
        _time(cell[key], table.columns[fields[key]]) if key in cell else None
        for key in ("start", "end")
    )
    if end is not None and end <= (start or 0.0):
        raise ValueError(f"ends at {cell['end']}, which is not after its start. Mend the times")
    segment = Segment(start or 0.0, end, known_speaker(cell.get("speaker")), id=cell.get("id"))
    for position, read in texts.items():
        if not (text := " ".join(_cell(cells, position).split())):
            continue
        if read.role == "transcription":
            segment.transcription = text
        elif read.role == "translation":
            segment.translations.setdefault(read.language or UNKNOWN, text)
    return segment


def _add_sheet(path: Path, table: Table, findings: Findings, finder: MediaFinder) -> int:
    """Returns how many rows could be read."""
    fields = {c.field: n for n, c in enumerate(table.columns) if c.field}
    names = list(dict.fromkeys(_cell(cells, fields["audio"]) for _, cells in table.rows))
    media = _media(path, [name for name in names if name], findings, finder)
    if table.columns[fields["audio"]].heading.casefold() != "audio" and not any(
        map(is_medium, media.values())
    ):
        raise NotACorpusTableError(f"{path}: has no column 'audio' that names recordings. Add one.")
    texts = _text_columns(path, table, findings)
    excluding = [position for position, read in texts.items() if read.role == "exclude"]
    file, used = findings.files.name(path), 0
    for number, cells in table.rows:
        place = f"sheet {table.sheet!r}, row {number}" if table.sheet else f"row {number}"
        audio = _cell(cells, fields["audio"])
        excluded = any(_cell(cells, position).casefold() not in _NO for position in excluding)
        try:
            segment = _segment(table, cells, fields, texts)
        except ValueError as error:
            findings.report(path, f"skipped: {error}.", place)
            if excluded and audio:  # With its times in doubt, none of the recording is safe.
                findings.medium(media[audio]).excluded.append(ALL)
            continue
        segment.file, segment.place = file, place
        medium = findings.medium(media[audio])
        medium.in_table, used = True, used + 1
        medium.segments.append(segment)
        if segment.is_whole and not segment.has_text:
            medium.speaker = segment.speaker
        else:
            medium.cut_by_table = True
        if excluded:
            medium.excluded.append(segment.span)
    return used


def add_table(path: Path, findings: Findings, finder: MediaFinder) -> None:
    """Raises `InputError` if no row of the file can be read."""
    known = len(findings.problems)
    if not sum(_add_sheet(path, table, findings, finder) for table in read_tables(path)):
        first = findings.problems[known : known + 1]
        del findings.problems[known:]
        if not first:
            raise InputError(f"{path}: has no rows under its header. Add one for each utterance.")
        raise InputError(f"{path}: {first[0].place}: {first[0].message.removeprefix('skipped: ')}")
