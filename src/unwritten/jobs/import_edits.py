"""`import`: the user's edits to exported ELAN and Praat files, as corrections."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from msgspec.structs import replace

from unwritten.corpus import Example, Problem, Span
from unwritten.corpus.corrections import (
    UNKNOWN,
    WORDS,
    Correction,
    Edge,
    Mark,
    Place,
    Text,
    text_digest,
)
from unwritten.corpus.timeline import touches
from unwritten.errors import InputError
from unwritten.formats.annotations import annotation_format, read_documents
from unwritten.formats.document import MACHINE_PREFIX, Document, DocumentTier
from unwritten.formats.exported import Written, WrittenUtterance, key
from unwritten.formats.writing import eaf, textgrid
from unwritten.formats.writing.sheets import TYPED, UTTERANCES
from unwritten.formats.writing.stamp import IMPORTED, STAMP, is_machine
from unwritten.jobs.correcting import Draft, correcting, user_name
from unwritten.jobs.differences import differences, moved_since
from unwritten.jobs.sync import open_project
from unwritten.project import Project
from unwritten.project.placement import own_text

_FORMATS: dict[str | None, ModuleType] = {"eaf": eaf, "textgrid": textgrid}
_TEXT = re.compile(rf"(?:{MACHINE_PREFIX}{TYPED})?(?:transcription|(translation)(?:_(.+))?)")

_Timed = TypeVar("_Timed", Span, Written)
Exported = tuple[Place, WrittenUtterance]


@dataclass(frozen=True, slots=True)
class Imported:
    """What was found in the files."""

    corrections: dict[Path, int]
    """How many new ones each file gave."""
    repeated: int
    """Edits that had been imported before."""
    problems: tuple[Problem, ...]


def import_edits(
    work: Path | str, files: Path | str | Sequence[Path | str], *, who: str | None = None
) -> Imported:
    """Compares each file with the export that it came from, and saves what differs.

    `files` are ELAN or Praat files, or folders of them, and are only read. The corrections from
    each are one action by `who`, which `review` can undo. Raises `InputError`, and then saves
    nothing, if any file is no export of this project.
    """
    paths = _files([files] if isinstance(files, Path | str) else files)
    problems: list[Problem] = []
    with open_project(work) as project:
        read = {path: _read(project, path, problems) for path in paths}
        counts, repeated = dict.fromkeys(paths, 0), 0
        with project.transaction():
            guesses = project.guesses()
            for path, (found, _) in read.items():
                if found:
                    with correcting(project, who or user_name(), "import", guesses) as draft:
                        counts[path], again = _add(draft, found, path, problems)
                        repeated += again
            troubled = {problem.file for problem in problems}
            taken = (d for path in paths if str(path) not in troubled for d in read[path][1])
            project.set_fact(IMPORTED, sorted({*(project.fact(IMPORTED, list[str]) or ()), *taken}))
    return Imported(counts, repeated, tuple(problems))


def _files(names: Sequence[Path | str]) -> list[Path]:
    paths = []
    for path in map(Path, names):
        if path.is_dir():
            inside = (p for p in sorted(path.rglob("[!.]*")) if p.suffix[1:].lower() in _FORMATS)
            if not (found := list(filter(Path.is_file, inside))):
                raise InputError(f"{path} holds no ELAN or Praat file. Give an export's folder.")
            paths += found
        elif not path.exists():
            raise InputError(
                f"{path} does not exist. Give an ELAN or Praat file that was exported."
            )
        elif annotation_format(path) not in _FORMATS:
            raise InputError(
                f"{path} is no ELAN or Praat file, and only edits to those can be imported. Export "
                "with --format eaf or textgrid, or correct with: unwritten review"
            )
        else:
            paths.append(path)
    if not paths:
        raise InputError("Give the ELAN or Praat files to import, or their folder.")
    return list(dict.fromkeys(paths))


def _read(
    project: Project, path: Path, problems: list[Problem]
) -> tuple[list[Correction], list[str]]:
    """A file's edits, and the digests of the edited tiers that they were read from."""
    stamp, digests = _FORMATS[annotation_format(path)].read_stamp(path)
    if not stamp:
        raise InputError(
            f"{path}: has no {STAMP}, so edits cannot be told from old guesses. Import a file "
            "that unwritten export wrote, and leave that tier or property in it."
        )
    exported = [(at, WrittenUtterance.from_bytes(data)) for at, data in project.log.exported(stamp)]
    if not exported:
        raise InputError(
            f"{path}: {STAMP}: matches no export that {project.folder} has a record of. Give the "
            "project that the file came from, or export again and edit the new file."
        )
    edited = {tier.name: tier.digest for tier in digests if tier.digest not in stamp.split()}
    if not edited:
        return [], []
    (document,) = read_documents(path)
    if document.format == "textgrid" and document.problems:
        raise InputError(str(document.problems[0]))  # Every misread letter would pass for an edit.
    problems += document.problems
    found, taken = list[Correction](), []
    for tier in document.tiers:
        homes = [(place, one) for place, one in exported if tier.name in one.tiers]
        if tier.name not in edited:
            continue
        if homes and homes[0][1].tiers[tier.name].kind != UTTERANCES:
            found += _tier_edits(tier, homes, document, problems)
            taken.append(edited[tier.name])
        elif homes or is_machine(tier.name):
            cause = "utterances come from the corpus" if homes else "the export had no such tier"
            problems.append(Problem(str(path), f"not imported: {cause}", f"tier {tier.name!r}"))
    return found, taken


def _tier_edits(
    tier: DocumentTier, homes: Sequence[Exported], document: Document, problems: list[Problem]
) -> Iterator[Correction]:
    # An annotation with no text is a pause in Praat, and in ELAN one that has yet to be named.
    nameless = UNKNOWN if document.format == "eaf" else ""
    spans = [
        Span(a.start, a.end, " ".join(a.text.split()))
        for a in tier.annotations
        if a.start is not None and a.end is not None
    ]
    # An annotation that has lost its time is reported by the reader. It was not deleted.
    if len(spans) < len(tier.annotations):
        return
    now = set(map(key, spans))
    before = {key(span) for _, one in homes for span in one.tiers[tier.name].spans}
    extents = [Span(at.start - one.offset, at.end - one.offset) for at, one in homes]
    new, astray = defaultdict(list), []
    for span in (span for span in spans if key(span) not in before):
        near = (n for n, extent in enumerate(extents) if touches(span.start, span.end, [extent]))
        had_any = {n: bool(homes[n][1].tiers[tier.name].spans) for n in near}
        if had_any:
            new[max(had_any, key=lambda n: (extents[n].overlap(span), had_any[n]))].append(span)
        elif span.label:
            astray.append(span)
    if astray:
        message = (
            f"not imported: {len(astray)} annotations lie in no utterance or in excluded speech, "
            f"the first at {astray[0].start:g} s"
        )
        problems.append(Problem(str(document.path), message, f"tier {tier.name!r}"))
    for number, (place, one) in enumerate(homes):
        written = one.tiers[tier.name]
        gone = [span for span in written.spans if key(span) not in now]
        if text := _TEXT.fullmatch(written.kind):
            typed = " ".join(span.label for span in new[number] if span.label)
            if text_digest(typed) not in ([s.digest for s in gone] or [text_digest("")]):
                yield Correction(place, Text(text[1] and (text[2] or "und"), typed, 0))
            continue
        named = [span._replace(label=span.label or nameless) for span in new[number]]
        if gone or any(span.label for span in named):
            same = [span for span in written.spans if key(span) in now]
            yield from differences(
                place,
                written.kind.removeprefix(MACHINE_PREFIX),
                _shifted(gone, one.offset),
                _shifted(named, one.offset),
                _shifted(same, one.offset),
            )


def _shifted(spans: Sequence[_Timed], offset: float) -> list[_Timed]:
    return [
        s._replace(start=round(s.start + offset, 6), end=round(s.end + offset, 6)) for s in spans
    ]


def _add(
    draft: Draft, found: Sequence[Correction], path: Path, problems: list[Problem]
) -> tuple[int, int]:
    """Says how many were new, and how many were not."""
    homes, counts = draft.overlay.guesses.homes, Counter[str]()
    earlier = {_gist(correction) for correction in draft.project.log.corrections()}
    for correction in found:
        place, change, _ = correction
        home = homes.find(place)
        if _gist(correction) in earlier:
            counts["repeated"] += 1
            continue
        if home and touches(place.start, place.end, homes.recording(home.utterance).excluded):
            counts["excluded"] += 1
            continue
        if home and isinstance(change, Text):
            change = replace(change, was=text_digest(own_text(home.utterance, change.language)))
        if home and isinstance(change, Edge):
            since = draft.overlay.edits.get(change.tier, {}).get(home.utterance.id, ())
            draft.corrections += moved_since(place, change, since)
        draft.corrections.append(Correction(place, change))
        counts["new"] += 1
        named = isinstance(change, Mark) and change.tier == WORDS and change.label
        if home and home.fits and named and named != UNKNOWN:
            with suppress(InputError):  # Far outside its utterance, it is only a label.
                draft.name(Example(home.utterance.id, place.start, place.end), named)
    if counts["excluded"]:
        message = f"not imported: {counts['excluded']} edits touch excluded speech"
        problems.append(Problem(str(path), message))
    return counts["new"], counts["repeated"]


def _gist(correction: Correction) -> object:
    place, change, _ = correction
    change = replace(change, was=0) if isinstance(change, Text) else change
    return place.sound, place.channel, place.start, place.end, change
