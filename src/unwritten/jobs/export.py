"""`export`: a project's results as files for ELAN, Praat, FLEx, spreadsheets and scorers."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from unwritten.corpus import Problem
from unwritten.errors import InputError
from unwritten.formats.dictionary import Pronunciations
from unwritten.formats.writing import FORMATS
from unwritten.formats.writing.contents import Contents, Rendered
from unwritten.formats.writing.output import check_outputs, write_atomically
from unwritten.formats.writing.share import for_sharing
from unwritten.formats.writing.stamp import EditedError
from unwritten.jobs.inputs import input_files
from unwritten.jobs.sync import open_project
from unwritten.progress import Progress, silent
from unwritten.project import Result
from unwritten.project.models import PRONUNCIATIONS, read_model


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

    `format` is `tsv`, `zerospeech`, `textgrid`, `eaf`, `flextext`, `lift`, `cldf` or
    `mfa-dictionary`. `force` overwrites files that are in the way, but never an input or an edited
    ELAN or Praat export. `share` leaves out excluded spans, private tiers, speakers' names and
    local paths. `clips` is how many examples of each entry a LIFT or CLDF dictionary has as audio.

    Raises `InputError`, and writes nothing, if any file may not be written.
    """
    folder = Path(output).resolve()
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    if clips < 0:
        raise InputError(f"--clips is {clips}. Give 0 or more.")
    if folder.is_file():
        raise InputError(f"{output} is a file. Give a folder to export into.")
    writer = import_module(f"unwritten.formats.writing.{format.replace('-', '_')}")
    with open_project(work) as project:
        with project.transaction():  # A command running beside this one must not change half.
            corpus, results = project.corpus(), project.results()
            tiers = {name: project.tier(name) for name in project.tier_names()}
            lexicon, derived = project.lexicon(), project.model(PRONUNCIATIONS)
            pronunciations = read_model(derived, Pronunciations) if derived else {}
        if not results:
            raise InputError(f"{work} has no results. Run: unwritten discover CORPUS -o {work}")
        created = max(result.created for result in results)
        contents = Contents(
            corpus,
            tiers,
            lexicon,
            project.uuid,
            created,
            folder,
            clips,
            None,
            progress,
            pronunciations,
        )
        rendered: Rendered = writer.render(for_sharing(contents) if share else contents)
        files = {folder / path: data for path, data in rendered.files.items()}
        record = f"export {format} {folder}"
        last = _still_as_written(project.fact(record, dict[str, str]) or {})
        strange = [path for path in files if path not in last and path.exists()]
        inputs = input_files(corpus, project.folder, strange)
        check_outputs(files, force=force, inputs=inputs)
        if hasattr(writer, "check_replaceable"):
            refuse_edited(strange, writer.check_replaceable)
        for path, data in files.items():
            write_atomically(path, data)
        if force:
            # What is left of the last export may hold names or audio that this one leaves out.
            _remove(last.keys() - files.keys(), unless=inputs)
        last |= {path: _digest(data) for path, data in files.items()}
        project.set_fact(record, {str(path): last[path] for path in last if path.exists()})
    return Exported(tuple(files), (*_stale_tiers(work, results), *rendered.problems))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _still_as_written(digests: Mapping[str, str]) -> dict[Path, str]:
    """The files of an earlier export that nobody has changed or removed."""
    return {
        path: digest
        for name, digest in digests.items()
        if (path := Path(name)).is_file() and _digest(path.read_bytes()) == digest
    }


def refuse_edited(paths: Iterable[Path], check_replaceable: Callable[[Path], None]) -> None:
    for path in paths:
        try:
            check_replaceable(path)
        except EditedError:
            raise
        except InputError:
            continue  # A file that is not even of this format is no export.


def _remove(paths: set[Path], *, unless: Iterable[Path]) -> None:
    if paths:
        for path in paths - {kept.resolve() for kept in unless}:
            path.unlink()


def _stale_tiers(work: Path | str, results: Iterable[Result]) -> Iterator[Problem]:
    for result in results:
        if result.stale:
            message = (
                f"is stale for {result.stale} of {result.recordings} recordings: what it was made "
                "from has changed. Run the command that made it again"
            )
            yield Problem(str(work), message, f"tier {result.tier}")
