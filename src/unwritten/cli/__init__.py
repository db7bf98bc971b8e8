"""The command line: parse, call the job of the same name, show."""

import gc
import io
import sys
from importlib import import_module

import typer

from unwritten.errors import InputError

COMMANDS = (
    "demo",
    "download",
    "fetch",
    "inspect",
    "prepare",
    "discover",
    "report",
    "segment",
    "align",
    "measure",
    "pronounce",
    "transcribe",
    "gloss",
    "breaks",
    "search",
    "review",
    "import",
    "score",
    "export",
)


def build_app() -> typer.Typer:
    """Each command is the function `command` in the module of its name."""
    app = typer.Typer(
        help="Sounds, words and a glossed lexicon from recordings of an unwritten language.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in COMMANDS:
        module = "import_edits" if name == "import" else name
        app.command(name)(import_module(f"unwritten.cli.{module}").command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Exits with 0 when done, 2 on bad input or usage, and 1 on a bug."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Not every console can show every script.
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # Tiers are millions of small objects, and hold no cycles.
    try:
        build_app()(arguments, prog_name="unwritten")
    except (InputError, OSError) as error:
        print(f"unwritten: {error}", file=sys.stderr)
        sys.exit(2)
