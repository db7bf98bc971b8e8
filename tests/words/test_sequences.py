import numpy as np

from unwritten.words.sequences import Sequences, substring_ids


def test_substrings_share_a_number_only_if_they_are_the_same():
    symbols, offsets = np.random.default_rng(0).integers(0, 3, 60), np.array([0, 7, 30, 60])
    sequences = Sequences(symbols, offsets)
    ids = substring_ids(sequences, longest=4, exact=4)
    pairs = {
        (tuple(symbols[start : start + length]), ids[start, length])
        for start, room in enumerate(sequences.room())
        for length in range(1, min(room, 4) + 1)
    }
    assert len(pairs) == len(dict(pairs)) == len({number for _, number in pairs})
