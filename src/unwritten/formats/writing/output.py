"""Putting files on disk without harming any that are there."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from unwritten.errors import InputError

_ABANDONED_SECONDS = 60


def _identity(path: Path) -> tuple[int, int]:
    """The same for every name of a file: links, and other spellings where case is ignored."""
    status = path.stat()
    return status.st_dev, status.st_ino


def check_outputs(paths: Iterable[Path], *, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuses if a path is one of `inputs` or a folder, or exists and `force` is not given."""
    taken = [path for path in paths if path.exists()]
    if not taken:
        return
    protected = {_identity(path) for path in inputs if path.exists()}
    for path in taken:
        if _identity(path) in protected:
            raise InputError(
                f"{path} is one of the inputs, which are never overwritten. Write somewhere else."
            )
        if path.is_dir():
            raise InputError(f"{path} is a folder, and a file is to go there. Move it away.")
    if not force:
        others = f" (and {len(taken) - 1} more)" if len(taken) > 1 else ""
        raise InputError(
            f"{taken[0]} already exists{others}. Write somewhere else, or overwrite with --force."
        )


@cache
def _sweep(folder: Path) -> None:
    """Deletes the drafts that killed runs have left. Once, since a folder may hold many files."""
    for draft in folder.glob(".unwritten-*.part"):
        with suppress(OSError):  # Another command may get there first.
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    """Replaces `path` in one step, so that an interrupted run leaves the old file whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _sweep(path.parent)
    draft = path.with_name(f".unwritten-{os.getpid()}.part")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_files(
    files: Mapping[Path, bytes], *, force: bool = False, inputs: Iterable[Path] = ()
) -> None:
    """Writes the files and their folders. Writes none if `check_outputs` refuses any."""
    check_outputs(files, force=force, inputs=inputs)
    for path, data in files.items():
        write_atomically(path, data)
