"""`export`: a project's results as files for ELAN, Praat, FLEx, spreadsheets and scorers."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from unwritten.corpus import Entry, Problem, Span
from unwritten.errors import InputError
from unwritten.formats.dictionary import Pronunciations
from unwritten.formats.writing import DICTIONARIES, FORMATS, WITHOUT_TIERS
from unwritten.formats.writing.contents import Contents, Rendered
from unwritten.formats.writing.output import check_outputs, write_atomically
from unwritten.formats.writing.share import for_sharing
from unwritten.formats.writing.sheets import TYPED, text_kind
from unwritten.formats.writing.stamp import IMPORTED, refuse_edited_files
from unwritten.jobs.inputs import input_files
from unwritten.jobs.sync import open_project
from unwritten.progress import Progress, silent
from unwritten.project import Result
from unwritten.project.database import UnsavedError
from unwritten.project.models import PRONUNCIATIONS, read_model
from unwritten.project.overlay import Overlay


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
    guesses: bool = False,
    progress: Progress = silent,
) -> Exported:
    """Writes every tier of the project at `work`, or its lexicon, into the folder `output`.

    `format` is `tsv`, `zerospeech`, `textgrid`, `eaf`, `flextext`, `lift`, `cldf` or
    `mfa-dictionary`. `force` overwrites files that are in the way, but never an input or an edited
    ELAN or Praat export. `share` leaves out excluded spans, private tiers, speakers' names and
    local paths. `clips` is how many examples of each entry a LIFT or CLDF dictionary has as audio.
    Such a dictionary holds accepted entries and typed glosses, and with `guesses` all others too.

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
        with project.reading():  # A command running beside this one must not change half.
            corpus, results = project.corpus(), project.results()
            names = [] if format in WITHOUT_TIERS else project.tier_names()
            tiers = {name: project.tier(name) for name in names}
            if overlay := project.overlay():
                tiers |= _typed_tiers(overlay)
            imported = set(project.fact(IMPORTED, list[str]) or ())
            lexicon, derived = project.lexicon(), project.model(PRONUNCIATIONS)
            pronunciations = read_model(derived, Pronunciations) if derived else {}
        if not results:
            raise InputError(f"{work} has no results. Run: unwritten discover CORPUS -o {work}")
        if format in DICTIONARIES and not guesses:
            lexicon = _accepted(lexicon, work)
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
            imported,
        )
        rendered: Rendered = writer.render(for_sharing(contents) if share else contents)
        files = {folder / name: name for name in rendered.files}
        record = f"export {format} {folder}"
        last = _still_as_written(project.fact(record, dict[str, str]) or {})
        strange = [path for path in files if path not in last and path.exists()]
        inputs = input_files(corpus, project.folder, strange)
        check_outputs(files, force=force, inputs=inputs)
        if hasattr(writer, "read_stamp"):
            refuse_edited_files(strange, writer.read_stamp, imported)
        if rendered.stamped:
            try:
                project.log.save_exports(rendered.stamped)
            except UnsavedError as error:
                message = f"edits to these files cannot be imported: {error}"
                rendered.problems.append(Problem(str(folder), message))
        for path, name in files.items():
            write_atomically(path, data := rendered.files[name])
            last[path] = _digest(data)
        if force:
            # What is left of the last export may hold names or audio that this one leaves out.
            _remove(last.keys() - files.keys(), unless=inputs)
        with suppress(UnsavedError):  # A project may be on a disk that is only read.
            project.set_fact(record, {str(path): last[path] for path in last if path.exists()})
    return Exported(tuple(files), (*_stale_tiers(work, results), *rendered.problems))


def _accepted(lexicon: Sequence[Entry], work: Path | str) -> tuple[Entry, ...]:
    if not (accepted := [entry for entry in lexicon if entry.status == "accepted"]):
        raise InputError(
            f"{work} has no accepted entries, and a dictionary holds only those. Accept some with: "
            f"unwritten review {work}, or give --guesses for the machine's, marked as guesses."
        )
    return tuple(
        replace(entry, spelling="", glosses=tuple(g for g in entry.glosses if g.typed))
        for entry in accepted
    )


def _typed_tiers(overlay: Overlay) -> dict[str, dict[str, list[Span]]]:
    """Transcriptions and translations from review, which the user's own files lack."""
    tiers: dict[str, dict[str, list[Span]]] = defaultdict(dict)
    for id_ in overlay.texts:
        whole = overlay.guesses.utterances[id_].extent
        for language, text in overlay.typed(id_).items():
            if text:
                tiers[TYPED + text_kind(language)][id_] = [whole._replace(label=text)]
    return tiers


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _still_as_written(digests: Mapping[str, str]) -> dict[Path, str]:
    """The files of an earlier export that nobody has changed or removed."""
    return {
        path: digest
        for name, digest in digests.items()
        if (path := Path(name)).is_file() and _digest(path.read_bytes()) == digest
    }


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
