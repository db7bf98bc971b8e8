"""Which words to ask about first: those whose answers teach the most about all the others."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import log1p
from typing import NamedTuple

from unwritten.corpus import Example


class Candidate(NamedTuple):
    """A word that nobody has checked."""

    at: Example
    entry: str
    count_of_entry: int
    confidence: float
    inner_edges: int
    """How many of its two edges are not beside a pause."""


def worth(word: Candidate, asked_of_entry: int, asked_in_utterance: int) -> float:
    """High for doubtful boundaries in a frequent word, of a kind that has not been asked about.

    An answer spreads to whatever sounds alike, so it goes furthest in a frequent word, and a second
    answer on the same word adds little. A boundary at a pause was known already. A long stretch
    shows more places where no boundary is.
    """
    reach = log1p(word.count_of_entry) / (1 + asked_of_entry) ** 2
    doubt = 1.5 - word.confidence
    evidence = (0.1 + word.inner_edges) * min(word.at.end - word.at.start, 0.4) ** 0.5
    return float(reach * doubt * evidence / (1 + asked_in_utterance))


def ranked(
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
