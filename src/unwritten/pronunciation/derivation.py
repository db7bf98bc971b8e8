"""Derives units and a dictionary, after Razavi, Rasipuram and Magimai-Doss (2015).

Graphemes in context are tied into units; a network estimates each frame's unit posteriors; a
KL-HMM learns which posteriors each grapheme in context has; pronunciations are decoded from it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from unwritten.alignment.tying import contexts_of, grow_tree
from unwritten.corpus import Tier
from unwritten.corpus.orthography import Orthography
from unwritten.corpus.rules import Phone
from unwritten.kernels.groups import sums_by_label
from unwritten.parallel import side_by_side
from unwritten.pronunciation.inference import STATES, Speller, SpellingTree, decode_units
from unwritten.pronunciation.tally import DerivedUnit, HeardWord, Tally
from unwritten.pronunciation.units import MOST_STATES, NEIGHBOURS
from unwritten.speech.spectra import Frames

_TREES = 6
# A word's own tokens are weighed against its letters as if those had been heard this often.
_TOKENS_OF_SPELLING = 2.0
_VARIANT_TOKENS, _VARIANT_SHARE, _MOST_VARIANTS = 3, 0.2, 3


class Derivation(NamedTuple):
    speller: Speller
    units: list[DerivedUnit]
    tier: Tier
    """The unit of each grapheme, in the utterances that fit their transcriptions."""


def _pronunciations(
    word: HeardWord, spelled: Frames, names: Sequence[str]
) -> list[tuple[Phone, ...]]:
    """The usual one, and then any that enough single tokens are heard with."""
    weighed = word.total + _TOKENS_OF_SPELLING * spelled
    usual = np.asarray(weighed / (word.count + _TOKENS_OF_SPELLING), np.float32)
    found = [decode_units(usual, names)]
    if word.count > _VARIANT_TOKENS:
        heard = Counter(decode_units((token + usual) / 2, names) for token in word.tokens)
        enough = max(_VARIANT_TOKENS, _VARIANT_SHARE * heard.total())
        found += (v for v, count in heard.most_common() if count >= enough and v != found[0])
    return found[:_MOST_VARIANTS]


def _spelling_forest(
    words: Sequence[HeardWord], seed: int, jobs: int | None
) -> tuple[SpellingTree, ...]:
    """Trees on words weighed at random. Their mean suits unheard words better than one tree."""
    contexts = [context for word in words for context in contexts_of(word.letters, STATES)]
    frames = np.concatenate([word.total / word.count for word in words])
    roots = np.sqrt(frames / np.maximum(frames.sum(axis=1, keepdims=True), 1e-6))
    # A common word counts for less than its tokens, since it says little of other words.
    worth = np.array([word.count for word in words]) ** 0.3

    def grown(drawn: Frames) -> SpellingTree:
        weights = np.repeat(worth * drawn + 1e-3, [len(word.total) for word in words])
        column = weights[:, None].astype(np.float32)
        tree = grow_tree(
            contexts, roots * column, weights, 2 * MOST_STATES, least_frames=3, fields=NEIGHBOURS
        )
        leaves = np.array([tree.leaf(context) for context in contexts])
        sizes = np.bincount(leaves, weights)[:, None].astype(np.float32)
        return SpellingTree(tree, sums_by_label(frames * column, leaves, len(tree)) / sizes)

    draws = np.random.default_rng(seed).exponential(size=(_TREES, len(words)))
    return tuple(side_by_side(grown, draws, jobs))


def derive(tally: Tally, orthography: Orthography, seed: int, jobs: int | None) -> Derivation:
    units, tier = tally.described()
    forest = _spelling_forest(list(tally.words.values()), seed, jobs)
    speller = Speller(orthography, tuple(unit.name for unit in units), forest, {})
    spoken = {
        key: _pronunciations(word, speller.expected_frames(word.letters), speller.units)
        for key, word in tally.words.items()
    }
    return Derivation(replace(speller, heard=spoken), units, tier)
