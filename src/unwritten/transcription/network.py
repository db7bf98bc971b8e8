"""A small recurrent network from frames to characters, trained by CTC."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from unwritten.corpus.characters import decomposed
from unwritten.kernels.networks import fit
from unwritten.progress import Advance
from unwritten.speech.spectra import Frames

_WIDTH, _MEMORY = 256, 112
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

    def forward(self, frames: Tensor) -> Tensor:
        """From shape (batch, time, dimensions) to log probabilities (time, batch, symbols)."""

        def thinned(x: Tensor) -> Tensor:
            return x * _mask((1, *x.shape[1:]), _DROPOUT, x.device) if self.training else x

        even = nn.functional.pad(frames, (0, 0, 0, frames.shape[1] % 2))
        local = thinned(nn.functional.gelu(self.front(even.transpose(1, 2))).permute(2, 0, 1))
        first = thinned(self.layers[0](local)[0])
        second = thinned(self.layers[1](first)[0])
        steps = self.output(first + second + self.shortcut(local)).unflatten(2, (2, -1))
        logits: Tensor = steps.transpose(1, 2).flatten(0, 1)[: frames.shape[1]] @ self.parts
        return logits.log_softmax(2)


def _mask(shape: tuple[int, ...], share: float, device: torch.device) -> Tensor:
    return (torch.rand(shape, device=device) >= share) / (1 - share)


def _stretched(frames: Frames, random: np.random.Generator) -> Tensor:
    length = max(2, round(len(frames) * random.uniform(1 - _STRETCH, 1 + _STRETCH)))
    return torch.from_numpy(frames[np.linspace(0, len(frames) - 1, length).round().astype(int)])


def _obscured(frames: Tensor) -> Tensor:
    """With some features missing, others offset, and a few moments blanked."""
    (batch, time, dimensions), device = frames.shape, frames.device
    kept = _mask((batch, 1, dimensions), _FEATURES_MASKED, device)
    offsets = _NOISE * torch.randn(kept.shape, device=device)
    holes = (torch.rand(batch, 1, time, device=device) < _HOLES).float()
    return (frames * kept + offsets) * (1 - nn.functional.max_pool1d(holes, 3, 1, 1).mT)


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
    random: np.random.Generator,
    advance: Advance,
) -> None:
    """Advances by 1 in all."""
    device, batches = network.parts.device, _batches(samples, batch_frames, random)

    def loss() -> Tensor:
        batch = next(batches)
        varied = [_stretched(sample.frames, random) for sample in batch] * 2
        frames = nn.utils.rnn.pad_sequence(varied, batch_first=True).float().to(device)
        # On the processor, where CTC is repeatable and every kind of GPU can leave it.
        scores = network(_obscured(frames)).cpu()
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
        return (total + _AGREEMENT * apart[within].sum()) / len(targets)

    fit(network, loss, steps, rate=rate, decay=_DECAY, advance=advance)


@torch.inference_mode()
def character_scores(network: Network, frames: Frames) -> Frames:
    """Log probabilities of the blank and each symbol, for each frame."""
    torch.set_num_threads(1)  # Utterances are read side by side.
    scores: Tensor = network(torch.from_numpy(frames).float().to(network.parts.device)[None])
    return scores[:, 0].cpu().numpy()
