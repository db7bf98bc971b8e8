"""Praat TextGrids: the user's own tiers as Praat reads them, and machine tiers below."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unwritten.corpus import Span
from unwritten.corpus.timeline import touches
from unwritten.formats.document import unique_names
from unwritten.formats.textgrid import open_textgrid, read_textgrid
from unwritten.formats.writing.contents import Contents, Rendered
from unwritten.formats.writing.pseudonyms import Pseudonyms
from unwritten.formats.writing.sheets import Lane, Ruler, Sheet, as_written, lay_out, plan_sheets
from unwritten.formats.writing.stamp import (
    STAMP,
    TierDigest,
    digest_tier,
    is_machine,
    make_stamp,
    refuse_machine_edits,
)

_SHORTEST_GRID_SECONDS = 0.001


@dataclass(frozen=True, slots=True)
class _Tier:
    """A tier as the file has it: with its own extent, and with its empty intervals."""

    name: str
    points: bool
    start: float
    end: float
    spans: Sequence[Span]

    def digest(self) -> TierDigest:
        # A boundary between two empty intervals is an edit too, so these count.
        return digest_tier(
            self.name, ((f"{s.start:.6f}", f"{s.end:.6f}", s.label) for s in self.spans)
        )


def render(contents: Contents) -> Rendered:
    """A TextGrid for each of the user's, and for each medium that has none."""
    rendered = Rendered()
    utterances = contents.utterances_by_recording()
    sheets = plan_sheets(contents, "textgrid", ".TextGrid")
    advance = contents.progress("Making TextGrids", len(sheets))
    for sheet in sheets:
        if sheet.source:
            ruler, tiers = _read_unedited(sheet.source, contents.imported)
            if contents.pseudonyms:
                tiers = list(_shared(tiers, sheet, contents.pseudonyms))
            tiers = [tier for tier in tiers if not is_machine(tier.name)]
        else:
            ends = [u.end or 0.0 for r, _ in sheet.parts for u in utterances[r.id]]
            ends += [recording.duration or _SHORTEST_GRID_SECONDS for recording, _ in sheet.parts]
            ruler, tiers = Ruler(0.0, max(ends)), []
        lanes, problems = lay_out(contents, sheet, utterances, ruler)
        tiers += [_filled(lane, ruler) for lane in lanes]
        stamp = Span(ruler.start, ruler.end, make_stamp(tier.digest() for tier in tiers))
        rendered.stamped[stamp.label] = as_written(sheet, utterances, lanes)
        tiers.append(_Tier(STAMP, False, ruler.start, ruler.end, [stamp]))
        rendered.files[sheet.target] = "\n".join(_lines(ruler, tiers)).encode()
        rendered.problems.extend(problems)
        advance(1)
    return rendered


def read_stamp(path: Path) -> tuple[str, list[TierDigest]]:
    """The file's stamp, if it has one, and its tiers as they are now."""
    return _stamp_and_digests(_read(path)[1])


def _stamp_and_digests(tiers: Sequence[_Tier]) -> tuple[str, list[TierDigest]]:
    stamp = " ".join(span.label for tier in tiers if tier.name == STAMP for span in tier.spans)
    return " ".join(stamp.split()), [tier.digest() for tier in tiers if tier.name != STAMP]


def _read_unedited(path: Path, imported: Collection[str]) -> tuple[Ruler, list[_Tier]]:
    ruler, tiers = _read(path)
    stamp, digests = _stamp_and_digests(tiers)
    refuse_machine_edits(path, digests, stamp, imported)
    return ruler, tiers


def _read(path: Path) -> tuple[Ruler, list[_Tier]]:
    from parselmouth.praat import call

    grid = open_textgrid(path)
    tiers = []
    for number, tier in enumerate(read_textgrid(path).tiers, 1):
        name, extent = call(grid, "Get tier name", number), call(grid, "Extract one tier", number)
        spans = [Span(a.start or 0.0, a.end or 0.0, a.text) for a in tier.annotations]
        tiers.append(_Tier(name, tier.points, extent.xmin, extent.xmax, spans))
    return Ruler(grid.xmin, grid.xmax), tiers


def _shared(tiers: Sequence[_Tier], sheet: Sheet, names: Pseudonyms) -> Iterator[_Tier]:
    holes, private = sheet.holes(), sheet.private_tiers()
    for tier, known_as in zip(tiers, unique_names([tier.name for tier in tiers]), strict=True):
        if private & {tier.name, known_as} or is_machine(tier.name):
            continue
        spans: list[Span] = []
        for span in tier.spans:
            excluded = touches(span.start, span.end, holes)
            label = "" if excluded else names.text(span.label)
            if not (label or tier.points) and spans and not spans[-1].label:
                # Boundaries between blanks would still time each excluded sound.
                spans[-1] = spans[-1]._replace(end=span.end)
            elif not (excluded and tier.points):
                spans.append(span._replace(label=label))
        yield replace(tier, name=names.name(tier.name), spans=spans)


def _filled(lane: Lane, ruler: Ruler) -> _Tier:
    """Praat's intervals leave no gaps."""
    if lane.points:
        return _Tier(lane.name, True, ruler.start, ruler.end, lane.spans)
    spans, time = [], ruler.start
    for span in lane.spans:
        if span.start > time:
            spans.append(Span(time, span.start))
        spans.append(span)
        time = span.end
    if time < ruler.end:
        spans.append(Span(time, ruler.end))
    return _Tier(lane.name, False, ruler.start, ruler.end, spans)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _lines(ruler: Ruler, tiers: Sequence[_Tier]) -> Iterator[str]:
    """Praat's long text format. Praat's own calls take minutes to add hours of units."""
    yield 'File type = "ooTextFile"\nObject class = "TextGrid"\n'
    yield f"xmin = {ruler.start} \nxmax = {ruler.end} \ntiers? <exists> "
    yield f"size = {len(tiers)} \nitem []: "
    for number, tier in enumerate(tiers, 1):
        items = "points" if tier.points else "intervals"
        yield f"    item [{number}]:"
        yield f'        class = "{"TextTier" if tier.points else "IntervalTier"}" '
        yield f"        name = {_quoted(tier.name)} "
        yield f"        xmin = {tier.start} \n        xmax = {tier.end} "
        yield f"        {items}: size = {len(tier.spans)} "
        for index, span in enumerate(tier.spans, 1):
            yield f"        {items} [{index}]:"
            if tier.points:
                yield f"            number = {span.start} "
                yield f"            mark = {_quoted(span.label)} "
            else:
                yield f"            xmin = {span.start} \n            xmax = {span.end} "
                yield f"            text = {_quoted(span.label)} "
    yield ""
