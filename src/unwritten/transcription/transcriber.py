"""Learns to write speech down in the user's orthography, and drafts with what it learned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import regex
import torch

from unwritten.kernels.networks import seeded
from unwritten.parallel import spread
from unwritten.progress import Advance, ignore
from unwritten.speech.encoder import torch_device
from unwritten.speech.spectra import Frames
from unwritten.transcription.decoding import SPACE, language_graph, read_characters
from unwritten.transcription.network import Network, Sample, character_scores, teach

_CHARACTER = regex.compile(r"\X")
_LONGEST_FRAMES = 600
_PASSES, _STEPS, _BATCH_FRAMES = 9, 6000, (500, 1600)
FINISHING_SHARE, _RATE, _FINISHING_RATE = 0.3, 3e-3, 2e-3
# A few sentences are soon learned by heart, and more passes over them teach nothing.
_MOST_PASSES = 160


class Spoken(NamedTuple):
    """Transcribed speech to learn from."""

    frames: Frames
    words: Sequence[str]
    starts: Sequence[int]
    """The frame at which each word after the first begins."""

    def pieces(self) -> Iterator["Spoken"]:
        """Itself, or if it is long several that are cut between words."""
        edges = [0, *self.starts, len(self.frames)]
        for _, group in groupby(range(len(self.words)), lambda n: edges[n] // _LONGEST_FRAMES):
            places = list(group)
            first, last = edges[places[0]], edges[places[-1] + 1]
            if last > first:
                starts = [edges[place] - first for place in places[1:]]
                yield Spoken(self.frames[first:last], [self.words[n] for n in places], starts)


class DraftWord(NamedTuple):
    text: str
    confidence: float


@dataclass(frozen=True)
class Transcriber:
    symbols: tuple[str, ...]
    """A space, and then each character with its accents."""
    dimensions: int
    weights: dict[str, Frames]
    sentences: tuple[tuple[int, ...], ...]
    """What its language model is counted from."""

    def network(self, device: str) -> Network:
        network = Network(self.dimensions, self.symbols)
        network.load_state_dict({name: torch.from_numpy(w) for name, w in self.weights.items()})
        return network.to(device).eval()

    def draft(
        self,
        utterances: Sequence[Frames],
        *,
        jobs: int | None,
        device: str,
        advance: Advance = ignore,
    ) -> list[list[DraftWord]]:
        """A word's confidence is the geometric mean of its characters' probabilities."""
        return spread(_Reader(self, device), utterances, jobs, advance)


class _Reader:
    """A transcriber made ready on the machine where it runs."""

    def __init__(self, transcriber: Transcriber, device: str) -> None:
        self._transcriber, self._device = transcriber, device
        self._network = transcriber.network(torch_device(device))
        self._graph = language_graph(transcriber.sentences, len(transcriber.symbols))

    def __reduce__(self) -> tuple[object, ...]:
        return _Reader, (self._transcriber, self._device)

    def __call__(self, frames: Frames) -> list[DraftWord]:
        if not len(frames):
            return []
        symbols, chances = read_characters(self._graph, character_scores(self._network, frames))
        runs = groupby(range(len(symbols)), lambda at: symbols[at] != SPACE)
        return [
            DraftWord(
                "".join(self._transcriber.symbols[symbol - 1] for symbol in symbols[word]),
                round(float(np.exp(np.log(chances[word] + 1e-9).mean())), 3),
            )
            for word in (list(run) for is_word, run in runs if is_word)
        ]


def _sample(spoken: Spoken, code: dict[str, int]) -> Sample:
    symbols = np.array(
        [code[c] for word in spoken.words for c in (" ", *_CHARACTER.findall(word))][1:]
    )
    cuts = np.column_stack([spoken.starts, np.flatnonzero(symbols == SPACE)])
    return Sample(spoken.frames, symbols, cuts.astype(int))


def characters(spoken: Sequence[Spoken]) -> tuple[str, ...]:
    return (
        " ",
        *sorted({c for one in spoken for word in one.words for c in _CHARACTER.findall(word)}),
    )


def train_transcriber(
    spoken: Sequence[Spoken],
    start: Transcriber | tuple[str, ...],
    *,
    seed: int,
    jobs: int | None,
    device: str,
    advance: Advance = ignore,
) -> Transcriber:
    """`start` is the `characters` for a new one, or a trained one to take a little further."""
    trained, symbols = (start, start.symbols) if isinstance(start, Transcriber) else (None, start)
    code = {symbol: number for number, symbol in enumerate(symbols, 1)}
    samples = [_sample(one, code) for one in spoken]
    frames, dimensions = sum(len(s.frames) for s in samples), samples[0].frames.shape[1]
    batch = int(np.clip(_PASSES * frames / _STEPS, *_BATCH_FRAMES))
    steps = min(_STEPS, _MOST_PASSES * frames / batch)
    with seeded(seed, 1):
        network = trained.network(device) if trained else Network(dimensions, symbols).to(device)
        share, rate = (FINISHING_SHARE, _FINISHING_RATE) if trained else (1, _RATE)
        teach(
            network,
            samples,
            round(steps * share) + 1,
            batch,
            rate,
            seed,
            jobs,
            advance,
        )
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    return Transcriber(
        symbols, dimensions, weights, tuple(tuple(s.symbols.tolist()) for s in samples)
    )
