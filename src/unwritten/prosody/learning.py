"""Teaches a listener breaks."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from unwritten.corpus import Tier
from unwritten.kernels.blstm import CROP_FRAMES, Blstm, Weights, teach
from unwritten.kernels.networks import seeded
from unwritten.progress import Advance
from unwritten.prosody.listener import BREAK, LEVEL
from unwritten.prosody.marks import bumps
from unwritten.speech.stretches import Indices, Stretches

SPREAD = 0.015
"""How wide a break's bell is, in seconds."""
BELL_AREA = (2 * np.pi) ** 0.5 * SPREAD * 100
"""What its values add up to, at 100 a second."""

_PASSES, _FURTHER_PASSES, _FEWEST_STEPS, _MOST_STEPS, _CROPS = 20, 8, 120, 3000, 16


class BreakLoss:
    """`breaks` has points in time order, labelled 1, 2 or 3."""

    def __init__(self, speech: Stretches, breaks: Tier) -> None:
        self._height, nearest = bumps(speech, breaks, SPREAD)
        self._level = np.zeros(len(nearest), np.int64)
        for number, (utterance, _) in enumerate(speech.stretches):
            if own := breaks.get(utterance.id):
                rows = speech.rows(number)
                self._level[rows] = np.array([int(p.label) - 1 for p in own])[nearest[rows]]

    def __call__(self, logits: Tensor, rows: Indices, inside: Tensor) -> Tensor:
        height = torch.from_numpy(self._height[rows]).to(logits.device)
        level = torch.from_numpy(self._level[rows]).to(logits.device)
        where = F.binary_cross_entropy_with_logits(logits[..., BREAK], height, reduction="none")
        which = F.cross_entropy(logits[..., LEVEL].movedim(2, 1), level, reduction="none")
        return (where.sum(2) + 0.5 * which * height.mean(2))[inside].mean()


def learn_breaks(
    speech: Stretches, breaks: Tier, start: Weights | int, seed: int, device: str, advance: Advance
) -> Weights:
    """`start` is a listener's weights to take further, or the width of a new network."""
    passes, rate = (_PASSES, 3e-3) if isinstance(start, int) else (_FURTHER_PASSES, 1.5e-3)
    steps = int(
        np.clip(passes * len(speech.frames) / CROP_FRAMES / _CROPS, _FEWEST_STEPS, _MOST_STEPS)
    )
    with seeded(seed, 1):
        if isinstance(start, int):
            network = Blstm(speech.frames.shape[1], start, LEVEL.stop).to(device)
            rate *= min(1, 128 / start)
        else:
            network = start.first(LEVEL.stop).network(device)
        return teach(
            network,
            speech.frames,
            speech.offsets,
            BreakLoss(speech, breaks),
            steps=steps,
            crops=_CROPS,
            seed=seed,
            rate=rate,
            advance=advance,
        )
