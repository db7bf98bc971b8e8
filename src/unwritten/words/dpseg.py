"""Goldwater, Griffiths and Johnson's (2009) Dirichlet-process models of words and word bigrams.

A Gibbs sampler decides one possible boundary at a time. The bigram model's seating is summed
over for the words beside that boundary, so each decision is exact.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.compile import kernel, step
from unwritten.progress import Advance, ignore
from unwritten.words.sequences import EMPTY, ONCE, Sequences, substring_ids

Ints = NDArray[np.int64]
Reals = NDArray[np.float64]
Mask = NDArray[np.bool_]

LONGEST_RECURRING = 24
"""A word may have more symbols than this, but is then never taken for another token's type."""

_END, _NONE = EMPTY, -1
_TEMPERATURES = 10
_KEY, _SIZE, _NEXT, _FIRST_TABLE = 0, 1, 2, 3
_ALL, _FREE = 0, 1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, slots=True)
class Hyperparameters:
    """`alpha0` governs the lexicon, and `alpha1` the words that follow each word."""

    bigram: bool
    alpha0: float
    alpha1: float
    word_end: float
    """The probability that a new word ends after a symbol."""
    utterance_end: float = 0.5
    """The bigram model's base probability of an end; the unigram model learns it."""


class _Model(NamedTuple):
    ids: NDArray[np.int32]
    substrings: int
    base: Reals
    """By length, `alpha0` times the probability of a new word. Length 0 is the utterance's end."""
    alpha0: float
    alpha1: float


class _Counts(NamedTuple):
    tokens: NDArray[np.int32]
    """By word. In the bigram model, those that are followed by something."""
    tables: NDArray[np.int32]
    """By word, over all the words that it follows."""
    totals: Ints
    """All tables, or all tokens in the unigram model; and the first free row of `seats`."""
    buckets: NDArray[np.int32]
    seats: Ints
    """Linked rows with their customers: bigrams within a bucket, and tables within a bigram."""


@step
def _word(ids: NDArray[np.int32], substrings: int, start: int, end: int) -> int:
    """A string that occurs once is numbered by its place."""
    if end - start > LONGEST_RECURRING or ids[start, end - start] == ONCE:
        return substrings + start
    return int(ids[start, end - start])


@step
def _bucket(key: int, buckets: int) -> int:
    return int(np.int64((np.uint64(key) * _GOLDEN) >> np.uint64(36)) & (buckets - 1))


@step
def _find(c: _Counts, before: int, word: int) -> int:
    key = before << 32 | word
    row = c.buckets[_bucket(key, len(c.buckets))]
    while row != _NONE and c.seats[row, _KEY] != key:
        row = c.seats[row, _NEXT]
    return int(row)


@step
def _customers(c: _Counts, before: int, word: int) -> int:
    row = _find(c, before, word) if c.tokens[before] and c.tables[word] else _NONE
    return 0 if row == _NONE else int(c.seats[row, _SIZE])


@step
def _new_row(c: _Counts, size: int, following: int) -> int:
    row = c.totals[_FREE]
    c.totals[_FREE] = c.seats[row, _NEXT]
    c.seats[row, _SIZE], c.seats[row, _NEXT] = size, following
    return int(row)


@step
def _free_row(c: _Counts, row: int) -> int:
    """Returns the row that followed it."""
    following = c.seats[row, _NEXT]
    c.seats[row, _NEXT], c.totals[_FREE] = c.totals[_FREE], row
    return int(following)


@step
def _open_table(c: _Counts, before: int, word: int) -> None:
    key, bigram = before << 32 | word, _find(c, before, word)
    if bigram == _NONE:
        bucket = _bucket(key, len(c.buckets))
        bigram = _new_row(c, 0, c.buckets[bucket])
        c.buckets[bucket] = bigram
        c.seats[bigram, _KEY], c.seats[bigram, _FIRST_TABLE] = key, _NONE
    c.seats[bigram, _FIRST_TABLE] = _new_row(c, 1, c.seats[bigram, _FIRST_TABLE])
    c.seats[bigram, _SIZE] += 1
    c.tokens[before] += 1
    c.tables[word] += 1
    c.totals[_ALL] += 1


@step
def _forget_bigram(c: _Counts, bigram: int) -> None:
    bucket = _bucket(c.seats[bigram, _KEY], len(c.buckets))
    row, following = c.buckets[bucket], _free_row(c, bigram)
    if row == bigram:
        c.buckets[bucket] = following
    else:
        while c.seats[row, _NEXT] != bigram:
            row = c.seats[row, _NEXT]
        c.seats[row, _NEXT] = following


@step
def _join_or_leave(c: _Counts, before: int, word: int, by: int, draw: float) -> None:
    """Adds a customer to one of a bigram's tables, or takes one away, in proportion to size."""
    bigram = _find(c, before, word)
    left, previous, link = int(draw * c.seats[bigram, _SIZE]), bigram, _FIRST_TABLE
    table = c.seats[bigram, _FIRST_TABLE]
    while left >= c.seats[table, _SIZE]:
        left -= c.seats[table, _SIZE]
        previous, link, table = table, _NEXT, c.seats[table, _NEXT]
    c.seats[table, _SIZE] += by
    c.seats[bigram, _SIZE] += by
    c.tokens[before] += by
    if not c.seats[table, _SIZE]:
        c.seats[previous, link] = _free_row(c, table)
        c.tables[word] -= 1
        c.totals[_ALL] -= 1
        if not c.seats[bigram, _SIZE]:
            _forget_bigram(c, bigram)


@step
def _weigh_seatings(
    m: _Model, c: _Counts, words: Ints, lengths: Ints, bigrams: int, weights: Reals
) -> float:
    """The probability of a run of words; in `weights`, by a bit for each that opens a table."""
    weights[0], contexts = 1.0, 1.0
    for n in range(bigrams):
        before, word = words[n], words[n + 1]
        seated, follows, same_word = _customers(c, before, word), c.tokens[before], 0
        for earlier in range(n):
            follows += words[earlier] == before
            seated += words[earlier] == before and words[earlier + 1] == word
            same_word |= (words[earlier + 1] == word) << earlier
        contexts *= follows + m.alpha1
        for opened in range(1 << n):
            own = c.tables[word] + _bits(opened & same_word) + m.base[lengths[n + 1]]
            fresh = m.alpha1 * own / (c.totals[_ALL] + _bits(opened) + m.alpha0)
            weights[opened | 1 << n] = weights[opened] * fresh
            weights[opened] *= seated
    total = 0.0
    for opened in range(1 << bigrams):
        total += weights[opened]
        weights[opened] = total
    return total / contexts


@step
def _bits(two: int) -> int:
    return (two & 1) + (two >> 1)


@step
def _decide(joined: float, split: float, coolness: float, draw: float) -> bool:
    odds = joined / split
    return bool(draw * (1 + (odds if coolness == 1 else odds**coolness)) < 1)


@step
def _next_start(starts: Mask, at: int) -> int:
    at += 1
    while not starts[at]:
        at += 1
    return at


@kernel
def _seat_all(m: _Model, c: _Counts, offsets: Ints, starts: Mask, bigram: bool) -> None:
    for sequence in range(len(offsets) - 1):
        at, before = offsets[sequence], _END
        while at < offsets[sequence + 1]:
            end = _next_start(starts, at)
            word = _word(m.ids, m.substrings, at, end)
            if bigram:
                _open_table(c, before, word)
            else:
                c.tokens[word] += 1
                c.totals[_ALL] += 1
            at, before = end, word
        if bigram:
            _open_table(c, before, _END)


@kernel
def _bigram_sweep(
    m: _Model,
    c: _Counts,
    offsets: Ints,
    starts: Mask,
    coolness: float,
    random: np.random.Generator,
) -> None:
    # Row 0 is the run of words without the boundary, and row 1 with it.
    words, lengths = np.zeros((2, 4), np.int64), np.zeros((2, 4), np.int64)
    runs, sizes = (words[0], words[1]), (lengths[0], lengths[1])
    weights, ids, substrings = (np.zeros(8), np.zeros(8)), m.ids, m.substrings
    for sequence in range(len(offsets) - 1):
        first, last, before = offsets[sequence], offsets[sequence + 1], _END
        seated, end, joined = True, last, 0.0
        for at in range(first + 1, last):
            if seated:
                end = _next_start(starts, at)
                beyond = _next_start(starts, end) if end < last else end
                words[0, 0] = words[1, 0] = before
                words[0, 1], lengths[0, 1] = _word(ids, substrings, first, end), end - first
                words[0, 2] = words[1, 3] = _word(ids, substrings, end, beyond)
                lengths[0, 2] = lengths[1, 3] = beyond - end
            words[1, 1], lengths[1, 1] = _word(ids, substrings, first, at), at - first
            words[1, 2], lengths[1, 2] = _word(ids, substrings, at, end), end - at
            if seated:
                row = int(starts[at])
                for n in range(2 + row):
                    _join_or_leave(c, words[row, n], words[row, n + 1], -1, random.random())
                joined = _weigh_seatings(m, c, runs[0], sizes[0], 2, weights[0])
            split = _weigh_seatings(m, c, runs[1], sizes[1], 3, weights[1])
            starts[at] = _decide(joined, split, coolness, random.random())
            # The next place in the same word would only take the same customers away again.
            seated = starts[at] or at + 1 == end
            if not seated:
                continue
            row, opened = int(starts[at]), 0
            draw = random.random() * weights[row][(4 << row) - 1]
            while weights[row][opened] <= draw and opened < (4 << row) - 1:
                opened += 1
            for n in range(2 + row):
                if opened >> n & 1:
                    _open_table(c, words[row, n], words[row, n + 1])
                else:
                    _join_or_leave(c, words[row, n], words[row, n + 1], 1, random.random())
            if starts[at]:
                first, before = at, words[1, 1]


@kernel
def _unigram_sweep(
    m: _Model,
    c: _Counts,
    offsets: Ints,
    starts: Mask,
    coolness: float,
    random: np.random.Generator,
) -> None:
    tokens, utterances = c.tokens, len(offsets) - 1
    for sequence in range(utterances):
        first = offsets[sequence]
        for at in range(first + 1, offsets[sequence + 1]):
            end = _next_start(starts, at)
            whole = _word(m.ids, m.substrings, first, end)
            left = _word(m.ids, m.substrings, first, at)
            right = _word(m.ids, m.substrings, at, end)
            for by in (-1, 1):
                if by > 0:
                    others = c.totals[_ALL]
                    joined = tokens[whole] + m.base[end - first]
                    split = tokens[left] + m.base[at - first]
                    split *= tokens[right] + (left == right) + m.base[end - at]
                    # One more word that does not end its utterance, under a uniform prior.
                    split *= (others + 2 - utterances) / (others + 3) / (others + 1 + m.alpha0)
                    starts[at] = _decide(joined, split, coolness, random.random())
                tokens[left if starts[at] else whole] += by
                tokens[right] += by * starts[at]
                c.totals[_ALL] += by * (1 + starts[at])
            if starts[at]:
                first = at


class Chain:
    """The sampler's state. `starts` says where a word starts, and has one more for the end."""

    def __init__(self, sequences: Sequences, settings: Hyperparameters, seed: int) -> None:
        size, self._offsets = len(sequences.symbols), sequences.offsets
        ids = substring_ids(sequences, LONGEST_RECURRING, 0)
        substrings, alphabet = int(ids.max()) + 1, len(np.unique(sequences.symbols))
        lengths, stop = np.arange(np.diff(self._offsets).max() + 1), settings.word_end
        base = np.maximum(stop / (1 - stop) * ((1 - stop) / alphabet) ** lengths, 1e-90)
        if settings.bigram:
            base *= 1 - settings.utterance_end
            base[0] = settings.utterance_end
        alphas = float(settings.alpha0), float(settings.alpha1)
        self._model = _Model(ids, substrings, settings.alpha0 * base, *alphas)
        seats = np.zeros((2 * (size + len(self._offsets)), 4), np.int64)
        seats[:, _NEXT] = np.arange(1, len(seats) + 1)
        self._counts = _Counts(
            np.zeros(substrings + size, np.int32),
            np.zeros(substrings + size, np.int32),
            np.zeros(2, np.int64),
            np.full(1 << size.bit_length(), _NONE, np.int32),
            seats,
        )
        self._random = np.random.default_rng(seed)
        self._sweep = _bigram_sweep if settings.bigram else _unigram_sweep
        self.starts = self._random.random(size + 1) < 0.5
        self.starts[self._offsets] = True
        _seat_all(self._model, self._counts, self._offsets, self.starts, settings.bigram)

    def sweep(self, coolness: float = 1.0) -> None:
        """Decides each boundary once. `coolness` is the inverse of the temperature."""
        state = self._model, self._counts, self._offsets, self.starts
        self._sweep(*state, coolness, self._random)

    def anneal(self, sweeps: int, advance: Advance = ignore) -> Mask:
        """The last sample, after cooling in ten equal steps. Advances by 1 in all."""
        for done in range(1, sweeps + 1):
            self.sweep(-(-done * _TEMPERATURES // sweeps) / _TEMPERATURES)
            advance(1 / sweeps)
        return self.starts[:-1]
