"""What a spelling should sound like, pieced together from words whose times are known."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unwritten.kernels.groups import unit_length
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices
from unwritten.terms.index import Index

TOKENS_A_WORD = 10
"""Enough to give of each, so that no one word decides how a letter sounds."""

_EDGE, _REACH, _TOKENS, _WORTH_OF_CONTEXT = "", 2, 30, 3.0


class SpokenWord(NamedTuple):
    letters: tuple[str, ...]
    edges: Indices
    """The index's frame at which each letter starts, and the last ends."""


def _agreement(one: Sequence[str], at: int, other: Sequence[str], other_at: int) -> int:
    """How many letters on either side are the same. Both are padded by `_REACH`."""
    return sum(
        next(
            (
                n - 1
                for n in range(1, _REACH + 1)
                if one[at + side * n] != other[other_at + side * n]
            ),
            _REACH,
        )
        for side in (-1, 1)
    )


def spoken_form(letters: Sequence[str], words: Sequence[SpokenWord], index: Index) -> Frames:
    """Each letter is the mean of its tokens in the likest contexts. All must occur in `words`."""
    padding, tokens = (_EDGE,) * _REACH, defaultdict(list)
    for word in words:
        tokens[(*padding, *word.letters, *padding)].append(word.edges)
    wanted, pieces = (*padding, *letters, *padding), []
    for at, letter in enumerate(letters, _REACH):
        places = [
            (_agreement(wanted, at, spelled, n), *edges[n - _REACH : n - _REACH + 2].tolist())
            for spelled, own in tokens.items()
            for n, other in enumerate(spelled)
            if other == letter
            for edges in own
        ]
        agreement, first, last = np.array(sorted(places, key=lambda p: -p[0])[:_TOKENS]).T
        weights = _WORTH_OF_CONTEXT**agreement
        length = max(1, round(np.average(last - first, weights=weights)))
        rows = first[:, None] + (last - first)[:, None] * (np.arange(length) + 0.5) / length
        frames = index.frames[rows.astype(np.intp).clip(max=len(index.frames) - 1)]
        pieces.append(np.average(frames, axis=0, weights=weights))
    return unit_length(np.vstack(pieces).astype(np.float32))
