"""`unwritten import`."""

from pathlib import Path
from typing import Annotated

import typer

from unwritten.cli.review import Who
from unwritten.cli.shared import Quiet, WorkPath, show_problems


def command(
    work: WorkPath,
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Exported ELAN or Praat files, or their folder."),
    ],
    who: Who = None,
    quiet: Quiet = False,
) -> None:
    """Take in your edits to exported ELAN or Praat tiers, as corrections."""
    from unwritten.jobs.import_edits import import_edits

    imported = import_edits(work, files, who=who)
    show_problems(imported.problems)
    if not quiet:
        for path, count in imported.corrections.items():
            if count:
                print(f"{count:>6,}  {path}")
        total, read = sum(imported.corrections.values()), len(imported.corrections)
        print(
            f"{total:,} new correction{'s' * (total != 1)} in {read:,} file{'s' * (read != 1)}"
            + (f"; {imported.repeated:,} had been imported before." if imported.repeated else ".")
        )
