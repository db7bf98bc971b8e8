"""A blocked Gibbs sampler for words, and for the collocations that they form.

Each level is a Pitman-Yor process with one table for each type. A new word is spelled by
`spelling`; a new collocation is a string of words, which count once however often it recurs
(Johnson 2008). A sequence is resampled whole, by forward filtering and backward sampling
(Mochihashi, Yamada and Ueda 2009).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.compile import kernel
from unwritten.words.sequences import ONCE, Sequences, substring_ids
from unwritten.words.spelling import Ids, Table, count_spelling, no_counts, spelling_probabilities

Ints = NDArray[np.int64]

_FIRST_COOLNESS, _SHARE_ANNEALED = 0.3, 0.6
_WORDS = 0


@dataclass(frozen=True, slots=True)
class Level:
    longest: int
    """In symbols; at most 62."""
    concentration: float
    discount: float = 0.0


@dataclass(frozen=True, slots=True)
class Prior:
    """`levels` has words, and then collocations if any."""

    levels: tuple[Level, ...]
    order: int = 2
    smoothing: float = 5.0


class _Model(NamedTuple):
    ids: Ids
    weights: NDArray[np.float32]
    longest: Ints
    concentration: Table
    discount: Table
    order: int
    smoothing: float
    alphabet: int


class _State(NamedTuple):
    spelling: Table
    counts: Ids
    """By level and substring."""
    tokens: Table
    types: Table
    inner_ends: Ints
    """For each collocation, a bit for the last symbol of each word. See `_slot`."""
    chunk_length: Ids
    """At each position where a chunk of the top level starts."""
    stop: Table
    """The probability that a new collocation ends after a word."""
    new: Table
    """Scratch, by level, position and length: the probability of a string as a new type."""
    any: Table
    """Scratch, likewise: as any token."""


@kernel
def _score(m: _Model, s: _State, start: int, length: int, coolness: float) -> None:
    """Fills `s.new` and `s.any` for every substring of a span."""
    new, any_, ids, counts, weights = s.new, s.any, m.ids, s.counts, m.weights
    spelling_probabilities(
        s.spelling, ids, m.order, m.smoothing, m.alphabet, start, length, m.longest[0], new[0]
    )
    for level in range(len(m.longest)):
        share, discount = 1 / (s.tokens[level] + m.concentration[level]), m.discount[level]
        novelty = (m.concentration[level] + discount * s.types[level]) * share
        for at in range(length):
            most = min(m.longest[level], length - at)
            if level != _WORDS:
                new[level, at, : most + 1] = 0
                for done in range(most):
                    before = new[level, at, done] * (1 - s.stop[0]) if done else s.stop[0]
                    for size in range(1, min(m.longest[_WORDS], most - done) + 1):
                        new[level, at, done + size] += before * any_[_WORDS, at + done, size]
            for size in range(1, most + 1):
                chance = novelty * new[level, at, size]
                count = counts[level, ids[start + at, size]]
                if count:
                    chance += (count - discount) * share
                if level == _WORDS and len(weights):
                    chance *= weights[start + at, size]
                any_[level, at, size] = chance if coolness == 1 else chance**coolness


@kernel
def _slot(counts: Ids, substring: int, start: int) -> int:
    """Where a collocation's words are noted: by its type, or by its place if it is unique."""
    return counts.shape[1] + start if substring == ONCE else substring


@kernel
def _count(m: _Model, s: _State, level: int, start: int, length: int, by: int) -> bool:
    """Adds or removes a token, and says whether its type came or went with it."""
    substring = m.ids[start, length]
    s.tokens[level] += by
    if substring != ONCE:
        s.counts[level, substring] += by
        if s.counts[level, substring] != (by > 0):
            return False
    s.types[level] += by
    if level == _WORDS:
        count_spelling(s.spelling, m.ids, m.order, start, length, by)
    return True


@kernel
def _count_inner_words(m: _Model, s: _State, start: int, length: int, by: int) -> None:
    ends, first = s.inner_ends[_slot(s.counts, m.ids[start, length], start)], 0
    for last in range(length):
        if ends >> last & 1:
            _count(m, s, _WORDS, start + first, last + 1 - first, by)
            first = last + 1


@kernel
def _draw_inner_words(
    m: _Model, s: _State, start: int, length: int, at: int, random: np.random.Generator
) -> None:
    """`at` is the collocation's place in the span that was last scored."""
    ends, end = 0, length
    while end:
        ends |= 1 << (end - 1)
        left, size = random.random() * s.new[1, at, end], 1
        while size < min(m.longest[_WORDS], end):
            left -= s.new[1, at, end - size] * (1 - s.stop[0]) * s.any[0, at + end - size, size]
            if left <= 0:
                break
            size += 1
        end -= size
    s.inner_ends[_slot(s.counts, m.ids[start, length], start)] = ends


@kernel
def _withdraw(m: _Model, s: _State, start: int, end: int) -> None:
    top = len(m.longest) - 1
    for at in range(start, end):
        length = int(s.chunk_length[at])
        if length and _count(m, s, top, at, length, -1) and top:
            _count_inner_words(m, s, at, length, -1)
        s.chunk_length[at] = 0


@kernel
def _resample(
    m: _Model, s: _State, start: int, length: int, coolness: float, random: np.random.Generator
) -> None:
    _score(m, s, start, length, coolness)
    chance, longest, top = s.any[-1], m.longest[-1], len(m.longest) - 1
    # Each forward probability is kept as a ratio to the last, so that none can underflow.
    growth = np.ones(length + 1)
    for end in range(1, length + 1):
        total, earlier = 1e-300, 1.0
        for size in range(1, min(longest, end) + 1):
            total += earlier * chance[end - size, size]
            earlier /= growth[end - size]
        growth[end] = total
    end = length
    while end:
        left, earlier, size = random.random() * growth[end], 1.0, 1
        while size < min(longest, end):
            left -= earlier * chance[end - size, size]
            if left <= 0:
                break
            earlier /= growth[end - size]
            size += 1
        end -= size
        s.chunk_length[start + end] = size
        if _count(m, s, top, start + end, size, 1) and top:
            _draw_inner_words(m, s, start + end, size, end, random)
            _count_inner_words(m, s, start + end, size, 1)


@kernel
def _reanalyse(m: _Model, s: _State, coolness: float, random: np.random.Generator) -> None:
    """Draws new words for each recurring collocation, which no single sequence could change."""
    s.stop[0] = min(0.9, (s.types[1] + 1) / (s.tokens[_WORDS] + 2))
    done = np.zeros(s.counts.shape[1], np.bool_)
    for start in range(len(s.chunk_length)):
        length = s.chunk_length[start]
        substring = m.ids[start, length]
        if s.counts[1, substring] > 1 and not done[substring]:
            done[substring] = True
            _count_inner_words(m, s, start, length, -1)
            _score(m, s, start, length, coolness)
            _draw_inner_words(m, s, start, length, 0, random)
            _count_inner_words(m, s, start, length, 1)


@kernel
def _vote(m: _Model, s: _State, start: int, end: int, votes: Table) -> None:
    while start < end:
        length = s.chunk_length[start]
        votes[start] += 1
        if len(m.longest) > 1:
            ends = s.inner_ends[_slot(s.counts, m.ids[start, length], start)]
            for last in range(length - 1):
                votes[start + last + 1] += ends >> last & 1
        start += length


@kernel
def _sweep(
    m: _Model,
    s: _State,
    offsets: Ints,
    learn: NDArray[np.bool_],
    coolness: float,
    votes: Table,
    random: np.random.Generator,
    order: Ints,
) -> None:
    for sequence in order:
        start, end = offsets[sequence], offsets[sequence + 1]
        _withdraw(m, s, start, end)
        _resample(m, s, start, end - start, coolness, random)
        _vote(m, s, start, end, votes)
        if not learn[sequence]:
            _withdraw(m, s, start, end)
    if len(m.longest) > 1:
        _reanalyse(m, s, coolness, random)


def boundary_posteriors(
    sequences: Sequences,
    prior: Prior,
    *,
    sweeps: int,
    seed: int | tuple[int, ...],
    weights: NDArray[np.float32] | None = None,
    learn: NDArray[np.bool_] | None = None,
) -> Table:
    """For each symbol, the share of samples in which a word starts there.

    `weights[i, n]` multiplies the probability of a word of `n` symbols from position `i`.
    Sequences for which `learn` is false are segmented, but teach the model nothing.
    """
    levels, size = prior.levels, len(sequences.symbols)
    longest = np.array([level.longest for level in levels])
    ids = substring_ids(sequences, max(longest.max(), prior.order), prior.order)
    model = _Model(
        ids,
        np.empty((0, 0), np.float32) if weights is None else weights,
        longest,
        np.array([level.concentration for level in levels], float),
        np.array([level.discount for level in levels], float),
        prior.order,
        float(prior.smoothing),
        int(sequences.symbols.max()) + 1,
    )
    substrings = int(ids.max()) + 1
    scratch = (len(levels), np.diff(sequences.offsets).max(), longest.max() + 1)
    state = _State(
        no_counts(ids, prior.order),
        np.zeros((len(levels), substrings), np.int32),
        np.zeros(len(levels)),
        np.zeros(len(levels)),
        np.zeros(substrings + size, np.int64),
        np.zeros(size, np.int32),
        np.full(1, 0.5),
        np.zeros(scratch),
        np.zeros(scratch),
    )
    random, count = np.random.default_rng(seed), len(sequences.offsets) - 1
    learn = np.ones(count, bool) if learn is None else learn
    annealed, votes = int(sweeps * _SHARE_ANNEALED), np.zeros(size)
    for sweep in range(sweeps):
        coolness = min(1.0, _FIRST_COOLNESS + (1 - _FIRST_COOLNESS) * sweep / max(annealed, 1))
        if sweep == annealed:
            votes[:] = 0
        order = random.permutation(count)
        _sweep(model, state, sequences.offsets, learn, coolness, votes, random, order)
    return votes / (sweeps - annealed)
