"""`unwritten report`."""

from pathlib import Path
from typing import Annotated

import typer

from unwritten.cli.shared import Anonymous, Force, NoAudio, Quiet, WorkPath


def command(
    work: WorkPath,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="[default: WORK/report.html]"),
    ] = None,
    no_audio: NoAudio = False,
    anonymous: Anonymous = False,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Write the report again. With --no-audio and --anonymous, it is fit to share."""
    from unwritten.jobs.report import report

    path = report(work, output=output, audio=not no_audio, anonymous=anonymous, force=force)
    if not quiet:
        print(f"Report: {path}" + ("" if no_audio else " (it contains voices)"))
