"""Which words to ask about first: those whose answers teach the most about all the others."""

import heapq
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from unwritten.corpus import Example

_ANSWERS_ON_DOUBT = 300


class Candidate(NamedTuple):
    """A word that nobody has checked."""

    at: Example
    entry: str
    confidence: float
    inner_edges: int
    """How many of its two edges are not beside a pause."""


def worth(word: Candidate, asked_of_entry: int, asked_in_utterance: int) -> float:
    """High for doubtful boundaries, in a kind of word that has not been asked about.

    Rare words teach no less than frequent ones, which the machine already cuts best. A boundary at
    a pause was known already.
    """
    asked = (1 + asked_of_entry) * (1 + asked_in_utterance)
    return (1.1 - word.confidence) * (0.1 + word.inner_edges) / asked


def ranked(
    words: Sequence[Candidate], by_entry: Mapping[str, int], by_utterance: Mapping[str, int]
) -> Iterator[Candidate]:
    """The worthiest first, and after some hundreds of answers a fair sample of the rest.

    Doubtful words are not typical ones, so many more of them would teach a skewed language.
    """
    room = max(0, _ANSWERS_ON_DOUBT - sum(by_utterance.values()))
    first = set()
    for word in islice(_worthiest(words, by_entry, by_utterance), room):
        first.add(word)
        yield word
    rest = (word for word in words if word not in first)
    yield from sorted(rest, key=lambda w: (not w.inner_edges, zlib.crc32(repr(w.at).encode())))


def _worthiest(
    words: Sequence[Candidate], by_entry: Mapping[str, int], by_utterance: Mapping[str, int]
) -> Iterator[Candidate]:
    """Each is the worthiest, given those before it and the counts of words already checked."""
    entries, utterances = Counter(by_entry), Counter(by_utterance)

    def priority(n: int) -> tuple[float, int]:
        word = words[n]
        return -worth(word, entries.get(word.entry, 0), utterances.get(word.at.utterance, 0)), n

    heap = list(map(priority, range(len(words))))
    heapq.heapify(heap)
    while heap:
        # Worth only ever falls, so a word whose worth is as it was is still the best.
        if (current := priority(heap[0][1])) != heap[0]:
            heapq.heapreplace(heap, current)
            continue
        yield (word := words[heapq.heappop(heap)[1]])
        entries[word.entry] += 1
        utterances[word.at.utterance] += 1
