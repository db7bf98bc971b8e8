"""Clips, of the project's recordings or of any file, as frames to search for."""

import re
from collections.abc import Callable, Sequence
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unwritten.corpus import Corpus, Example, Recording, Span
from unwritten.errors import InputError
from unwritten.formats.clock import clock_seconds
from unwritten.jobs.indexing import Archive
from unwritten.kernels.dtw import average
from unwritten.kernels.groups import unit_length
from unwritten.speech import features
from unwritten.speech.audio import RATE, UnusableAudioError, decode, levelled
from unwritten.speech.features import BASE_RATE, Extractor
from unwritten.speech.projection import expected_of, moments
from unwritten.speech.spectra import Frames

SHORTEST_SECONDS, LONGEST_SECONDS = 0.1, 30

_TIMES = re.compile(r"(.+)@(-?[\d.,:]+)-([\d.,:]+)")
_CONTEXT_SECONDS, _QUIET_SECONDS, _OVERHANG_SECONDS = 2, 0.4, 0.05


class Clip(NamedTuple):
    name: str
    """As the user gave it."""
    recording: Recording
    span: Span


def read_clip(name: str, corpus: Corpus) -> Clip:
    """`FILE[@START-END]`, where a recording or an utterance of the project may stand for FILE."""
    file, span = name, Span(0, inf)
    if (timed := _TIMES.fullmatch(name)) and not Path(name).exists():
        file, start, end = timed[1], clock_seconds(timed[2]), clock_seconds(timed[3])
        if start is None or end is None or end <= start:
            raise InputError(f"{name}: give seconds within the recording, such as {file}@1.5-2.25")
        span = Span(start, end)
    path, by_id = Path(file).resolve(), {recording.id: recording for recording in corpus.recordings}
    if path in map(Path.resolve, corpus.withheld):
        raise InputError(f"{file} has excluded audio or is an oral translation. Choose another.")
    own = [r for r in corpus.recordings if r.path.name == path.name and r.path.resolve() == path]
    if own and not own[0].channel:
        recording = own[0]
    elif path.is_file():
        recording = Recording(file, path, excluded=tuple(s for r in own for s in r.excluded))
    elif file in by_id:
        recording = by_id[file]
    elif utterance := next((u for u in corpus.utterances if u.id == file), None):
        recording = by_id[utterance.recording or ""]
        span = span if timed else Span(utterance.start, utterance.end or inf)
    else:
        raise InputError(f"{file} is no file, and no recording or utterance of this project.")
    return _usable(Clip(name, recording, span))


def clip_at(place: Example, corpus: Corpus) -> Clip:
    """A stretch of one of the project's utterances."""
    name = f"{place.utterance}@{place.start:g}-{place.end:g}"
    own = next((u.recording for u in corpus.utterances if u.id == place.utterance), None)
    recording = next((recording for recording in corpus.recordings if recording.id == own), None)
    if recording is None or place.start < 0:
        raise InputError(f"{name} is in no utterance of this project.")
    return _usable(Clip(name, recording, Span(place.start, place.end)))


def _usable(clip: Clip) -> Clip:
    name, recording, span = clip
    if span.end < inf and any(map(span.overlap, recording.excluded)):
        raise InputError(f"{name} touches audio that is excluded. Choose another span.")
    return _within(clip, recording.duration) if recording.duration else clip


def _within(clip: Clip, seconds: float) -> Clip:
    start, end = clip.span[:2]
    if start >= seconds or seconds + _OVERHANG_SECONDS < end < inf:
        raise InputError(f"{clip.name} lies outside its recording, which lasts {seconds:.2f} s.")
    length = (end := min(end, seconds)) - start
    if not SHORTEST_SECONDS - 1e-6 <= length <= LONGEST_SECONDS:
        raise InputError(
            f"{clip.name} is too {'long' if length > LONGEST_SECONDS else 'short'}: it lasts "
            f"{length:.2f} s. Give {SHORTEST_SECONDS} to {LONGEST_SECONDS} s, as FILE@START-END."
        )
    return clip._replace(span=Span(start, end))


def _heard_afresh(clip: Clip, archive: Archive, extractor: Extractor) -> Frames:
    """Its speech, encoded with the sound around it as the index's was."""
    from unwritten.jobs.aligning import check_same_features
    from unwritten.speech.activity import find_speech

    check_same_features(archive.features, extractor)
    try:
        samples = decode(clip.recording).samples
        start, end = _within(clip, len(samples) / RATE).span[:2]
        levelled(samples[round(start * RATE) : round(end * RATE)].copy())
    except UnusableAudioError as error:
        raise InputError(f"{clip.name} {error}. Give a clip of speech.") from error
    origin = max(0, start - _CONTEXT_SECONDS)
    samples = levelled(samples[round(origin * RATE) : round((end + _CONTEXT_SECONDS) * RATE)])
    # Neither the encoder nor the detector is used to a word with nothing around it.
    quiet = np.random.default_rng(0).normal(0, 1e-3, round(_QUIET_SECONDS * RATE))
    samples = np.concatenate([quiet, samples, quiet], dtype=np.float32)
    everything, step = [Span(0, len(samples) / RATE)], extractor.rate // BASE_RATE
    raw = np.vstack(list(features.extract(samples, everything, extractor)))[::step]
    times, origin = (np.arange(len(raw)) + 0.5) / BASE_RATE, origin - _QUIET_SECONDS
    spoken = np.searchsorted(np.ravel([span[:2] for span in find_speech(samples)]), times) % 2 == 1
    fitted = archive.projection
    centre, spread = expected_of(moments([raw[spoken]]), fitted.mean, fitted.scale)
    standard = (raw - centre) / spread
    frames = (
        standard[spoken & (times >= start - origin) & (times < end - origin)] @ fitted.components
    )
    return unit_length(frames)


def clip_frames(
    clips: Sequence[Clip], archive: Archive, extractor: Callable[[], Extractor]
) -> Frames:
    examples = []
    for clip in clips:
        around = [
            archive.index.between(*archive.rows(u.id, clip.span[:2]))
            for u in archive.utterances
            if u.recording == clip.recording.id
            and u.start <= clip.span.start < clip.span.end <= (u.end or 0) + _OVERHANG_SECONDS
        ]
        frames = around[0] if around else _heard_afresh(clip, archive, extractor())
        if len(frames) < SHORTEST_SECONDS * BASE_RATE - 1:
            raise InputError(f"{clip.name} is silent: it has under {SHORTEST_SECONDS} s of speech.")
        examples.append(frames)
    return blend(examples)


def blend(examples: list[Frames]) -> Frames:
    """One query from several examples of a word."""
    typical = sorted(examples, key=len)[len(examples) // 2]
    return average(examples, typical) if len(examples) > 1 else typical
