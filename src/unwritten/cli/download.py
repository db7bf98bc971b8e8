"""`unwritten download`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from unwritten.cli.shared import Quiet, run


def command(
    name: Annotated[
        str, typer.Argument(metavar="mboshi|griko", help="Mboshi has 4.5 hours, Griko 20 minutes.")
    ],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it.")],
    quiet: Quiet = False,
) -> None:
    """Fetch a public corpus from its publishers. Run it again to resume."""
    from unwritten.jobs.download import download

    done = run(download, locals())
    if quiet:
        return
    print(f"{done.source.credit}\nhttps://github.com/{done.source.repository}\n{done.source.terms}")
    print(f"\n{done.recordings:,} recordings are in {folder}. Next:")
    print(" ", shlex.join(["unwritten", "discover", str(done.table), "-o", f"{name}-work"]))
    if done.words:
        print(" ", shlex.join(["unwritten", "score", f"{name}-work", "--words", str(done.words)]))
