"""Silero's speech detector, as matrix products: three times as fast as its own graph runs."""

from functools import cache
from importlib import metadata

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file
from scipy import fft, special

from unwritten.kernels.compile import kernel
from unwritten.speech.audio import Samples
from unwritten.speech.spectra import Frames

CHUNK = 512
"""Samples for which it gives one probability."""

_CONTEXT, _WINDOW, _HOP, _CHUNKS_AT_ONCE = 64, 256, 128, 256
_STRIDES = {"conv1": 1, "conv2": 2, "conv3": 2, "conv4": 1}


@cache
def _weights() -> dict[str, Frames]:
    """Each layer's matrix, laid out for rows of input, and its bias."""
    # Importing silero_vad would load PyTorch and set it to one thread, so only its file is used.
    file = "silero_vad/data/silero_vad_16k.safetensors"
    weights = load_file(str(metadata.distribution("silero-vad").locate_file(file)))
    # Its first layer is a Fourier transform, whose first row is the window alone.
    weights["window"] = weights["stft_conv.weight"][0, 0]
    for name in _STRIDES:
        weights[name] = weights[f"{name}.weight"].T.reshape(-1, len(weights[f"{name}.bias"]))
    weights["input"] = weights["lstm_cell.weight_ih"].T.copy()
    weights["bias"] = weights["lstm_cell.bias_ih"] + weights["lstm_cell.bias_hh"]
    return weights


def _gates(chunks: Samples) -> Frames:
    """What each chunk, with its context, gives to the gates of the network's memory."""
    weights = _weights()
    mirrored = np.hstack([chunks, chunks[:, -2 : -2 - _CONTEXT : -1]])
    windows = sliding_window_view(mirrored, _WINDOW, axis=1)[:, ::_HOP]
    layer = abs(fft.rfft(windows * weights["window"], overwrite_x=True))
    for name, stride in _STRIDES.items():
        count, steps, width = layer.shape
        padded = np.zeros((count, steps + 2, width), np.float32)
        padded[:, 1:-1] = layer
        threes = np.concatenate([padded[:, n : n + steps : stride] for n in range(3)], axis=2)
        layer = threes.reshape(-1, 3 * width) @ weights[name] + weights[f"{name}.bias"]
        layer = np.maximum(layer, 0, out=layer).reshape(count, threes.shape[1], -1)
    return np.asarray(layer[:, 0] @ weights["input"] + weights["bias"])


@kernel
def _remember(gates: Frames, recurrent: Frames, hidden: Frames, cell: Frames) -> Frames:
    """An LSTM's output at each step. Carries `hidden` and `cell` forward in place."""
    size, one, two = len(hidden), np.float32(1), np.float32(2)
    outputs, opened = np.empty((len(gates), size), np.float32), np.empty(4 * size, np.float32)
    for time in range(len(gates)):
        for row in range(4 * size):
            total = gates[time, row]
            for column in range(size):
                total += recurrent[row, column] * hidden[column]
            opened[row] = total
        for n in range(size):
            take = one / (one + np.exp(-opened[n]))
            keep = one / (one + np.exp(-opened[size + n]))
            news = two / (one + np.exp(-two * opened[2 * size + n])) - one
            show = one / (one + np.exp(-opened[3 * size + n]))
            cell[n] = keep * cell[n] + take * news
            hidden[n] = outputs[time, n] = show * (two / (one + np.exp(-two * cell[n])) - one)
    return outputs


def speech_probability(samples: Samples) -> Frames:
    """For each `CHUNK`, the last filled up with silence."""
    weights, parts = _weights(), []
    hidden, cell = np.zeros((2, weights["lstm_cell.weight_hh"].shape[1]), np.float32)
    for first in range(0, len(samples), CHUNK * _CHUNKS_AT_ONCE):
        own = samples[max(0, first - _CONTEXT) : first + CHUNK * _CHUNKS_AT_ONCE]
        before = 0 if first else _CONTEXT
        block = np.pad(own, (before, -(before + len(own) - _CONTEXT) % CHUNK))
        gates = _gates(sliding_window_view(block, _CONTEXT + CHUNK)[::CHUNK])
        outputs = _remember(gates, weights["lstm_cell.weight_hh"], hidden, cell)
        parts.append(np.maximum(outputs, 0) @ weights["final_conv.weight"].ravel())
    return np.asarray(special.expit(np.concatenate(parts) + weights["final_conv.bias"]))
