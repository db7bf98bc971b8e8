"""Which format an annotation file is in, and what it holds."""

import re
from collections.abc import Callable
from pathlib import Path

from unwritten.errors import InputError
from unwritten.formats.document import Document
from unwritten.formats.eaf import read_eaf
from unwritten.formats.flextext import read_flextext
from unwritten.formats.pangloss import read_pangloss
from unwritten.formats.subtitles import read_subtitles
from unwritten.formats.text import read_head
from unwritten.formats.textgrid import read_textgrid
from unwritten.formats.toolbox import read_toolbox

_READERS: dict[str, Callable[[Path], list[Document]]] = {
    "eaf": lambda path: [read_eaf(path)],
    "textgrid": lambda path: [read_textgrid(path)],
    "flextext": read_flextext,
    "toolbox": read_toolbox,
    "pangloss": lambda path: [read_pangloss(path)],
    "srt": lambda path: [read_subtitles(path)],
    "vtt": lambda path: [read_subtitles(path)],
}
_NAMED_BY_SUFFIX = ("eaf", "textgrid", "flextext", "srt", "vtt")
_AMBIGUOUS_SUFFIXES = ("xml", "txt", "tbt", "sht", "sfm", "db", "it", "itx")
_SIGNATURES = {
    "eaf": r"<ANNOTATION_DOCUMENT[\s>]",
    "flextext": r"<interlinear-text[\s>]",
    "pangloss": r"\A\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?(?:TEXT|WORDLIST)[\s>]",
    "textgrid": r'\A\s*(?:File type = "ooTextFile[^\n]*\s.{0,20}"TextGrid"|"Praat chronological)',
    # A Toolbox dictionary has \lx, and is not a text.
    "toolbox": r"\A(?!.*[\r\n]\\lx\s)(?:\s*\\_sh\s|(?:.*[\r\n])?\\(?:ref|tx)\s)",
    "vtt": r"\A\s*WEBVTT",
    "srt": r"\A\s*\d+\s+\d+:\d+:\d+[,.]\d+ *-->",
}


def annotation_format(path: Path) -> str | None:
    """`eaf`, `textgrid`, `flextext`, `toolbox`, `pangloss`, `srt`, `vtt`, or None for other files.

    Only a file whose suffix does not tell, such as `.txt` or `.xml`, is opened, for its first 8 kB.
    """
    suffix = path.suffix.lower().removeprefix(".")
    if suffix in _NAMED_BY_SUFFIX:
        return suffix
    if suffix not in _AMBIGUOUS_SUFFIXES:
        return None
    head = re.sub(r"<!--.*?-->", "", read_head(path), flags=re.DOTALL)
    found = (name for name, sign in _SIGNATURES.items() if re.search(sign, head, re.DOTALL))
    return next(found, None)


def read_documents(path: Path) -> list[Document]:
    """The texts in an annotation file. Raises `InputError`, with the place, if it is unreadable."""
    if (name := annotation_format(path)) is None:
        raise InputError(
            f"{path}: is not an annotation file that can be read. Give an ELAN, Praat, FLEx, "
            "Toolbox, Pangloss, SRT or WebVTT file."
        )
    return _READERS[name](path)
