"""The one place where a file's bytes become text."""

import io
from pathlib import Path

import webencodings

from unwritten.errors import InputError

MAX_BYTES = 256 * 2**20
"""For any text or annotation file. An hour of speech annotated down to phones is about 20 MiB."""

_SAVE_AS_UTF8 = 'save the file again as UTF-8 (in Excel: "CSV UTF-8").'


def read_bytes(path: Path, count: int = MAX_BYTES) -> bytes:
    """The first `count` bytes of a file that is within the size limit."""
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise InputError(
                f"{path}: is {size / 2**20:,.0f} MiB, and text and annotation files are read up "
                f"to {MAX_BYTES // 2**20} MiB. Split it into smaller files."
            )
        with path.open("rb") as file:
            return file.read(min(count, size + 1) if size else count)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error


def read_text(path: Path) -> str:
    """A UTF-8 file, or UTF-16 with its byte-order mark, with every line ending as `\\n`.

    Other encodings cannot be told apart, and a wrong guess would garble exactly the letters that
    matter, so they raise `InputError` with the line.
    """
    try:
        text, _ = webencodings.decode(read_bytes(path), "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        before = _unix_lines(error.object[: error.start].decode(error.encoding))
        line = before.count("\n") + 1
        raise InputError(
            f"{path}: line {line}: byte 0x{error.object[error.start]:02X} is not valid "
            f"{error.encoding.upper()}, so the file is damaged there or in an older encoding. "
            f"Retype that character, or {_SAVE_AS_UTF8}"
        ) from error
    text = _unix_lines(text)
    if (null := text.find("\0")) >= 0:
        line = text.count("\n", 0, null) + 1
        raise InputError(f"{path}: line {line}: has a zero byte. If it is text, {_SAVE_AS_UTF8}")
    return text


def read_head(path: Path) -> str:
    """The start of a file, only to tell its format by. Empty if the file cannot be opened."""
    try:
        with path.open("rb") as file:
            return str(webencodings.decode(file.read(8192), "utf-8")[0])
    except OSError:
        return ""


def _unix_lines(text: str) -> str:
    return io.StringIO(text, newline=None).read()
