"""The ways in which a script can be spoken, as a graph for the decoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from unwritten.alignment.script import Script
from unwritten.alignment.tying import Context, Tree, contexts_of
from unwritten.kernels.hmm import SILENT, Graph, Ints, make_graph

PAUSE, OTHER, FIRST_SOUND = 0, 1, 2
"""Emissions: silence, speech that the script does not spell, and then the sounds' states."""

NO_WORD = -1


@dataclass(frozen=True)
class Topology:
    """Costs are in frames of typical mismatch, so they suit any kind of model."""

    states: int
    """For each phone, which lasts at least as many frames."""
    shortest_pause: int
    pause_cost: float
    other_cost: float
    """Of starting a stretch of untranscribed speech."""
    hurry_cost: float | None = None
    """Of leaving a phone after its first state, as for a letter that is not pronounced."""


class Lattice(NamedTuple):
    """A graph whose emissions are numbered `Contexts`, and what each state stands for."""

    graph: Graph
    word: Ints
    variant: Ints
    phone: Ints
    """The place in its word's variant; -1 for other states."""
    progress: Ints
    """How many phones of the script come before the state's word."""


class Contexts:
    """Numbers each context once, so that graphs serve unchanged as the tying changes."""

    def __init__(self, states: int) -> None:
        self.all: list[Context] = []
        self._states = states
        self._numbers: dict[Context, int] = {}
        self._of_word: dict[tuple[str, ...], list[int]] = {}

    def of_word(self, sounds: tuple[str, ...]) -> list[int]:
        if sounds not in self._of_word:
            for context in (contexts := contexts_of(sounds, self._states)):
                if context not in self._numbers:
                    self._numbers[context] = FIRST_SOUND + len(self.all)
                    self.all.append(context)
            self._of_word[sounds] = [self._numbers[context] for context in contexts]
        return self._of_word[sounds]

    def columns(self, tree: Tree) -> Ints:
        """For each number, its column of scores. Indexing it with `SILENT` gives `SILENT`."""
        leaves = map(tree.leaf, self.all)
        tied = [OTHER if leaf is None else FIRST_SOUND + leaf for leaf in leaves]
        return np.array([PAUSE, OTHER, *tied, SILENT], np.int32)


class Builder:
    """Adds states in order, so that a state's number says how far into the script it is."""

    def __init__(self) -> None:
        self._emissions: list[int] = []
        self._meanings: list[tuple[int, int, int, int]] = []
        self.arcs: list[tuple[int, int, float]] = []
        self.progress = 0

    def state(
        self, emission: int = SILENT, word: int = NO_WORD, variant: int = 0, phone: int = -1
    ) -> int:
        self._emissions.append(emission)
        self._meanings.append((word, variant, phone, self.progress))
        return len(self._emissions) - 1

    def chain(
        self, source: int, emissions: Sequence[int], cost: float = 0.0, word: int = NO_WORD
    ) -> int:
        """States that each repeat, entered from `source`. Returns the last."""
        for emission in emissions:
            state = self.state(emission, word)
            self.arcs += [(source, state, -cost), (state, state, 0.0)]
            source, cost = state, 0.0
        return source

    def phones(
        self, source: int, emissions: Sequence[int], topology: Topology, word: int, variant: int = 0
    ) -> list[tuple[int, float]]:
        """A word's states, entered from `source`. Returns those that may end it, with weights."""
        exits = [(source, 0.0)]
        for place, emission in enumerate(emissions):
            phone, within = divmod(place, topology.states)
            state = self.state(emission, word, variant, phone)
            self.arcs += [(state, state, 0.0), *((last, state, weight) for last, weight in exits)]
            exits = [(state, 0.0)]
            if topology.hurry_cost is not None and within == topology.states - 1:
                exits.append((state - within, -topology.hurry_cost))
        return exits

    def join(self, exits: Sequence[tuple[int, float]]) -> int:
        state = self.state()
        self.arcs += [(source, state, weight) for source, weight in exits]
        return state

    def lattice(self) -> Lattice:
        return Lattice(
            make_graph(self._emissions, self.arcs), *np.array(self._meanings, np.int32).T
        )


def _between_words(builder: Builder, source: int, topology: Topology, at_edge: bool) -> int:
    """Nothing, or any mix of pauses and untranscribed speech."""
    length, cost = (1, 0.0) if at_edge else (topology.shortest_pause, topology.pause_cost)
    pause = builder.chain(source, [PAUSE] * length, cost)
    other = builder.chain(source, [OTHER], topology.other_cost)
    builder.arcs += [(pause, other, -topology.other_cost), (other, pause, 0.0)]
    return builder.join([(source, 0.0), (pause, 0.0), (other, 0.0)])


def make_lattice(script: Script, contexts: Contexts, topology: Topology) -> Lattice:
    builder = Builder()
    state = builder.state()
    for number, word in enumerate(script):
        state = _between_words(builder, state, topology, at_edge=not number)
        exits = []
        for choice, variant in enumerate(word.variants):
            emissions = contexts.of_word(tuple(phone.sound for phone in variant.phones))
            exits += builder.phones(state, emissions, topology, number, choice)
        # A laugh or a cough may be in the speech that was found, or outside it.
        for emission in () if word.variants else (OTHER, PAUSE):
            exits.append((builder.chain(state, [emission] * topology.states, word=number), 0.0))
        builder.progress += len(word.variants[0].phones) if word.variants else 1
        state = builder.join(exits)
    _between_words(builder, state, topology, at_edge=True)
    return builder.lattice()
