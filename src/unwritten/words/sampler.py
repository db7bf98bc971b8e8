"""A blocked Gibbs sampler for words, and for the collocations that they form.

Each level is a Pitman-Yor process with one table for each type. A new word is spelled by
`spelling`; a new collocation is a string of chunks of the level below, which count once however
often it recurs (Johnson 2008). A sequence is resampled whole, by forward filtering and backward
sampling (Mochihashi, Yamada and Ueda 2009).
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
    """`levels` has words, and then any levels of collocations."""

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
    part_ends: Ints
    """By level and `_slot`: a bit for the last symbol of each of a collocation's parts."""
    chunk_length: Ids
    """At each position where a chunk of the top level starts."""
    stop: Table
    """By level, the probability that a new collocation ends after a part."""
    new: Table
    """Scratch, by level, position and length: the probability of a string as a new type."""
    any: Table
    """Scratch, likewise: as any token."""
    pending: Ints
    """Scratch: a stack of levels, starts and lengths."""


@kernel
def _score(m: _Model, s: _State, top: int, start: int, length: int, coolness: float) -> None:
    """Fills `s.new` and `s.any` for every substring of a span, up to the level `top`."""
    new, any_, ids, counts, weights = s.new, s.any, m.ids, s.counts, m.weights
    spelling_probabilities(
        s.spelling, ids, m.order, m.smoothing, m.alphabet, start, length, m.longest[0], new[0]
    )
    for level in range(top + 1):
        share, discount = 1 / (s.tokens[level] + m.concentration[level]), m.discount[level]
        novelty = (m.concentration[level] + discount * s.types[level]) * share
        goes_on = 1 - s.stop[level]
        # Backwards, since a collocation is its first part and then a shorter collocation.
        for at in range(length - 1, -1, -1):
            most = min(m.longest[level], length - at)
            if level != _WORDS:
                new[level, at, : most + 1] = 0
                for size in range(1, min(m.longest[level - 1], most) + 1):
                    first = any_[level - 1, at, size]
                    new[level, at, size] += first * s.stop[level]
                    _add_scaled(new[level], at, size, most, first * goes_on)
            for size in range(1, most + 1):
                chance = novelty * new[level, at, size]
                count = counts[level, ids[start + at, size]]
                if count:
                    chance += (count - discount) * share
                if level == _WORDS and len(weights):
                    chance *= weights[start + at, size]
                any_[level, at, size] = chance if coolness == 1 else chance**coolness


@kernel
def _add_scaled(new: Table, at: int, size: int, most: int, factor: float) -> None:
    for rest in range(1, most - size + 1):
        new[at, size + rest] += factor * new[at + size, rest]


@kernel
def _slot(m: _Model, s: _State, start: int, length: int) -> int:
    """Where a collocation's parts are noted: by its type, or by its place if it is unique."""
    substring = m.ids[start, length]
    return int(s.counts.shape[1] + start if substring == ONCE else substring)


@kernel
def _draw_parts(
    m: _Model, s: _State, level: int, at: int, length: int, random: np.random.Generator
) -> int:
    """`at` is the collocation's place in the span that was last scored."""
    ends, done = 0, 0
    while done < length:
        rest = length - done
        left, size = random.random() * s.new[level, at + done, rest], 1
        while size < min(m.longest[level - 1], rest):
            following = (1 - s.stop[level]) * s.new[level, at + done + size, rest - size]
            left -= s.any[level - 1, at + done, size] * following
            if left <= 0:
                break
            size += 1
        done += size
        ends |= 1 << (done - 1)
    return ends


@kernel
def _push_parts(pending: Ints, depth: int, level: int, start: int, length: int, ends: int) -> int:
    first = 0
    for last in range(length):
        if ends >> last & 1:
            pending[depth, 0], pending[depth, 1] = level - 1, start + first
            pending[depth, 2], first, depth = last + 1 - first, last + 1, depth + 1
    return depth


@kernel
def _push(pending: Ints, level: int, start: int, length: int) -> int:
    pending[0, 0], pending[0, 1], pending[0, 2] = level, start, length
    return 1


@kernel
def _count(
    m: _Model, s: _State, depth: int, by: int, scored: int, random: np.random.Generator
) -> None:
    """Adds or removes the pending tokens, and the parts of each type that comes or goes.

    A type that comes draws its parts from the scores of the span that starts at `scored`.
    """
    pending, counts = s.pending, s.counts
    while depth:
        depth -= 1
        level, start, length = pending[depth, 0], pending[depth, 1], pending[depth, 2]
        substring = m.ids[start, length]
        s.tokens[level] += by
        if substring != ONCE:
            counts[level, substring] += by
            if counts[level, substring] != (by > 0):
                continue
        s.types[level] += by
        if level == _WORDS:
            count_spelling(s.spelling, m.ids, m.order, start, length, by)
            continue
        slot = _slot(m, s, start, length)
        if by > 0:
            s.part_ends[level, slot] = _draw_parts(m, s, level, start - scored, length, random)
        depth = _push_parts(pending, depth, level, start, length, s.part_ends[level, slot])


@kernel
def _withdraw(m: _Model, s: _State, start: int, end: int, random: np.random.Generator) -> None:
    for at in range(start, end):
        if s.chunk_length[at]:
            depth = _push(s.pending, len(m.longest) - 1, at, int(s.chunk_length[at]))
            _count(m, s, depth, -1, start, random)
            s.chunk_length[at] = 0


@kernel
def _resample(
    m: _Model, s: _State, start: int, length: int, coolness: float, random: np.random.Generator
) -> None:
    chance, longest, top = s.any[-1], m.longest[-1], len(m.longest) - 1
    _score(m, s, top, start, length, coolness)
    # Each forward probability is kept as a ratio to the last, so that none can underflow.
    shrinkage = np.ones(length + 1)
    for end in range(1, length + 1):
        total, earlier = 1e-300, 1.0
        for size in range(1, min(longest, end) + 1):
            total += earlier * chance[end - size, size]
            earlier *= shrinkage[end - size]
        shrinkage[end] = 1 / total
    end = length
    while end:
        left, earlier, size = random.random() / shrinkage[end], 1.0, 1
        while size < min(longest, end):
            left -= earlier * chance[end - size, size]
            if left <= 0:
                break
            earlier *= shrinkage[end - size]
            size += 1
        end -= size
        s.chunk_length[start + end] = size
        _count(m, s, _push(s.pending, top, start + end, size), 1, start, random)


@kernel
def _mark_starts(m: _Model, s: _State, start: int, end: int, lengths: Ids) -> None:
    """`lengths[level, i]` becomes that of the chunk which starts at `i`, or 0."""
    lengths[:, start:end] = 0
    for at in range(start, end):
        depth = 0
        if s.chunk_length[at]:
            depth = _push(s.pending, len(m.longest) - 1, at, int(s.chunk_length[at]))
        while depth:
            depth -= 1
            level, first, length = s.pending[depth, 0], s.pending[depth, 1], s.pending[depth, 2]
            lengths[level, first] = length
            if level != _WORDS:
                ends = s.part_ends[level, _slot(m, s, first, length)]
                depth = _push_parts(s.pending, depth, level, first, length, ends)


@kernel
def _reanalyse(
    m: _Model, s: _State, level: int, lengths: Ids, coolness: float, random: np.random.Generator
) -> None:
    """Draws new parts for each recurring collocation, which no single sequence could change."""
    s.stop[level] = min(0.9, (s.types[level] + 1) / (s.tokens[level - 1] + 2))
    done = np.zeros(s.counts.shape[1], np.bool_)
    for start in range(len(s.chunk_length)):
        length = lengths[level, start]
        substring = m.ids[start, length]
        if s.counts[level, substring] > 1 and not done[substring]:
            done[substring] = True
            for by in (-1, 1):
                if by > 0:
                    _score(m, s, level, start, length, coolness)
                    s.part_ends[level, substring] = _draw_parts(m, s, level, 0, length, random)
                ends = s.part_ends[level, substring]
                depth = _push_parts(s.pending, 0, level, start, length, ends)
                _count(m, s, depth, by, start, random)


@kernel
def _sweep(
    m: _Model,
    s: _State,
    offsets: Ints,
    order: Ints,
    learn: NDArray[np.bool_],
    coolness: float,
    lengths: Ids,
    random: np.random.Generator,
) -> None:
    for sequence in order:
        start, end = offsets[sequence], offsets[sequence + 1]
        _withdraw(m, s, start, end, random)
        _resample(m, s, start, end - start, coolness, random)
        _mark_starts(m, s, start, end, lengths)
        if not learn[sequence]:
            _withdraw(m, s, start, end, random)
    for level in range(1, len(m.longest)):
        _reanalyse(m, s, level, lengths, coolness, random)


@kernel
def _count_given(m: _Model, s: _State, words: Ints, random: np.random.Generator) -> None:
    for start, length in words:
        if length <= m.longest[_WORDS]:
            _count(m, s, _push(s.pending, _WORDS, start, length), 1, start, random)


def boundary_posteriors(
    sequences: Sequences,
    prior: Prior,
    *,
    sweeps: int,
    seed: int | tuple[int, ...],
    weights: NDArray[np.float32] | None = None,
    learn: NDArray[np.bool_] | None = None,
    given: Ints | None = None,
) -> Table:
    """For each level and symbol, the share of samples in which a chunk starts there.

    `weights[i, n]` multiplies the probability of a word of `n` symbols from position `i`.
    Sequences for which `learn` is false are segmented, but teach the model nothing. `given` has
    the start and length of words that are known, and are counted from the beginning.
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
    scratch = (len(levels), np.diff(sequences.offsets).max() + 1, longest.max() + 1)
    state = _State(
        no_counts(ids, prior.order),
        np.zeros((len(levels), substrings), np.int32),
        np.zeros(len(levels)),
        np.zeros(len(levels)),
        np.zeros((len(levels), substrings + size), np.int64),
        np.zeros(size, np.int32),
        np.full(len(levels), 0.5),
        np.zeros(scratch),
        np.zeros(scratch),
        np.zeros((longest.max() + 1, 3), np.int64),
    )
    random, count = np.random.default_rng(seed), len(sequences.offsets) - 1
    learn = np.ones(count, bool) if learn is None else learn
    if given is not None:
        _count_given(model, state, given, random)
    annealed = int(sweeps * _SHARE_ANNEALED)
    votes, lengths = np.zeros((len(levels), size)), np.zeros((len(levels), size), np.int32)
    for sweep in range(sweeps):
        coolness = min(1.0, _FIRST_COOLNESS + (1 - _FIRST_COOLNESS) * sweep / max(annealed, 1))
        order = random.permutation(count)
        _sweep(model, state, sequences.offsets, order, learn, coolness, lengths, random)
        if sweep >= annealed:
            votes += lengths > 0
    return votes / (sweeps - annealed)
