"""A user's folder or file as a `Corpus`."""

from collections import Counter
from pathlib import Path

from unwritten.corpus import Corpus, Recording, Utterance
from unwritten.errors import InputError
from unwritten.formats.reading.files import Files, absolute, is_medium
from unwritten.formats.reading.languages import wider_language
from unwritten.formats.table import TABLE_SUFFIXES, NotACorpusTableError, parse_seconds, read_tables
from unwritten.formats.text import read_text


def read_corpus(path: Path, work: Path | None = None, *, channel: int | None = None) -> Corpus:
    """Reads a table, or a folder of tables, media and text files. Decodes no audio."""
    path = absolute(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the name.")
    files = Files(path if path.is_dir() else path.parent, work and absolute(work))
    paths = files.all if path.is_dir() else [path]
    recordings: dict[Path, Recording] = {}
    utterances = []
    for file in (p for p in paths if p.suffix.lower() in TABLE_SUFFIXES):
        try:
            tables = read_tables(file)
        except NotACorpusTableError:
            if file == path:
                raise
            continue
        for table in tables:
            for number, cells in table.rows:
                pairs = [(c, text) for c, text in zip(table.columns, cells, strict=False) if text]
                row = {column.field: text for column, text in pairs}
                medium = absolute(file.parent / row["audio"])
                recordings[medium] = Recording(files.name(medium), medium, channel)
                timed = "start" in row or "end" in row
                utterances.append(
                    Utterance(
                        row.get("id") or (f"{medium.stem}_{number}" if timed else medium.stem),
                        files.name(medium),
                        parse_seconds(row.get("start", "0")),
                        parse_seconds(row["end"]) if "end" in row else None,
                        row.get("speaker"),
                        row.get("transcription"),
                        {c.language: text for c, text in pairs if c.field == "translation"},
                    )
                )
    plain = [p for p in paths if is_medium(p) and p not in recordings]
    stems = Counter(p.stem for p in plain)
    beside: dict[Path, dict[str, Path]] = {}
    for file in paths:
        beside.setdefault(file.with_suffix(""), {})[file.suffix[1:].lower()] = file
    for medium in plain:
        texts = beside[medium.with_suffix("")]
        transcript = texts.get("lab") or texts.get("txt")
        recordings[medium] = Recording(files.name(medium), medium, channel)
        utterances.append(
            Utterance(
                medium.stem if stems[medium.stem] == 1 else files.name(medium.with_suffix("")),
                files.name(medium),
                transcription=read_text(transcript).strip() if transcript else None,
                translations={
                    language: read_text(file).strip()
                    for suffix, file in texts.items()
                    if (language := wider_language(suffix))
                },
            )
        )
    return Corpus(path, tuple(recordings.values()), tuple(utterances))
