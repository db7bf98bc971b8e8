"""`unwritten demo`."""

from pathlib import Path
from typing import Annotated

import typer

from unwritten.cli import shared
from unwritten.defaults import DEFAULT_ENCODER


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where to put the corpus and the project.")
    ] = Path("unwritten-demo"),
    features: shared.Features = "encoder",
    encoder: shared.Encoder = DEFAULT_ENCODER,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    device: shared.Device = "auto",
    quiet: shared.Quiet = False,
) -> None:
    """Run discover and score on a small bundled corpus of an invented language."""
    from unwritten.cli import discover, score
    from unwritten.jobs.demo import demo

    done = shared.run(demo, locals())
    if quiet:
        return
    discover.show(done.discovery)
    print()
    score.show(done.scorecard)
    print("\nThe language is invented and a synthesiser speaks it. Real speech scores lower.")
    print(f"What its words really mean: {done.corpus / 'reference' / 'dictionary.txt'}")
    print(f"Open the report in a browser: {done.report.absolute().as_uri()}")
