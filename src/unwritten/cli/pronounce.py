"""`unwritten pronounce`."""

from pathlib import Path
from typing import Annotated

import typer

from unwritten.cli import shared
from unwritten.defaults import DEFAULT_DERIVED_UNITS, DEFAULT_ENCODER


def command(
    corpus: shared.CorpusPath,
    work: shared.WorkOption,
    units: shared.Units = DEFAULT_DERIVED_UNITS,
    words: Annotated[
        Path | None, typer.Option(metavar="FILE", help="More words to pronounce, as plain text.")
    ] = None,
    channel: shared.Channel = None,
    features: shared.Features = "encoder",
    encoder: shared.Encoder = DEFAULT_ENCODER,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    device: shared.Device = "auto",
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
) -> None:
    """Derive phone-like units and a pronunciation dictionary from audio and spelling."""
    from unwritten.jobs.pronounce import PAGE, TABLE, pronounce

    done = shared.run(pronounce, locals())
    shared.show_problems(done.problems)
    if not quiet:
        varied = sum(len(variants) > 1 for variants in done.dictionary.values())
        print(
            f"{len(done.units)} units, to hear (it contains voices): {work / PAGE}\n"
            f"{len(done.dictionary):,} words, {varied:,} with variants and {done.unheard:,} from "
            f"their spelling alone: {work / TABLE}"
        )
