"""Pronunciations decoded from a KL-HMM, for any word that can be spelled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from unwritten.alignment.script import Pronouncer
from unwritten.alignment.tying import Tree, contexts_of
from unwritten.corpus.orthography import Orthography
from unwritten.corpus.rules import Phone
from unwritten.kernels.hmm import loop_graph, viterbi
from unwritten.speech.spectra import Frames

STATES = 2
"""For each grapheme."""

_PENALTY, _FLOOR = 2.5, 1e-4
# Alignment gives every state some time, whether or not anything is heard.
_FORCED_FRAMES = 0.5


def decode_units(expected: Frames, names: Sequence[str]) -> tuple[Phone, ...]:
    """The best string of units for a word's states, given each one's expected frames of each unit.

    A state weighs as much as it lasts, so a letter that is hardly pronounced gets no unit.
    """
    frames = expected.sum(axis=1, keepdims=True)
    scores = np.maximum(0.05, frames - _FORCED_FRAMES) * np.log(
        expected / np.maximum(frames, 1e-6) + _FLOOR
    )
    graph = loop_graph(len(names), _PENALTY)
    path, _ = viterbi(graph, scores.astype(np.float32))
    return tuple(Phone(names[unit]) for unit, _ in groupby(graph.emission[path].tolist()))


@dataclass(frozen=True)
class Speller:
    """Graphemes in context, each with a distribution over derived units."""

    orthography: Orthography
    units: tuple[str, ...]
    tree: Tree
    expected: Frames
    """For each leaf of the tree, how many frames of each unit its state is heard with."""
    heard: dict[str, list[tuple[Phone, ...]]]
    """The pronunciations of the words that were spoken in training."""

    def expected_frames(self, letters: Sequence[str]) -> Frames:
        """A row for each state. A letter that was never heard takes no time."""
        leaves = map(self.tree.leaf, contexts_of(letters, STATES))
        return np.array([self.expected[leaf or 0] * (leaf is not None) for leaf in leaves])

    def dictionary(self, words: Iterable[str]) -> dict[str, list[tuple[Phone, ...]]]:
        """For normalised words. One with no letter that was ever heard is left out."""
        reader, found = Pronouncer(self.orthography), {}
        for word in sorted(words):
            if word in self.heard:
                found[word] = self.heard[word]
            elif plain := reader.plain(word):
                expected = self.expected_frames([phone.sound for phone in plain[0].phones])
                if expected.any():
                    found[word] = [decode_units(expected, self.units)]
        return found
