"""Words of a text paired with words of its translation, and the sentences behind each pair."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from unwritten.lexicon.links import link_words

_SURE_LINK, _LEAST_BEST_LINK = 0.5, 0.1


class Link(NamedTuple):
    sentence: int
    place: int
    """The word's, in its sentence."""
    position: int
    """The translation word's, in the translation."""
    strength: float


class Pair(NamedTuple):
    word: str
    translation: str
    confidence: float
    """From 0 to 1. A ranking, not a probability."""
    links: list[Link]
    """The strongest first."""


Side = Sequence[Sequence[str]]
"""The words of each sentence. An empty word, such as a dash, is never linked."""


def _grouped(
    links: Iterable[Link], sentences: Side, translations: Side
) -> dict[tuple[str, str], list[Link]]:
    groups = defaultdict(list)
    for link in sorted(links, key=lambda link: -link.strength):
        if word := sentences[link.sentence][link.place]:
            groups[word, translations[link.sentence][link.position]].append(link)
    return groups


def aligned_pairs(sentences: Side, translations: Side) -> list[Pair]:
    """By a word aligner. A pair's confidence is the share of the word's tokens that it explains."""
    if not any(words and other for words, other in zip(sentences, translations, strict=True)):
        return []
    rows = link_words(sentences, translations, spelled=True)
    best = np.zeros(rows.token[-1] + 1)
    np.maximum.at(best, rows.token, rows.chance)
    kept = rows.chance >= np.clip(best, _LEAST_BEST_LINK, _SURE_LINK)[rows.token]
    columns = (column[kept].tolist() for column in (rows.sentence, rows.place, rows.position))
    links = map(Link, *columns, rows.chance[kept].tolist())
    chosen = np.unique(rows.pair[kept])
    types, words, confidences = (column[chosen].tolist() for column in rows.pairs())
    confidence = {
        (rows.types[type_], rows.words[word]): sureness
        for type_, word, sureness in zip(types, words, confidences, strict=True)
    }
    groups = _grouped(links, sentences, translations)
    return [Pair(*key, confidence[key], own) for key, own in groups.items()]


def linked_pairs(links: Iterable[Link], sentences: Side, translations: Side) -> list[Pair]:
    """From links that are already made. A pair's confidence is their mean strength."""
    return [
        Pair(*key, sum(link.strength for link in own) / len(own), own)
        for key, own in _grouped(links, sentences, translations).items()
    ]
