"""The command line: parse, call the job of the same name, show."""

import sys
from importlib import import_module

import typer

from unwritten.errors import InputError

COMMANDS = ("demo", "download", "inspect", "prepare", "discover", "report", "score", "export")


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
        if not __import__("importlib.util").util.find_spec(f"unwritten.cli.{name}"):
            continue
        app.command(name)(import_module(f"unwritten.cli.{name}").command)
    app.callback()(lambda: None)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Exits with 0 when done, 2 on bad input or usage, and 1 on a bug."""
    try:
        build_app()(arguments, prog_name="unwritten")
    except (InputError, OSError) as error:
        print(f"unwritten: {error}", file=sys.stderr)
        sys.exit(2)
