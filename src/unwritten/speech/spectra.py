"""Short-time spectra and cepstra. Frame `i` is centred on `i * HOP` samples."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from unwritten.speech.audio import RATE, Samples

HOP = 160
WINDOW = 400
MEL_RATE = RATE // HOP
"""Frames a second."""

Frames = NDArray[np.float32]
"""Shape (time, dimensions)."""

_BLOCK_FRAMES = 4096


@cache
def _mel_filters(bands: int) -> Frames:
    """Slaney's triangles of equal area, linear below 1 kHz: the ones that Whisper was fed."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bins = fft.rfftfreq(WINDOW, 1 / RATE)
    triangles = [np.interp(bins, edges[i : i + 3], [0, 1, 0]) for i in range(bands)]
    return np.asarray(np.transpose(triangles) * 2 / (edges[2:] - edges[:-2]), np.float32)


def log_mel(samples: Samples, bands: int = 80) -> Frames:
    """Base-10 logarithm of mel band power, shape (len(samples) // HOP, bands)."""
    count = len(samples) // HOP
    hann = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
    mel = np.empty((count, bands), np.float32)
    for first in range(0, count, _BLOCK_FRAMES):
        last = min(count, first + _BLOCK_FRAMES)
        start, end = first * HOP - WINDOW // 2, (last - 1) * HOP + WINDOW // 2
        overhang = max(0, -start), max(0, end - len(samples))
        block = np.pad(samples[max(0, start) : end], overhang, mode="reflect")
        spectrum = fft.rfft(np.lib.stride_tricks.sliding_window_view(block, WINDOW)[::HOP] * hann)
        mel[first:last] = (spectrum.real**2 + spectrum.imag**2) @ _mel_filters(bands)
    return np.log10(np.maximum(mel, 1e-10, out=mel), out=mel)


def mfcc(samples: Samples) -> Frames:
    """13 cepstra with their first and second differences, shape (len(samples) // HOP, 39)."""
    mel = log_mel(samples, 26)
    # A floor keeps digital silence from towering over every difference between sounds.
    cepstra = fft.dct(np.maximum(mel, mel.max() - 8), norm="ortho")[:, :13]
    return _with_slopes(cepstra)


def plp(samples: Samples) -> Frames:
    """Hermansky's perceptual linear prediction of order 12 on mel bands, shaped as `mfcc` is."""
    mel, order = log_mel(samples, 26), 12
    squares = (2 * np.pi * _mel_filters(26).argmax(axis=0) * RATE / WINDOW) ** 2
    hearing = (squares + 56.8e6) * squares**2 / ((squares + 6.3e6) ** 2 * (squares + 0.38e9))
    loudness = (10.0 ** np.maximum(mel, mel.max() - 8) * hearing) ** 0.33
    lags = fft.irfft(np.pad(loudness, ((0, 0), (1, 1)), "edge"))[:, : order + 1]
    toeplitz = abs(np.subtract.outer(np.arange(order), np.arange(order)))
    predictor = np.linalg.solve(lags[:, toeplitz], lags[:, 1:, None])[..., 0]
    error = lags[:, :1] - (predictor * lags[:, 1:]).sum(axis=1, keepdims=True)
    response = abs(fft.rfft(np.hstack([np.ones_like(error), -predictor]), 128)) ** 2
    return _with_slopes(fft.irfft(np.log(error / response))[:, : order + 1].astype(np.float32))


def _with_slopes(cepstra: Frames) -> Frames:
    velocity = _slope(cepstra)
    return np.hstack([cepstra, velocity, _slope(velocity)])


def _slope(frames: Frames) -> Frames:
    padded = np.pad(frames, ((2, 2), (0, 0)), mode="edge")
    return (2 * (padded[4:] - padded[:-4]) + padded[3:-1] - padded[1:-3]) / np.float32(10)
