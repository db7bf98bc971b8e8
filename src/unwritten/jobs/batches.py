"""Divides a corpus, so that a job's memory does not grow with its hours."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

import numpy as np

from unwritten.corpus import Utterance
from unwritten.speech.stretches import Stretch

# A batch is measured against itself in places, so a very small one joins the one before.
_LEAST_LAST_BATCH = 0.1


def whole(utterances: Sequence[Utterance]) -> list[Stretch]:
    return [Stretch(u, u.extent) for u in utterances]


def lengths(utterances: Sequence[Utterance]) -> list[float]:
    return [utterance.extent.duration for utterance in utterances]


def in_batches(utterances: Sequence[Utterance], seconds: float) -> list[Sequence[Utterance]]:
    """Runs of like duration, none much above `seconds`."""
    ends = np.cumsum(lengths(utterances))
    count = ceil(ends[-1] / seconds) if len(ends) else 0
    cuts = np.unique(np.searchsorted(ends, np.linspace(0, ends[-1:].sum(), count + 1)[1:-1]))
    limits = [0, *cuts.tolist(), len(utterances)]
    return [utterances[a:b] for a, b in pairwise(limits) if b > a]


def dealt(
    seconds: Sequence[float], at_once: float, seed: int, first: Sequence[bool] | None = None
) -> list[list[int]]:
    """The numbers of things that last `seconds`, in batches drawn from all over.

    So the first batch is a sample to learn on. Those marked in `first` are dealt before the others.
    """
    order = np.random.default_rng(seed).permutation(len(seconds))
    if first is not None:
        order = order[np.argsort(~np.array(first)[order], kind="stable")]
    shares = np.array(seconds)[order] / at_once
    last = ceil(shares.sum() - _LEAST_LAST_BATCH) - 1
    batch = np.minimum(np.append(0, shares.cumsum()[:-1]).astype(int), last)
    return [sorted(order[batch == number].tolist()) for number in np.unique(batch)]
