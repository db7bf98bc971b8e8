"""The sampler against the posterior, which for a tiny corpus can be enumerated."""

from collections import Counter
from itertools import pairwise, product
from math import factorial, prod

import numpy as np
import pytest

from unwritten.words.dpseg import Chain, Hyperparameters
from unwritten.words.sequences import Sequences

LINES, END = ["abab", "aab", "bb"], "$"


def rising(x, n):
    return prod(x + i for i in range(n))


def spelled(word, settings):
    return settings.word_end * (1 - settings.word_end) ** (len(word) - 1) / 2 ** len(word)


def unigram_joint(lines, settings):
    counts, alpha = Counter(word for line in lines for word in line), settings.alpha0
    words, ends = counts.total(), len(lines)
    lexicon = prod(rising(alpha * spelled(word, settings), n) for word, n in counts.items())
    lengths = factorial(ends) * factorial(words - ends) / factorial(words + 1)
    return lexicon / rising(alpha, words) * lengths


def stirling(n, tables):
    """The ways to seat n customers at so many round tables."""
    if not (n and tables):
        return n == tables
    return stirling(n - 1, tables - 1) + (n - 1) * stirling(n - 1, tables)


def bigram_joint(lines, settings):
    bigrams = Counter(pair for line in lines for pair in pairwise([END, *line, END]))
    contexts = Counter(before for before, _ in bigrams.elements())
    stop, total = settings.utterance_end, 0
    for seating in product(*(range(1, n + 1) for n in bigrams.values())):
        tables, chance = Counter(), 1
        for ((_, word), n), opened in zip(bigrams.items(), seating, strict=True):
            tables[word] += opened
            chance *= stirling(n, opened) * settings.alpha1**opened
        for word, n in tables.items():
            base = stop if word == END else (1 - stop) * spelled(word, settings)
            chance *= rising(settings.alpha0 * base, n)
        total += chance / rising(settings.alpha0, tables.total())
    return total / prod(rising(settings.alpha1, n) for n in contexts.values())


@pytest.mark.parametrize("bigram", [False, True])
def test_samples_follow_the_exact_posterior(bigram):
    settings = Hyperparameters(bigram, alpha0=3, alpha1=1.5, word_end=0.4, utterance_end=0.3)
    text, offsets = "".join(LINES), np.cumsum([0, *map(len, LINES)])
    sites = [at for at in range(len(text)) if at not in offsets]
    exact = {}
    for cuts in product([False, True], repeat=len(sites)):
        edges = sorted([*offsets, *(at for at, cut in zip(sites, cuts, strict=True) if cut)])
        lines = [
            [text[a:b] for a, b in pairwise(edges) if start <= a < end]
            for start, end in pairwise(offsets)
        ]
        exact[cuts] = (bigram_joint if bigram else unigram_joint)(lines, settings)
    chain = Chain(
        Sequences(np.array([letter == "b" for letter in text], int), offsets), settings, 0
    )
    seen = Counter()
    for _ in range(60_000):
        chain.sweep()
        seen[tuple(chain.starts[sites].tolist())] += 1
    total = sum(exact.values())
    distance = sum(abs(seen[cuts] / seen.total() - p / total) for cuts, p in exact.items()) / 2
    assert distance < 0.02
