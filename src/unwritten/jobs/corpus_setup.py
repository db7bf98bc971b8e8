"""Opens a corpus for a project, and keeps the project's corpus.toml up to date."""

from pathlib import Path

from unwritten.corpus import Corpus
from unwritten.errors import InputError
from unwritten.formats.read_corpus import Reading, read_in_detail
from unwritten.formats.reading.files import SETTINGS_FILE
from unwritten.formats.reading.settings_draft import save_guesses


def open_corpus(path: Path, work: Path, *, channel: int | None = None) -> Corpus:
    """Reads a corpus as `work`'s corpus.toml says to, and adds new guesses to that file."""
    return open_in_detail(path, work, channel=channel).corpus


def open_in_detail(path: Path, work: Path, *, channel: int | None = None) -> Reading:
    """As `open_corpus`, keeping each guess."""
    if work.exists() and not work.is_dir():
        raise InputError(f"{work} is a file, and a project needs a folder. Give another name.")
    if work.resolve() == path.resolve():
        raise InputError(
            f"{work} is the corpus, which is only read. Give the project a folder of its own."
        )
    reading = read_in_detail(path, work, channel=channel)
    save_guesses(work / SETTINGS_FILE, reading.corpus, reading.findings)
    return reading
