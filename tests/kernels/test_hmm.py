from itertools import pairwise, product

import numpy as np
import pytest

from unwritten.kernels.hmm import SILENT, crossings, loop_graph, make_graph, viterbi


@pytest.mark.parametrize("seed", range(8))
def test_the_best_path_is_the_one_that_enumeration_finds(seed):
    scores = np.random.default_rng(seed).normal(size=(7, 3)).astype(np.float32)

    def total(labels):
        return scores[range(7), labels].sum() - 0.7 * (1 + sum(a != b for a, b in pairwise(labels)))

    graph = loop_graph(3, 0.7)
    path, score = viterbi(graph, scores)
    best = max(product(range(3), repeat=7), key=total)
    assert tuple(graph.emission[path]) == best
    assert score == pytest.approx(total(best), abs=1e-4)


def test_a_long_path_survives_the_pruning_of_its_history():
    labels = np.repeat(np.random.default_rng(0).integers(20, size=5000), 3)
    graph = loop_graph(20, 1.0, shortest=2)
    path, _ = viterbi(graph, 5 * np.eye(20, dtype=np.float32)[labels])
    assert (graph.emission[path] == labels).all()


def chain(length):
    arcs = [(n, n + 1, 0.0) for n in range(length + 1)] + [
        (n + 1, n + 1, 0.0) for n in range(length)
    ]
    return make_graph([SILENT, *range(length), SILENT], arcs)


def test_too_few_frames_give_no_path():
    path, score = viterbi(chain(4), np.zeros((3, 4), np.float32))
    assert (len(path), score) == (0, -np.inf)


def test_a_band_keeps_the_path_within_it():
    scores = np.tile(np.float32([1, 0]), (6, 1))
    assert viterbi(chain(2), scores)[0].tolist() == [1, 1, 1, 1, 1, 2]
    band = np.int32([[1, 2]] * 2 + [[2, 2]] * 4)
    assert viterbi(chain(2), scores, band=band)[0].tolist() == [1, 1, 2, 2, 2, 2]


def test_an_edge_moves_towards_the_frame_that_is_in_doubt():
    scores = np.float32([[9, 0], [3, 0], [0, 1], [0, 9]])
    assert crossings(scores, np.array([0, 0, 1, 1])).tolist() == [0, 0, 0.25, 0]
