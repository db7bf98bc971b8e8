from itertools import product

import numpy as np
import pytest

from unwritten.kernels.dtw import SKIP, STAY, average, best_within
from unwritten.kernels.groups import unit_length
from unwritten.terms.codebook import make_index


def frames(seed, count, dimensions=16):
    return unit_length(np.random.default_rng(seed).normal(size=(count, dimensions)).astype("f4"))


@pytest.mark.parametrize("length", [1, 2, 3, 8])
def test_the_best_path_is_the_one_that_enumeration_finds(length):
    query, other = frames(0, 4, 3), frames(length, length, 3)
    costs = {}
    for start, *moves in product(range(length), *[range(3)] * 3):
        if (path := np.cumsum([start, *moves]))[-1] < length:
            steps = sum((STAY, 0, SKIP)[move] for move in moves)
            costs[tuple(path)] = (1 - (query * other[path]).sum(1)).sum() + steps
    path, similarity = best_within(query, other)
    assert costs[tuple(path)] == pytest.approx(min(costs.values()), abs=1e-5)
    assert similarity == pytest.approx(1 - min(costs.values()) / 4, abs=1e-5)


def test_an_average_is_nearer_to_the_truth_than_its_warped_and_noisy_examples():
    truth = frames(0, 10)
    warps = [np.linspace(0, 9, size).round().astype(int) for size in (10, 11, 13, 14, 16)]
    examples = [unit_length(truth[w] + 0.6 * frames(n + 1, len(w))) for n, w in enumerate(warps)]
    assert (average(examples, examples[0]) * truth).sum() > (examples[0] * truth).sum() + 0.7


def test_an_index_finds_a_slowed_query_anywhere_and_never_across_utterances():
    archive, query = np.repeat(frames(0, 5000), 2, axis=0), np.repeat(frames(1, 8), 2, axis=0)
    slowed = query[np.linspace(0, 15, 20).round().astype(int)]
    for start in (0, 4090, 6990, 9980):  # The second lies across two blocks of the scan.
        archive[start : start + 20] = slowed
    found = make_index(archive, np.array([0, 7000, 7000, 10_000]), None, 1).find(query, 50)
    assert sorted(found.first[:3]) == pytest.approx([0, 4090, 9980], abs=2)
    assert found.similarity[2] > 0.95 and not ((found.first < 7000) & (found.last > 7000)).any()
