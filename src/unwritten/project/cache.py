"""`cache/`: arrays that took long to make, named by the audio and settings that made them."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Collection, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from unwritten.corpus import Recording

PROJECTIONS = "projection-"
"""Starts the name of each fitted projection. What comes from one recording starts with its key."""

_AUDIO_KEY = re.compile("[0-9a-f]{32}-[0-9a-f]{16}")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def audio_key(recording: Recording) -> str:
    """The same for any recording that sounds the same, wherever it lies."""
    excluded = [(float(span.start), float(span.end)) for span in recording.excluded]
    return f"{recording.fingerprint}-{digest(recording.channel, excluded)}"


class Cache:
    """Safe to delete, and to share between threads. A damaged file counts as missing."""

    def __init__(self, project_folder: Path) -> None:
        self._folder = project_folder / "cache"

    def load(self, name: str) -> NDArray[Any] | None:
        """Memory-mapped, so only the rows that are used get read."""
        try:
            return np.asarray(np.load(self._folder / f"{name}.npy", mmap_mode="r"))
        except (OSError, ValueError, EOFError):
            return None

    def save(self, name: str, blocks: Iterable[NDArray[Any]], rows: int) -> None:
        """Joins `blocks` of `rows` rows in all on disk, without holding them in memory."""
        self._folder.mkdir(exist_ok=True)
        first = next(blocks := iter(blocks))
        header = npy.header_data_from_array_1_0(first) | {"shape": (rows, *first.shape[1:])}
        handle, partial = tempfile.mkstemp(".part", f"{name}.", self._folder)
        try:
            with os.fdopen(handle, "wb") as file:
                npy.write_array_header_1_0(file, header | {"fortran_order": False})
                file.writelines(block.tobytes() for block in chain([first], blocks))
            Path(partial).replace(self._folder / f"{name}.npy")
        finally:
            Path(partial).unlink(missing_ok=True)

    def kept(self, name: str, make: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """A small array, made only if it is not there yet."""
        if (array := self.load(name)) is None:
            array = make()
            self.save(name, [array], len(array))
        return np.array(array)

    def audio_keys(self) -> set[str]:
        """The `audio_key` of each recording of which anything is held."""
        return {key[0] for path in self._folder.glob("*") if (key := _AUDIO_KEY.match(path.name))}

    def purge(self, prefixes: Collection[str]) -> None:
        """Deletes every file whose name starts with one of `prefixes`."""
        for path in self._folder.glob("*") if prefixes else ():
            if path.name.startswith(tuple(prefixes)):
                path.unlink(missing_ok=True)
