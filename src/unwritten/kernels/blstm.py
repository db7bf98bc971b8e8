"""A bidirectional LSTM that gives some outputs for each frame."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from unwritten.kernels.networks import fit, thinned
from unwritten.parallel import side_by_side
from unwritten.progress import Advance, ignore

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

_WINDOW, _CONTEXT, _LENGTH_STEP, _FRAMES_AT_ONCE = 600, 50, 16, 8_000
CROP_FRAMES = 100


class Blstm(nn.Module):
    """`width` is the number of cells in each direction of each layer."""

    def __init__(self, dimensions: int, width: int, outputs: int, layers: int = 2) -> None:
        super().__init__()
        self.front = nn.Linear(dimensions, 2 * width)
        self.layers = nn.ModuleList(
            nn.LSTM(2 * width, width, bidirectional=True) for _ in range(layers)
        )
        self.output = nn.Linear(2 * width, outputs)

    def forward(self, frames: Tensor, thinned: Callable[[Tensor], Tensor] = lambda x: x) -> Tensor:
        """Shapes are (time, batch, dimensions or outputs)."""
        state = nn.functional.gelu(self.front(thinned(frames)))
        for layer in self.layers:
            state = state + layer(thinned(state))[0]
        logits: Tensor = self.output(thinned(state))
        return logits


@dataclass(frozen=True)
class Weights:
    """A trained `Blstm` as plain data."""

    arrays: dict[str, NDArray[np.float16]]

    @classmethod
    def of(cls, network: Blstm) -> Self:
        return cls({name: w.cpu().half().numpy() for name, w in network.state_dict().items()})

    def first(self, outputs: int) -> "Weights":
        last = {name: w[:outputs] for name, w in self.arrays.items() if name.startswith("output.")}
        return Weights(self.arrays | last)

    def network(self, device: str) -> Blstm:
        outputs, double = self.arrays["output.weight"].shape
        layers = sum(name.endswith("weight_hh_l0") for name in self.arrays)
        with torch.device("meta"):  # Random starting weights would disturb the caller's generator.
            network = Blstm(self.arrays["front.weight"].shape[1], double // 2, outputs, layers)
        state = {name: torch.from_numpy(w.astype(np.float32)) for name, w in self.arrays.items()}
        network.load_state_dict(state, assign=True)
        return network.to(device).eval()

    def read(self, frames: Floats, offsets: Indices, *, jobs: int | None, device: str) -> Floats:
        """Logits for each frame. A sequence's do not depend on the sequences beside it."""
        network = self.network(device)
        logits = np.empty((len(frames), network.output.out_features), np.float32)

        @torch.inference_mode()
        def run(batch: tuple[int, list[tuple[range, range]]]) -> None:
            torch.set_num_threads(1)
            length, windows = batch
            padded = np.zeros((length, len(windows), frames.shape[1]), np.float32)
            for column, (heard, _) in enumerate(windows):
                padded[: len(heard), column] = frames[heard.start : heard.stop]
            read = network(torch.from_numpy(padded).to(device)).cpu().numpy()
            for column, (heard, kept) in enumerate(windows):
                first = kept.start - heard.start
                logits[kept.start : kept.stop] = read[first : first + len(kept), column]

        side_by_side(run, _batches(offsets), jobs)
        return logits


def _batches(offsets: Indices) -> Iterator[tuple[int, list[tuple[range, range]]]]:
    """Windows of one padded length: the frames that each hears, and those that it decides."""
    by_length = defaultdict(list)
    for start, end in pairwise(offsets.tolist()):
        parts = -(-(end - start) // _WINDOW)
        for first, last in pairwise(np.linspace(start, end, parts + 1).astype(int).tolist()):
            heard = range(max(start, first - _CONTEXT), min(end, last + _CONTEXT))
            by_length[-(-len(heard) // _LENGTH_STEP) * _LENGTH_STEP].append(
                (heard, range(first, last))
            )
    for length, windows in by_length.items():
        count = _FRAMES_AT_ONCE // length
        yield from ((length, windows[at : at + count]) for at in range(0, len(windows), count))


def teach(
    network: Blstm,
    frames: NDArray[np.floating],
    offsets: Indices,
    loss: Callable[[Tensor, Indices, Tensor], Tensor],
    *,
    steps: int,
    crops: int,
    seed: int | tuple[int, ...],
    rate: float = 3e-3,
    dropout: float = 0.15,
    among: Indices | None = None,
    advance: Advance = ignore,
) -> Weights:
    """Trains on `crops` random windows a step, each around one of the frames `among`.

    `loss` takes the logits, their rows of `frames`, and whether each lies in its window's sequence.
    """
    random, device = np.random.default_rng(seed), network.output.weight.device

    def next_loss() -> Tensor:
        centres = random.choice(len(frames) if among is None else among, crops)
        sequences = np.searchsorted(offsets, centres, "right")
        start, end = offsets[sequences - 1], offsets[sequences]
        firsts = np.maximum(start, np.minimum(centres - CROP_FRAMES // 2, end - CROP_FRAMES + 4))
        wanted = firsts + np.arange(CROP_FRAMES)[:, None]
        rows, inside = np.minimum(wanted, end - 1), torch.from_numpy(wanted < end).to(device)
        windows = torch.from_numpy(frames[rows]).to(device).float() * inside[..., None]
        return loss(network(windows, partial(thinned, random, dropout)), rows, inside)

    fit(network, next_loss, steps=steps, rate=rate, advance=advance)
    return Weights.of(network)
