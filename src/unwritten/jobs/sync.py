"""Keeps a project true to its corpus: to new exclusions above all."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

import numpy as np

from unwritten.corpus import Corpus
from unwritten.errors import InputError
from unwritten.formats.read_corpus import file_states, read_corpus
from unwritten.formats.reading.settings import Settings, read_settings
from unwritten.jobs.exclusions import apply_exclusions, excludes_more
from unwritten.project import Project
from unwritten.project.cache import Cache, digest

_CORPORA = "corpora"
_FOLLOWED = "followed-"


@contextmanager
def open_project(work: Path | str) -> Iterator[Project]:
    """Opens a project for its results, less all that comes from audio excluded since."""
    with Project(work) as project:
        paths, settings = _corpora(project), read_settings(project.folder)
        inputs, cache = corpus_state(project), Cache(project.folder)
        # Reading a large corpus takes seconds, and is needless while no file of it has changed.
        if cache.load(_FOLLOWED + digest(inputs, project.recordings())) is None:
            if not (errors := _follow(project, paths, settings)):
                with suppress(OSError):  # A project may be on a disk that is only read.
                    cache.purge([_FOLLOWED])
                    cache.save(_FOLLOWED + digest(inputs, project.recordings()), [np.ones(1)], 1)
            elif _excludes_unseen(project, settings):
                raise errors[-1]
        project.header()  # Refuses a project that has no results.
        yield project


def corpus_state(project: Project) -> str:
    """Changes whenever reading the project's corpora might give another result."""
    states = [file_states(path, project.folder) for path in _corpora(project)]
    return digest(metadata.version("unwritten"), read_settings(project.folder), states)


def follow_corpus(project: Project, corpus: Corpus) -> None:
    """Applies new exclusions: this corpus's, and those of any other that the project was run on."""
    settings = read_settings(project.folder)
    others = [path for path in _corpora(project) if path != corpus.path and path.exists()]
    project.set_fact(_CORPORA, [*others, corpus.path])
    apply_exclusions(project, corpus, settings)
    _follow(project, others, settings)


def _corpora(project: Project) -> list[Path]:
    last = project.fact("corpus", Corpus)
    return project.fact(_CORPORA, list[Path]) or ([last.path] if last else [])


def _follow(project: Project, paths: Sequence[Path], settings: Settings) -> list[InputError]:
    """Reads each corpus again for its exclusions. Returns why any could not be read."""
    errors = []
    for path in paths:
        try:
            if not path.exists():
                raise InputError(
                    f"{settings.path} has new exclusions, and the corpus that they apply to is no "
                    f"longer at {path}. Run discover on its new place."
                )
            apply_exclusions(project, read_corpus(path, project.folder), settings)
        except InputError as error:
            errors.append(error)
    return errors


def _excludes_unseen(project: Project, settings: Settings) -> bool:
    """Whether corpus.toml keeps back anything that the stored results do not."""
    stored = project.recordings()
    private = {name for name, tier in settings.tiers.items() if tier.role in ("private", "exclude")}
    private -= {name for r in stored for source in r.sources for name in source.private_tiers}
    return bool(private) or any(excludes_more(settings, recording) for recording in stored)


def register(project: Project, corpus: Corpus) -> None:
    """Saves a corpus that has been heard. Recordings that it does not cover keep their results."""
    by_id = {recording.id: recording for recording in corpus.recordings}
    paths = {recording.path for recording in corpus.recordings}
    sounds = {recording.fingerprint for recording in corpus.recordings}
    outdated = []
    before = {recording.fingerprint for recording in project.recordings()}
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
    _release_ids(project, corpus)
    project.save_corpus(corpus)
    # Features of a file as it was before an edit would be out of the reach of a later exclusion.
    gone = before - {recording.fingerprint for recording in project.recordings()}
    Cache(project.folder).purge([sound for sound in gone if sound])


def _release_ids(project: Project, corpus: Corpus) -> None:
    """Forgets utterances whose ids the corpus now gives to other audio, as an edited table may."""
    ids, covered = {u.id for u in corpus.utterances}, {r.id for r in corpus.recordings}
    elsewhere = {r.id: r.path for r in project.recordings() if r.id not in covered}
    moved = [u for u in project.utterances() if u.id in ids and u.recording in elsewhere]
    if moved and project.header().path != corpus.path:
        for u in moved:
            if elsewhere[u.recording or ""].exists():
                raise _other_corpus(project, f"an utterance {u.id} ({u.recording})")
    project.remove_utterances([u.id for u in moved])
    used = {u.recording for u in project.utterances()}
    project.remove_recordings({u.recording or "" for u in moved} - used)


def _other_corpus(project: Project, clash: str) -> InputError:
    return InputError(
        f"{project.folder} already holds {clash}, and this corpus has another of that name. "
        "Rename one, or give this corpus a project folder of its own with -o."
    )
