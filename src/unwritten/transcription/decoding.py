"""A character n-gram, as a graph through which the one decoder reads CTC's output."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from math import log

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.hmm import SILENT, Graph, make_graph, viterbi
from unwritten.speech.spectra import Frames

BLANK, SPACE = 0, 1
"""The first two symbols. A sentence begins after a space and ends with one."""

_ORDER, _DISCOUNT, _WEIGHT, _BONUS, _BEAM = 7, 0.85, 0.6, 1.0, 11.0
_MOST_CONTEXTS = 100_000

Gram = tuple[int, ...]


def _kneser_ney_counts(sentences: Iterable[Sequence[int]]) -> dict[Gram, Counter[int]]:
    """The longest contexts count their tokens, and shorter ones the kinds of longer ones."""
    counts: dict[Gram, Counter[int]] = defaultdict(Counter)
    # A sentence that was recorded twice says no more about the language than it did once.
    for sentence in dict.fromkeys(map(tuple, sentences)):
        line = (SPACE, *sentence, SPACE)
        for at in range(1, len(line)):
            for first in range(max(0, at - _ORDER + 1), at + 1):
                following = counts[line[first:at]]
                following[line[at]] += 1
                if following[line[at]] > 1:
                    break
    return counts


def language_graph(
    sentences: Iterable[Sequence[int]], symbols: int, bonus: float = _BONUS
) -> Graph:
    """Each context has a state for its last symbol, one for blanks, and a junction after each.

    There are two junctions because a symbol can follow itself only after a blank. Each symbol
    earns `bonus`, against a network that would rather say nothing.
    """
    counts = _kneser_ney_counts(sentences)
    alphabet = range(SPACE, symbols + 1)
    recurring = [
        gram
        for gram, following in counts.items()
        if len(gram) > 1 and (len(gram) < 5 or following.total() > 1)
    ]
    contexts = [*((symbol,) for symbol in alphabet), *sorted(recurring, key=len)[:_MOST_CONTEXTS]]
    state = {gram: 1 + 4 * number for number, gram in enumerate(contexts)}
    end = 1 + 4 * len(contexts)

    def left_over(gram: Gram) -> float:
        return _DISCOUNT * len(counts[gram]) / counts[gram].total() if counts[gram] else 1.0

    @cache
    def chance(gram: Gram, symbol: int) -> float:
        shorter = chance(gram[1:], symbol) if gram else 1 / symbols
        seen = max(0.0, counts[gram][symbol] - _DISCOUNT) / max(1, counts[gram].total())
        return seen + left_over(gram) * shorter

    arcs = [(0, state[SPACE,] + 1, 0.0), (0, state[SPACE,] + 3, 0.0)]
    for gram, own in state.items():
        blank, after_own, after_blank = own + 1, own + 2, own + 3
        arcs += [(own, own, 0.0), (own, blank, 0.0), (blank, blank, 0.0)]
        arcs += [(own, after_own, 0.0), (blank, after_blank, 0.0)]
        for symbol in counts[gram] if len(gram) > 1 else alphabet:
            reached, weight = (*gram, symbol), _WEIGHT * log(chance(gram, symbol)) + bonus
            while reached not in state:
                reached = reached[1:]
            arcs.append((after_blank, state[reached], weight))
            if symbol != gram[-1]:
                arcs.append((after_own, state[reached], weight))
            if symbol == SPACE:
                arcs += [(after_own, end, weight), (after_blank, end, weight)]
        if len(gram) > 1:
            shorter = next(state[gram[n:]] for n in range(1, len(gram)) if gram[n:] in state)
            weight = _WEIGHT * log(left_over(gram))
            arcs += [(after_own, shorter + 2, weight), (after_blank, shorter + 3, weight)]
    emissions = [e for gram in contexts for e in (gram[-1], BLANK, SILENT, SILENT)]
    return make_graph([SILENT, *emissions, SILENT], arcs)


def read_characters(graph: Graph, scores: Frames) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """The best symbols, and the network's probability for each at its first frame."""
    path, _ = viterbi(graph, scores, beam=_BEAM)
    labels = graph.emission[path].astype(np.intp)
    firsts = np.flatnonzero((np.diff(labels, prepend=BLANK) != 0) & (labels != BLANK))
    return labels[firsts], np.exp(scores[firsts, labels[firsts]])
