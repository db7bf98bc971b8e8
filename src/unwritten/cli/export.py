"""`unwritten export`."""

from pathlib import Path
from typing import Annotated

import typer

from unwritten.cli.shared import Force, Quiet, WorkPath, run, show_problems
from unwritten.formats.writing import FORMATS


def command(
    work: WorkPath,
    format: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help=f"One of: {', '.join(FORMATS)}.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write into.")
    ],
    force: Force = False,
    share: Annotated[
        bool,
        typer.Option(
            "--share",
            help="Leave out excluded spans, private tiers, speakers' names and local paths.",
        ),
    ] = False,
    clips: Annotated[
        int, typer.Option(metavar="N", help="Audio examples of each entry, in lift and cldf.")
    ] = 1,
    guesses: Annotated[
        bool,
        typer.Option("--guesses", help="In lift and cldf, add what nobody has accepted, marked."),
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Write the results for ELAN, Praat, FLEx, a spreadsheet or a scorer."""
    from unwritten.jobs.export import export

    exported = run(export, locals(), format=format.lower())
    show_problems(exported.problems)
    if not quiet:
        count = len(exported.files)
        voices = any(path.suffix == ".wav" for path in exported.files)
        print(f"Wrote {count} file{'s' * (count != 1)} to {output}.")
        if voices:
            print("The clips hold voices; --clips 0 leaves them out.")
