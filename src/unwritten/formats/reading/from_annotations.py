"""Annotation files: each is paired with its medium and gives it utterances."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from unwritten.corpus import Source
from unwritten.errors import InputError
from unwritten.formats.document import Document, MediaLink
from unwritten.formats.reading.files import is_medium, is_video
from unwritten.formats.reading.findings import ALL, Findings, Medium, Pairing, Segment
from unwritten.formats.reading.pairing import (
    MediaFinder,
    best_first,
    exact,
    is_one_recording,
    spellings,
    split_language,
)
from unwritten.formats.reading.roles import read_tiers
from unwritten.formats.reading.segments import (
    exclusions_of,
    merge,
    segments_of,
    shifted,
    without_excluded,
)
from unwritten.formats.reading.settings import AUTO

RICHEST_FIRST = ("eaf", "flextext", "pangloss", "toolbox", "textgrid", "vtt", "srt")
"""Where several files annotate one recording, the first gives the utterances."""

_SAYMORE_ENDING = ".annotations.eaf"


@dataclass(frozen=True, slots=True)
class _Match:
    offsets: dict[Path, float]
    """The medium to use, then other media of the same event, each with its own offset."""
    guessed: bool = False


def _offset_for(medium: Path, links: Sequence[MediaLink]) -> float:
    """A medium that was renamed keeps the offset of the link that is most like it."""

    def likeness(link: MediaLink) -> tuple[bool, bool]:
        named = PurePosixPath(spellings(link.urls[0])[-1])
        return named.name == medium.name, is_video(named) == is_video(medium)

    return max(links, key=likeness).offset if links else 0.0


class _Matcher:
    def __init__(self, document: Document, findings: Findings, finder: MediaFinder) -> None:
        self._document, self._path = document, document.path
        self._findings, self._finder = findings, finder
        self.namesakes: list[Path] = []

    def _free(self, paths: list[Path]) -> list[Path]:
        """Another folder's medium is not taken if it has its own file of this kind."""
        free = [
            path
            for path in paths
            if path.parent == self._path.parent or not path.with_suffix(self._path.suffix).exists()
        ]
        if free and not is_one_recording(free):
            self.namesakes = free
            return []
        return free

    def _linked(self, link: MediaLink) -> Path | None:
        live = [p for url in link.urls if (p := exact(url, self._path.parent)) and is_medium(p)]
        if live and (live[0] in self._findings.media or live[0].parent == self._path.parent):
            return live[0]
        # In a copied project the absolute link still leads to the old place.
        moved = [p for url in link.urls for p in self._finder.moved(url, self._path)]
        if live:
            moved = [path for path in moved if path.name == live[0].name and _alike(path, live[0])]
        return next(iter(self._free(moved) or live), None)

    def _renamed(self, paths: list[Path], *, guessed: bool = False) -> _Match | None:
        media = self._findings.media
        # The one that is already annotated comes first, so that files for one recording meet.
        paths = sorted(self._free(paths), key=lambda p: not (p in media and media[p].sources))
        offsets = {path: _offset_for(path, self._document.media) for path in paths}
        return _Match(offsets, guessed or any(offsets.values())) if offsets else None

    def _unfitness(self, path: Path) -> tuple[bool, bool]:
        """A file may link a respeaking or an oral translation too, and video as well as sound."""
        known = self._findings.media.get(path)
        return known is not None and known.role not in ("speech", "copy"), is_video(path)

    def match(self, *, by_name: bool) -> _Match | None:
        path, finder = self._path, self._finder
        offsets: dict[Path, float] = {}
        if path.name.endswith(_SAYMORE_ENDING) and (
            own := exact(path.name.removesuffix(_SAYMORE_ENDING), path.parent)
        ):
            offsets[own] = _offset_for(own, self._document.media)
        for link in self._document.media:
            if medium := self._linked(link):
                offsets.setdefault(medium, link.offset)
        if offsets:
            return _Match({p: offsets[p] for p in sorted(offsets, key=self._unfitness)})
        title = self._document.title
        stem = split_language(path.stem)[0]
        return (
            (self._renamed(finder.with_stem(path.stem, path)) if by_name else None)
            or (self._renamed(finder.with_stem(stem, path)) if by_name else None)
            or (self._renamed(finder.with_stem(title, path), guessed=True) if title else None)
            or (self._renamed(finder.of_session(stem, path), guessed=True) if by_name else None)
        )


def _alike(one: Path, other: Path) -> bool:
    return one.exists() and one.stat().st_size == other.stat().st_size


def _pair(
    document: Document, findings: Findings, finder: MediaFinder, *, alone: bool, timed: bool
) -> tuple[Medium, float] | None:
    """The document's medium and offset. `alone` says that the file holds no other text."""
    path, name = document.path, findings.files.name(document.path)
    setting = findings.settings.file(name)
    mend = f'Name its medium in corpus.toml: [files."{name}"] media = "..."'
    matcher = _Matcher(document, findings, finder)
    if setting.media not in (AUTO, ""):
        chosen = exact(setting.media, findings.files.root) or exact(setting.media, path.parent)
        if chosen is None:
            raise InputError(
                f'{findings.settings.path}: [files."{name}"]: there is no {setting.media}. '
                f'Give its path within {findings.files.root}, or "{AUTO}".'
            )
        others = (found.offsets if (found := matcher.match(by_name=alone)) else {}).items()
        linked = dict(others) if chosen in dict(others) else {}
        match = _Match({chosen: _offset_for(chosen, document.media)} | linked)
    elif not setting.media:
        return None
    elif document.format == "toolbox" and len(document.media) > 1:
        findings.report(path, "one text names several sound files, so only its text is used")
        return None
    elif found := matcher.match(by_name=alone):
        match = found
    else:
        if matcher.namesakes:
            listed = ", ".join(map(findings.files.name, matcher.namesakes[:3]))
            findings.report(path, f"its medium could be any of {listed}. {mend}")
        elif document.media or timed:
            links = (PurePosixPath(spellings(link.urls[0])[-1]).name for link in document.media)
            wanted = " or ".join(links) or "of the same name"
            findings.report(path, f"found no medium {wanted}, so only its text is used. {mend}")
        findings.pairings.append(Pairing(name, None))
        return None
    (first, offset), *rest = match.offsets.items()
    medium, shift = findings.medium(first).in_use()
    for other, other_offset in rest:
        findings.medium(other).become_copy(medium, offset + shift - other_offset)
    offset = offset + shift if setting.offset is None else setting.offset
    if match.guessed and (rest or offset):
        doubt = f"and not {findings.files.name(rest[0][0])}" if rest else f"at {offset:g} s"
        findings.report(path, f"paired by name with {medium.name} {doubt}. If wrong: {mend}")
    findings.pairings.append(Pairing(name, medium.name, offset, match.guessed))
    return medium, offset


def _on_medium(segments: Sequence[Segment], offset: float) -> list[Segment]:
    return [
        replace(s, start=round(max(0.0, s.start + offset), 6), end=round(s.end + offset, 6))
        for s in segments
        if s.end is not None and s.end + offset > 0
    ]


def add_documents(documents: Sequence[Document], findings: Findings, finder: MediaFinder) -> None:
    """Adds the texts of one annotation file."""
    for document in documents:
        path, name = document.path, findings.files.name(document.path)
        findings.problems += (replace(problem, file=name) for problem in document.problems)
        if document.format in ("srt", "vtt") and (language := split_language(path.stem)[1]):
            tiers = (replace(t, language=t.language or language) for t in document.tiers)
            document = replace(document, tiers=tuple(tiers))
        read = read_tiers(document, name, findings)
        segments = segments_of(read, document.format)
        for segment in segments:
            segment.file = name
        untimed = [segment for segment in segments if segment.is_whole]
        timed = len(untimed) < len(segments)
        paired = _pair(document, findings, finder, alone=len(documents) == 1, timed=timed)
        holes = exclusions_of(read, document.format)
        if ALL in holes:
            findings.report(path, "an exclusion has no start and end, so it covers everything")
        if paired is None:
            findings.without_audio += without_excluded(segments, holes)
            if holes:
                findings.report(path, "its exclusions apply to no recording until it has a medium")
            continue
        medium, offset = paired
        private = tuple(r.tier.name for r in read if r.role in ("private", "exclude"))
        medium.sources.append(Source(path, document.format, offset, private))
        medium.excluded += (shifted(hole, offset) for hole in holes)
        if medium.cut_by_table:
            continue
        if timed:
            medium.segments = [segment for segment in medium.segments if not segment.is_whole]
            merge(medium.segments, _on_medium(segments, offset))
        elif len(untimed) == 1 and not medium.segments:
            medium.segments, untimed = untimed, []
        if untimed and len(medium.sources) == 1:
            findings.without_audio += untimed
            message = f"{len(untimed)} sentences have no times, so are not tied to {medium.name}"
            findings.report(path, message)


def hold_back_medium(path: Path, findings: Findings, finder: MediaFinder) -> None:
    """In a corpus with tiers of exclusions, an unreadable file may hold some."""
    for found in best_first(finder.of_session(path.stem, path)):
        if found in findings.media:
            findings.media[found].excluded.append(ALL)
            name = findings.files.name(path)
            findings.report(found, f"left out until {name} can be read: it may mark exclusions")
