"""Stretches of the project's recordings, and their pitch."""

import threading
from collections import OrderedDict
from functools import lru_cache
from math import ceil, floor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from unwritten.corpus import Recording, Span
from unwritten.errors import InputError
from unwritten.speech.acoustics import Sound, Voice
from unwritten.speech.audio import (
    RATE,
    Samples,
    UnusableAudioError,
    decode,
    decode_spans,
    fingerprint,
)

PITCH_RATE = 100

_SEEKABLE = (".wav", ".w64", ".aif", ".aiff")
_SAMPLES_HELD = 4 * 3600 * RATE
_FULL_SCALE = 32767
_PRAAT = threading.Lock()


@lru_cache(maxsize=2**16)
def _fingerprint(path: Path, size: int, changed: int) -> str:
    return fingerprint(path)


class Player:
    """A compressed file cannot be entered at an exact sample, so it is decoded whole, once."""

    def __init__(self) -> None:
        self._held: OrderedDict[Recording, NDArray[np.int16]] = OrderedDict()
        self._locks: dict[Path, threading.Lock] = {}
        self._lock = threading.Lock()

    def samples(self, recording: Recording, span: Span) -> Samples:
        """Just as long as `span`. Excluded audio is silence."""
        first, last = round(span.start * RATE), round(span.end * RATE)
        try:
            with self._locks.setdefault(recording.path, threading.Lock()):
                self._check(recording)
                if recording.path.suffix.lower() in _SEEKABLE:
                    (samples,) = decode_spans(recording, [span])
                else:
                    samples = (self._whole(recording)[first:last] / _FULL_SCALE).astype(np.float32)
        except UnusableAudioError as error:
            raise InputError(
                f"{recording.path}: {error}. Put it back, or run discover again."
            ) from error
        samples = np.pad(samples, (0, last - first - len(samples)))
        for hole in recording.excluded:
            if hole.overlap(span):
                start, end = max(hole.start, span.start), min(hole.end, span.end)
                samples[max(0, floor(start * RATE) - first) : ceil(end * RATE) - first] = 0
        return samples

    def _check(self, recording: Recording) -> None:
        if not recording.path.is_file():
            raise UnusableAudioError("the file is missing")
        status = recording.path.stat()
        if (
            _fingerprint(recording.path, status.st_size, status.st_mtime_ns)
            != recording.fingerprint
        ):
            raise UnusableAudioError("has changed since it was analysed")

    def _whole(self, recording: Recording) -> NDArray[np.int16]:
        if (whole := self._held.get(recording)) is None:
            whole = (decode(recording).samples.clip(-1, 1) * _FULL_SCALE).astype(np.int16)
        with self._lock:
            self._held[recording] = whole
            self._held.move_to_end(recording)
            while len(self._held) > 1 and sum(map(len, self._held.values())) > _SAMPLES_HELD:
                self._held.popitem(last=False)
        return whole


def pitch(samples: Samples) -> list[int]:
    """In Hz, `PITCH_RATE` values a second; 0 where there is no voice."""
    voice = Voice()
    with _PRAAT:
        track = (
            Sound(samples, RATE, 0.0)
            .in_praat()
            .to_pitch_ac(1 / PITCH_RATE, voice.pitch_floor, pitch_ceiling=voice.pitch_ceiling)
        )
        hertz, before = track.selected_array["frequency"], round(track.x1 * PITCH_RATE)
    return [0] * before + [round(value) for value in hertz.tolist()]
