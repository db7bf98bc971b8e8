"""A user's folder or file as a `Corpus`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from unwritten.corpus import Corpus
from unwritten.errors import InputError
from unwritten.formats.annotations import annotation_format, read_documents
from unwritten.formats.document import Document
from unwritten.formats.lift import read_lift
from unwritten.formats.reading import media_choices, recorders, sidecars
from unwritten.formats.reading.assemble import assemble
from unwritten.formats.reading.files import Files, absolute, is_medium
from unwritten.formats.reading.findings import Findings, Segment
from unwritten.formats.reading.from_annotations import (
    RICHEST_FIRST,
    add_documents,
    hold_back_medium,
)
from unwritten.formats.reading.from_tables import add_table
from unwritten.formats.reading.pairing import MediaFinder
from unwritten.formats.reading.roles import share_languages
from unwritten.formats.reading.settings import read_settings
from unwritten.formats.table import TABLE_SUFFIXES, NotACorpusTableError

_NEARBY_DEPTH = 2
"""How far below a single named file its medium is looked for."""
_OTHER_SPREADSHEETS = (".xls", ".ods", ".numbers")


@dataclass(frozen=True, slots=True)
class Reading:
    """A corpus, and how it was arrived at."""

    corpus: Corpus
    findings: Findings
    origins: Mapping[str, Segment]
    """For each utterance id, where it was written."""


def read_corpus(path: Path, work: Path | None = None, *, channel: int | None = None) -> Corpus:
    """Reads a folder, an annotation file or a table, as `work`'s corpus.toml says to.

    Decodes no audio and writes nothing. In a folder, a file that cannot be read is listed in
    `Corpus.problems`; when it is itself the corpus, it raises `InputError`.
    """
    return read_in_detail(path, work, channel=channel).corpus


def read_in_detail(
    path: Path, work: Path | None = None, *, channel: int | None = None, borrowed: bool = False
) -> Reading:
    """As `read_corpus`, keeping each guess.

    `borrowed` says that corpus.toml is another corpus's, so that what it names may be missing.
    """
    path, work = absolute(path), work and absolute(work)
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"{path}: there is no such file or folder. Check the name.")
    if channel is not None and channel < 1:
        raise InputError(f"There is no channel {channel}: they count from 1.")
    findings = _Reader(path, work).read()
    if borrowed:
        findings.settings = replace(findings.settings, recordings={})
    media_choices.apply_settings(findings, channel)
    if not borrowed:
        media_choices.report_idle_tier_settings(findings)
    media_choices.spread_exclusions(findings)
    corpus, origins = assemble(path, findings)
    if not (findings.media or findings.tiers or corpus.known_words or corpus.problems):
        raise InputError(
            f"{path}: holds no audio, video, annotation file or table with the column 'audio'. "
            "Name the folder that has the recordings."
        )
    return Reading(corpus, findings, origins)


def file_states(path: Path, work: Path) -> list[tuple[str, int, int, int]]:
    """Changes whenever a file that `read_corpus` may read does. Opens none of them."""
    states, named = [], [path] if path.is_file() else []
    for file in (*named, *_files(absolute(path), absolute(work)).all) if path.exists() else ():
        with suppress(OSError):  # A dead link.
            status = file.stat()
            states.append((str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return states


def _files(path: Path, work: Path | None) -> Files:
    return Files(path, work) if path.is_dir() else Files(path.parent, work, _NEARBY_DEPTH)


class _Reader:
    """Hands each file to the reader for its kind."""

    def __init__(self, path: Path, work: Path | None) -> None:
        self._path = path
        files = _files(path, work)
        self._findings = Findings(files, read_settings(work))
        self._nearby = cache(lambda: sidecars.without_repeats(files.all))
        self._finder = MediaFinder(files, lambda: [*filter(is_medium, self._nearby())])

    def _paths(self) -> list[Path]:
        path, findings = self._path, self._findings
        paths = self._nearby() if path.is_dir() else [path]
        if is_medium(path) and path.is_file():
            beside = Files(path.parent, depth=0).all
            named = (p for p in beside if re.match(rf"{re.escape(path.stem)}[._-]\D", p.name))
            paths += (p for p in named if not is_medium(p))
        if findings.settings.files:
            return [p for p in paths if not findings.settings.file(findings.files.name(p)).ignore]
        return paths

    @contextmanager
    def _skipping(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            if path == self._path:
                raise
            # A folder may hold any number of other spreadsheets.
            if not isinstance(error, NotACorpusTableError) or error.has_text_columns:
                self._findings.report_unreadable(path, error)

    def read(self) -> Findings:
        findings, finder = self._findings, self._finder
        paths = self._paths()
        for path in filter(is_medium, paths):
            findings.medium(path)
        others = [path for path in paths if not is_medium(path)]
        for path in others:
            with self._skipping(path):
                self._add_table_or_lexicon(path)
        recorders.mark_roles(findings)
        marked = len(findings.media)
        formats = {path: kind for path in others if (kind := annotation_format(path))}
        self._add_annotations(sorted(formats, key=lambda p: RICHEST_FIRST.index(formats[p])))
        recorders.mark_roles(findings, skip=marked)
        recorders.add_aikuma(others, findings, finder)
        recorders.add_saymore(others, findings)
        media_choices.mark_copies(findings)
        sidecars.add_sidecars([path for path in others if path not in formats], findings)
        share_languages(findings)
        self._report_unlisted()
        return findings

    def _add_table_or_lexicon(self, path: Path) -> None:
        suffix = path.suffix.lower()
        if suffix in TABLE_SUFFIXES or (path == self._path and _is_plain_text(path)):
            add_table(path, self._findings, self._finder)
        elif suffix == ".lift":
            self._findings.known_words += read_lift(path)
        elif suffix in _OTHER_SPREADSHEETS:
            raise InputError(f"{path}: is not read. If it lists utterances, save it as XLSX.")

    def _add_annotations(self, paths: Sequence[Path]) -> None:
        findings = self._findings
        unread: list[Path] = []
        for path in paths:
            documents: list[Document] | None = None
            with self._skipping(path):
                documents = read_documents(path)
            if documents is None:
                unread.append(path)
            else:
                add_documents(documents, findings, self._finder)
        roles = {t.role for t in findings.tiers} | {
            t.role for t in findings.settings.tiers.values()
        }
        for path in unread if "exclude" in roles else ():
            hold_back_medium(path, findings, self._finder)

    def _report_unlisted(self) -> None:
        media = self._findings.media.values()
        unlisted = [
            medium
            for medium in media
            if medium.role == "speech"
            and not (medium.in_table or medium.sources or medium.segments)
        ]
        if unlisted and any(medium.in_table for medium in media):
            more = f" (like {len(unlisted) - 1} more)" if unlisted[1:] else ""
            self._findings.report(
                unlisted[0].path,
                f"is in no table{more}, and is used without text. To use only a table's rows, "
                "name the table as the corpus.",
            )


def _is_plain_text(path: Path) -> bool:
    """Excel gives its tab-separated files the ending .txt."""
    return path.suffix.lower() == ".txt" and not annotation_format(path)
