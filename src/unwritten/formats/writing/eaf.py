"""ELAN files: the user's own tree with machine tiers added, so that all else in it survives."""

import math
import mimetypes
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from pathlib import Path

from lxml import etree

from unwritten.formats.document import MACHINE_PREFIX
from unwritten.formats.eaf import annotation_text
from unwritten.formats.writing import eaf_tree
from unwritten.formats.writing.contents import Contents, Rendered
from unwritten.formats.writing.eaf_share import make_shareable
from unwritten.formats.writing.eaf_tree import LAST_ID, ROOT, TIMED, place
from unwritten.formats.writing.names import as_url, file_url, relative_url
from unwritten.formats.writing.sheets import Lane, Ruler, Sheet, as_written, lay_out, plan_sheets
from unwritten.formats.writing.stamp import (
    STAMP,
    TierDigest,
    digest_tier,
    edited_tier_error,
    is_machine,
    make_stamp,
    refuse_machine_edits,
)
from unwritten.formats.writing.xml import add, xml_bytes
from unwritten.formats.xml import Element, parse_xml, text_of

_RULER = Ruler(0.0, math.inf, digits=3, point_seconds=0.02)
_ANNOTATOR = "unwritten (machine)"
_MACHINE_TYPE = f"{MACHINE_PREFIX}machine"
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"


def render(contents: Contents) -> Rendered:
    """An ELAN file for each of the user's, and for each medium that has none."""
    rendered = Rendered()
    utterances = contents.utterances_by_recording()
    sheets = plan_sheets(contents, "eaf", ".eaf")
    advance = contents.progress("Making ELAN files", len(sheets))
    for sheet in sheets:
        root = _copy(contents, sheet, sheet.source) if sheet.source else _blank(contents, sheet)
        lanes, problems = lay_out(contents, sheet, utterances, _RULER)
        _add_lanes(root, lanes)
        _property(root, STAMP).text = stamp = make_stamp(_digests(root))
        rendered.stamped[stamp] = as_written(sheet, utterances, lanes)
        rendered.files[sheet.target] = xml_bytes(
            root if contents.pseudonyms else root.getroottree()
        )
        rendered.problems.extend(problems)
        advance(1)
    return rendered


def read_stamp(path: Path) -> tuple[str, list[TierDigest]]:
    """The file's stamp, if it has one, and its tiers as they are now."""
    root = parse_xml(path, ROOT).getroot()
    return _stamp(root), list(_digests(root))


def _stamp(root: Element) -> str:
    return " ".join(text_of(root.find(f"{{*}}HEADER/{{*}}PROPERTY[@NAME='{STAMP}']")).split())


def _read_unedited(path: Path, imported: Collection[str]) -> Element:
    root = parse_xml(path, ROOT).getroot()
    refuse_machine_edits(path, _digests(root), _stamp(root), imported)
    return root


def _digests(root: Element) -> Iterator[TierDigest]:
    # ELAN renumbers time slots whenever it saves, so only their values count.
    slots = root.iterfind("{*}TIME_ORDER/{*}TIME_SLOT")
    times = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE", "").lstrip("0") for slot in slots}
    for tier in root.iterfind("{*}TIER"):
        yield digest_tier(
            tier.get("TIER_ID", ""),
            (
                (
                    times.get(annotation.get("TIME_SLOT_REF1"), ""),
                    times.get(annotation.get("TIME_SLOT_REF2"), ""),
                    annotation_text(annotation),
                )
                for annotation in eaf_tree.annotations(tier)
            ),
        )


def _copy(contents: Contents, sheet: Sheet, path: Path) -> Element:
    """The user's file without the machine tiers of an earlier export."""
    root = _read_unedited(path, contents.imported)
    machine = [tier for tier in root.iterfind("{*}TIER") if is_machine(tier.get("TIER_ID", ""))]
    _refuse_dependants(path, root, machine)
    if contents.pseudonyms:
        make_shareable(root, path, sheet, contents.pseudonyms)
    eaf_tree.remove(root, [tier for tier in machine if tier.getparent() is not None])
    return root


def _refuse_dependants(path: Path, root: Element, machine: Sequence[Element]) -> None:
    linked = {id_ for link in eaf_tree.links(root) for id_ in eaf_tree.linked_ids(link)}
    child_of = {
        tier.get("PARENT_REF"): tier.get("TIER_ID")
        for tier in root.iterfind("{*}TIER")
        if tier not in machine
    }
    for tier in machine:
        name = tier.get("TIER_ID", "")
        if name in child_of:
            raise edited_tier_error(path, name, f"is the parent of your tier {child_of[name]!r}")
        if any(a.get("ANNOTATION_ID") in linked for a in eaf_tree.annotations(tier)):
            raise edited_tier_error(path, name, "has annotations that you have linked to")


def _blank(contents: Contents, sheet: Sheet) -> Element:
    root = etree.Element(ROOT, AUTHOR="", DATE=contents.created, FORMAT="3.0", VERSION="3.0")
    root.set(_SCHEMA, "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    medium = sheet.parts[0][0].path
    relative: str | None
    if contents.pseudonyms:
        url = relative = as_url(f"./{contents.pseudonyms.file(medium.name)}")
    else:
        url, relative = (
            file_url(medium),
            relative_url(medium, contents.folder / sheet.target.parent),
        )
    # ELAN draws a waveform for this one type alone, which systems know by several names.
    wave = medium.suffix.lower() == ".wav"
    kind = "audio/x-wav" if wave else mimetypes.guess_type(f"x{medium.suffix}")[0] or "audio/*"
    header = add(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    add(header, "MEDIA_DESCRIPTOR", MEDIA_URL=url, MIME_TYPE=kind, RELATIVE_MEDIA_URL=relative)
    etree.indent(root, eaf_tree.INDENT)
    return root


def _section(root: Element, tag: str, **key: str) -> Element:
    """The top-level element with this tag and these attributes, which is made if it is missing."""
    for found in root.iterchildren(f"{{*}}{tag}"):
        if all(found.get(name) == value for name, value in key.items()):
            return found
    return place(root, add(root, tag, **key))


def _property(root: Element, name: str) -> Element:
    header = _section(root, "HEADER")
    found = header.find(f"{{*}}PROPERTY[@NAME='{name}']")
    return eaf_tree.indented(add(header, "PROPERTY", NAME=name)) if found is None else found


def _highest(root: Element, attribute: str, prefix: str) -> int:
    ids = (element.get(attribute, "") for element in root.iterfind(f".//*[@{attribute}]"))
    return max((int(id_[len(prefix) :]) for id_ in ids if _numbered(id_, prefix)), default=0)


def _numbered(id_: str, prefix: str) -> bool:
    return re.fullmatch(f"{prefix}[0-9]{{1,9}}", id_) is not None


def _add_lanes(root: Element, lanes: Sequence[Lane]) -> None:
    """Each is a top-level tier of a time-alignable type, with time slots of its own."""
    order = _section(root, "TIME_ORDER")
    # ELAN numbers new annotations from this property, which files often have too low.
    last_used = _property(root, LAST_ID)
    last = _highest(root, "ANNOTATION_ID", "a")
    if _numbered(declared := text_of(last_used).strip(), ""):
        last = max(last, int(declared))
    slot_numbers = count(_highest(order, "TIME_SLOT_ID", "ts") + 1)
    slots = []
    for lane in lanes:
        tier = _add_tier(root, lane)
        for span in lane.spans:
            last += 1
            first, second = f"ts{next(slot_numbers)}", f"ts{next(slot_numbers)}"
            slots += [(round(span.start * 1000), first), (round(span.end * 1000), second)]
            annotation = add(
                add(tier, "ANNOTATION"),
                TIMED,
                ANNOTATION_ID=f"a{last}",
                TIME_SLOT_REF1=first,
                TIME_SLOT_REF2=second,
            )
            add(annotation, "ANNOTATION_VALUE", span.label)
        place(root, tier)
    last_used.text = str(last)
    eaf_tree.merge_slots(order, slots)


def _add_tier(root: Element, lane: Lane) -> Element:
    machine = is_machine(lane.kind)
    kind = _MACHINE_TYPE if machine else lane.kind.partition("_")[0]
    linguistic_type = _section(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=kind)
    linguistic_type.set("GRAPHIC_REFERENCES", "false")
    linguistic_type.set("TIME_ALIGNABLE", "true")
    if lane.language:
        _section(root, "LANGUAGE", LANG_ID=lane.language)
    return add(
        root,
        "TIER",
        TIER_ID=lane.name,
        LINGUISTIC_TYPE_REF=kind,
        PARTICIPANT=lane.speaker,
        ANNOTATOR=_ANNOTATOR if machine else None,
        LANG_REF=lane.language,
    )
