"""`unwritten demo`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from unwritten.cli.shared import Quiet, progress_bars


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where to put the corpus and the project.")
    ] = Path("unwritten-demo"),
    features: Annotated[
        Literal["encoder", "mfcc"], typer.Option(help="mfcc needs no model, and finds less.")
    ] = "encoder",
    encoder: Annotated[
        str, typer.Option(metavar="NAME|DIR", help="A model on the hub, or its folder.")
    ] = "openai/whisper-base",
    seed: Annotated[int, typer.Option(help="The same seed gives the same result.")] = 0,
    jobs: Annotated[int | None, typer.Option(min=1, help="Threads. [default: all cores]")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")] = "auto",
    quiet: Quiet = False,
) -> None:
    """Run discover and score on a small bundled corpus of an invented language."""
    from unwritten.cli import discover, score
    from unwritten.jobs.demo import demo

    with progress_bars(quiet) as progress:
        done = demo(
            folder,
            features=features,
            encoder=encoder,
            seed=seed,
            jobs=jobs,
            device=device,
            progress=progress,
        )
    if quiet:
        return
    discover.show(done.discovery)
    print()
    score.show(done.scorecard)
    print("\nThe language is invented and a synthesiser speaks it. Real speech scores lower.")
    print(f"What its words really mean: {done.corpus / 'reference' / 'dictionary.txt'}")
    print(f"Open the report in a browser: {done.report.absolute().as_uri()}")
