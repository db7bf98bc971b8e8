"""`cache/`: arrays that took long to make, named by the audio and settings that made them."""

import hashlib
import os
import re
import time
import uuid
import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from io import BytesIO
from itertools import chain
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from unwritten.corpus import Recording

PROJECTIONS = "projection-"
"""Starts the name of each fitted projection. What comes from one recording starts with its key."""

_AUDIO_KEY = re.compile("[0-9a-f]{32}-[0-9a-f]{16}")
_CHECKSUM_BYTES, _BYTES_AT_ONCE = 4, 2**20
# What any bytes give as their CRC-32 once their own has been appended.
_RESIDUE = 0x2144DF1C
_ABANDONED_SECONDS = 24 * 3600


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def audio_key(recording: Recording) -> str:
    """The same for any recording that sounds the same, wherever it lies."""
    excluded = [(float(span.start), float(span.end)) for span in recording.excluded]
    return f"{recording.fingerprint}-{digest(recording.channel, excluded)}"


def _stamp(path: Path) -> tuple[str, int, int]:
    status = path.stat()
    return path.name, status.st_size, status.st_mtime_ns


def _checksum_holds(path: Path) -> bool:
    checksum = 0
    with path.open("rb", buffering=0) as file:  # Read, since mapped pages would count as memory.
        while data := file.read(_BYTES_AT_ONCE):
            checksum = zlib.crc32(data, checksum)
    return checksum == _RESIDUE


class Cache:
    """Safe to delete, and to share between threads, commands and machines.

    A file is an array in NumPy's format and then its CRC-32. A damaged one counts as missing.
    """

    def __init__(self, project_folder: Path) -> None:
        self.folder = project_folder.absolute() / "cache"
        self._checked: set[tuple[str, int, int]] = set()

    def __reduce__(self) -> tuple[object, ...]:
        return Cache, (self.folder.parent,)

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.npy"

    def _files(self) -> list[str]:
        return os.listdir(self.folder) if self.folder.is_dir() else []  # noqa: PTH208

    def holds(self, name: str) -> bool:
        """Reads the file through, unless this object has seen it as it is."""
        path = self._path(name)
        try:
            stamp = _stamp(path)
            if stamp not in self._checked and not (_checksum_holds(path) or _is_bare(path)):
                return False
        except (OSError, ValueError, EOFError, SyntaxError, TokenError, TypeError):
            return False  # NumPy raises any of these for a garbled header.
        self._checked.add(stamp)
        return True

    def load(self, name: str) -> NDArray[Any] | None:
        """Memory-mapped. Let go of it before its file is purged, which Windows would refuse."""
        with suppress(OSError, ValueError, EOFError):
            if self.holds(name):
                return np.asarray(np.load(self._path(name), mmap_mode="r"))
        return None

    def save(self, name: str, blocks: Iterable[NDArray[Any]], rows: int) -> None:
        """Joins `blocks` of `rows` rows in all on disk, without holding them in memory."""
        self.folder.mkdir(exist_ok=True)
        first, header, checksum = next(blocks := iter(blocks)), BytesIO(), 0
        layout = {"shape": (rows, *first.shape[1:]), "fortran_order": False}
        npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(first) | layout)
        partial = self.folder / f"{name}.{uuid.uuid4().hex[:12]}.part"
        try:
            with partial.open("xb") as file:
                for data in chain([header.getbuffer()], map(_bytes, chain([first], blocks))):
                    file.write(data)
                    checksum = zlib.crc32(data, checksum)
                file.write(checksum.to_bytes(_CHECKSUM_BYTES, "little"))
            self._finish(partial, name)
        except BaseException as error:
            partial.unlink(missing_ok=True)
            if isinstance(error, OSError):  # That of a full disk names no place.
                error.filename = error.filename or str(self.folder)
            raise

    def _finish(self, partial: Path, name: str) -> None:
        try:
            partial.replace(self._path(name))
            self._checked.add(_stamp(self._path(name)))
        except FileNotFoundError:
            pass  # Another command has made the same, or has purged it.
        except PermissionError:
            if not self.holds(name):  # Or has made the same, and on Windows has it open.
                raise
            partial.unlink(missing_ok=True)

    def kept(self, name: str, make: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """A small array, made only if it is not there yet."""
        with suppress(FileNotFoundError):
            if self.holds(name):
                return np.asarray(np.load(self._path(name)))
        array = make()
        self.save(name, [array], len(array))
        return np.array(array)

    def audio_keys(self) -> set[str]:
        """The `audio_key` of each recording of which anything is held."""
        return {key[0] for file in self._files() if (key := _AUDIO_KEY.match(file))}

    def purge(self, prefixes: Collection[str]) -> None:
        """Deletes every file whose name starts with one of `prefixes`."""
        wanted, lengths = set(prefixes), set(map(len, prefixes))
        for file in self._files() if prefixes else ():
            if any(file[:length] in wanted for length in lengths):
                (self.folder / file).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Deletes the partial files of killed runs, and none that a running one still needs."""
        for partial in (self.folder / file for file in self._files() if file.endswith(".part")):
            with suppress(FileNotFoundError, PermissionError):
                is_old = time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS
                if is_old or self.holds(Path(partial.stem).stem):
                    partial.unlink()


def _bytes(block: NDArray[Any]) -> memoryview:
    return np.ascontiguousarray(block).reshape(-1).view(np.uint8).data


def _is_bare(path: Path) -> bool:
    """Whether it is a whole array with no checksum, as the first release wrote them."""
    with path.open("rb") as file:
        npy.read_magic(file)
        shape, _, dtype = npy.read_array_header_1_0(file)
        return bool(file.tell() + np.prod(shape) * dtype.itemsize == path.stat().st_size)
