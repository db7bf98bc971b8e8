"""A reference from wherever the user keeps it: a file of times, or tiers in ELAN or Praat files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PureWindowsPath
from typing import Literal
from urllib.parse import unquote

from unwritten.corpus import Problem, Span
from unwritten.errors import InputError
from unwritten.formats.annotations import annotation_format, read_documents
from unwritten.formats.document import MACHINE_PREFIX, Document, DocumentTier
from unwritten.formats.reading.files import Files
from unwritten.formats.reference import read_lines, read_reference, speech_only
from unwritten.formats.tobi import read_xwaves

Level = Literal["words", "phones", "breaks"]

_FORMATS = ("eaf", "textgrid")
# As people, the Montreal Forced Aligner (`A - words`) and MAUS name them.
_USUAL_NAMES = {
    "words": r"(?:.+ - )?(?:words?|wd|wrd|ORT-MAU)(?:@.+)?",
    "phones": r"(?:.+ - )?(?:phones?|phonemes?|ph|phn|MAU)(?:@.+)?",
    "breaks": r"(?:.+ - )?(?:breaks?|break.?ind(?:ex|ices)|bi|brk)(?:@.+)?",
}


@dataclass(frozen=True, slots=True)
class Passage:
    """Reference spans for one utterance or recording, in their file's own time."""

    file: Path
    names: Mapping[str, float]
    """What its audio may be called, the likeliest first, each with the seconds to add to times."""
    spans: Sequence[Span]


def read_passages(
    path: Path, level: Level, tier: str | None = None
) -> tuple[list[Passage], list[Problem]]:
    """`tier` is a tier's name, or a pattern such as `words@*`. Raises `InputError`."""
    if path.is_dir():
        return _read_folder(path, level, tier)
    if _is_readable(path, level):
        passage, problems = _read_annotation_file(path, path.name, level, tier)
        return [passage], problems
    if tier is not None and path.exists():
        raise InputError(f"{path}: is no ELAN or Praat file. Leave out --{level}-tier.")
    lines = read_lines(path) if level == "breaks" else read_reference(path)
    return [Passage(path, {key: 0.0}, spans) for key, spans in lines.items()], []


def _is_xwaves(path: Path) -> bool:
    return path.suffix.lower() in (".brk", ".breaks")


def _is_readable(path: Path, level: Level) -> bool:
    return (level == "breaks" and _is_xwaves(path)) or annotation_format(path) in _FORMATS


def _read_folder(
    folder: Path, level: Level, tier: str | None
) -> tuple[list[Passage], list[Problem]]:
    files = Files(folder)
    passages, problems, errors = [], [], []
    for path in files.all:
        if _is_readable(path, level):
            try:
                passage, found = _read_annotation_file(path, files.name(path), level, tier)
            except InputError as error:
                errors.append(error)
                problems.append(Problem("", f"skipped {error}"))
            else:
                passages.append(passage)
                problems += found
    if errors and not passages:
        raise errors[0]
    if not passages:
        raise InputError(f"{folder}: holds no ELAN or Praat file. Name those, or a file of times.")
    return passages, files.problems + problems


def _read_annotation_file(
    path: Path, name: str, level: Level, tier: str | None
) -> tuple[Passage, list[Problem]]:
    if _is_xwaves(path):
        names = dict.fromkeys((name.removesuffix(path.suffix), path.stem), 0.0)
        if not (points := [point for point in read_xwaves(path) if point.label]):
            raise InputError(f"{path}: has no marks. Label it, or remove the file.")
        return Passage(path, names, points), []
    (document,) = read_documents(path)
    tiers = _choose_tiers(document, level, tier)
    annotations = [a for chosen in tiers for a in chosen.annotations if a.text.strip()]
    timed = [
        Span(a.start, a.end, a.text.strip())
        for a in annotations
        if a.exact and a.start is not None and a.end is not None
    ]
    place = "tier " + ", ".join(repr(chosen.name) for chosen in tiers)
    if not (spans := timed if level == "breaks" else speech_only(timed)):
        raise InputError(
            f"{path}: {place}: has no {level} with times of their own. Align them, or choose "
            f"another tier with --{level}-tier."
        )
    problems = []
    if untimed := len(annotations) - len(timed):
        message = f"left out {untimed} annotations that have no times of their own"
        problems.append(Problem(str(path), message, place))
    return Passage(path, _audio_names(document, name), spans), problems


def is_named_for(level: Level, name: str) -> bool:
    return bool(re.fullmatch(_USUAL_NAMES[level], name, re.IGNORECASE))


def _choose_tiers(document: Document, level: Level, wanted: str | None) -> list[DocumentTier]:
    tiers = [tier for tier in document.tiers if level == "breaks" or not tier.points]
    if wanted is not None:
        chosen = [tier for tier in tiers if tier.name == wanted]
        chosen = chosen or [tier for tier in tiers if fnmatchcase(tier.name, wanted)]
    else:
        own = [tier for tier in tiers if not tier.name.startswith(MACHINE_PREFIX)]
        chosen = [t for t in own if is_named_for(level, t.name)]
    if not chosen:
        cause = f"no tier is named {wanted!r}" if wanted else f"no tier is named for {level}"
        choices = ", ".join(repr(tier.name) for tier in tiers) or "it has none"
        raise InputError(f"{document.path}: {cause}. Choose one with --{level}-tier ({choices}).")
    return chosen


def _audio_names(document: Document, name: str) -> dict[str, float]:
    names: dict[str, float] = {}
    for medium in document.media:
        for url in medium.urls:
            # Takes either kind of slash.
            names.setdefault(PureWindowsPath(unquote(url)).name, medium.offset)
    offset = document.media[0].offset if document.media else 0.0
    for own in (name.removesuffix(document.path.suffix), document.path.stem):
        names.setdefault(own, offset)
    return names
