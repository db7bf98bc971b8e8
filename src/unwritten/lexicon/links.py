"""Links between the words of sentences and of their translations.

IBM model 1 with a preference for similar places, trained from both sides. A link counts as far as
both find it.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from unwritten.corpus.characters import composed

Indices = NDArray[np.intp]
Reals = NDArray[np.float64]

_ROUNDS, _NO_LINK, _PLACE_WEIGHT, _SMOOTHING = 6, 0.15, 2.0, 0.01
# In a long sentence, a word is compared only with this many around its own place.
_WORDS_IN_REACH = 60
_STEM_LETTERS = 5
_PASSES_IN_ORDER, _WITHOUT_NEIGHBOURS, _STEEPNESSES = 3, 0.3, (0, 1, 2, 4, 6, 9, 13)
# Scripts that are written without spaces are taken a character at a time.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(rf"{_UNSPACED}\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+", regex.V1)


def translation_words(text: str) -> list[str]:
    """Lower case, and split at apostrophes and hyphens as at spaces."""
    return list(_WORD.findall(composed(text).lower()))


def stem(word: str) -> str:
    """Enough to join the inflected forms of a translation word, in most languages."""
    return word[:_STEM_LETTERS]


class Links(NamedTuple):
    """A row for each token and each translation word within its reach."""

    sentence: Indices
    place: Indices
    """The token's, in its sentence."""
    position: Indices
    """The translation word's, in its sentence."""
    token: Indices
    """The token's place among those of all sentences."""
    slot: Indices
    """The translation word's place among those of all sentences."""
    type: Indices
    word: Indices
    pair: Indices
    """Numbers each different type and word together."""
    weight: Reals
    """A sentence that was recorded three times is one piece of evidence, not three."""
    chance: Reals
    types: list[str]
    words: list[str]

    def pairs(self) -> tuple[Indices, Indices, Reals]:
        """Each pair's type, word and confidence: the share of the type's tokens that are linked,
        marked down for types that occur in few different sentences."""
        first = np.unique(self.pair, return_index=True)[1]
        linked = np.bincount(self.pair, self.chance * self.weight)
        tokens = np.bincount(self.type, self.weight / np.bincount(self.token)[self.token])
        types = self.type[first]
        return types, self.word[first], np.minimum(1, linked / (tokens[types] + 2))


def _numbered(sentences: Sequence[Sequence[str]]) -> tuple[Indices, list[str]]:
    ids: dict[str, int] = {}
    numbers = [ids.setdefault(word, len(ids)) for words in sentences for word in words]
    return np.array(numbers), list(ids)


def _places(sizes: Indices) -> tuple[Indices, Indices]:
    """For groups of these sizes end to end, each member's group and its place in it."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    return group, np.arange(len(group)) - (np.cumsum(sizes) - sizes)[group]


def _candidates(sentences: Sequence[Sequence[str]], translations: Sequence[Sequence[str]]) -> Links:
    """Their `chance` is by place alone."""
    repeats = Counter(map(tuple, translations))
    weight = np.array([1 / repeats[tuple(words)] for words in translations])
    tokens, slots = (np.array(list(map(len, side))) for side in (sentences, translations))
    sentence, place = _places(tokens)
    along, length = (place + 0.5) / tokens[sentence], slots[sentence]
    reach = np.minimum(length, _WORDS_IN_REACH)
    token, step = _places(reach)
    position = np.clip((along * length - reach / 2).astype(int), 0, length - reach)[token] + step
    slot = (np.cumsum(slots) - slots)[sentence[token]] + position
    (type_, types), (word, words) = _numbered(sentences), _numbered(translations)
    pair = np.unique(type_[token] * len(words) + word[slot], return_inverse=True)[1]
    nearness = np.exp(-_PLACE_WEIGHT * np.abs((position + 0.5) / length[token] - along[token]))
    rows = sentence[token], place[token], position, token, slot, type_[token], word[slot], pair
    return Links(*rows, weight[sentence[token]], nearness, types, words)


def _one_way(source: Indices, target: Indices, occurrence: Indices, rows: Links) -> Reals:
    """For each row, the chance that its `source` explains that `occurrence` of its `target`."""
    prior = rows.chance / np.bincount(occurrence, rows.chance)[occurrence] * (1 - _NO_LINK)
    frequency = np.bincount(target, prior * rows.weight)
    background = frequency[target] / frequency.sum()
    likelihood = background
    for _ in range(_ROUNDS):
        chance = prior * likelihood
        chance /= np.bincount(occurrence, chance)[occurrence] + _NO_LINK * background
        links = chance * rows.weight
        # Without the smoothing, a type heard once would claim every word of its sentence.
        spare = _SMOOTHING * len(frequency)
        likelihood = (np.bincount(rows.pair, links)[rows.pair] + spare * background) / (
            np.bincount(source, links)[source] + spare
        )
    return np.asarray(chance)


def _both_ways(rows: Links) -> Links:
    forward = _one_way(rows.type, rows.word, rows.slot, rows)
    return rows._replace(chance=np.sqrt(forward * _one_way(rows.word, rows.type, rows.token, rows)))


def _support(rows: Links) -> Reals:
    """How well the words before and after are linked in the same order, as in an HMM aligner."""
    width = rows.position.max() + 3
    keys = (rows.token + rows.sentence) * width + rows.position
    total = np.zeros(len(keys))
    for step, share in ((width + 1, 1.0), (width, 0.3), (1, 0.3)):
        for wanted in (keys - step, keys + step):
            found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            total += share * rows.chance[found] * (keys[found] == wanted)
    return total


def _distance(rows: Links) -> Reals:
    return np.asarray(-np.log(rows.chance) / _PLACE_WEIGHT)


def _fitted_nearness(rows: Links, links: Links) -> Reals:
    """Falls with distance as steeply as the links do: much for languages of like word order."""
    distance, linked = _distance(rows), np.bincount(rows.token, links.chance)[rows.token]

    def excess(steepness: float) -> float:
        nearness = np.exp(-steepness * distance)
        expected = linked * nearness / np.bincount(rows.token, nearness)[rows.token]
        return abs(float((expected - links.chance) @ distance))

    return np.exp(-min(_STEEPNESSES, key=excess) * distance)


def link_words(
    sentences: Sequence[Sequence[str]], translations: Sequence[Sequence[str]], *, spelled: bool
) -> Links:
    """At least one sentence must have words on both sides.

    Words that are `spelled`, unlike those cut from speech, are sure enough to learn order from.
    """
    rows = _candidates(sentences, translations)
    links = _both_ways(rows)
    for _ in range(_PASSES_IN_ORDER if spelled else 0):
        prior = _fitted_nearness(rows, links) * (_WITHOUT_NEIGHBOURS + _support(links))
        links = _both_ways(rows._replace(chance=prior))
    return links
