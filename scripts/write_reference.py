"""Writes docs/reference.md from the command line and the functions themselves."""

import dataclasses
import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from typer.main import get_command

import unwritten
from unwritten.cli import build_app

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
SHARED_BY = 3
INTRODUCTION = """\
# Reference

<!-- Written by scripts/write_reference.py. -->

Each command is a thin call to a function of the package `unwritten`, whose `help()` says more.

| Outcome | Command | Function |
|---|---|---|
| Done; what was skipped is listed | exit status 0 | returns, with `problems` |
| Bad input, or a full disk | 2, and one message | raises `unwritten.InputError` or `OSError` |
| Ctrl-C | 130 | raises `KeyboardInterrupt` |
| A bug | 1 | raises anything else |

Functions print nothing. `progress` takes a stage's description and its amount of work, and returns
a function that is called with each amount done. Paths are strings or `Path`s, and times are seconds
from the start of the recording.
"""


def option_row(option, context) -> str:
    name, text = (cell.replace("|", "\\|") for cell in option.get_help_record(context))
    return f"| `{name}` | {' '.join(text.split())} |"


def table(rows: list[str]) -> str:
    return "\n".join(["| Option | Is |", "|---|---|", *rows])


def signature(function) -> str:
    own, names = inspect.signature(function), []
    for parameter in own.parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in names:
            names.append("*")
        names.append(parameter.name + "=…" * (parameter.default is not parameter.empty))
    result = own.return_annotation
    fields = dataclasses.fields(result) if dataclasses.is_dataclass(result) else ()
    lines = textwrap.wrap(
        f"unwritten.{function.__name__}({', '.join(names)})", 96, subsequent_indent="    "
    )
    if fields:
        gives = f"gives {', '.join(field.name for field in fields)}"
        lines += textwrap.wrap(gives, 96, initial_indent="# ", subsequent_indent="# ")
    return "\n".join(lines)


def blocks() -> Iterator[str]:
    commands = get_command(build_app()).commands
    contexts = {name: one.context_class(one, info_name=name) for name, one in commands.items()}
    options = {
        name: {option_row(p, contexts[name]): p for p in one.params if p.opts[0].startswith("-")}
        for name, one in commands.items()
    }
    uses = Counter(row for own in options.values() for row in own)
    shared = [row for row in uses if uses[row] >= SHARED_BY]
    yield from (INTRODUCTION.strip(), "## Shared options", table(sorted(shared)))
    for name, command in commands.items():
        usage = [
            p.metavar if p.metavar else p.name.upper()
            for p in command.params
            if p not in options[name].values()
        ]
        usage += (
            f"{min(p.opts, key=len)} {p.metavar or p.name.upper()}"
            for p in options[name].values()
            if p.required
        )
        yield from (f"## {name}", re.sub(r"\s+", " ", command.help))
        yield f"```sh\n{' '.join(['unwritten', name, *usage])}\n```"
        if own := [row for row in options[name] if row not in shared]:
            yield table(own)
        if common := [f"`{p.opts[0]}`" for row, p in options[name].items() if row in shared]:
            yield textwrap.fill(f"Shared: {', '.join(common)}.", 100, break_on_hyphens=False)
        function = getattr(unwritten, "import_edits" if name == "import" else name)
        yield f"```python\n{signature(function)}\n```"


def page() -> str:
    return "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
