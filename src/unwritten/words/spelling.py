"""How likely a string is as a new word: an n-gram over symbols, counted once for each word type."""

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.compile import kernel

Ids = NDArray[np.int32]
Table = NDArray[np.float64]

# Counts are kept for each substring, both anywhere in a word and at its start: how often it was
# a context and its continuation, how often a context, and how often a context that ended the word.
_ANYWHERE, _INITIAL = 0, 1
_SEEN, _CONTEXT, _FINAL = 0, 1, 2


def no_counts(ids: Ids, order: int) -> Table:
    return np.zeros((ids[:, : order + 1].max() + 1, 2, 3))


@kernel
def count_spelling(counts: Table, ids: Ids, order: int, start: int, length: int, by: int) -> None:
    """Adds a word type to the counts, or with `by` = -1 takes it out."""
    for done in range(length + 1):
        for size in range(min(done, order - 1) + 1):
            first = start + done - size
            for place in range(2 if size == done and size < order - 1 else 1):
                counts[ids[first, size], place, _CONTEXT] += by
                if done < length:
                    counts[ids[first, size + 1], place, _SEEN] += by
                else:
                    counts[ids[first, size], place, _FINAL] += by


@kernel
def spelling_probabilities(
    counts: Table,
    ids: Ids,
    order: int,
    smoothing: float,
    alphabet: int,
    start: int,
    length: int,
    longest: int,
    out: Table,
) -> None:
    """`out[i, n]` becomes the probability of the `n` symbols from `start + i` as a whole word."""
    # For each position and size of context: that the next symbol follows, and that the word ends.
    goes_on, ends = np.empty((length + 1, order)), np.empty((length + 1, order))
    for at in range(length + 1):
        follow = end = 1 / (alphabet + 1)
        for size in range(min(at, order - 1) + 1):
            first = start + at - size
            context = ids[first, size]
            total = counts[context, _ANYWHERE, _CONTEXT] + smoothing
            if at < length:
                follow = (
                    counts[ids[first, size + 1], _ANYWHERE, _SEEN] + smoothing * follow
                ) / total
            end = (counts[context, _ANYWHERE, _FINAL] + smoothing * end) / total
            goes_on[at, size], ends[at, size] = follow, end
    for at in range(length):
        so_far = 1.0
        for size in range(1, min(longest, length - at) + 1):
            word, shorter = ids[start + at, size], ids[start + at, size - 1]
            follow = goes_on[at + size - 1, min(size - 1, order - 1)]
            if size < order:
                total = counts[shorter, _INITIAL, _CONTEXT] + smoothing
                follow = (counts[word, _INITIAL, _SEEN] + smoothing * follow) / total
            end = ends[at + size, min(size, order - 1)]
            if size < order - 1:
                total = counts[word, _INITIAL, _CONTEXT] + smoothing
                end = (counts[word, _INITIAL, _FINAL] + smoothing * end) / total
            so_far *= follow
            out[at, size] = so_far * end
