"""Edits to an ELAN file's tree that keep it in the schema's order, with no dangling reference."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from lxml import etree

from unwritten.formats.writing.xml import add
from unwritten.formats.xml import Element, local_name

ROOT = "ANNOTATION_DOCUMENT"
TIMED = "ALIGNABLE_ANNOTATION"
LAST_ID = "lastUsedAnnotationId"
SECTIONS = (
    "LICENSE",
    "HEADER",
    "TIME_ORDER",
    "TIER",
    "LINGUISTIC_TYPE",
    "LOCALE",
    "LANGUAGE",
    "CONSTRAINT",
    "CONTROLLED_VOCABULARY",
    "LEXICON_REF",
    "REF_LINK_SET",
    "EXTERNAL_REF",
)
"""The top-level elements, in the schema's order."""

INDENT = "    "


def annotations(element: Element) -> Iterator[Element]:
    """The timed and referring annotations anywhere in `element`."""
    return element.iter(f"{{*}}{TIMED}", "{*}REF_ANNOTATION")


def links(root: Element) -> list[Element]:
    return root.findall("{*}REF_LINK_SET/*")


def linked_ids(link: Element) -> list[str]:
    return " ".join(link.get(name, "") for name in ("REF1", "REF2", "REFS")).split()


def place(root: Element, section: Element) -> Element:
    """Moves a new top-level element from the end to just after the last that it must follow."""
    earlier = SECTIONS[: SECTIONS.index(local_name(section)) + 1]
    before = section.itersiblings(*(f"{{*}}{tag}" for tag in earlier), preceding=True)
    last = next(before, None)
    root.insert(0 if last is None else root.index(last) + 1, section)
    etree.indent(section, INDENT, level=1)
    return indented(section)


def indented(element: Element) -> Element:
    """Gives a new element a line of its own, and leaves the spacing of all else as it is."""
    parent, previous = element.getparent(), element.getprevious()
    assert parent is not None
    depth = sum(1 for _ in element.iterancestors())
    space = parent.text if previous is None else previous.tail
    if not (space or "").strip():
        element.tail = space or "\n" + INDENT * (depth - 1)
        if previous is None:
            parent.text = "\n" + INDENT * depth
        else:
            previous.tail = "\n" + INDENT * depth
    return element


def merge_slots(order: Element, slots: Iterable[tuple[int, str]]) -> None:
    """Adds time slots, given as milliseconds and id, among the others in time order.

    A slot that has no time stays right after the one before it, which is how ELAN places it.
    """
    waiting = deque(sorted(slots, key=lambda slot: slot[0]))

    def add_next() -> Element:
        time, id_ = waiting.popleft()
        return add(order, "TIME_SLOT", TIME_SLOT_ID=id_, TIME_VALUE=str(time))

    for slot in order.findall("{*}TIME_SLOT"):
        time = slot.get("TIME_VALUE", "").strip()
        while waiting and time.isdecimal() and waiting[0][0] < int(time):
            slot.addprevious(add_next())
    while waiting:
        add_next()
    etree.indent(order, INDENT, level=1)


def remove(root: Element, elements: Sequence[Element]) -> None:
    """Takes out tiers or annotations, with the time slots that only they use and their links."""
    if not elements:
        return
    gone = [annotation for element in elements for annotation in annotations(element)]
    for element in elements:
        detach(element)
    freed = _slots(gone) - _slots(annotations(root))
    for slot in root.findall("{*}TIME_ORDER/{*}TIME_SLOT"):
        if slot.get("TIME_SLOT_ID") in freed:
            detach(slot)
    ids = {annotation.get("ANNOTATION_ID") for annotation in gone}
    while broken := [link for link in links(root) if not ids.isdisjoint(linked_ids(link))]:
        for link in broken:  # Links can link links.
            ids.add(link.get("REF_LINK_ID"))
            detach(link)


def detach(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def _slots(timed: Iterable[Element]) -> set[str | None]:
    return {a.get(name) for a in timed for name in ("TIME_SLOT_REF1", "TIME_SLOT_REF2")}
