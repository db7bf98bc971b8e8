"""`unwritten review`."""

import os
import sys
import threading
import webbrowser
from typing import Annotated

import typer

from unwritten.cli.shared import WorkPath

Who = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Whose corrections these are. [default: your login]"),
]


def command(
    work: WorkPath,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")
    ] = 0,
    who: Who = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Listen, correct and learn again, on a page that only this computer can open."""
    from unwritten.review_page.server import review

    def ready(link: str) -> None:
        print(f"{link}\nEvery correction is saved at once. Press Ctrl+C to stop.", flush=True)
        # With no display, the browser would be one that takes over the terminal.
        if not no_browser and has_display():
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    review(work, port=port, who=who, ready=ready)


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
