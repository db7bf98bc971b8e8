"""The derived pronunciation dictionary, for Montreal Forced Aligner."""

from pathlib import Path

from unwritten.errors import InputError
from unwritten.formats.dictionary import dictionary_bytes
from unwritten.formats.writing.contents import Contents, Rendered


def render(contents: Contents) -> Rendered:
    """`pronunciations.dict`."""
    if not contents.pronunciations:
        raise InputError(
            "The project has no pronunciations. Run: unwritten pronounce CORPUS -o WORK"
        )
    return Rendered({Path("pronunciations.dict"): dictionary_bytes(contents.pronunciations)})
