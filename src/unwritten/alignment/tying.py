"""Decision trees that tie the states of sounds in context, so that rare contexts share a model."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.alignment.splitting import best_split
from unwritten.corpus.rules import WORD_EDGE
from unwritten.speech.spectra import Frames


class Context(NamedTuple):
    """One state of a sound, between its neighbours in the word."""

    sound: str
    state: int
    left: str = WORD_EDGE
    right: str = WORD_EDGE
    second_left: str = WORD_EDGE
    second_right: str = WORD_EDGE


def contexts_of(sounds: Sequence[str], states: int) -> list[Context]:
    padded = [WORD_EDGE, WORD_EDGE, *sounds, WORD_EDGE, WORD_EDGE]
    return [
        Context(padded[at], state, padded[at - 1], padded[at + 1], padded[at - 2], padded[at + 2])
        for at in range(2, len(padded) - 2)
        for state in range(states)
    ]


class Question(NamedTuple):
    """Whether a field of the context is among some values. Others, unseen ones too, go to `no`."""

    field: int
    values: frozenset[str]
    yes: int
    no: int


@dataclass(frozen=True)
class Tree:
    """`nodes` holds questions, and at each leaf the number of its tied state."""

    roots: dict[str, tuple[int, ...]]
    """For each sound, the node at which each of its states starts."""
    nodes: tuple[Question | int, ...]

    def __len__(self) -> int:
        return sum(isinstance(node, int) for node in self.nodes)

    def leaf(self, context: Context) -> int | None:
        """None for a sound that was never heard."""
        if context.sound not in self.roots:
            return None
        node = self.nodes[self.roots[context.sound][context.state]]
        while not isinstance(node, int):
            node = self.nodes[node.yes if context[node.field] in node.values else node.no]
        return node


def plain_tree(sounds: Sequence[str], states: int) -> Tree:
    """Each state of each sound for itself, whatever its neighbours."""
    roots = {s: tuple(range(n * states, (n + 1) * states)) for n, s in enumerate(sounds)}
    return Tree(roots, tuple(range(len(sounds) * states)))


def grow_tree(
    contexts: Sequence[Context],
    sums: Frames,
    counts: NDArray[np.number],
    leaves: int,
    *,
    least_frames: float,
    fields: Sequence[str] = ("left", "right"),
) -> Tree:
    """Splits greedily, up to `leaves` leaves, from each context's summed and whitened frames.

    Each state of each sound has its own root, and questions about `fields` come from the data.
    """
    numbers = [Context._fields.index(name) for name in fields]
    names, codes = np.unique([[c[n] for c in contexts] for n in numbers], return_inverse=True)
    values, weights = codes.reshape(len(fields), -1), counts.astype(float)
    members = defaultdict(list)
    for row, context in enumerate(contexts):
        members[context[:2]].append(row)
    node_of = {key: node for node, key in enumerate(members)}
    states = range(max(context.state for context in contexts) + 1)
    roots = {c.sound: tuple(node_of[c.sound, state] for state in states) for c in contexts}
    questions: dict[int, Question] = {}
    splits: list[tuple[float, int, int, NDArray[np.bool_], NDArray[np.intp]]] = []

    def consider(node: int, rows: NDArray[np.intp]) -> None:
        gain, field, side = best_split(values, len(names), sums, weights, rows, float(least_frames))
        if gain > 0:
            heapq.heappush(splits, (-gain, node, field, side, rows))

    for node, listed in enumerate(members.values()):
        consider(node, np.array([row for row in listed if counts[row]], np.intp))
    size = len(members)
    while splits and size - len(questions) < leaves:
        _, node, field, side, rows = heapq.heappop(splits)
        questions[node] = Question(numbers[field], frozenset(names[side].tolist()), size, size + 1)
        inside = side[values[field, rows]]
        consider(size, rows[inside])
        consider(size + 1, rows[~inside])
        size += 2
    tied = iter(range(size))
    return Tree(roots, tuple(questions.get(node) or next(tied) for node in range(size)))
