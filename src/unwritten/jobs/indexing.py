"""A project's search index: made on first use, kept in the cache, and extended as it grows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.corpus import Corpus, Problem, Span, Utterance
from unwritten.errors import InputError
from unwritten.kernels.groups import unit_length
from unwritten.progress import Progress
from unwritten.project.cache import PROJECTIONS, Cache, audio_key, digest
from unwritten.project.models import model_bytes, read_model
from unwritten.speech.features import BASE_RATE, Extractor
from unwritten.speech.projection import Projection
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretches
from unwritten.terms.index import Index

# An exclusion purges all that starts like a projection.
_NAME = f"{PROJECTIONS}index1-"
_GROWTH_TO_REFIT = 2


@dataclass(frozen=True)
class _Catalogue:
    features: str
    projection: Projection
    codebook: Frames
    fitted_on: float
    """In seconds."""
    keys: list[str]
    """For each utterance, its sound and its times."""
    offsets: Indices


class _Stored(NamedTuple):
    catalogue: _Catalogue
    frames: NDArray[np.int8]
    codes: NDArray[np.uint16]
    numbers: NDArray[np.int32]
    """Each frame's place in its recording."""


@dataclass(frozen=True)
class Archive:
    """An index, and where in the recordings its frames are."""

    index: Index
    utterances: Sequence[Utterance]
    numbers: NDArray[np.int32]
    features: str
    projection: Projection

    @cached_property
    def _place(self) -> dict[str, int]:
        return {utterance.id: number for number, utterance in enumerate(self.utterances)}

    def rows(self, utterance: str, times: Sequence[float] | NDArray[np.float64]) -> Indices:
        """The first frame from each of `times` on. All are 0 if the utterance was not indexed."""
        if (number := self._place.get(utterance)) is None:
            return np.zeros(len(times), np.intp)
        first, last = self.index.offsets[number : number + 2]
        wanted = np.multiply(times, BASE_RATE) - 0.5
        return np.asarray(first + np.searchsorted(self.numbers[first:last], wanted))

    def place(self, first: int, last: int) -> tuple[Utterance, Span]:
        utterance = self.utterances[int(np.searchsorted(self.index.offsets, first, "right")) - 1]
        start, end = int(self.numbers[first]), int(self.numbers[last - 1]) + 1
        limits = max(utterance.start, start / BASE_RATE), min(utterance.end or 0, end / BASE_RATE)
        return utterance, Span(*limits)


def _load(cache: Cache) -> _Stored | None:
    if (listed := cache.load(f"{_NAME}catalogue")) is None:
        return None
    catalogue = read_model(listed.tobytes(), _Catalogue)
    frames, codes, numbers = (cache.load(_name(catalogue, part)) for part in _Stored._fields[1:])
    if frames is None or codes is None or numbers is None:
        return None
    return _Stored(catalogue, frames, codes, numbers)


def _name(catalogue: _Catalogue, part: str) -> str:
    """Arrays are named by their catalogue, so that a run that stops halfway mixes none."""
    return f"{_NAME}{digest(catalogue.keys, catalogue.projection.version)}-{part}"


def _save(cache: Cache, stored: _Stored) -> None:
    cache.purge([_NAME])
    for part in _Stored._fields[1:]:
        array = getattr(stored, part)
        cache.save(_name(stored.catalogue, part), [array], len(array))
    listed = np.frombuffer(model_bytes(stored.catalogue), np.uint8)
    cache.save(f"{_NAME}catalogue", [listed], len(listed))


def _keys(corpus: Corpus) -> dict[str, Utterance]:
    sounds = {recording.id: audio_key(recording) for recording in corpus.recordings}
    return {f"{sounds[u.recording or '']} {u.start} {u.end} {u.id}": u for u in corpus.utterances}


def _hear(
    corpus: Corpus,
    cache: Cache,
    extractor: Extractor,
    fitted: Projection | None,
    jobs: int | None,
    progress: Progress,
) -> tuple[Stretches, Projection, Corpus]:
    """Frames for the index, how they were projected, and the corpus that could be heard."""
    # Searching an index that is up to date does not wait for these to load.
    from unwritten.jobs.framing import Framing
    from unwritten.jobs.listening import listen
    from unwritten.terms.likeness import learn_metric

    heard = listen(corpus, cache, [extractor], jobs=jobs, progress=progress)
    advance, framing = progress("Indexing", 1), Framing(heard, extractor)
    projection = fitted or framing.fit_projection()
    speech = framing.frames(heard.speech_stretches(), projection, BASE_RATE).by_utterance()
    if not fitted:
        metric = learn_metric(speech, jobs)
        speech = replace(speech, frames=speech.frames @ metric)
        projection = replace(projection, components=projection.components @ metric)
    advance(1)
    return speech, projection, heard.corpus


def _extended(
    old: _Stored | None,
    corpus: Corpus,
    cache: Cache,
    extractor: Callable[[], Extractor],
    jobs: int | None,
    progress: Progress,
) -> tuple[_Stored, Sequence[Problem]]:
    """Keeps the frames of utterances that are as they were, and hears only the others."""
    from unwritten.jobs.listening import NoAudioError
    from unwritten.terms.codebook import make_index

    wanted, blocks, problems = _keys(corpus), {}, list[Problem]()
    seconds = sum(recording.duration or 0 for recording in corpus.recordings)
    if old and seconds > _GROWTH_TO_REFIT * old.catalogue.fitted_on:
        old = None
    if old:
        whole = Index(old.frames, old.catalogue.offsets, old.codes, old.catalogue.codebook)
        for key, a, b in zip(old.catalogue.keys, whole.offsets, whole.offsets[1:], strict=False):
            if key in wanted:
                blocks[key] = whole.between(a, b), old.numbers[a:b]
    projection = old.catalogue.projection if old else None
    if new := {wanted[key].recording for key in wanted.keys() - blocks}:
        part = corpus.only(new)
        as_cut = tuple(replace(recording, fill_gaps=False) for recording in part.recordings)
        part = replace(part, recordings=as_cut, problems=())
        try:
            speech, projection, heard = _hear(part, cache, extractor(), projection, jobs, progress)
        except NoAudioError as error:
            if not blocks:
                raise
            problems += error.causes
        else:
            problems += heard.problems
            rows = {s.utterance.id: speech.rows(n) for n, s in enumerate(speech.stretches)}
            for key, utterance in _keys(heard).items():
                own = rows.get(utterance.id, slice(0))
                if key in wanted:
                    numbers = np.rint(speech.times[own] * BASE_RATE).astype(np.int32)
                    blocks[key] = unit_length(speech.frames[own]), numbers
                else:
                    message = "is not searched: it has changed since it was analysed"
                    problems.append(Problem(utterance.recording or "", message))
    if old and blocks.keys() == set(old.catalogue.keys):
        return old, problems
    if not (projection and any(len(frames) for frames, _ in blocks.values())):
        raise InputError(f"{corpus.path} has changed since it was analysed. Run discover again.")
    frames, numbers = (np.concatenate(side) for side in zip(*blocks.values(), strict=True))
    offsets = np.cumsum([0, *(len(own) for own, _ in blocks.values())])
    index = make_index(frames, offsets, old.catalogue.codebook if old else None, jobs)
    if old:
        catalogue = replace(old.catalogue, keys=list(blocks), offsets=offsets)
    else:
        catalogue = _Catalogue(
            extractor().name, projection, index.codebook, seconds, list(blocks), offsets
        )
    _save(cache, stored := _Stored(catalogue, index.frames, index.codes, numbers))
    return stored, problems


def open_archive(
    corpus: Corpus,
    cache: Cache,
    extractor: Callable[[], Extractor],
    *,
    features_given: bool,
    jobs: int | None,
    progress: Progress,
) -> tuple[Archive, Sequence[Problem]]:
    """`corpus` is the project's. The extractor is made only if something has to be heard."""
    stored, wanted = _load(cache), _keys(corpus)
    problems: Sequence[Problem] = ()
    current = stored is not None and wanted.keys() == set(stored.catalogue.keys)
    if stored and (features_given or not current) and stored.catalogue.features != extractor().name:
        stored = None
    if not (stored and current):
        stored, problems = _extended(stored, corpus, cache, extractor, jobs, progress)
    catalogue, frames, codes, numbers = stored
    index = Index(frames, catalogue.offsets, codes, catalogue.codebook)
    utterances = [wanted[key] for key in catalogue.keys]
    archive = Archive(index, utterances, numbers, catalogue.features, catalogue.projection)
    return archive, list(dict.fromkeys(problems))
