"""An ELAN file without excluded spans, private tiers, people's names and local paths."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from unwritten.corpus.timeline import touches
from unwritten.formats.document import Document
from unwritten.formats.eaf import read_eaf
from unwritten.formats.writing import eaf_tree
from unwritten.formats.writing.names import UniqueNames
from unwritten.formats.writing.pseudonyms import Pseudonyms
from unwritten.formats.writing.sheets import Sheet
from unwritten.formats.xml import Element, local_name

# Nobody can vouch for the rest: properties, linked files such as GPS tracks, unknown elements.
_KEPT_ELEMENTS = {
    *eaf_tree.SECTIONS,
    *("MEDIA_DESCRIPTOR", "TIME_SLOT", "ANNOTATION", eaf_tree.TIMED, "REF_ANNOTATION"),
    *("ANNOTATION_VALUE", "DESCRIPTION", "CV_ENTRY", "CV_ENTRY_ML", "CVE_VALUE"),
    *("CROSS_REF_LINK", "GROUP_REF_LINK"),
}
# For each attribute that holds a name of the user's making, what it is the name of.
_NAMES = {
    "TIER_ID": "tier",
    "PARENT_REF": "tier",
    "LINGUISTIC_TYPE_ID": "type",
    "LINGUISTIC_TYPE_REF": "type",
    "CV_ID": "vocabulary",
    "CV_REF": "vocabulary",
    "CONTROLLED_VOCABULARY_REF": "vocabulary",
}
_PATHS = ("MEDIA_URL", "RELATIVE_MEDIA_URL", "EXTRACTED_FROM", "MEDIA_FILE", "SVG_REF")
_PATHS_OR_ADDRESSES = ("URL", "VALUE", "LICENSE_URL")
_DESCRIPTIONS = ("DESCRIPTION", "NAME", "LINK_SET_NAME", "REF_LINK_NAME", "LEXICON_NAME")
_PEOPLE = ("AUTHOR", "ANNOTATOR")
# The schema's other attributes: ids, numbers and fixed words.
_STRUCTURE = re.compile(
    r"\w+_(ID|REF)[12]?|REF[12S]|TIME_\w+|PREVIOUS_ANNOTATION|DATE|VERSION|FORMAT|MIME_TYPE|"
    r"DEFAULT_LOCALE|CONSTRAINTS|GRAPHIC_REFERENCES|\w+_CODE|VARIANT|STEREOTYPE|TYPE|REF_TYPE|"
    r"DATCAT_NAME|LANG_DEF|LANG_LABEL|DIRECTIONALITY|\{.*\}noNamespaceSchemaLocation"
)


def make_shareable(root: Element, path: Path, sheet: Sheet, names: Pseudonyms) -> None:
    """Edits `root`, the tree of the file at `path`, which must still have all its tiers."""
    eaf_tree.remove(root, list(_withheld(root, read_eaf(path), sheet)))
    _drop_unused_vocabularies(root)
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    for element in root.findall(".//*"):
        if local_name(element) not in _KEPT_ELEMENTS:
            eaf_tree.detach(element)
    _hide_names(root, names)
    etree.cleanup_namespaces(root)


def _withheld(root: Element, document: Document, sheet: Sheet) -> Iterator[Element]:
    """Private tiers and annotations of excluded audio, with all that depends on either."""
    holes = sheet.holes()
    parents = {tier.name: tier.parent for tier in document.tiers}
    marked = sheet.private_tiers()

    def private(tier: str | None) -> bool:
        return tier is not None and (tier in marked or private(parents[tier]))

    children = defaultdict(list)
    waiting = []
    for tier in document.tiers:
        for annotation in tier.annotations:
            children[annotation.parent].append(annotation.id)
            if touches(annotation.start, annotation.end, holes):
                waiting.append(annotation.id)
    excluded = set()
    while waiting:
        excluded.add(id_ := waiting.pop())
        waiting += children.pop(id_, [])
    for element, tier in zip(root.iterfind("{*}TIER"), document.tiers, strict=True):
        if private(tier.name):
            yield element
            continue
        for holder in element.iterfind("{*}ANNOTATION"):
            # One with no id cannot be told from an excluded one.
            ids = [annotation.get("ANNOTATION_ID") for annotation in eaf_tree.annotations(holder)]
            if any(id_ in excluded or (holes and not id_) for id_ in ids):
                yield holder


def _drop_unused_vocabularies(root: Element) -> None:
    """The vocabulary of a private tier tells what was on it."""
    for tag, key, references in (
        ("LINGUISTIC_TYPE", "LINGUISTIC_TYPE_ID", ["LINGUISTIC_TYPE_REF"]),
        ("CONTROLLED_VOCABULARY", "CV_ID", ["CONTROLLED_VOCABULARY_REF", "CV_REF"]),
    ):
        used = {section.get(name) for section in root.iterfind("*") for name in references}
        for section in root.findall(f"{{*}}{tag}"):
            if section.get(key) not in used:
                root.remove(section)


def _hide_names(root: Element, names: Pseudonyms) -> None:
    renamed: dict[tuple[str, str], str] = {}
    unique: dict[str, UniqueNames] = defaultdict(UniqueNames)

    def hidden(attribute: str, value: str) -> str | None:
        if kind := _NAMES.get(attribute):
            if (kind, value) not in renamed:
                renamed[kind, value] = unique[kind].claim(names.name(value))
            return renamed[kind, value]
        if attribute == "PARTICIPANT":
            return names.speaker(value)
        if attribute in _PEOPLE:
            return ""
        if attribute in _PATHS_OR_ADDRESSES and value.startswith(("http://", "https://")):
            return value
        if attribute in _PATHS + _PATHS_OR_ADDRESSES:
            return names.file(value)
        if attribute in _DESCRIPTIONS:
            return names.text(value)
        return value if _STRUCTURE.fullmatch(attribute) else None

    for element in root.iter():
        element.text = element.text and names.text(element.text)
        for attribute, value in element.items():
            if (shown := hidden(str(attribute), str(value))) is None:
                del element.attrib[attribute]
            else:
                element.set(attribute, shown)
