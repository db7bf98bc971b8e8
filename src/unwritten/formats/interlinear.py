"""Tiers for the formats that list their lines sentence by sentence, and not tier by tier."""

from dataclasses import replace
from typing import NamedTuple

from unwritten.formats.document import Annotation, DocumentTier


class Field(NamedTuple):
    """A kind of line. It becomes one tier for each speaker."""

    name: str
    role: str | None = None
    language: str | None = None


class Line(NamedTuple):
    """An annotation that was added, for others to hang from."""

    annotation: Annotation
    tier: str
    speaker: str | None


class TierBuilder:
    """Gathers lines into tiers named `field` or `field@speaker`, in order of appearance."""

    def __init__(self) -> None:
        self._tiers: dict[str, tuple[DocumentTier, list[Annotation]]] = {}
        self._count = 0

    def sentence(
        self, field: Field, text: str, start: float | None, end: float | None, speaker: str | None
    ) -> Line:
        """Adds a line that has no parent."""
        if start is None or end is None:
            start = end = None
        speaker = speaker if speaker and speaker.strip() else None
        return self._add(field, Annotation("", text, start, end), None, speaker)

    def beside(self, parent: Line, field: Field, text: str) -> Line:
        """Adds a line about the whole of its parent, such as a translation."""
        annotation = replace(parent.annotation, text=text, parent=parent.annotation.id)
        return self._add(field, annotation, parent.tier, parent.speaker)

    def part(
        self,
        parent: Line,
        field: Field,
        text: str,
        start: float | None = None,
        end: float | None = None,
    ) -> Line:
        """Adds a part of its parent, such as a word. Without times it takes the parent's."""
        whole = parent.annotation
        if start is None or end is None:
            annotation = replace(whole, text=text, parent=whole.id, exact=False)
        else:
            annotation = Annotation("", text, start, end, whole.id)
        return self._add(field, annotation, parent.tier, parent.speaker)

    def tiers(self) -> tuple[DocumentTier, ...]:
        return tuple(
            replace(tier, annotations=tuple(annotations))
            for tier, annotations in self._tiers.values()
        )

    def _add(
        self, field: Field, annotation: Annotation, parent: str | None, speaker: str | None
    ) -> Line:
        name = f"{field.name}@{speaker}" if speaker else field.name
        if name not in self._tiers:
            tier = DocumentTier(name, (), parent, field.name, field.role, field.language, speaker)
            self._tiers[name] = (tier, [])
        self._count += 1
        annotation = replace(annotation, id=f"a{self._count}", text=annotation.text.strip())
        self._tiers[name][1].append(annotation)
        return Line(annotation, name, speaker)
