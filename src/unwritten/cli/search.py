"""`unwritten search`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from unwritten.cli import shared
from unwritten.defaults import DEFAULT_HITS


def command(
    work: shared.WorkPath,
    clip: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE[@START-END]", help="An example. Repeat it to combine several."),
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORD", help="A spelling, after align or transcribe.")
    ] = None,
    translation: Annotated[
        str | None, typer.Option(metavar="WORD", help="A word of the translations, after gloss.")
    ] = None,
    entry: Annotated[
        str | None, typer.Option(metavar="ID", help="An entry, by its confirmed examples.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", help="How many hits.")] = DEFAULT_HITS,
    as_json: shared.Json = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Also write the hits here.")
    ] = None,
    format: Annotated[Literal["tsv", "eaf", "clips"], typer.Option(help="What -o writes.")] = "tsv",
    force: shared.Force = False,
    features: Annotated[
        Literal["encoder", "mfcc"] | None, typer.Option(help="[default: the project's]")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="If the project was made with another.")
    ] = None,
    jobs: shared.Jobs = None,
    device: shared.Device = "auto",
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
) -> None:
    """Find where a clip, a spelling or a translation word is spoken."""
    from unwritten.errors import InputError
    from unwritten.jobs.search import search

    if format != "tsv" and not output:
        raise InputError(f"--format {format} writes files. Give their folder with -o DIR.")
    found = shared.run(search, locals(), clip=clip or ())
    shared.show_problems(found.problems)
    if as_json:
        print(json.dumps([hit._asdict() for hit in found.hits], indent=1))
    elif not (quiet and output):
        print(f"{'score':>5} {'start':>8} {'end':>8}  recording")
        for hit in found.hits:
            print(f"{hit.score:5.2f} {hit.start:8.2f} {hit.end:8.2f}  {hit.recording}")
        if output:
            print(f"Written to {output}")
