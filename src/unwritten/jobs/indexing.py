"""A project's search index: made on first use, kept in the cache, and extended as it grows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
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
from unwritten.speech.stretches import Indices, Stretch, Stretches
from unwritten.terms.index import Index, stored

# An exclusion purges all that starts like a projection.
_NAME = f"{PROJECTIONS}index1-"
_GROWTH_TO_REFIT = 2
_SECONDS_TO_LEARN_FROM, _UTTERANCES_AT_ONCE = 4 * 3600, 500

_Block = tuple[NDArray[np.int8], NDArray[np.int32]]
"""An utterance's frames, and their places in its recording."""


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


def _save(cache: Cache, held: _Stored) -> None:
    cache.purge([_NAME])
    for part in _Stored._fields[1:]:
        array = getattr(held, part)
        cache.save(_name(held.catalogue, part), [array], len(array))
    listed = np.frombuffer(model_bytes(held.catalogue), np.uint8)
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
) -> tuple[dict[str, _Block], Projection, Corpus]:
    """Frames by utterance, how they were projected, and the corpus that could be heard."""
    # Searching an index that is up to date does not wait for these to load.
    from unwritten.jobs.framing import Framing
    from unwritten.jobs.listening import listen
    from unwritten.terms.likeness import learn_metric

    heard = listen(corpus, cache, [extractor], jobs=jobs, progress=progress)
    framing, blocks = Framing(heard, extractor, jobs), {}
    spoken = list(heard.spoken.values())
    advance = progress("Indexing", len(spoken))

    def frames(utterances: Sequence[list[Stretch]], using: Projection) -> Stretches:
        return framing.frames(
            [s for own in utterances for s in own], using, BASE_RATE
        ).by_utterance()

    projection = fitted or framing.fit_projection()
    if not fitted:
        seconds = sum(span.duration for own in spoken for _, span in own)
        sample = spoken[:: 1 + int(seconds / _SECONDS_TO_LEARN_FROM)]
        metric = learn_metric(frames(sample, projection), jobs)
        projection = replace(projection, components=projection.components @ metric)
    for first in range(0, len(spoken), _UTTERANCES_AT_ONCE):
        speech = frames(some := spoken[first : first + _UTTERANCES_AT_ONCE], projection)
        small = stored(unit_length(speech.frames))
        numbers = np.rint(speech.times * BASE_RATE).astype(np.int32)
        for number, (utterance, _) in enumerate(speech.stretches):
            blocks[utterance.id] = small[speech.rows(number)], numbers[speech.rows(number)]
        advance(len(some))
    return blocks, projection, heard.corpus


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
        for key, (a, b) in zip(old.catalogue.keys, pairwise(old.catalogue.offsets), strict=True):
            if key in wanted:
                blocks[key] = old.frames[a:b], old.numbers[a:b]
    projection = old.catalogue.projection if old else None
    if new := {wanted[key].recording for key in wanted.keys() - blocks}:
        part = corpus.only(new)
        as_cut = tuple(replace(recording, fill_gaps=False) for recording in part.recordings)
        part = replace(part, recordings=as_cut, problems=())
        try:
            found, projection, heard = _hear(part, cache, extractor(), projection, jobs, progress)
        except NoAudioError as error:
            if not blocks:
                raise
            problems += error.causes
        else:
            problems += heard.problems
            width = projection.components.shape[1]
            nothing = np.zeros((0, width), np.int8), np.zeros(0, np.int32)
            for key, utterance in _keys(heard).items():
                if key in wanted:
                    blocks[key] = found.get(utterance.id, nothing)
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
    return _Stored(catalogue, index.frames, index.codes, numbers), problems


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
    held, wanted = _load(cache), _keys(corpus)
    problems: Sequence[Problem] = ()
    current = held is not None and wanted.keys() == set(held.catalogue.keys)
    if held and (features_given or not current) and held.catalogue.features != extractor().name:
        held = None
    if not (held and current):
        before = held and held.catalogue
        held, problems = _extended(held, corpus, cache, extractor, jobs, progress)
        if held.catalogue is not before:  # Saved here, where the old files are no longer mapped.
            _save(cache, held)
    catalogue, frames, codes, numbers = held
    index = Index(frames, catalogue.offsets, codes, catalogue.codebook)
    utterances = [wanted[key] for key in catalogue.keys]
    archive = Archive(index, utterances, numbers, catalogue.features, catalogue.projection)
    return archive, list(dict.fromkeys(problems))
