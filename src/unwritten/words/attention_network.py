"""An encoder-decoder that reads a translation and writes its sentence's symbols.

Attention is a hidden choice of one word for each symbol, which a gate may keep from the symbol
before. The network is trained on the sum over all such choices.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from unwritten.kernels.networks import fit
from unwritten.progress import Advance

Numbers = NDArray[np.intp]

_WIDTH, _DROPOUT, _RATE, _BATCH, _FEWEST_STEPS, _MOST_PASSES = 64, 0.2, 1e-2, 32, 300, 30


class Batch(NamedTuple):
    numbers: list[int]
    words: Tensor
    symbols: Tensor
    """Both padded with 0."""


def make_batches(words: Sequence[Numbers], symbols: Sequence[Numbers], device: str) -> list[Batch]:
    """Sentences of like lengths together. Words and symbols are numbered from 1."""

    def padded(rows: Sequence[Numbers], chosen: list[int]) -> Tensor:
        tensors = [torch.from_numpy(rows[number]) for number in chosen]
        return nn.utils.rnn.pad_sequence(tensors, batch_first=True).to(device)

    order = sorted(range(len(words)), key=lambda n: (len(words[n]) // 2, len(symbols[n])))
    groups = (order[first : first + _BATCH] for first in range(0, len(order), _BATCH))
    return [Batch(group, padded(words, group), padded(symbols, group)) for group in groups]


def _along(present: Tensor) -> Tensor:
    return (present.cumsum(1) - 0.5) / present.sum(1, keepdim=True)


class Network(nn.Module):
    """Its randomness is all its own, so that several can be trained side by side repeatably."""

    def __init__(self, batches: Sequence[Batch], seed: Sequence[int]) -> None:
        super().__init__()
        words = 1 + max(int(batch.words.max()) for batch in batches)
        symbols = 1 + max(int(batch.symbols.max()) for batch in batches)
        self.words, self.symbols = nn.Embedding(words, _WIDTH), nn.Embedding(symbols, _WIDTH)
        self.encoder = nn.LSTM(_WIDTH, _WIDTH // 2, bidirectional=True, batch_first=True)
        self.decoder = nn.LSTM(_WIDTH, _WIDTH, batch_first=True)
        self.query, self.history, self.meaning = (nn.Linear(_WIDTH, _WIDTH) for _ in range(3))
        self.output, self.gate = nn.Linear(_WIDTH, symbols), nn.Linear(_WIDTH, 1)
        self.diagonal = nn.Parameter(torch.empty(1))
        self.random = np.random.default_rng(seed)
        spreads = {"words.weight": 0.3, "symbols.weight": 1.0}
        for name, weights in self.named_parameters():
            drawn = self.random.normal(0, spreads.get(name, 0.07), weights.shape)
            weights.data = torch.from_numpy(drawn).float()
        self.to(batches[0].words.device)

    def _thinned(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        kept = torch.from_numpy(self.random.random(x.shape, np.float32) >= _DROPOUT)
        return x * kept.to(x.device) / (1 - _DROPOUT)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The log likelihood, and each symbol's probability if each word is the one attended."""
        _, words, symbols = batch
        embedded = self._thinned(self.words(words))
        read = embedded + self.encoder(embedded)[0]
        states = self._thinned(self.decoder(self.symbols(nn.functional.pad(symbols, (1, -1))))[0])
        apart = (_along(symbols > 0)[:, :, None] - _along(words > 0)[:, None]).abs()
        scores = self.query(states) @ read.mT / _WIDTH**0.5 - (2 + self.diagonal) * apart
        afresh = scores.masked_fill((words == 0)[:, None], -1e9).softmax(2)
        logits = self.output(self.history(states).tanh())[:, :, None]
        logits = logits + self.output(self.meaning(read))[:, None]
        said = symbols[:, :, None, None].expand(-1, -1, words.shape[1], 1)
        chances = logits.softmax(3).gather(3, said)[..., 0]
        chances = torch.where(symbols[..., None] > 0, chances, 1.0) + 1e-12
        stay = nn.functional.pad(torch.sigmoid(self.gate(states[:, 1:]) + 1), (0, 0, 1, 0))
        keeping, moving = (stay * chances).unbind(1), ((1 - stay) * afresh * chances).unbind(1)
        attention, totals = torch.zeros_like(moving[0]), []
        for kept, moved in zip(keeping, moving, strict=True):
            attention = torch.addcmul(moved, kept, attention)
            totals.append(attention.sum(1, keepdim=True))
            attention = attention / totals[-1]
        return torch.cat(totals).log().sum(), chances


def soft_alignments(
    batches: Sequence[Batch], epochs: int, seed: Sequence[int], advance: Advance
) -> list[NDArray[np.float32]]:
    """Trains one network. For each batch, shape (sentences, symbols, words). Advances by 1."""
    torch.set_num_threads(1)  # Networks are trained side by side.
    network = Network(batches, seed)
    passes = max(epochs, min(_MOST_PASSES, _FEWEST_STEPS // len(batches)))
    order = (batches[n] for _ in range(passes) for n in network.random.permutation(len(batches)))

    def loss() -> Tensor:
        batch = next(order)
        return torch.div(network(batch)[0], -batch.symbols.count_nonzero())

    fit(network, loss, steps=passes * len(batches), rate=_RATE, advance=advance)
    alignments = []
    # A choice's posterior is the likelihood's gradient, which cuDNN gives only in training mode.
    network.encoder.train()
    network.decoder.train()
    for batch in batches:
        likelihood, chances = network(batch)
        posteriors = torch.autograd.grad(likelihood, chances)[0] * chances
        alignments.append(posteriors.detach().cpu().numpy())
    return alignments
