"""`cache/`: arrays that took long to make, named by the audio and settings that made them."""

import hashlib
import mmap
import os
import re
import time
import uuid
import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from io import BytesIO
from itertools import chain
from math import prod
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, NamedTuple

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


class _Layout(NamedTuple):
    """Of a file that has been checked."""

    stamp: tuple[int, int]
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    offset: int


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


def _read_layout(file: BinaryIO) -> _Layout:
    """Raises `ValueError` for a damaged file. The first release wrote them with no checksum."""
    stamp, checksum = _stamp(os.fstat(file.fileno())), 0
    while data := file.read(_BYTES_AT_ONCE):  # Read, since mapped pages would count as memory.
        checksum = zlib.crc32(data, checksum)
    file.seek(0)
    npy.read_magic(file)
    shape, by_column, dtype = npy.read_array_header_1_0(file)
    is_bare = file.tell() + prod(shape) * dtype.itemsize == stamp[0]
    if by_column or dtype.hasobject or not (checksum == _RESIDUE or is_bare):
        raise ValueError
    return _Layout(stamp, shape, dtype, file.tell())


class Cache:
    """Safe to delete, and to share between threads, commands and machines.

    A file is an array in NumPy's format and then its CRC-32. A damaged one counts as missing.
    """

    def __init__(self, project_folder: Path) -> None:
        self.folder = project_folder.absolute() / "cache"
        self._checked: dict[str, _Layout] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Cache, (self.folder.parent,)

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.npy"

    def _files(self) -> list[str]:
        return os.listdir(self.folder) if self.folder.is_dir() else []  # noqa: PTH208

    def holds(self, name: str) -> bool:
        return self.load(name) is not None

    def load(self, name: str) -> NDArray[Any] | None:
        """Memory-mapped. Let go of it before its file is purged, which Windows would refuse.

        Reads the file through, unless this object has seen it as it is.
        """
        # NumPy raises any of these for a garbled header.
        with (
            suppress(OSError, ValueError, EOFError, SyntaxError, TokenError, TypeError),
            self._path(name).open("rb", buffering=0) as file,
        ):
            layout = self._checked.get(name)
            if layout is None or layout.stamp != _stamp(os.fstat(file.fileno())):
                layout = self._checked[name] = _read_layout(file)
            # Not by `np.load`, which parses the header each time, and a job loads a file often.
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            return np.ndarray(layout.shape, layout.dtype, mapped, layout.offset)
        return None

    def save(self, name: str, blocks: Iterable[NDArray[Any]], rows: int) -> None:
        """Joins `blocks` of `rows` rows in all on disk, without holding them in memory."""
        self.folder.mkdir(exist_ok=True)
        first, header, checksum = next(blocks := iter(blocks)), BytesIO(), 0
        shape = rows, *first.shape[1:]
        layout = {"shape": shape, "fortran_order": False}
        npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(first) | layout)
        partial = self.folder / f"{name}.{uuid.uuid4().hex[:12]}.part"
        try:
            with partial.open("xb") as file:
                for data in chain([header.getbuffer()], map(_bytes, chain([first], blocks))):
                    file.write(data)
                    checksum = zlib.crc32(data, checksum)
                file.write(checksum.to_bytes(_CHECKSUM_BYTES, "little"))
            self._finish(partial, name, shape, first.dtype, header.tell())
        except BaseException as error:
            partial.unlink(missing_ok=True)
            if isinstance(error, OSError):  # That of a full disk names no place.
                error.filename = error.filename or str(self.folder)
            raise

    def _finish(
        self, partial: Path, name: str, shape: tuple[int, ...], dtype: np.dtype[Any], offset: int
    ) -> None:
        try:
            partial.replace(self._path(name))
            self._checked[name] = _Layout(_stamp(self._path(name).stat()), shape, dtype, offset)
        except FileNotFoundError:
            pass  # Another command has made the same, or has purged it.
        except PermissionError:
            if not self.holds(name):  # Or has made the same, and on Windows has it open.
                raise
            partial.unlink(missing_ok=True)

    def kept(self, name: str, make: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """A small array, made only if it is not there yet."""
        if (held := self.load(name)) is not None:
            return held.copy()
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
