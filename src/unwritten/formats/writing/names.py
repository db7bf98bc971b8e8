"""Names for what is written: unique ones, links to media, and language tags."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from urllib.parse import quote

import langcodes

from unwritten.formats.own_work import UNITS_SUBTAG
from unwritten.formats.reading.files import folded

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SUBTAG_LENGTH = 8


class UniqueNames:
    """Hands out each name once, even where case and composed accents make no difference."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._uses = Counter(map(folded, taken))

    def claim(self, name: str) -> str:
        """`name` if it is free, or else `name-2`, `name-3` and so on."""
        key = folded(name)
        self._uses[key] += 1
        return name if self._uses[key] == 1 else self.claim(f"{name}-{self._uses[key]}")


def printable(text: str) -> str:
    """Text with a space for each control character that XML and Praat cannot hold."""
    return _CONTROL.sub(" ", text)


def base_name(path: str) -> str:
    """The last part of a path or URL of any system."""
    return re.split(r"[\\/]", path)[-1]


def as_url(path: str) -> str:
    """Escapes only what no URL can hold: ELAN and FLEx write spaces and accents as they are."""
    return re.sub(r"[%#?\[\]]", lambda match: quote(match[0]), path)


def file_url(path: Path) -> str:
    return as_url(f"file:///{path.absolute().as_posix().removeprefix('/')}")


def relative_url(path: Path, folder: Path) -> str | None:
    """None where the two are on different drives."""
    if path.absolute().drive != folder.drive:
        return None
    relative = Path(os.path.relpath(path, folder)).as_posix()
    return as_url(relative if relative.startswith("../") else f"./{relative}")


@cache
def valid_tag(language: str) -> str:
    """A valid BCP 47 tag. A name that is none is kept in a private one, as in `qaa-x-pidgin`."""
    if langcodes.tag_is_valid(language):
        return langcodes.standardize_tag(language)
    plain = "".join(letter if letter.isascii() else letter.encode().hex() for letter in language)
    parts = re.findall(f"[a-z0-9]{{1,{_SUBTAG_LENGTH}}}", plain.lower())
    return "-".join(["qaa-x", *parts]) if parts else "und"


def vernacular_tag(language: str) -> str:
    """FLEx knows an unlisted language as `qaa`, which also keeps it apart from `und` glosses."""
    tag = valid_tag(language)
    return "qaa" if tag == "und" else tag


def units_tag(language: str) -> str:
    """A writing system of its own keeps unit labels out of the user's orthography."""
    primary = langcodes.Language.get(vernacular_tag(language), normalize=False).language
    return f"{primary if primary and primary.isalpha() else 'qaa'}-{UNITS_SUBTAG}"
