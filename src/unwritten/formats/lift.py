"""A LIFT dictionary, as FLEx and WeSay export it, as the words that the user already knows."""

from pathlib import Path

from unwritten.corpus import Gloss, KnownWord
from unwritten.formats.own_work import PRODUCER, is_in_units
from unwritten.formats.xml import Element, parse_xml, text_of


def read_lift(path: Path) -> list[KnownWord]:
    """Each entry that has a form and is not deleted. Forms keep their hyphens and equals signs.

    An entry's variants are its other spellings, its citation form and its allomorphs. FLEx keeps
    a dialectal or spelling variant as an entry of its own, which stays one here, with its GUID.
    An export of discovered words gives none, and nor does a form that is spelled with units.
    """
    words, root = [], parse_xml(path, "lift").getroot()
    for entry in root.iterfind("{*}entry") if root.get("producer") != PRODUCER else ():
        forms: dict[str, str | None] = {}
        for holder in ("lexical-unit", "citation", "variant"):
            for language, text in _texts(entry, f"{{*}}{holder}/{{*}}form"):
                if not is_in_units(language):
                    forms.setdefault(text, language)
        if forms and not entry.get("dateDeleted"):
            form, *variants = forms
            words.append(
                KnownWord(
                    form,
                    entry.get("guid") or None,
                    tuple(variants),
                    _morph_type(entry, form),
                    _glosses(entry),
                    forms[form],
                )
            )
    return words


def _texts(parent: Element, pattern: str) -> list[tuple[str, str]]:
    """Language and text of each form, but for sound files, which LIFT also stores as forms."""
    found = (
        (form.get("lang", "und"), " ".join(text_of(form.find("{*}text")).split()))
        for form in parent.iterfind(pattern)
    )
    return [(tag, text) for tag, text in found if text and "-x-audio" not in tag.lower()]


def _morph_type(entry: Element, form: str) -> str:
    for trait in entry.iterfind("{*}trait"):
        # Early versions of FLEx wrote MorphType.
        if trait.get("name", "").lower().replace("-", "") == "morphtype" and trait.get("value"):
            return trait.get("value", "")
    match form[0], form[-1]:
        case "-", "-":
            return "infix"
        case "-", _:
            return "suffix"
        case _, "-":
            return "prefix"
        case "=", _:
            return "enclitic"
        case _, "=":
            return "proclitic"
    return "phrase" if " " in form else "stem"


def _glosses(entry: Element) -> tuple[Gloss, ...]:
    """Each sense's glosses, or its definitions where it has none, as in WeSay."""
    found: dict[tuple[str, str], None] = {}
    for sense in entry.iter("{*}sense", "{*}subsense"):
        found |= dict.fromkeys(_texts(sense, "{*}gloss") or _texts(sense, "{*}definition/{*}form"))
    return tuple(Gloss(language, text, 1.0) for language, text in found)
