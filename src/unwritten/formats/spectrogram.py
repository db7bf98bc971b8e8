"""Broad-band spectrograms, as phoneticians read them, for the report and the review page."""

import io
from typing import Literal

import numpy as np
from PIL import Image

from unwritten.speech.audio import RATE, Samples

TOP_HERTZ = 6000

# Windows of 8 ms, which show formants, in steps of 2 ms.
_WINDOW, _HOP, _BINS = 128, 32, 384
_DECIBELS = 50


def spectrogram(
    samples: Samples, format: Literal["PNG", "JPEG"], width: int | None = None
) -> bytes:
    """Grey, and dark where it is loud. With no `width`, a pixel is one step."""
    raised = np.pad(np.diff(samples, prepend=samples[:1]), _WINDOW // 2, mode="reflect")
    frames = np.lib.stride_tricks.sliding_window_view(raised, _WINDOW)[::_HOP]
    spectra = np.fft.rfft(frames * np.hanning(_WINDOW), _BINS)[:, : TOP_HERTZ * _BINS // RATE]
    decibels = 10 * np.log10(np.abs(spectra) ** 2 + 1e-12)
    # Where nobody speaks, noise must not be made to look like speech.
    loudest = max(float(np.percentile(decibels, 99.8)), -30)
    grey = ((loudest - decibels) / _DECIBELS).clip(0, 1) ** 0.8 * 255
    picture, file = Image.fromarray(grey.T[::-1].astype(np.uint8)), io.BytesIO()
    picture = picture.resize((width or picture.width, picture.height))
    picture.save(file, format, compress_level=1, quality=70)
    return file.getvalue()
