"""How far each string of symbols goes with some word of its sentence's translation."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from unwritten.lexicon.links import stem
from unwritten.words.sequences import ONCE

_LEAST_DICE, _MOST_WORDS = 0.1, 100


def association(
    ids: NDArray[np.int32], offsets: NDArray[np.intp], translations: Sequence[Sequence[str]]
) -> NDArray[np.float32]:
    """From 0 to 1, for each of `substring_ids`: the best Dice coefficient with a word's stem.

    The sequence itself is left out of the counts, and so is what chance would give.
    """
    stems: dict[str, int] = {}
    said = [
        (row, stems.setdefault(one, len(stems)))
        for row, words in enumerate(translations)
        if len(own := dict.fromkeys(map(stem, words))) <= _MOST_WORDS
        for one in own
    ]
    found = np.zeros(ids.shape, np.float32)
    if not said:
        return found
    shape = len(translations), len(stems)
    has_stem = sparse.csr_array((np.ones(len(said), np.float32), np.transpose(said)), shape)
    owner, translated = np.repeat(np.arange(shape[0]), np.diff(offsets)), has_stem.sum(1) > 0
    places, lengths = np.nonzero((ids[:-1] > ONCE) & translated[owner, None])
    strings, rows = ids[places, lengths], owner[places]
    has_string = sparse.csr_array(
        (np.ones(len(rows), bool), (rows, strings)), (shape[0], ids.max() + 1)
    )
    dice = (has_string.T @ has_stem).tocoo()
    with_string, with_stem = has_string.sum(0)[dice.row], has_stem.sum(0)[dice.col]
    beyond_chance = dice.data - 1 - with_string * with_stem / translated.sum()
    dice.data = 2 * beyond_chance / (with_string + with_stem + 1)
    dice.data[dice.data < _LEAST_DICE] = 0
    dice.eliminate_zeros()
    if len(rows):
        best = dice.tocsr()[strings].multiply(has_stem[rows]).max(axis=1)
        found[places, lengths] = best.toarray().ravel()
    return found
