"""Ties graphemes in context into units, and trains a KL-HMM on the units' posteriors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.alignment.aligner import Aligner, Path
from unwritten.alignment.graph import FIRST_SOUND, OTHER
from unwritten.alignment.training import context_statistics, usable_emissions
from unwritten.alignment.tying import Context, Tree, grow_tree
from unwritten.kernels.groups import sums_by_label
from unwritten.kernels.hmm import Ints
from unwritten.progress import Advance
from unwritten.pronunciation.inference import STATES
from unwritten.pronunciation.posteriors import learn_posteriors
from unwritten.speech.spectra import Frames

NEIGHBOURS = ("left", "right", "second_left", "second_right")
MOST_STATES, ROUNDS = 1000, 2

_LEAVES_A_UNIT, _FRAMES_A_LEAF, _FRAMES_A_STATE = 5, 60, 20


class Ties(NamedTuple):
    tree: Tree
    unit_of_leaf: NDArray[np.intp]

    @property
    def units(self) -> int:
        return int(self.unit_of_leaf.max()) + 1

    def classes(self, aligner: Aligner) -> Ints:
        """For each context number, its unit. Pauses get the class after those, and the rest -1."""
        leaves = map(self.tree.leaf, aligner.contexts.all[::STATES])
        units = [-1 if leaf is None else self.unit_of_leaf[leaf] for leaf in leaves]
        return np.array([self.units, -1, *np.repeat(units, STATES), -1], np.int32)


class Reading(NamedTuple):
    """Some speech, as the KL-HMM aligns it."""

    aligner: Aligner
    paths: Sequence[Path]
    classes: Ints
    """By context number."""
    posteriors: Frames


@dataclass(frozen=True)
class UnitModel:
    ties: Ties
    posteriors: Callable[[Frames], Frames]
    states: Tree
    weights: Frames
    """A frame's score is minus its posteriors' divergence from the state's."""

    def read(
        self, aligner: Aligner, posteriors: Frames, near: Sequence[Path] | None = None
    ) -> Reading:
        columns = aligner.contexts.columns(self.states)
        paths = aligner.align(posteriors, self.weights.__rmatmul__, columns, 1.0, near=near)
        return Reading(aligner, paths, self.ties.classes(aligner), posteriors)


def learn_units(
    aligner: Aligner,
    paths: Sequence[Path],
    frames: Frames,
    count: int,
    *,
    seed: int,
    jobs: int | None,
    device: str,
    advance: Advance,
) -> tuple[UnitModel, Reading]:
    """Up to `count`, from graphemes that `paths` aligns with `frames`. Advances by `ROUNDS` + 1."""
    emissions = usable_emissions(aligner, paths)
    ties = _tie(aligner, frames, emissions, count)
    labels = ties.classes(aligner)[emissions]
    network = learn_posteriors(frames, labels, ties.units + 1, seed=seed, jobs=jobs, device=device)
    posteriors = network(frames)
    advance(1)
    for _ in range(ROUNDS):
        emissions = usable_emissions(aligner, paths)
        tree = _kl_states(aligner.contexts.all, posteriors, emissions)
        columns = aligner.contexts.columns(tree)[emissions]
        columns[columns < 0] = OTHER
        sums = sums_by_label(posteriors, columns, FIRST_SOUND + len(tree)) + 1e-3
        model = UnitModel(ties, network, tree, np.log(sums / sums.sum(axis=1, keepdims=True)).T)
        reading = model.read(aligner, posteriors, near=paths)
        paths = reading.paths
        advance(1)
    return model, reading


def _tie(aligner: Aligner, frames: Frames, emissions: Ints, count: int) -> Ties:
    contexts = aligner.contexts.all[::STATES]
    # A grapheme's states are numbered in a row, and a unit stands for them all.
    whole = np.where(
        emissions >= FIRST_SOUND, FIRST_SOUND + (emissions - FIRST_SOUND) // STATES, -1
    )
    sums, counts = context_statistics(frames, whole, len(contexts))
    # Each letter has its own tree, so it is merging their leaves that lets letters share a unit.
    tree = grow_tree(
        contexts,
        sums,
        counts,
        _LEAVES_A_UNIT * count,
        least_frames=_FRAMES_A_LEAF,
        fields=NEIGHBOURS,
    )
    leaves = np.array([tree.leaf(context) for context in contexts])
    merged = _merge(
        sums_by_label(sums, leaves, len(tree)), np.bincount(leaves, counts, len(tree)), count
    )
    return Ties(tree, merged)


def _merge(sums: Frames, counts: NDArray[np.number], wanted: int) -> NDArray[np.intp]:
    """Joins the two groups that lose the least likelihood, until `wanted` are left."""
    sizes, group = counts + 1e-3, np.arange(len(sums))
    means, alive = sums / sizes[:, None], np.ones(len(sums), bool)

    def costs(row: int) -> NDArray[np.float64]:
        lost = ((means - means[row]) ** 2).sum(axis=1) * sizes * sizes[row] / (sizes + sizes[row])
        return np.where(alive & (np.arange(len(sums)) != row), lost, np.inf)

    table = np.array([costs(row) for row in range(len(sums))])
    for _ in range(len(sums) - wanted):
        kept, gone = divmod(int(table.argmin()), len(sums))
        means[kept] = np.average(means[[kept, gone]], axis=0, weights=sizes[[kept, gone]])
        sizes[kept] += sizes[gone]
        group[group == gone], alive[gone] = kept, False
        table[gone] = table[:, gone] = np.inf
        table[kept] = table[:, kept] = costs(kept)
    return np.unique(group, return_inverse=True)[1]


def _kl_states(contexts: Sequence[Context], posteriors: Frames, emissions: Ints) -> Tree:
    """Ties by the square roots of the posteriors, whose distances are Hellinger's."""
    labels = np.where(emissions >= FIRST_SOUND, emissions - FIRST_SOUND, len(contexts))
    sums = sums_by_label(np.sqrt(posteriors), labels, len(contexts) + 1)[:-1]
    counts = np.bincount(labels, minlength=len(contexts) + 1)[:-1]
    return grow_tree(
        contexts, sums, counts, MOST_STATES, least_frames=_FRAMES_A_STATE, fields=NEIGHBOURS
    )
