"""Texts and word lists of the Pangloss collection, with or without their namespace."""

from collections import Counter
from pathlib import Path

from unwritten.formats.document import Document, MediaLink
from unwritten.formats.interlinear import Field, Line, TierBuilder
from unwritten.formats.xml import Element, local_name, parse_xml, seconds, text_of

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_PARTS = {"TEXT": "W", "S": "W", "W": "M"}
_PART_ROLES = {"W": "words", "M": "morphemes"}
# Of several spellings, the one that is nearest to the sounds is taken as the transcription.
_NEAREST_TO_SOUND = ("phono", "phone")


def read_pangloss(path: Path) -> Document:
    """Each sentence of a text, or word of a word list, is one transcribed annotation."""
    root = parse_xml(path, "TEXT", "WORDLIST").getroot()
    reader = _Reader(path, root)
    # A text that nobody has divided has its form and translation at the top.
    for unit in list(root.iterchildren("{*}S", "{*}W")) or [root]:
        reader.add_sentence(unit)
    sounds = root.iterfind("{*}HEADER/{*}SOUNDFILE")
    return Document(
        path,
        "pangloss",
        reader.builder.tiers(),
        tuple(MediaLink((url,)) for sound in sounds if (url := sound.get("href"))),
        text_of(root.find("{*}HEADER/{*}TITLE")).strip(),
    )


class _Reader:
    def __init__(self, path: Path, root: Element) -> None:
        self.builder = TierBuilder()
        self._path = path
        self._language = _language(root)
        kinds = Counter(form.get("kindOf") for form in root.iterfind("*/{*}FORM"))
        self._spelling = max(
            kinds, key=lambda kind: (kinds[kind], kind in _NEAREST_TO_SOUND), default=None
        )

    def add_sentence(self, unit: Element) -> None:
        field = Field(_name(unit, "FORM", self._spelling), "transcription", self._language)
        line = self.builder.sentence(field, self._text(unit), *self._times(unit), unit.get("who"))
        self._add_below(line, unit, "translation")

    def _add_below(self, line: Line, unit: Element, translation_role: str) -> None:
        main = self._form(unit)
        for child in unit.iterchildren("{*}FORM", "{*}TRANSL", "{*}NOTE"):
            text = child.get("message") or text_of(child)
            if child is not main and text.strip():
                tag, language = local_name(child), _language(child)
                role = translation_role if tag == "TRANSL" else "note"
                name = _name(unit, tag, child.get("kindOf"), language)
                self.builder.beside(line, Field(name, role, language), text)
        for part in _parts(unit):
            role = _PART_ROLES[local_name(part)]
            field = Field(_name(part, "FORM", self._spelling), role, self._language)
            part_line = self.builder.part(line, field, self._text(part), *self._times(part))
            self._add_below(part_line, part, "gloss")

    def _form(self, unit: Element) -> Element | None:
        """Spellings are never mixed on one tier, but a form that names none fits any."""
        forms = unit.iterchildren("{*}FORM")
        return next((f for f in forms if f.get("kindOf", self._spelling) == self._spelling), None)

    def _text(self, unit: Element) -> str:
        """A unit's own form, or else its words' or its morphemes' forms joined."""
        separator = "-" if local_name(unit) == "W" else " "
        own = text_of(self._form(unit)).strip()
        return own or separator.join(filter(None, map(self._text, _parts(unit))))

    def _times(self, unit: Element) -> tuple[float | None, float | None]:
        if (audio := unit.find("{*}AUDIO")) is None:
            return None, None
        return seconds(self._path, audio, "start"), seconds(self._path, audio, "end")


def _parts(unit: Element) -> list[Element]:
    part = _PARTS.get(local_name(unit))
    return unit.findall(f"{{*}}{part}") if part else []


def _language(element: Element) -> str | None:
    return element.get(_LANGUAGE) or element.get("lang") or None


def _name(unit: Element, *details: str | None) -> str:
    return "-".join(filter(None, (local_name(unit), *details)))
