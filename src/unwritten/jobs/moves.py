"""Finds a project's recordings again after their corpus has moved."""

from contextlib import suppress
from dataclasses import replace

from unwritten.corpus import Corpus
from unwritten.jobs.sync import follow_corpus
from unwritten.project import Project
from unwritten.speech.audio import UnusableAudioError, fingerprint


def follow_move(project: Project, corpus: Corpus) -> None:
    """A recording that has left its place is this corpus's of the same name and the same sound."""
    header = project.fact("corpus", Corpus)
    if header is None or header.path == corpus.path:
        return
    places, moved = {recording.id: recording.path for recording in corpus.recordings}, []
    for old in project.recordings():
        with suppress(UnusableAudioError):
            path = places.get(old.id)
            if path and not old.path.exists() and fingerprint(path) == old.fingerprint:
                moved.append(replace(old, path=path))
    if moved:
        with project.transaction():
            project.save_recordings(moved)
            if not header.path.exists():
                withheld = tuple(dict.fromkeys([*header.withheld, *corpus.withheld]))
                project.set_fact("corpus", replace(header, path=corpus.path, withheld=withheld))
            follow_corpus(project, corpus)
