"""A small recurrent network from frames to characters, trained by CTC."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d
from torch import Tensor, nn

from unwritten.corpus.characters import decomposed
from unwritten.kernels.networks import fit, thinned
from unwritten.progress import Advance
from unwritten.speech.spectra import Frames

_WIDTH, _MEMORY, _PARTS = 256, 112, 2
_DECAY, _DROPOUT, _FEATURES_MASKED, _NOISE, _STRETCH = 0.1, 0.2, 0.15, 0.3, 0.12
_SHARE_SPLICED, _SORTED_AT_ONCE, _HOLES, _AGREEMENT = 0.7, 500, 0.05, 0.3


class Sample(NamedTuple):
    frames: Frames
    symbols: NDArray[np.intp]
    """Counted from 1, since 0 is CTC's blank."""
    cuts: NDArray[np.intp]
    """For each space, its frame and its place among the symbols."""


class Network(nn.Module):
    """Works at half the frame rate, which halves its cost, and gives two outputs a step."""

    def __init__(self, dimensions: int, symbols: Sequence[str]) -> None:
        super().__init__()
        self.front = nn.Conv1d(dimensions, _WIDTH, 4, stride=2, padding=1)
        self.layers = nn.ModuleList(
            nn.LSTM(size, _MEMORY, bidirectional=True) for size in (_WIDTH, 2 * _MEMORY)
        )
        self.shortcut = nn.Linear(_WIDTH, 2 * _MEMORY)
        # A character scores the sum of its letter, its accents and itself, so that what is
        # learned of a tone on one vowel serves for all.
        parts = [[f"whole {symbol}", *decomposed(symbol)] for symbol in ("", *symbols)]
        names = sorted({part for own in parts for part in own})
        self.parts: Tensor
        self.register_buffer(
            "parts", torch.tensor([[name in own for own in parts] for name in names]).float()
        )
        self.output = nn.Linear(2 * _MEMORY, 2 * len(names))

    def forward(self, frames: Tensor, thinned: Callable[[Tensor], Tensor] = lambda x: x) -> Tensor:
        """From shape (batch, time, dimensions) to log probabilities (time, batch, symbols)."""
        # The convolution as one matrix product, which leaves time as the first axis.
        padded = nn.functional.pad(frames, (0, 0, 1, 1 + frames.shape[1] % 2))
        fours = padded.unfold(1, 4, 2).permute(1, 0, 3, 2).flatten(2)
        front = nn.functional.linear(fours, self.front.weight.mT.flatten(1), self.front.bias)
        local = thinned(nn.functional.gelu(front))
        first = thinned(self.layers[0](local)[0])
        second = thinned(self.layers[1](first)[0])
        steps = self.output(first + second + self.shortcut(local)).unflatten(2, (2, -1))
        logits: Tensor = steps.transpose(1, 2).flatten(0, 1)[: frames.shape[1]] @ self.parts
        return logits.log_softmax(2)


def _stretched(frames: Frames, random: np.random.Generator) -> Tensor:
    length = max(2, round(len(frames) * random.uniform(1 - _STRETCH, 1 + _STRETCH)))
    return torch.from_numpy(frames[np.linspace(0, len(frames) - 1, length).round().astype(int)])


def _obscured(frames: Tensor, random: np.random.Generator) -> Tensor:
    """With some features missing, others offset, and a few moments blanked."""
    batch, time, dimensions = frames.shape
    offsets = _NOISE * random.standard_normal((batch, 1, dimensions), np.float32)
    holes = maximum_filter1d(random.random((batch, time, 1)) < _HOLES, 3, axis=1)
    masked = thinned(random, _FEATURES_MASKED, frames, axis=1)
    shifted, kept = (torch.from_numpy(part).to(frames.device) for part in (offsets, ~holes))
    return (masked + shifted) * kept


def _spliced(head: Sample, tail: Sample, random: np.random.Generator) -> Sample:
    """The first words of one and the last of another, so that no sentence is learned by heart."""
    if not (len(head.cuts) and len(tail.cuts)) or random.random() > _SHARE_SPLICED:
        return head
    (end, last), (start, first) = random.choice(head.cuts), random.choice(tail.cuts)
    frames = np.concatenate([head.frames[:end], tail.frames[start:]])
    symbols = np.concatenate([head.symbols[:last], tail.symbols[first:]])
    return Sample(frames, symbols, head.cuts[:0]) if len(frames) else head


def _batches(
    samples: Sequence[Sample], size: int, random: np.random.Generator
) -> Iterator[list[Sample]]:
    """Pass after pass, in batches of like length that hold about `size` frames."""
    while True:
        order = random.permutation(len(samples))
        for some in np.array_split(order, 1 + len(order) // _SORTED_AT_ONCE):
            mixed = [
                _spliced(samples[a], samples[b], random)
                for a, b in zip(some, np.roll(some, 1), strict=True)
            ]
            mixed.sort(key=lambda sample: len(sample.frames))
            batch_of = np.cumsum([len(sample.frames) for sample in mixed]) // size
            for batch in random.permutation(np.unique(batch_of)):
                yield list(compress(mixed, batch_of == batch))


def teach(
    network: Network,
    samples: Sequence[Sample],
    steps: int,
    batch_frames: int,
    rate: float,
    seed: int,
    jobs: int | None,
    advance: Advance,
) -> None:
    """Advances by 1 in all."""
    device = network.parts.device

    def loss(batches: Iterator[list[Sample]], random: np.random.Generator) -> Tensor:
        batch = next(batches)
        varied = [_stretched(sample.frames, random) for sample in batch] * 2
        frames = nn.utils.rnn.pad_sequence(varied, batch_first=True).float().to(device)
        # On the processor, where CTC is repeatable and every kind of GPU can leave it.
        scores = network(_obscured(frames, random), partial(thinned, random, _DROPOUT)).cpu()
        targets = torch.from_numpy(np.concatenate([sample.symbols for sample in batch] * 2))
        lengths = torch.tensor([len(one) for one in varied])
        spelled = torch.tensor([len(sample.symbols) for sample in batch] * 2)
        total = nn.functional.ctc_loss(
            scores, targets, lengths, spelled, reduction="sum", zero_infinity=True
        )
        # Each sentence is heard twice, obscured differently, and the two readings are to agree.
        other = scores.detach().roll(len(batch), 1)
        apart = nn.functional.kl_div(scores, other, reduction="none", log_target=True).sum(2)
        within = torch.arange(len(scores))[:, None] < lengths
        return (total + _AGREEMENT * apart[within].sum()) / len(targets) / _PARTS

    losses = [
        partial(loss, _batches(samples, batch_frames // _PARTS, random), random)
        for random in np.random.default_rng(seed).spawn(_PARTS)
    ]
    fit(network, *losses, steps=steps, rate=rate, decay=_DECAY, jobs=jobs, advance=advance)


@torch.inference_mode()
def character_scores(network: Network, frames: Frames) -> Frames:
    """Log probabilities of the blank and each symbol, for each frame."""
    torch.set_num_threads(1)  # Utterances are read side by side.
    scores: Tensor = network(torch.from_numpy(frames).float().to(network.parts.device)[None])
    return scores[:, 0].cpu().numpy()
