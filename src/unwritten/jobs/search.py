"""`search`: where a clip, a spelling or a translation word is spoken."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from unwritten.corpus import Corpus, Example, Problem, Span
from unwritten.defaults import DEFAULT_ENCODER, DEFAULT_HITS
from unwritten.errors import InputError
from unwritten.formats.writing.contents import Contents
from unwritten.formats.writing.output import write_files
from unwritten.formats.writing.stamp import IMPORTED, refuse_edited_files
from unwritten.formats.writing.tsv import table_bytes
from unwritten.jobs.clip_queries import clip_at, clip_frames, read_clip
from unwritten.jobs.entry_queries import chosen_entry, sharpened
from unwritten.jobs.indexing import Archive, open_archive
from unwritten.jobs.inputs import input_files
from unwritten.jobs.newcomers import take_in_newcomers
from unwritten.jobs.sync import open_project
from unwritten.jobs.word_queries import Query, text_query, translation_query
from unwritten.parallel import cluster, one_thread_each
from unwritten.progress import Progress, silent
from unwritten.project import Project
from unwritten.project.cache import Cache
from unwritten.project.overlay import Overlay
from unwritten.speech.features import Cepstra, Extractor
from unwritten.terms.index import LEAST_CANDIDATES, without_overlaps

FORMATS = ("tsv", "eaf", "clips")
MOST_HITS = 10_000

# A match by sound alone ranks below a place that a tier is fairly sure of.
_TRUST_IN_SOUND = 0.7


class Hit(NamedTuple):
    utterance: str
    recording: str
    start: float
    end: float
    score: float
    """Up to 1. A ranking, not a probability."""


@dataclass(frozen=True, slots=True)
class Hits:
    hits: list[Hit]
    """The best first."""
    files: tuple[Path, ...]
    problems: tuple[Problem, ...]
    entry: str | None = None
    """The entry whose confirmed and rejected examples sharpened the search."""


def search(
    work: Path | str,
    *,
    clip: Path | str | Sequence[Path | str | Example] = (),
    text: str | None = None,
    translation: str | None = None,
    entry: str | None = None,
    top: int = DEFAULT_HITS,
    output: Path | str | None = None,
    format: Literal["tsv", "eaf", "clips"] = "tsv",
    force: bool = False,
    features: Literal["encoder", "mfcc"] | None = None,
    encoder: str | None = None,
    jobs: int | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Hits:
    """Searches the project's recordings by one of `clip`, `text` and `translation`.

    `clip` is `FILE[@START-END]`, or several of one word. `entry` is the id of an entry to search
    for, alone or beside those: its confirmed examples join the query, and its rejected ones are
    left out. By default it is the one that a person has confirmed at the clip, spelled or glossed
    so. With `output`, the hits are also written into that folder in `format`. The first search
    makes the index. Raises `InputError`.
    """
    names = [clip] if isinstance(clip, Path | str) else clip
    kinds = sum([bool(names), text is not None, translation is not None])
    if kinds > 1 or not (kinds or entry):
        raise InputError("Give one of --clip, --text and --translation, or an --entry.")
    if not 1 <= top <= MOST_HITS:
        raise InputError(f"--top is {top}. Give a number from 1 to {MOST_HITS:,}.")
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    with open_project(work) as project, cluster(scheduler, progress), one_thread_each():

        @cache
        def extractor() -> Extractor:
            from unwritten.jobs.listening import choose_extractor

            kind = features or ("encoder" if encoder else _features_in_use(project))
            return choose_extractor(kind, encoder or DEFAULT_ENCODER, device)

        problems = list(take_in_newcomers(project, extractor, jobs, progress))
        corpus = project.corpus()

        @cache
        def archive() -> Archive:
            opened, skipped = open_archive(
                corpus,
                Cache(project.folder),
                extractor,
                features_given=bool(features or encoder),
                jobs=jobs,
                progress=progress,
            )
            problems.extend(skipped)
            return opened

        clips = [
            clip_at(name, corpus) if isinstance(name, Example) else read_clip(str(name), corpus)
            for name in names
        ]
        overlay = project.overlay() or (Overlay(project.guesses(), ()) if entry else None)
        if overlay:
            entry = chosen_entry(overlay, entry, clips, text, translation)
        query = None
        # A word that a person has spelled or glossed is found whether or not a method knows it.
        with suppress(*[InputError] if overlay and entry and overlay.tokens(entry) else []):
            if text is not None:
                query = text_query(text, project, corpus, archive)
            elif translation is not None:
                query = translation_query(translation, project, corpus, archive)
        if clips:
            query = Query(clip_frames(clips, archive(), extractor))
        if overlay and entry:
            query = sharpened(query, overlay, entry, archive())
        assert query is not None
        hits, files = ranked_hits(query, archive(), top), {}
        if output:
            label = text or translation or entry or "hit"
            files = _files(hits, label, format, project, corpus, Path(output).resolve())
            write_files(files, force=force, inputs=input_files(corpus, project.folder, files))
    return Hits(hits, tuple(files), tuple(problems), entry)


def _features_in_use(project: Project) -> str:
    """A project that was made with no encoder is searched with none."""
    used = {result.settings.get("features") for result in project.results()} - {None, "plp"}
    return "mfcc" if used == {Cepstra.name} else "encoder"


def ranked_hits(query: Query, archive: Archive, top: int) -> list[Hit]:
    first, last, score = archive.index.find(query.frames, max(LEAST_CANDIDATES, 3 * top))
    if query.known:
        surest = sorted(query.known, key=lambda known: -known.sureness)[:top]
        starts, ends, sureness = map(np.array, zip(*surest, strict=True))
        score, middles = _TRUST_IN_SOUND * score.clip(0), (first + last) // 2
        heard = [score[(middles >= a) & (middles < b)].max(initial=0) for a, b, _ in surest]
        first, last = np.append(starts, first), np.append(ends, last)
        score = np.append(1 - (1 - sureness) * (1 - np.array(heard)), score)
        kept = without_overlaps(first, last, np.argsort(-score, kind="stable"))
        first, last, score = first[kept], last[kept], score[kept]
    if query.dismissed:
        starts, ends = np.array(query.dismissed).T
        shared = np.minimum(last[:, None], ends) - np.maximum(first[:, None], starts)
        shorter = np.minimum((last - first)[:, None], ends - starts)
        wanted = ~(2 * shared > shorter).any(axis=1)
        first, last, score = first[wanted], last[wanted], score[wanted]
    places = map(archive.place, first[:top].tolist(), last[:top].tolist())
    return [
        Hit(u.id, u.recording or "", span.start, span.end, round(min(1.0, own), 4))
        for (u, span), own in zip(places, score.tolist(), strict=False)
    ]


def _files(
    hits: Sequence[Hit], label: str, format: str, project: Project, corpus: Corpus, folder: Path
) -> dict[Path, bytes]:
    if format == "eaf":
        from unwritten.formats.writing import eaf

        tier, part = defaultdict(list), corpus.only({hit.recording for hit in hits})
        for hit in sorted(hits):
            tier[hit.utterance].append(Span(hit.start, hit.end, label, hit.score))
        created = max(result.created for result in project.results())
        imported = project.fact(IMPORTED, list[str]) or ()
        contents = Contents(part, {"search": tier}, (), project.uuid, created, folder)
        rendered = eaf.render(replace(contents, imported=imported))
        files = {folder / path: data for path, data in rendered.files.items()}
        refuse_edited_files(filter(Path.exists, files), eaf.read_stamp, imported)
        return files
    if format == "tsv":
        return {folder / "hits.tsv": table_bytes(Hit._fields, hits)}
    from unwritten.speech.clips import cut_clips, encode_clip

    names = {Example(h.utterance, h.start, h.end): f"{n:04d}.wav" for n, h in enumerate(hits, 1)}
    clips = {names[place]: encode_clip(clip, "wav") for place, clip in cut_clips(corpus, names)}
    rows = (
        (*hit, name if name in clips else None)
        for hit, name in zip(hits, names.values(), strict=True)
    )
    table = {"hits.tsv": table_bytes((*Hit._fields, "clip"), rows)}
    return {folder / name: data for name, data in (table | clips).items()}
