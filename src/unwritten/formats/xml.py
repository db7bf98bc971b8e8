"""XML files as trees, with no entity resolved and no network opened."""

import math
from pathlib import Path

from lxml import etree

from unwritten.errors import InputError
from unwritten.formats.text import read_bytes

Element = etree._Element
ElementTree = etree._ElementTree


def parse_xml(path: Path, *roots: str) -> ElementTree:
    """The whole tree, with comments, spacing and unknown content, fit to be edited and saved.

    `roots`, if given, are the names that the top element may have. The size limit is
    `text.MAX_BYTES`.
    """
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, strip_cdata=False
    )
    try:
        tree = etree.fromstring(read_bytes(path), parser).getroottree()
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{path}: line {error.lineno}: is not well-formed XML ({error.msg}). "
            "Mend that line, or save the file again from the program that made it."
        ) from error
    root = tree.getroot()
    # An entity left unresolved would silently drop its letters from the text.
    declared = tree.docinfo.internalDTD
    if declared is not None:
        entity = next(root.iter(etree.Entity), None)
        if entity is not None or declared.entities():  # type: ignore[union-attr]
            raise InputError(
                f"{path}: line {1 if entity is None else entity.sourceline}: uses XML entities, "
                "which are never expanded. Write out the characters that they stand for."
            )
    if roots and local_name(root) not in roots:
        raise InputError(
            f"{path}: line {root.sourceline}: starts with <{local_name(root)}> where "
            f"<{roots[0]}> should be. Check that the file's name ends as its format does."
        )
    return tree


def local_name(element: Element) -> str:
    """An element's name without its namespace."""
    return etree.QName(element).localname


def text_of(element: Element | None) -> str:
    """All the text inside an element, with that of any markup in it but not of comments."""
    if element is None:
        return ""
    if len(element) == 0:
        return element.text or ""
    return str(element.xpath("string()"))


def seconds(path: Path, element: Element, attribute: str, *, per_second: int = 1) -> float | None:
    """An attribute that holds a time, or None where it is missing or empty."""
    value = element.get(attribute, "").strip()
    if not value:
        return None
    try:
        time = float(value)
    except ValueError:
        time = math.nan
    if not math.isfinite(time):
        raise InputError(
            f'{path}: line {element.sourceline}: {attribute}="{value}" is not a time. Write a '
            f"number of {'seconds, such as 1.5' if per_second == 1 else 'milliseconds'}."
        )
    return time / per_second
