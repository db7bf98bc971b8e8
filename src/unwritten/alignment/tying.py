"""Decision trees that tie the states of sounds in context, so that rare contexts share a model."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.corpus.rules import WORD_EDGE
from unwritten.kernels.groups import sums_by_label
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


def _best_split(
    values: NDArray[np.intp], sums: Frames, counts: NDArray[np.float64], least: float
) -> tuple[float, NDArray[np.intp]]:
    """The gain in log likelihood, for unit variance, and the values on the rarer side."""
    present, groups = np.unique(values, return_inverse=True)
    sizes = np.bincount(groups, counts)
    centred = sums_by_label(sums, groups, len(present)) - np.outer(sizes, sums.sum(0) / sizes.sum())
    # Try each cut along the direction in which the groups differ most, and each group alone.
    scaled = centred / np.sqrt(sizes)[:, None]
    along = np.linalg.eigh(scaled @ scaled.T)[1][:, -1] / np.sqrt(sizes)
    rank = along.argsort().argsort()
    sides = np.vstack([rank <= np.arange(len(present))[:, None], np.eye(len(present), dtype=bool)])
    inside = sides @ sizes
    smaller = np.minimum(inside, sizes.sum() - inside)
    gains = (
        ((sides @ centred) ** 2).sum(1)
        * sizes.sum()
        / np.maximum(smaller * (sizes.sum() - smaller), 1)
    )
    best = np.argmax(gains := np.where(smaller >= least, gains / 2, 0))
    return float(gains[best]), present[sides[best] == (inside[best] == smaller[best])]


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
    asked = {
        Context._fields.index(name): np.unique(
            [getattr(c, name) for c in contexts], return_inverse=True
        )
        for name in fields
    }
    members = defaultdict(list)
    for row, context in enumerate(contexts):
        members[context[:2]].append(row)
    node_of = {key: node for node, key in enumerate(members)}
    states = range(max(context.state for context in contexts) + 1)
    roots = {c.sound: tuple(node_of[c.sound, state] for state in states) for c in contexts}
    questions: dict[int, Question] = {}
    splits: list[tuple[float, int, int, NDArray[np.intp], NDArray[np.intp]]] = []

    def consider(node: int, rows: NDArray[np.intp]) -> None:
        if counts[rows].sum() >= 2 * least_frames:
            weights = counts[rows].astype(float)
            options = (
                (*_best_split(values[rows], sums[rows], weights, least_frames), field)
                for field, (_, values) in asked.items()
            )
            gain, chosen, field = max(options, key=lambda option: option[0])
            if gain > 0:
                heapq.heappush(splits, (-gain, node, field, chosen, rows))

    for node, listed in enumerate(members.values()):
        consider(node, np.array([row for row in listed if counts[row]], np.intp))
    size = len(members)
    while splits and size - len(questions) < leaves:
        _, node, field, chosen, rows = heapq.heappop(splits)
        names, values = asked[field]
        questions[node] = Question(field, frozenset(names[chosen].tolist()), size, size + 1)
        consider(size, rows[np.isin(values[rows], chosen)])
        consider(size + 1, rows[~np.isin(values[rows], chosen)])
        size += 2
    numbers = iter(range(size))
    return Tree(roots, tuple(questions.get(node) or next(numbers) for node in range(size)))
