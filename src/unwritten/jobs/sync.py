"""Keeps a project true to its corpus: to new exclusions above all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from unwritten.corpus import Corpus, Recording
from unwritten.corpus.timeline import subtract
from unwritten.errors import InputError
from unwritten.formats.read_corpus import read_corpus
from unwritten.formats.reading.files import SETTINGS_FILE
from unwritten.formats.reading.settings import read_settings
from unwritten.project import Project
from unwritten.project.cache import PROJECTIONS, Cache
from unwritten.project.store import REPORT


@contextmanager
def open_project(work: Path | str) -> Iterator[Project]:
    """Opens a project for its results, less all that comes from audio excluded since."""
    with Project(work) as project:
        stored = project.corpus()
        try:
            corpus = read_corpus(stored.path, project.folder) if stored.path.exists() else None
        except InputError:
            if _excludes_unseen(project, stored):
                raise
        else:
            if corpus is not None:
                follow_corpus(project, corpus)
            elif _excludes_unseen(project, stored):
                raise InputError(
                    f"{project.folder / SETTINGS_FILE} has new exclusions, and the corpus that "
                    f"they apply to is no longer at {stored.path}. Run discover on its new place."
                )
        yield project


def _excludes_unseen(project: Project, stored: Corpus) -> bool:
    """Whether corpus.toml keeps back anything that the stored results do not."""
    settings = read_settings(project.folder)
    for recording in stored.recordings:
        for section in settings.sections_for(recording.id.partition("#")[0]):
            setting = settings.recordings[section]
            if setting.exclude is True or subtract(setting.excluded_spans(), recording.excluded):
                return True
    private = {name for name, tier in settings.tiers.items() if tier.role in ("private", "exclude")}
    return not private <= {n for r in stored.recordings for s in r.sources for n in s.private_tiers}


def follow_corpus(project: Project, corpus: Corpus) -> None:
    """Purges what came from newly excluded audio, and notes tiers that have become private."""
    current = {(recording.path, recording.channel): recording for recording in corpus.recordings}
    by_path = {recording.path: recording for recording in corpus.recordings}
    withheld = set(corpus.withheld)
    forgotten, refreshed = [], []
    for old in project.recordings():
        new = current.get((old.path, old.channel)) or by_path.get(old.path)
        if old.path in withheld or (new and subtract(new.excluded, old.excluded)):
            forgotten.append(old)
        elif new and new.sources != old.sources:
            refreshed.append(replace(old, sources=new.sources))
    cache = Cache(project.folder)
    if forgotten:
        # Files first: were this cut short, the database would still call for the purge.
        (project.folder / REPORT).unlink(missing_ok=True)
        cache.purge([PROJECTIONS, *(r.fingerprint for r in forgotten if r.fingerprint)])
    if forgotten or refreshed:
        with project.transaction():
            project.save_recordings(refreshed)
            _forget(project, forgotten)


def _forget(project: Project, recordings: Sequence[Recording]) -> None:
    if recordings:
        project.remove_recordings([recording.id for recording in recordings])
        project.remove_models()
        project.mark_all_stale()  # Every model has heard that audio.
        words = project.tier("words")
        counts = Counter(span.label for spans in words.values() for span in spans)
        project.save_lexicon(
            replace(
                entry,
                count=counts[entry.id],
                examples=tuple(e for e in entry.examples if e.utterance in words),
                # They may come from the translations of what is now excluded.
                glosses=(),
            )
            for entry in project.lexicon()
            if counts[entry.id] > 1
        )


def register(project: Project, corpus: Corpus) -> None:
    """Saves a corpus that has been heard. Recordings that it does not cover keep their results."""
    by_id = {recording.id: recording for recording in corpus.recordings}
    paths = {recording.path for recording in corpus.recordings}
    sounds = {recording.fingerprint for recording in corpus.recordings}
    outdated = []
    for old in project.recordings():
        if (new := by_id.get(old.id)) is None:
            # The same sound under a new name, or with its channels split otherwise.
            if old.path in paths or (old.fingerprint in sounds and not old.path.exists()):
                outdated.append(old.id)
        elif (new.fingerprint, new.channel) != (old.fingerprint, old.channel):
            if old.path != new.path and old.path.exists():
                raise _other_corpus(project, f"a recording {old.id} ({old.path})")
            outdated.append(old.id)
    project.remove_recordings(outdated)
    ids = {utterance.id for utterance in corpus.utterances}
    for utterance in project.utterances():
        if utterance.id in ids and utterance.recording not in by_id:
            if any(r.id == utterance.recording and r.path.exists() for r in project.recordings()):
                raise _other_corpus(project, f"an utterance {utterance.id} ({utterance.recording})")
            project.remove_recordings([utterance.recording or ""])
    project.save_corpus(corpus)


def _other_corpus(project: Project, clash: str) -> InputError:
    return InputError(
        f"{project.folder} already holds {clash}, and this corpus has another of that name. "
        "Rename one, or give this corpus a project folder of its own with -o."
    )
