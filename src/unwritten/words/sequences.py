"""Strings of symbols as arrays, and a number for each of their substrings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

EMPTY, ONCE = 0, 1
"""The ids of the empty string, and of every long substring that occurs nowhere else."""


class Sequences(NamedTuple):
    """Sequence `s` is `symbols[offsets[s] : offsets[s + 1]]`. No word crosses its ends."""

    symbols: NDArray[np.intp]
    offsets: NDArray[np.intp]

    def room(self) -> NDArray[np.intp]:
        """For each position, how many symbols are left in its sequence, its own included."""
        return np.repeat(self.offsets[1:], np.diff(self.offsets)) - np.arange(len(self.symbols))


def substring_ids(sequences: Sequences, longest: int, exact: int) -> NDArray[np.int32]:
    """`ids[i, n]` numbers the `n` symbols from position `i`; shorter strings have lower numbers.

    Most long substrings are unique, and those above `exact` symbols share the id `ONCE`, which
    keeps tables of counts small enough for the processor's cache.
    """
    symbols, room = sequences.symbols, sequences.room()
    ids = np.full((len(symbols) + 1, longest + 1), ONCE, np.int32)
    ids[:, 0] = EMPTY
    alive, used, alphabet = np.arange(len(symbols)), ONCE + 1, symbols.max() + 1
    for length in range(1, longest + 1):
        alive = alive[room[alive] >= length]
        keys = ids[alive, length - 1].astype(np.int64) * alphabet + symbols[alive + length - 1]
        _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        numbered = counts > (length > exact)
        alive, which = alive[numbered[which]], which[numbered[which]]
        ids[alive, length] = used + np.cumsum(numbered)[which] - 1
        used += int(numbered.sum())
    return ids
