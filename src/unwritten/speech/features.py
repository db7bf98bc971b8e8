"""Frames of features for a recording's speech and the sound just around it."""

from collections.abc import Iterator, Sequence
from math import ceil, floor
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from unwritten.corpus import Span
from unwritten.speech.audio import RATE, Samples
from unwritten.speech.spectra import MEL_RATE, Frames, mfcc, plp

VERSION = 1
BASE_RATE = 50
"""Frames a second. Every extractor's rate is a multiple of it."""

_MARGIN_SECONDS = 0.3
# An encoder hears 30 s at most, and attention costs less in shorter windows.
_WINDOW_SECONDS, _OVERLAP_SECONDS = 12, 2


class Extractor(Protocol):
    """Frame `i` of a window stands for the time from `i / rate` to `(i + 1) / rate`."""

    @property
    def name(self) -> str:
        """Differs wherever the frames would."""

    @property
    def rate(self) -> int: ...

    @property
    def centre(self) -> float:
        """Where in its time a frame is centred, from 0 to 1."""

    def __call__(self, window: Samples) -> Frames:
        """Exactly `len(window) * rate // RATE` frames."""


class Cepstra:
    """39 MFCCs, which need no model."""

    name = "mfcc"
    rate = MEL_RATE
    centre = 0.5
    _analyse = staticmethod(mfcc)

    def __call__(self, window: Samples) -> Frames:
        # Spectra are centred on the start of their frame, and these are to be centred within it.
        half = RATE // MEL_RATE // 2
        return self._analyse(np.pad(window[half:], (0, half), "reflect"))


class Perceptual(Cepstra):
    """39 PLP coefficients, on which the older term discovery systems work."""

    name = "plp"
    _analyse = staticmethod(plp)


def _regions(speech: Sequence[Span], seconds: float, rate: int) -> list[range]:
    regions: list[range] = []
    for span in speech:
        first = max(0, floor((span.start - _MARGIN_SECONDS) * BASE_RATE))
        last = min(
            floor(seconds * BASE_RATE + 1e-6), ceil((span.end + _MARGIN_SECONDS) * BASE_RATE)
        )
        if regions and first <= regions[-1].stop:
            first = regions.pop().start
        regions.append(range(first, last))
    return [range(r.start * rate // BASE_RATE, r.stop * rate // BASE_RATE) for r in regions]


def frame_numbers(speech: Sequence[Span], seconds: float, rate: int) -> NDArray[np.int64]:
    """Which of a recording's frames `extract` gives. Long silences are not worth encoding."""
    regions = _regions(speech, seconds, rate)
    return np.concatenate([np.arange(0), *(np.arange(r.start, r.stop) for r in regions)])


def extract(samples: Samples, speech: Sequence[Span], extractor: Extractor) -> Iterator[Frames]:
    """The frames of `frame_numbers`, in blocks. Each comes from the middle of its window."""
    rate, hop = extractor.rate, RATE // extractor.rate
    context = _OVERLAP_SECONDS * rate // 2
    for region in _regions(speech, len(samples) / RATE, rate):
        inner = max(1, len(region) - 2 * context)
        windows = ceil(inner / ((_WINDOW_SECONDS - _OVERLAP_SECONDS) * rate))
        for index in range(windows):
            first = region.start + len(region) * index // windows
            last = region.start + len(region) * (index + 1) // windows
            start, end = max(region.start, first - context), min(region.stop, last + context)
            yield extractor(samples[start * hop : end * hop])[first - start : last - start]
