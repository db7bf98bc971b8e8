"""Takes into a project the recordings of its corpus that no command has analysed yet."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from unwritten.corpus import Problem
from unwritten.formats.read_corpus import read_corpus
from unwritten.jobs.sync import corpus_state, register
from unwritten.progress import Progress
from unwritten.project import Project
from unwritten.project.cache import Cache, digest
from unwritten.speech.features import Extractor

_COMPLETE = "complete-"


def take_in_newcomers(
    project: Project, extractor: Callable[[], Extractor], jobs: int | None, progress: Progress
) -> Sequence[Problem]:
    """Those added since, and those that `align` passed over for having no transcription."""
    cache, state, stored = Cache(project.folder), corpus_state(project), project.recordings()
    path, problems = project.header().path, list[Problem]()
    if not path.exists() or cache.load(_COMPLETE + digest(state, len(stored))) is not None:
        return problems
    channels = {recording.channel for recording in stored}
    corpus = read_corpus(
        path, project.folder, channel=channels.pop() if len(channels) == 1 else None
    )
    known = {recording.path for recording in stored}
    if new := {r.id for r in corpus.recordings if r.path not in known}:
        from unwritten.jobs.listening import (  # Slow to load, and seldom needed.
            NoAudioError,
            listen,
        )

        part = replace(corpus.only(new), problems=())
        try:
            heard = listen(part, cache, [extractor()], jobs=jobs, progress=progress).corpus
        except NoAudioError as error:
            problems += error.causes
        else:
            problems += heard.problems
            with project.transaction():
                register(project, replace(heard, problems=project.header().problems))
    cache.purge([_COMPLETE])
    cache.save(_COMPLETE + digest(state, len(project.recordings())), [np.ones(1)], 1)
    return problems
