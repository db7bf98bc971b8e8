"""Opens a corpus for a project."""

from pathlib import Path

from unwritten.corpus import Corpus
from unwritten.formats.read_corpus import read_corpus


def open_corpus(path: Path, work: Path, *, channel: int | None = None) -> Corpus:
    """Reads the corpus for the project in `work`."""
    return read_corpus(path, work, channel=channel)
