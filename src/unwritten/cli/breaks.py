"""`unwritten breaks`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from unwritten.cli import shared
from unwritten.defaults import DEFAULT_ENCODER

_NAMES = {
    "1": "word boundaries",
    "2": "minor phrases",
    "3": "intonational phrases",
    "break": "breaks",
}


def command(
    corpus: shared.CorpusPath,
    work: shared.WorkOption,
    method: Annotated[
        Literal["adapted", "encoder", "blstm"],
        typer.Option(help="adapted also learns from what recurs; blstm needs no encoder."),
    ] = "adapted",
    classes: Annotated[int, typer.Option(metavar="2|3", help="2 tells only break from none.")] = 3,
    learn_from: Annotated[
        Path | None, typer.Option(metavar="PATH", help="ToBI or J_ToBI labels to train on.")
    ] = None,
    breaks_tier: shared.BreaksTier = None,
    labels: shared.BreakSystem = None,
    width: Annotated[
        int | None, typer.Option(metavar="N", help="LSTM cells of a new blstm. [default: 96]")
    ] = None,
    model: shared.Model = None,
    cut: Annotated[
        bool, typer.Option("--cut", help="Write a corpus table of intonational phrases.")
    ] = False,
    channel: shared.Channel = None,
    features: shared.Features = "encoder",
    encoder: shared.Encoder = DEFAULT_ENCODER,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    device: shared.Device = "auto",
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
) -> None:
    """Mark word boundaries (1), minor phrases (2) and intonational phrases (3)."""
    from unwritten.jobs.breaks import breaks

    done = shared.run(breaks, locals())
    shared.show_problems(done.problems)
    if not quiet:
        if done.labels:
            print(f"The labels were read as {'ToBI' if done.labels == 'tobi' else 'J_ToBI'}.")
        print(", ".join(f"{n:,} {_NAMES[label]}" for label, n in done.counts.items()) + ".")
        print(f"For Praat or ELAN: unwritten export {work} --format textgrid|eaf -o FOLDER")
        if done.phrases:
            print(f"The phrases, as a corpus for other commands: {done.phrases}")
