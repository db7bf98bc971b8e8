"""Pronunciations decoded from a KL-HMM, for any word that can be spelled."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from unwritten.alignment.script import Pronouncer
from unwritten.alignment.tying import Context, Tree, contexts_of
from unwritten.corpus.orthography import Orthography
from unwritten.corpus.rules import Phone
from unwritten.kernels.hmm import loop_graph, viterbi
from unwritten.speech.spectra import Frames

STATES = 2
"""For each grapheme."""

_PENALTY, _FLOOR = 2.5, 1e-4
# Alignment gives every state some time, whether or not anything is heard.
_FORCED_FRAMES = 0.5
_DRAWS, _MOST_GUESSES = 60, 8

_unit_loop = cache(loop_graph)


def decode_units(
    expected: Frames, names: Sequence[str], noise: NDArray[np.float64] | float = 0.0
) -> tuple[Phone, ...]:
    """The best string of units for a word's states, given each one's expected frames of each unit.

    A state weighs as much as it lasts, so a letter that is hardly pronounced gets no unit.
    """
    frames = expected.sum(axis=1, keepdims=True)
    fits = np.log(expected / np.maximum(frames, 1e-6) + _FLOOR) + noise
    scores = np.maximum(0.05, frames - _FORCED_FRAMES) * fits
    graph = _unit_loop(len(names), _PENALTY)
    path, _ = viterbi(graph, scores.astype(np.float32))
    return tuple(Phone(names[unit]) for unit, _ in groupby(graph.emission[path].tolist()))


def guess_units(expected: Frames, names: Sequence[str]) -> list[tuple[Phone, ...]]:
    """The best string, and those that most often win when each letter's scores get Gumbel noise.

    One guess from an opaque spelling is so often wrong that it serves worse than the letters do.
    """
    shape = _DRAWS, len(expected) // STATES, len(names)
    draws = np.repeat(np.random.default_rng(0).gumbel(size=shape), STATES, axis=1)
    wins = Counter(decode_units(expected, names, noise) for noise in draws)
    ranked = [decode_units(expected, names), *(guess for guess, _ in wins.most_common())]
    return list(dict.fromkeys(ranked))[:_MOST_GUESSES]


@dataclass(frozen=True)
class SpellingTree:
    tree: Tree
    expected: Frames
    """For each leaf, how many frames of each unit its state is heard with."""

    def expected_frames(self, contexts: Sequence[Context]) -> Frames:
        """A letter that was never heard takes no time."""
        leaves = map(self.tree.leaf, contexts)
        return np.array([self.expected[leaf or 0] * (leaf is not None) for leaf in leaves])


@dataclass(frozen=True)
class Speller:
    """Graphemes in context, each with a distribution over derived units."""

    orthography: Orthography
    units: tuple[str, ...]
    forest: tuple[SpellingTree, ...]
    heard: dict[str, list[tuple[Phone, ...]]]
    """The pronunciations of the words that were spoken in training."""

    def expected_frames(self, letters: Sequence[str]) -> Frames:
        """A row for each state."""
        contexts = contexts_of(letters, STATES)
        return np.asarray(np.mean([tree.expected_frames(contexts) for tree in self.forest], axis=0))

    def dictionary(self, words: Iterable[str]) -> dict[str, list[tuple[Phone, ...]]]:
        """For normalised words. One with no letter that was ever heard is left out."""
        reader, found = Pronouncer(self.orthography), {}
        for word in sorted(words):
            if word in self.heard:
                found[word] = self.heard[word]
            elif plain := reader.plain(word):
                expected = self.expected_frames([phone.sound for phone in plain[0].phones])
                if expected.any():
                    found[word] = guess_units(expected, self.units)
        return found
