"""A network that estimates, for each frame, the probability of each derived unit."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from unwritten.kernels.networks import fit, seeded
from unwritten.speech.spectra import Frames

_CONTEXT, _HIDDEN, _BATCH, _MOST_STEPS, _EPOCHS = (-2, 0, 2), 256, 256, 1000, 3


def unit_posteriors(
    frames: Frames,
    labels: NDArray[np.integer],
    classes: int,
    *,
    seed: int,
    jobs: int | None,
    device: str,
) -> Frames:
    """Learns from the frames whose label is not -1, and gives shape (frames, classes)."""
    inputs = torch.from_numpy(frames / frames.std()).to(device)
    targets, context = torch.from_numpy(labels).long().to(device), torch.tensor(_CONTEXT)
    known = torch.from_numpy(np.flatnonzero(labels >= 0))

    def logits(rows: Tensor) -> Tensor:
        around = (rows[:, None] + context).clamp(0, len(inputs) - 1)
        scores: Tensor = network(inputs[around].flatten(1))
        return scores

    def loss() -> Tensor:
        rows = known[torch.randint(len(known), (_BATCH,))]
        return nn.functional.cross_entropy(logits(rows), targets[rows])

    with seeded(seed, jobs):
        network = nn.Sequential(
            nn.Linear(len(_CONTEXT) * frames.shape[1], _HIDDEN),
            nn.GELU(),
            nn.Dropout(0.2),
            nn.Linear(_HIDDEN, classes),
        ).to(device)
        steps = min(_MOST_STEPS, max(100, _EPOCHS * len(known) // _BATCH))
        fit(network, loss, steps, rate=3e-3)
        with torch.inference_mode():
            blocks = torch.split(torch.arange(len(inputs)), 10_000)
            return torch.cat([logits(rows).softmax(1).cpu() for rows in blocks]).numpy()
