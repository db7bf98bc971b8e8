"""The project folder: its database and its cache."""

from unwritten.project.store import Project, Result

__all__ = ["Project", "Result"]
