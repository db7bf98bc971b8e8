"""Options and displays that several commands share."""

import errno
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import typer

from unwritten.corpus import Problem
from unwritten.errors import InputError
from unwritten.progress import Advance, Progress, silent

CorpusPath = Annotated[
    Path, typer.Argument(metavar="CORPUS", help="A folder, or one annotation file or table.")
]
WorkPath = Annotated[Path, typer.Argument(metavar="WORK", help="The project folder.")]
WorkOption = Annotated[
    Path, typer.Option("--output", "-o", metavar="WORK", help="The project folder.")
]
Translation = Annotated[
    str | None,
    typer.Option(metavar="LANG[,LANG]", help="Translations to use, or none. [default: all]"),
]
Channel = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Use one channel. [default: mix them]")
]
Features = Annotated[
    Literal["encoder", "mfcc"], typer.Option(help="mfcc needs no model, and finds less.")
]
Encoder = Annotated[
    str, typer.Option(metavar="NAME|DIR", help="A model on the hub, or its folder.")
]
DraftTranslations = Annotated[
    bool, typer.Option("--draft-translations", help="Have Whisper write oral translations down.")
]
Whisper = Annotated[str, typer.Option(metavar="NAME|DIR", help="The model that drafts them.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Threads. [default: all cores, up to 8]")
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on a Dask cluster, by address or scheduler file."),
]
Device = Annotated[str, typer.Option(metavar="NAME", help="auto, cpu, cuda or mps.")]
Model = Annotated[
    Path | None,
    typer.Option(metavar="WORK", help="Apply the model that this project holds, with no training."),
]
Profile = Annotated[Path | None, typer.Option(metavar="FILE", help="An orthography profile (TSV).")]
SettingsFrom = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A project whose corpus.toml to follow.")
]
Units = Annotated[int, typer.Option(metavar="N", help="How many phone-like units.")]
BreaksTier = Annotated[
    str | None, typer.Option(metavar="NAME", help="The tier of break indices. [default: breaks]")
]
BreakSystem = Annotated[
    Literal["tobi", "jtobi"] | None,
    typer.Option(help="What the indices mean. [default: tobi if any is 4, or else jtobi]"),
]
Quiet = Annotated[bool, typer.Option("--quiet", help="Print only problems and errors.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Force = Annotated[bool, typer.Option("--force", help="Overwrite files that are in the way.")]
NoAudio = Annotated[bool, typer.Option("--no-audio", help="Leave voices out of the report.")]
Anonymous = Annotated[
    bool, typer.Option("--anonymous", help="Leave names of people and files out of the report.")
]


_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_INTERRUPTED = 130

T = TypeVar("T")


def run(job: Callable[..., T], options: Mapping[str, Any], **converted: object) -> T:
    """Calls a job under progress bars. Each parameter takes the command's option of its name."""
    with progress_bars(options["quiet"]) as progress:
        given = {**options, **converted, "progress": progress}
        return job(**{name: given[name] for name in signature(job).parameters if name in given})


@contextmanager
def progress_bars(quiet: bool) -> Iterator[Progress]:
    """Goes around long work: shows how far it is, and says how to go on if it is stopped."""
    try:
        with nullcontext(silent) if quiet else _bars() as progress:
            yield progress
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to go on.", file=sys.stderr, flush=True)
        os._exit(_INTERRUPTED)  # Python itself would wait for every thread to finish its item.
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise InputError(
            f"{error.filename or 'The output'} could not be written ({error.strerror}). Make room "
            "on its disk, and run the same command again to go on."
        ) from error


@contextmanager
def _bars() -> Iterator[Progress]:
    """With the time left on a terminal, and a line for each stage in a log."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=console,
        refresh_per_second=2,
        disable=not console.is_terminal,
    ) as bars:

        def stage(description: str, total: float) -> Advance:
            if not console.is_terminal:
                print(f"{description}...", file=sys.stderr)
            task = bars.add_task(description, total=total)
            return lambda amount: bars.advance(task, amount)

        yield stage


def show_problems(problems: Sequence[Problem]) -> None:
    """Counts and lists what was skipped or mended, on standard error."""
    if problems:
        print(f"{len(problems)} problem{'s' * (len(problems) > 1)}:", file=sys.stderr)
    for problem in problems:
        print(f"  {problem}", file=sys.stderr)
