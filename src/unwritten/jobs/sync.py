"""Keeps a project true to its corpus."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from unwritten.project import Project


@contextmanager
def open_project(work: Path | str) -> Iterator[Project]:
    """Opens a project for reading its results."""
    with Project(work) as project:
        yield project
