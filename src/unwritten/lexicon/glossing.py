"""Glosses for word types, from translations of whole utterances.

A word aligner (IBM model 1, with a mild preference for similar places) lets the types of an
utterance compete for its translation's words.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from unwritten.corpus import Gloss, Tier, Utterance
from unwritten.corpus.characters import composed

GLOSSES_KEPT = 5

_ROUNDS, _NO_LINK, _PLACE_WEIGHT, _SMOOTHING = 6, 0.15, 2.0, 0.01
# In a long utterance, a word is compared only with this many around its own place.
_WORDS_IN_REACH = 60
# Scripts that are written without spaces are taken a character at a time.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(rf"{_UNSPACED}\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+", regex.V1)


def translation_words(text: str) -> list[str]:
    """Lower case, and split at apostrophes and hyphens as at spaces."""
    return list(_WORD.findall(composed(text).lower()))


class _Candidates(NamedTuple):
    """One row for each token and each translation word within its reach."""

    token: NDArray[np.intp]
    type: NDArray[np.intp]
    slot: NDArray[np.intp]
    """The translation word's place among those of all sentences."""
    word: NDArray[np.intp]
    nearness: NDArray[np.float64]
    weight: NDArray[np.float64]


def _candidates(sentences: Sequence[tuple[list[int], tuple[int, ...]]]) -> _Candidates:
    # A sentence that was recorded three times is one piece of evidence, not three.
    repeats = Counter(words for _, words in sentences)
    weight = np.array([1 / repeats[words] for _, words in sentences])
    tokens, slots = np.array([(len(types), len(words)) for types, words in sentences]).T
    sentence = np.repeat(np.arange(len(sentences)), tokens)
    place = (np.arange(len(sentence)) - (np.cumsum(tokens) - tokens)[sentence] + 0.5) / tokens[
        sentence
    ]
    length = slots[sentence]
    reach = np.minimum(length, _WORDS_IN_REACH)
    first = np.clip((place * length - reach / 2).astype(int), 0, length - reach)
    token = np.repeat(np.arange(len(sentence)), reach)
    position = first[token] + np.arange(len(token)) - (np.cumsum(reach) - reach)[token]
    slot = (np.cumsum(slots) - slots)[sentence[token]] + position
    return _Candidates(
        token,
        np.concatenate([types for types, _ in sentences])[token],
        slot,
        np.concatenate([words for _, words in sentences])[slot],
        np.exp(-_PLACE_WEIGHT * np.abs((position + 0.5) / length[token] - place[token])),
        weight[sentence[token]],
    )


def _link_chances(
    source: NDArray[np.intp],
    target: NDArray[np.intp],
    occurrence: NDArray[np.intp],
    pair: NDArray[np.intp],
    rows: _Candidates,
) -> NDArray[np.float64]:
    """For each row, the chance that its `source` explains that `occurrence` of its `target`."""
    prior = rows.nearness / np.bincount(occurrence, rows.nearness)[occurrence] * (1 - _NO_LINK)
    frequency = np.bincount(target, prior * rows.weight)
    background = frequency[target] / frequency.sum()
    likelihood = background
    for _ in range(_ROUNDS):
        chance = prior * likelihood
        chance /= np.bincount(occurrence, chance)[occurrence] + _NO_LINK * background
        links = chance * rows.weight
        # Without the smoothing, a type heard once would claim every word of its sentence.
        spare = _SMOOTHING * len(frequency)
        likelihood = (np.bincount(pair, links)[pair] + spare * background) / (
            np.bincount(source, links)[source] + spare
        )
    return np.asarray(chance)


def _gloss_in(language: str, words: Tier, texts: Mapping[str, list[str]]) -> dict[str, list[Gloss]]:
    type_ids: dict[str, int] = {}
    word_ids: dict[str, int] = {}
    rows = _candidates(
        [
            (
                [type_ids.setdefault(span.label, len(type_ids)) for span in words[id_]],
                tuple(word_ids.setdefault(word, len(word_ids)) for word in text),
            )
            for id_, text in texts.items()
        ]
    )
    keys, pair = np.unique(rows.type * len(word_ids) + rows.word, return_inverse=True)
    types, glosses = np.divmod(keys, len(word_ids))
    # A link counts as far as it is found from both sides.
    agreed = np.sqrt(
        _link_chances(rows.type, rows.word, rows.slot, pair, rows)
        * _link_chances(rows.word, rows.type, rows.token, pair, rows)
    )
    links = np.bincount(pair, agreed * rows.weight)
    heard = np.bincount(rows.type, rows.weight / np.bincount(rows.token)[rows.token])
    confidence = np.minimum(1, links / (heard[types] + 2))
    labels, spellings = list(type_ids), list(word_ids)
    ranked: dict[str, list[Gloss]] = defaultdict(list)
    for index in np.argsort(-confidence, kind="stable").tolist():
        if len(found := ranked[labels[types[index]]]) < GLOSSES_KEPT:
            sureness = round(float(confidence[index]), 4)
            if not found or sureness >= found[0].confidence / 10:
                found.append(Gloss(language, spellings[glosses[index]], sureness))
    return ranked


def gloss_types(
    words: Tier, utterances: Sequence[Utterance], languages: Sequence[str]
) -> dict[str, list[Gloss]]:
    """For each label on `words`, its likeliest glosses in each language, best first.

    A gloss's confidence is the share of the type's tokens that are linked to it, marked down
    for types that are heard in few different sentences.
    """
    glosses: dict[str, list[Gloss]] = defaultdict(list)
    for language in languages:
        texts = {
            utterance.id: text
            for utterance in utterances
            if words.get(utterance.id) and not utterance.overlapped
            if (text := translation_words(utterance.translations.get(language, "")))
        }
        for label, ranked in _gloss_in(language, words, texts).items() if texts else ():
            glosses[label] += ranked
    return dict(glosses)
