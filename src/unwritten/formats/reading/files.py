"""The files under a folder, sorted into kinds and indexed by name."""

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePath

from unwritten.corpus import Problem
from unwritten.errors import InputError
from unwritten.formats.own_work import is_clip

MAX_FILES = 2_000_000
SETTINGS_FILE = "corpus.toml"
SETTINGS_HEADING = "# How unwritten reads this corpus."

# In order of preference, where one recording comes in several copies.
AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".bwf", ".w64", ".rf64", ".flac", ".aif", ".aiff", ".aifc", ".caf", ".au"),
    *(".sph", ".wv", ".opus", ".ogg", ".oga", ".m4a", ".aac", ".mp3", ".mp2", ".wma", ".amr"),
    *(".mka", ".ac3", ".3ga", ".weba"),
)
VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts", ".wmv"),
    *(".3gp", ".ogv", ".flv", ".mxf", ".dv", ".vob"),
)
MEDIA_RANK = {suffix: rank for rank, suffix in enumerate((*AUDIO_SUFFIXES, *VIDEO_SUFFIXES))}

_SYSTEM_FOLDERS = frozenset({"__MACOSX", "$RECYCLE.BIN", "System Volume Information"})


def folded(name: str) -> str:
    """A name as Windows and macOS compare them: without regard to case or composition."""
    return unicodedata.normalize("NFC", name).casefold()


def is_medium(path: PurePath) -> bool:
    return path.suffix.lower() in MEDIA_RANK


def is_video(path: PurePath) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def absolute(path: Path | str) -> Path:
    """Without `..`, but with links kept, so that a file keeps the name that the user knows."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _natural(name: str) -> list[str | int]:
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]+)", name))]


def _is_work_folder(folder: Path, names: set[str]) -> bool:
    if "project.sqlite" in names:
        return True
    heading = SETTINGS_HEADING.encode()
    return SETTINGS_FILE in names and heading in (folder / SETTINGS_FILE).read_bytes()


class Files:
    """What lies under `root`, less hidden files, exported clips and project folders."""

    def __init__(self, root: Path, work: Path | None = None, depth: int | None = None) -> None:
        self.root = root
        self.problems: list[Problem] = []
        self._prefix = os.path.join(root, "")  # noqa: PTH118
        self._work = work
        self._depth = depth

    def name(self, path: Path) -> str:
        """The path within the corpus, the same on every system."""
        text = str(path)
        if text.startswith(self._prefix):
            text = text.removeprefix(self._prefix)
        elif path.drive == self.root.drive:
            text = os.path.relpath(path, self.root)
        # A name that is not valid Unicode could be neither stored nor printed.
        return text.replace(os.sep, "/").encode(errors="replace").decode()

    @cached_property
    def all(self) -> list[Path]:
        found = []
        for path in self._walk():
            found.append(path)
            if len(found) > MAX_FILES:
                raise InputError(
                    f"{self.root} holds more than {MAX_FILES:,} files, the limit for a corpus. "
                    "Name a folder inside it."
                )
        return found

    def _walk(self) -> Iterator[Path]:
        # Linked folders come last, so that a file reached both ways goes by its real name.
        folders, seen = [(self.root, 0)], set()
        linked: list[tuple[Path, int]] = []
        while folders or linked:
            folder, depth = (folders or linked).pop()
            try:
                if (real := folder.resolve()) in seen:
                    continue
                seen.add(real)
                entries = sorted(os.scandir(folder), key=lambda entry: _natural(entry.name))
                names = {entry.name for entry in entries}
                if depth and (folder == self._work or _is_work_folder(folder, names)):
                    continue
            except OSError as error:
                self.problems.append(Problem(self.name(folder), f"skipped: {error.strerror}"))
                continue
            inner: list[tuple[Path, int]] = []
            for entry in entries:
                if entry.name.startswith((".", "~$")) or entry.name in _SYSTEM_FOLDERS:
                    continue
                if is_clip(entry.name):
                    continue
                if not os.path.isdir(entry):  # noqa: PTH112
                    # Pipes and devices would block a reader; dead links are listed as missing.
                    if os.path.isfile(entry) or not os.path.exists(entry):  # noqa: PTH110, PTH113
                        yield folder / entry.name
                elif self._depth is None or depth < self._depth:
                    (linked if entry.is_symlink() else inner).append(
                        (folder / entry.name, depth + 1)
                    )
            folders.extend(reversed(inner))
