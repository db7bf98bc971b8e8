"""ELAN files, versions 2.x and 3.0. They are read as ELAN reads them, without the schema."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from unwritten.corpus import Problem
from unwritten.errors import InputError
from unwritten.formats.document import Annotation, Document, DocumentTier, MediaLink, unique_names
from unwritten.formats.xml import Element, parse_xml, seconds, text_of


def read_eaf(path: Path) -> Document:
    """Every tier in the file's order. Referring annotations take their parent's times."""
    root = parse_xml(path, "ANNOTATION_DOCUMENT").getroot()
    elements = root.findall("{*}TIER")
    names = unique_names([element.get("TIER_ID", "") for element in elements])
    reader = _TierReader(path, root)
    parents = _parent_positions(path, elements, reader.problems)
    tiers: dict[int, DocumentTier] = {}
    for position in _parents_first(path, names, parents):
        parent = tiers[parents[position]] if position in parents else None
        tiers[position] = reader.read(elements[position], names[position], parent)
    return Document(
        path,
        "eaf",
        tuple(tiers[position] for position in range(len(elements))),
        tuple(_media(path, root)),
        problems=tuple(reader.problems),
    )


def _media(path: Path, root: Element) -> Iterable[MediaLink]:
    for medium in root.iterfind("{*}HEADER/{*}MEDIA_DESCRIPTOR"):
        urls = tuple(filter(None, (medium.get("RELATIVE_MEDIA_URL"), medium.get("MEDIA_URL"))))
        if urls:
            yield MediaLink(urls, seconds(path, medium, "TIME_ORIGIN", per_second=1000) or 0.0)
    # Before version 2.1 the one medium was an attribute of the header.
    for header in root.iterfind("{*}HEADER"):
        if url := header.get("MEDIA_FILE"):
            yield MediaLink((url,))


def _parent_positions(
    path: Path, tiers: Sequence[Element], problems: list[Problem]
) -> dict[int, int]:
    first: dict[str | None, int] = {}
    for position, tier in enumerate(tiers):
        first.setdefault(tier.get("TIER_ID"), position)
    parents = {}
    for position, tier in enumerate(tiers):
        if not (name := tier.get("PARENT_REF")):
            continue
        if name in first:
            parents[position] = first[name]
        else:
            message = f"the parent tier {name!r} of {tier.get('TIER_ID')!r} is not in the file"
            problems.append(Problem(str(path), message, f"line {tier.sourceline}"))
    return parents


def _parents_first(path: Path, names: Sequence[str], parents: dict[int, int]) -> list[int]:
    graph = {tier: [parents[tier]] if tier in parents else [] for tier in range(len(names))}
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        raise InputError(
            f"{path}: tier {names[error.args[1][0]]!r}: is its own ancestor. Mend its PARENT_REF."
        ) from error


class _TierReader:
    """Reads tiers, parents first, keeping the times that later tiers depend on."""

    def __init__(self, path: Path, root: Element) -> None:
        self.problems: list[Problem] = []
        self._path = path
        slots = {
            slot.get("TIME_SLOT_ID", ""): seconds(path, slot, "TIME_VALUE", per_second=1000)
            for slot in root.iterfind("{*}TIME_ORDER/{*}TIME_SLOT")
        }
        self._given = {slot: time for slot, time in slots.items() if time is not None}
        self._times = dict(self._given)
        self._by_order = _spread(list(slots), self._given)
        self._by_id: dict[str, Annotation] = {}

    def read(self, tier: Element, name: str, parent: DocumentTier | None) -> DocumentTier:
        timed = self._timed(tier.findall("{*}ANNOTATION/{*}ALIGNABLE_ANNOTATION"), name)
        if parent is not None:
            timed = _with_parents(timed, parent)
        referring = self._referring(tier.findall("{*}ANNOTATION/{*}REF_ANNOTATION"), name, parent)
        annotations = timed + referring
        if all(annotation.start is not None for annotation in annotations):
            annotations.sort(key=lambda annotation: annotation.start or 0.0)
        self._by_id.update((annotation.id, annotation) for annotation in annotations)
        speaker = tier.get("PARTICIPANT", "")
        return DocumentTier(
            name,
            tuple(annotations),
            parent=parent.name if parent else None,
            kind=tier.get("LINGUISTIC_TYPE_REF", ""),
            # DEFAULT_LOCALE is only the keyboard, and is English on most tiers of any language.
            language=tier.get("LANG_REF") or None,
            speaker=speaker if speaker.strip() else parent.speaker if parent else None,
        )

    def _timed(self, elements: Sequence[Element], tier: str) -> list[Annotation]:
        edges = [(e.get("TIME_SLOT_REF1", ""), e.get("TIME_SLOT_REF2", "")) for e in elements]
        self._estimate(dict(edges))
        annotations = []
        for element, (first, last) in zip(elements, edges, strict=True):
            start, end = (self._times.get(slot, self._by_order.get(slot)) for slot in (first, last))
            if start is None or end is None or end < start:
                cause = "has no time" if start is None or end is None else "ends before it starts"
                self._report(element, tier, f"{cause}. Align it in ELAN")
                start = end = None
            exact = first in self._given and last in self._given
            annotations.append(
                Annotation(_id(element), annotation_text(element), start, end, exact=exact)
            )
        return annotations

    def _estimate(self, following: dict[str, str]) -> None:
        """Spaces slots that have no time evenly along a run of annotations, as ELAN shows them."""
        for first in [slot for slot in following if slot in self._times]:
            run = [first, following.pop(first)]
            while run[-1] not in self._times and run[-1] in following:
                run.append(following.pop(run[-1]))
            self._times.update(_spread(run, self._times))

    def _referring(
        self, elements: Sequence[Element], tier: str, parent: DocumentTier | None
    ) -> list[Annotation]:
        # Merged files can repeat an id, so the parent tier's own annotations come first.
        on_parent = {a.id: a for a in parent.annotations} if parent and elements else {}
        shares = Counter(element.get("ANNOTATION_REF") for element in elements)
        rank = {id_: position for position, id_ in enumerate(on_parent)}
        annotations = []
        for element in _in_sequence(elements):
            reference = element.get("ANNOTATION_REF", "")
            whole = on_parent.get(reference) or self._by_id.get(reference)
            if whole is None:
                self._report(element, tier, f"refers to {reference!r}, which is not in the file")
                annotations.append(Annotation(_id(element), annotation_text(element)))
                continue
            exact = whole.exact and shares[reference] == 1
            annotations.append(
                Annotation(
                    _id(element), annotation_text(element), whole.start, whole.end, whole.id, exact
                )
            )
        return sorted(annotations, key=lambda a: rank.get(a.parent or "", len(rank)))

    def _report(self, element: Element, tier: str, message: str) -> None:
        place = f"line {element.sourceline}, tier {tier!r}"
        self.problems.append(Problem(str(self._path), f"{_id(element)} {message}", place))


def _id(annotation: Element) -> str:
    return annotation.get("ANNOTATION_ID") or f"line{annotation.sourceline}"


def annotation_text(annotation: Element) -> str:
    return text_of(next(annotation.iterchildren("{*}ANNOTATION_VALUE"), None))


def _spread(slots: Sequence[str], times: dict[str, float]) -> dict[str, float]:
    """Evenly spaced times for the slots that have none and lie between two that have."""
    spread: dict[str, float] = {}
    last = None
    for position, slot in enumerate(slots):
        if slot not in times:
            continue
        if last is not None:
            start = times[slots[last]]
            step = (times[slot] - start) / (position - last)
            spread |= {slots[last + n]: start + n * step for n in range(1, position - last)}
        last = position
    return spread


def _in_sequence(elements: Sequence[Element]) -> list[Element]:
    """Parts of a subdivision in the order of their links, which need not be the file's."""
    ids = {_id(element) for element in elements}
    after = {element.get("PREVIOUS_ANNOTATION"): element for element in elements}
    ordered = []
    for element in elements:
        if element.get("PREVIOUS_ANNOTATION") not in ids:
            ordered.append(element)
            while (successor := after.pop(_id(ordered[-1]), None)) is not None:
                ordered.append(successor)
    # Where links are broken, the annotations that they miss are still kept.
    return list(dict.fromkeys([*ordered, *elements]))


def _with_parents(annotations: Sequence[Annotation], parent: DocumentTier) -> list[Annotation]:
    """Timed annotations name no parent: it is the one that holds their middle."""
    spans = sorted(
        (a.start, a.end, a.id)
        for a in parent.annotations
        if a.start is not None and a.end is not None
    )
    placed = []
    for annotation in annotations:
        if annotation.start is not None and annotation.end is not None:
            middle = (annotation.start + annotation.end) / 2
            found = bisect_right(spans, middle, key=lambda span: span[0]) - 1
            if found >= 0 and middle <= spans[found][1]:
                annotation = replace(annotation, parent=spans[found][2])
        placed.append(annotation)
    return placed
