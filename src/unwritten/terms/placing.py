"""One span for each word of a translation: mostly in their order, and about as long as written."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.hmm import SILENT, make_graph, viterbi

_LONGEST_JUMP, _JUMP_COST, _COST_A_WORD = 8, 1.5, 1.5
_LENGTH_WEIGHT, _EVIDENCE_WEIGHT, _LONGEST = 3.0, 0.5, 3


def place_words(
    chances: NDArray[np.float32], lengths: NDArray[np.float64], orderliness: float
) -> Iterator[tuple[int, int, int]]:
    """Each word's place, start and end, from its chance at each moment and its expected length.

    `orderliness`, from 0 to 1, is how far the two languages share their word order.
    """
    count = len(lengths)
    # States 1 to `count` are the ways into the words, and as many more the ways out.
    emissions, arcs = [SILENT] * (1 + 2 * count), []
    for word, expected in enumerate(lengths.tolist()):
        before = 1 + word
        for length in range(1, round(_LONGEST * expected) + 3):
            state = len(emissions)
            emissions.append(word)
            unusual = _LENGTH_WEIGHT * np.log((length + 1) / (expected + 1)) ** 2
            arcs += [(before, state, 0.0), (state, 1 + count + word, -unusual)]
            before = state
        arcs.append((before, before, -1.0))
    for word in range(-1, count):
        for to in range(max(0, word - _LONGEST_JUMP), min(count, word + _LONGEST_JUMP) + 1):
            cost = (to != word + 1) * _JUMP_COST + orderliness * _COST_A_WORD * abs(to - word - 1)
            source = 1 + count + word if word >= 0 else 0
            arcs.append((source, 1 + to if to < count else len(emissions), -cost))
    graph = make_graph([*emissions, SILENT], arcs)
    # A long word has the greater chance everywhere, just for its length.
    scores = _EVIDENCE_WEIGHT * np.log((chances + 0.01) / np.sqrt(lengths, dtype=np.float32))
    spoken, start = graph.emission[viterbi(graph, scores)[0]].tolist(), 0
    best: dict[int, tuple[float, int, int]] = {}
    for word, run in groupby(spoken):
        end = start + len(list(run))
        best[word] = max(best.get(word, (0.0, 0, 0)), (chances[start:end, word].sum(), start, end))
        start = end
    for word, (_, start, end) in sorted(best.items(), key=lambda item: item[1][1]):
        if end > start:
            yield word, start, end
