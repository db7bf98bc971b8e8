"""How long work tells whoever is watching how far it has come."""

from collections.abc import Callable

Advance = Callable[[float], None]
"""Takes the amount of work that was just finished. Safe to call from any thread."""

Progress = Callable[[str, float], Advance]
"""Opens a stage, given its description and its total amount of work."""


def ignore(amount: float) -> None:
    """The `Advance` for when nobody is watching."""


def silent(description: str, total: float) -> Advance:
    """The `Progress` for when nobody is watching."""
    return ignore
