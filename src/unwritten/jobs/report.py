"""`report`: one offline page of what was found."""

from pathlib import Path

from unwritten.errors import InputError
from unwritten.formats.report.page import TIERS, Findings, render, wanted_clips
from unwritten.formats.writing.output import check_outputs, write_atomically
from unwritten.jobs.inputs import input_files
from unwritten.jobs.sync import open_project
from unwritten.project.facts import UNIT_DESCRIPTIONS
from unwritten.project.store import REPORT, Project
from unwritten.speech.clips import cut_clips


def report(
    work: Path | str,
    *,
    output: Path | str | None = None,
    audio: bool = True,
    anonymous: bool = False,
    force: bool = False,
) -> Path:
    """Writes the page to `output`, or replaces the project's own `report.html`.

    Without `audio` it holds no voices. `anonymous` leaves out the names of speakers, files and
    utterances. `force` lets `output` overwrite a file.
    """
    if output is not None and Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the report is a web page. Give a name that ends in .html.")
    with open_project(work) as project:
        return write_report(project, output=output, audio=audio, anonymous=anonymous, force=force)


def write_report(
    project: Project,
    *,
    output: Path | str | None = None,
    audio: bool = True,
    anonymous: bool = False,
    force: bool = False,
    jobs: int | None = None,
) -> Path:
    """As `report`, for a project that is open."""
    own = project.folder / REPORT
    path = own if output is None else Path(output)
    corpus = project.corpus()
    tiers = {name: project.tier(name) for name in TIERS}
    sounds = project.fact(UNIT_DESCRIPTIONS, dict[str, list[str]]) or {}
    findings = Findings(corpus, tiers, project.lexicon(), project.results(), sounds)
    inputs = input_files(corpus, project.folder)
    check_outputs([path], force=force or path.resolve() == own.resolve(), inputs=inputs)
    clips = dict(cut_clips(corpus, wanted_clips(findings), jobs=jobs)) if audio else {}
    write_atomically(path, render(findings, clips, anonymous=anonymous).encode(errors="replace"))
    return path
