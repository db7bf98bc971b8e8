"""`unwritten measure`."""

from pathlib import Path
from typing import Annotated

import typer

from unwritten.cli import shared


def command(
    work: shared.WorkPath,
    points: Annotated[
        str, typer.Option(metavar="P[,P]", help="Where to measure, in percent of each phone.")
    ] = "25,50,75",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="[default: WORK/measurements.tsv]"),
    ] = None,
    force: shared.Force = False,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
) -> None:
    """Measure the duration, pitch and formants of each aligned phone."""
    from unwritten.jobs.measure import measure

    try:
        percentages = [float(point.rstrip("% ")) for point in points.split(",")]
    except ValueError as error:
        raise typer.BadParameter(
            "give percentages, such as 25,50,75", param_hint="--points"
        ) from error
    done = shared.run(measure, locals(), points=percentages)
    shared.show_problems(done.problems)
    if not quiet:
        print(f"{done.rows:,} phones measured: {done.table}")
