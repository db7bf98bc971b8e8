"""`export`: a project's results as files for ELAN, Praat, FLEx, spreadsheets and scorers."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from unwritten.corpus import Corpus, Problem
from unwritten.errors import InputError
from unwritten.formats.writing import FORMATS
from unwritten.formats.writing.contents import Contents, Rendered
from unwritten.formats.writing.output import check_outputs, write_atomically
from unwritten.formats.writing.share import for_sharing
from unwritten.jobs.sync import open_project
from unwritten.progress import Progress, silent
from unwritten.project import Project


@dataclass(frozen=True, slots=True)
class Exported:
    """The files that were written, and what the user should know about them."""

    files: tuple[Path, ...]
    problems: tuple[Problem, ...]


def export(
    work: Path | str,
    format: str,
    output: Path | str,
    *,
    force: bool = False,
    share: bool = False,
    clips: int = 1,
    progress: Progress = silent,
) -> Exported:
    """Writes every tier of the project at `work`, or its lexicon, into the folder `output`.

    `format` is `tsv`, `zerospeech`, `textgrid`, `eaf`, `flextext`, `lift` or `cldf`. `force`
    overwrites files that are in the way, but never an input or an edited ELAN or Praat export.
    `share` leaves out excluded spans, private tiers, speakers' names and local paths. `clips` is
    how many examples of each entry a LIFT or CLDF dictionary holds as audio.

    Raises `InputError`, and writes nothing, if any file may not be written.
    """
    folder = Path(output).resolve()
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    if clips < 0:
        raise InputError(f"--clips is {clips}. Give 0 or more.")
    if folder.is_file():
        raise InputError(f"{output} is a file. Give a folder to export into.")
    writer = import_module(f"unwritten.formats.writing.{format}")
    with open_project(work) as project:
        with project.transaction():  # A command running beside this one must not change half.
            results = project.results()
            contents = Contents(
                project.corpus(),
                {name: project.tier(name) for name in project.tier_names()},
                project.lexicon(),
                project.uuid,
                max((result.created for result in results), default=""),
                folder,
                clips,
                progress=progress,
            )
        if not results:
            raise InputError(f"{work} has no results. Run: unwritten discover CORPUS -o {work}")
        rendered: Rendered = writer.render(for_sharing(contents) if share else contents)
        files = {folder / path: data for path, data in rendered.files.items()}
        check_replaceable = getattr(writer, "check_replaceable", None)
        _write(
            project, contents.corpus, f"export {format} {folder}", files, force, check_replaceable
        )
    stale = [
        Problem(
            str(work),
            f"is stale for {result.stale} of {result.recordings} recordings: what it was made "
            "from has changed. Run the command that made it again",
            f"tier {result.tier}",
        )
        for result in results
        if result.stale
    ]
    return Exported(tuple(files), (*stale, *rendered.problems))


def _write(
    project: Project,
    corpus: Corpus,
    record: str,
    files: Mapping[Path, bytes],
    force: bool,
    check_replaceable: Callable[[Path], None] | None,
) -> None:
    """Replaces the last export to the same place, whose digests the project keeps as `record`."""
    last = project.fact(record, dict[str, str]) or {}
    untouched = {
        path
        for name, digest in last.items()
        if (path := Path(name)).is_file() and _digest(path.read_bytes()) == digest
    }
    named = set(_named_inputs(corpus))
    inputs = [*named, *_in_corpus(corpus, project.folder, files.keys() - untouched)]
    check_outputs(files, force=force, inputs=inputs)
    if check_replaceable:
        for path in files:
            if path not in untouched and path.exists():
                check_replaceable(path)
    for path, data in files.items():
        write_atomically(path, data)
    # What is left of the last export may hold names or audio that this one leaves out.
    left_over = untouched - files.keys()
    if force and left_over:
        for path in left_over - {path.resolve() for path in named}:
            path.unlink()
    digests = {str(path): _digest(data) for path, data in files.items()}
    project.set_fact(record, {str(p): last[str(p)] for p in left_over if p.exists()} | digests)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _named_inputs(corpus: Corpus) -> Iterator[Path]:
    yield corpus.path
    yield from corpus.withheld
    for recording in corpus.recordings:
        yield recording.path
        yield from (source.path for source in recording.sources)


def _in_corpus(corpus: Corpus, work: Path, paths: Collection[Path]) -> list[Path]:
    """Any file in the corpus folder may be an input: a table, a text, the user's dictionary."""
    root, work = corpus.path.resolve(), work.resolve()
    own_folder = work != root and work.is_relative_to(root)
    return [
        path
        for path in paths
        if path.is_relative_to(root) and not (own_folder and path.is_relative_to(work))
    ]
