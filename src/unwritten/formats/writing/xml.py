"""Building XML out of users' text."""

from lxml import etree

from unwritten.formats.writing.names import printable
from unwritten.formats.xml import Element, ElementTree


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: str | None) -> Element:
    """Appends a child in its parent's namespace. Attributes that are None are left out."""
    namespace = parent.tag[: parent.tag.rfind("}") + 1]
    given = {name: printable(value) for name, value in attributes.items() if value is not None}
    child = etree.SubElement(parent, namespace + tag, given)
    child.text = text and printable(text)
    return child


def xml_bytes(tree: Element | ElementTree) -> bytes:
    return etree.tostring(tree, encoding="UTF-8", xml_declaration=True, pretty_print=True)
