import numpy as np
import pytest

from unwritten.words.sampler import Level, Prior, boundary_posteriors
from unwritten.words.sequences import Sequences

PRIOR = Prior((Level(8, 20),))


def language(sentences, length):
    random = np.random.default_rng(0)
    vocabulary = [random.integers(12, size=random.integers(3, 6)) for _ in range(15)]
    words = [vocabulary[n] for n in random.integers(15, size=sentences * length)]
    edges = np.cumsum([0, *map(len, words)])
    return Sequences(np.concatenate(words), edges[::length]), edges[:-1]


@pytest.mark.parametrize(("sentences", "length"), [(200, 4), (10, 400)])
def test_the_words_of_an_invented_language_are_found_however_long_its_sentences(sentences, length):
    sequences, starts = language(sentences, length)
    found = np.flatnonzero(boundary_posteriors(sequences, PRIOR, sweeps=30, seed=0)[0] > 0.5)
    assert len(np.intersect1d(found, starts)) > 0.9 * max(len(found), len(starts))


def test_a_weight_of_zero_forbids_a_word():
    sequences, _ = language(100, 4)
    weights = np.ones((len(sequences.symbols), 9), np.float32)
    weights[:, 3:] = 0
    votes = boundary_posteriors(sequences, PRIOR, sweeps=1, seed=0, weights=weights)[0]
    assert np.diff(np.flatnonzero(votes)).max() == 2
