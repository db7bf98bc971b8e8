"""A network that estimates, for each frame, the probability of each derived unit."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from unwritten.kernels.networks import fit, seeded
from unwritten.speech.spectra import Frames

_CONTEXT, _HIDDEN, _BATCH, _MOST_STEPS, _EPOCHS = (-2, 0, 2), 256, 256, 1000, 3


def learn_posteriors(
    frames: Frames,
    labels: NDArray[np.integer],
    classes: int,
    *,
    seed: int,
    jobs: int | None,
    device: str,
) -> Callable[[Frames], Frames]:
    """Learns from the frames whose label is not -1. Gives shape (frames, classes) for any."""
    scale, context = float(frames.std()), torch.tensor(_CONTEXT)
    inputs, targets = (
        torch.from_numpy(frames).to(device),
        torch.from_numpy(labels).long().to(device),
    )
    known = torch.from_numpy(np.flatnonzero(labels >= 0))

    def logits(among: Tensor, rows: Tensor) -> Tensor:
        around = (rows[:, None] + context).clamp(0, len(among) - 1)
        scores: Tensor = network(among[around].flatten(1) / scale)
        return scores

    def loss() -> Tensor:
        rows = known[torch.randint(len(known), (_BATCH,))]
        return nn.functional.cross_entropy(logits(inputs, rows), targets[rows])

    @torch.inference_mode()
    def posteriors(speech: Frames) -> Frames:
        among = torch.from_numpy(speech).to(device)
        blocks = torch.split(torch.arange(len(speech)), 10_000)
        with seeded(seed, jobs):
            return torch.cat([logits(among, rows).softmax(1).cpu() for rows in blocks]).numpy()

    with seeded(seed, jobs):
        network = nn.Sequential(
            nn.Linear(len(_CONTEXT) * frames.shape[1], _HIDDEN),
            nn.GELU(),
            nn.Dropout(0.2),
            nn.Linear(_HIDDEN, classes),
        ).to(device)
        steps = min(_MOST_STEPS, max(100, _EPOCHS * len(known) // _BATCH))
        fit(network, loss, steps=steps, rate=3e-3)
    return posteriors
