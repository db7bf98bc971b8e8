"""An annotation file in a shape that is the same for every format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unwritten.corpus import Problem

MACHINE_PREFIX = "unwritten-"
"""Starts the name of every tier that an export adds, so that none is taken for the user's."""


@dataclass(frozen=True, slots=True)
class Annotation:
    """Text as the user wrote it. Times are the file's own seconds, or None where it has none."""

    id: str
    text: str
    start: float | None = None
    end: float | None = None
    parent: str | None = None
    """The id of the annotation on the parent tier that this one belongs to."""
    exact: bool = True
    """False where the times are only estimated, or are those of a parent that it is a part of."""


@dataclass(frozen=True, slots=True)
class DocumentTier:
    """One tier, marker or field of an annotation file."""

    name: str
    """Unique in its document: a repeated or empty name gets the tier's position added."""
    annotations: tuple[Annotation, ...]
    parent: str | None = None
    kind: str = ""
    """The file's own word for the tier's type, such as ELAN's linguistic type."""
    role: str | None = None
    """Where the format fixes it: transcription, translation, words, morphemes, gloss, note."""
    language: str | None = None
    speaker: str | None = None
    points: bool = False


@dataclass(frozen=True, slots=True)
class MediaLink:
    """A medium as the file names it. The path may be dead, or another system's."""

    urls: tuple[str, ...]
    offset: float = 0.0
    """Time in the medium = time in the document + offset."""


@dataclass(frozen=True, slots=True)
class Document:
    """One text. A file that holds several texts reads as several documents."""

    path: Path
    format: str
    tiers: tuple[DocumentTier, ...]
    media: tuple[MediaLink, ...] = ()
    title: str = ""
    problems: tuple[Problem, ...] = ()


def unique_names(names: Sequence[str]) -> list[str]:
    """Tier names with the position added, as in `words (3)`, to each repeated or empty one."""
    counts = Counter(names)
    taken = set(names)
    unique = []
    for position, name in enumerate(names, 1):
        if counts[name] > 1 or not name.strip():
            name = name.strip() or "tier"
            while (name := f"{name} ({position})") in taken:
                pass
        unique.append(name)
    return unique
