"""Derives units and a dictionary, after Razavi, Rasipuram and Magimai-Doss (2015).

Graphemes in context are tied into units; a network estimates each frame's unit posteriors; a
KL-HMM learns which posteriors each grapheme in context has; pronunciations are decoded from it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.alignment.aligner import Aligner, Path
from unwritten.alignment.graph import FIRST_SOUND, OTHER, PAUSE
from unwritten.alignment.training import context_statistics, usable_emissions
from unwritten.alignment.tying import Context, Tree, contexts_of, grow_tree
from unwritten.corpus import Example, Span, Tier
from unwritten.corpus.orthography import Orthography, normalise
from unwritten.corpus.rules import Phone
from unwritten.kernels.groups import sums_by_label
from unwritten.kernels.hmm import Ints
from unwritten.progress import Advance, ignore
from unwritten.pronunciation.inference import STATES, Speller, SpellingTree, decode_units
from unwritten.pronunciation.posteriors import unit_posteriors
from unwritten.speech.spectra import Frames

STEPS = 4
"""What `derive` advances by in all."""

_NEIGHBOURS = ("left", "right", "second_left", "second_right")
_LEAVES_A_UNIT, _FRAMES_A_LEAF = 5, 60
_FRAMES_A_STATE, _MOST_STATES, _ROUNDS, _TREES = 20, 1000, 2, 6
# A word's own tokens are weighed against its letters as if those had been heard this often.
_TOKENS_OF_SPELLING = 2.0
_VARIANT_TOKENS, _VARIANT_SHARE, _MOST_VARIANTS, _EXAMPLES = 3, 0.2, 3, 5


@dataclass(frozen=True, slots=True)
class DerivedUnit:
    name: str
    """Its commonest grapheme and a number, such as `a.2`."""
    tokens: int
    graphemes: tuple[tuple[str, int], ...]
    """Those that it stands for, with their counts, the commonest first."""
    examples: tuple[tuple[str, Example, Example], ...]
    """The clearest: a word, the unit's place, and the word's place."""


class Derivation(NamedTuple):
    speller: Speller
    units: list[DerivedUnit]
    tier: Tier
    """The unit of each grapheme in the utterances that were learned from."""


def _tie_units(aligner: Aligner, frames: Frames, emissions: Ints, count: int) -> Ints:
    """For each context number, its unit; pauses get the last class, and the rest -1."""
    contexts = aligner.contexts.all[::STATES]
    # A grapheme's states are numbered in a row, and a unit stands for them all.
    whole = np.where(
        emissions >= FIRST_SOUND, FIRST_SOUND + (emissions - FIRST_SOUND) // STATES, -1
    )
    sums, counts = context_statistics(frames, whole, len(contexts))
    # Each letter has its own tree, so it is merging their leaves that lets letters share a unit.
    tree = grow_tree(
        contexts,
        sums,
        counts,
        _LEAVES_A_UNIT * count,
        least_frames=_FRAMES_A_LEAF,
        fields=_NEIGHBOURS,
    )
    leaves = np.array([tree.leaf(context) for context in contexts])
    merged = _merge(
        sums_by_label(sums, leaves, len(tree)), np.bincount(leaves, counts, len(tree)), count
    )
    return np.array([merged.max() + 1, -1, *np.repeat(merged[leaves], STATES), -1], np.int32)


def _merge(sums: Frames, counts: NDArray[np.number], wanted: int) -> NDArray[np.intp]:
    """Joins the two groups that lose the least likelihood, until `wanted` are left."""
    sizes, group = counts + 1e-3, np.arange(len(sums))
    means, alive = sums / sizes[:, None], np.ones(len(sums), bool)

    def costs(row: int) -> NDArray[np.float64]:
        lost = ((means - means[row]) ** 2).sum(axis=1) * sizes * sizes[row] / (sizes + sizes[row])
        return np.where(alive & (np.arange(len(sums)) != row), lost, np.inf)

    table = np.array([costs(row) for row in range(len(sums))])
    for _ in range(len(sums) - wanted):
        kept, gone = divmod(int(table.argmin()), len(sums))
        means[kept] = np.average(means[[kept, gone]], axis=0, weights=sizes[[kept, gone]])
        sizes[kept] += sizes[gone]
        group[group == gone], alive[gone] = kept, False
        table[gone] = table[:, gone] = np.inf
        table[kept] = table[:, kept] = costs(kept)
    return np.unique(group, return_inverse=True)[1]


def _kl_states(contexts: Sequence[Context], posteriors: Frames, emissions: Ints) -> Tree:
    """Ties by the square roots of the posteriors, whose distances are Hellinger's."""
    labels = np.where(emissions >= FIRST_SOUND, emissions - FIRST_SOUND, len(contexts))
    sums = sums_by_label(np.sqrt(posteriors), labels, len(contexts) + 1)[:-1]
    counts = np.bincount(labels, minlength=len(contexts) + 1)[:-1]
    return grow_tree(
        contexts, sums, counts, _MOST_STATES, least_frames=_FRAMES_A_STATE, fields=_NEIGHBOURS
    )


def _by_column(posteriors: Frames, labels: Ints, columns: int) -> Frames:
    return sums_by_label(posteriors, np.where(labels < 0, OTHER, labels), columns)


def _train_kl_hmm(
    aligner: Aligner, paths: Sequence[Path], posteriors: Frames, advance: Advance
) -> Sequence[Path]:
    """Viterbi training. A frame's score is minus its posteriors' divergence from the state's."""
    for _ in range(_ROUNDS):
        emissions = usable_emissions(aligner, paths)
        tree = _kl_states(aligner.contexts.all, posteriors, emissions)
        columns = aligner.contexts.columns(tree)
        sums = _by_column(posteriors, columns[emissions], FIRST_SOUND + len(tree)) + 1e-3
        weights = np.log(sums / sums.sum(axis=1, keepdims=True)).T
        paths = aligner.align(posteriors, weights.__rmatmul__, columns, 1.0, near=paths)
        advance(1)
    return paths


def _word_tokens(
    aligner: Aligner, paths: Sequence[Path], emissions: Ints
) -> Iterator[tuple[int, int, slice, NDArray[np.integer]]]:
    """Utterance, word, its frames, and for each of those its place among the word's states."""
    for number, (path, lattice) in enumerate(zip(paths, aligner.lattices, strict=True)):
        first = aligner.speech.offsets[number]
        if len(path.states) and emissions[first] >= 0:
            words = lattice.word[path.states]
            edges = np.flatnonzero(np.diff(words, prepend=-2, append=-2)).tolist()
            for start, end in pairwise(edges):
                if lattice.phone[path.states[start]] >= 0:
                    states = path.states[start:end] - path.states[start]
                    yield number, int(words[start]), slice(first + start, first + end), states


def _pronunciations(
    spelled: Frames, tokens: Sequence[Frames], names: Sequence[str]
) -> list[tuple[Phone, ...]]:
    """The usual one, and then any that enough single tokens are heard with."""
    usual = (np.sum(tokens, axis=0) + _TOKENS_OF_SPELLING * spelled) / (
        len(tokens) + _TOKENS_OF_SPELLING
    )
    found = [decode_units(usual, names)]
    if len(tokens) > _VARIANT_TOKENS:
        heard = Counter(decode_units((token + usual) / 2, names) for token in tokens[:200])
        enough = max(_VARIANT_TOKENS, _VARIANT_SHARE * heard.total())
        found += (v for v, count in heard.most_common() if count >= enough and v != found[0])
    return found[:_MOST_VARIANTS]


def _spelling_forest(
    spellings: Sequence[Sequence[str]], tokens: Sequence[Sequence[Frames]], seed: int
) -> tuple[SpellingTree, ...]:
    """Trees on words weighed at random. Their mean suits unheard words better than one tree."""
    contexts = [context for letters in spellings for context in contexts_of(letters, STATES)]
    frames = np.concatenate([np.mean(own, axis=0) for own in tokens])
    roots = np.sqrt(frames / np.maximum(frames.sum(axis=1, keepdims=True), 1e-6))
    # A common word counts for less than its tokens, since it says little of other words.
    worth = np.array([len(own) for own in tokens]) ** 0.3
    random, forest = np.random.default_rng(seed), []
    for _ in range(_TREES):
        drawn = worth * random.exponential(size=len(worth)) + 1e-3
        weights = np.repeat(drawn, [STATES * len(letters) for letters in spellings])
        column = weights[:, None].astype(np.float32)
        tree = grow_tree(
            contexts, roots * column, weights, 2 * _MOST_STATES, least_frames=3, fields=_NEIGHBOURS
        )
        leaves = np.array([tree.leaf(context) for context in contexts])
        sizes = np.bincount(leaves, weights)[:, None].astype(np.float32)
        forest.append(SpellingTree(tree, sums_by_label(frames * column, leaves, len(tree)) / sizes))
    return tuple(forest)


def _describe(
    aligner: Aligner, paths: Sequence[Path], emissions: Ints, unit_of: Ints, posteriors: Frames
) -> tuple[list[DerivedUnit], Tier]:
    speech, count = aligner.speech, unit_of[PAUSE]
    letters: list[Counter[str]] = [Counter() for _ in range(count)]
    candidates, placed = defaultdict(list), []

    def place(number: int, first: int, last: int) -> Example:
        start, end = speech.times[first], speech.times[last - 1] + 1 / speech.rate
        return Example(
            speech.stretches[number].utterance.id, round(float(start), 3), round(float(end), 3)
        )

    for number, word, rows, states in _word_tokens(aligner, paths, emissions):
        edges = (
            rows.start + np.flatnonzero(np.diff(states // STATES, prepend=-1, append=-1))
        ).tolist()
        for first, last in pairwise(edges):
            unit = unit_of[emissions[first]]
            letters[unit][aligner.contexts.all[emissions[first] - FIRST_SOUND].sound] += 1
            # The clearest are sure throughout, and long enough to hear.
            sureness = round(float(posteriors[first:last, unit].mean()), 3)
            clarity = sureness * min(last - first, 5)
            placed.append((place(number, first, last), unit, sureness))
            candidates[unit].append((-clarity, number, word, first, last, rows.start, rows.stop))
    units, numbers = [], Counter[str]()
    for unit, graphemes in enumerate(letters):
        commonest = max(graphemes, key=graphemes.__getitem__, default="x")
        numbers[commonest] += 1
        examples: dict[str, tuple[Example, Example]] = {}
        for _, number, word, first, last, start, stop in sorted(candidates[unit])[: 10 * _EXAMPLES]:
            text = aligner.scripts[number][word].text
            examples.setdefault(text, (place(number, first, last), place(number, start, stop)))
        clearest = tuple((text, *places) for text, places in examples.items())[:_EXAMPLES]
        units.append(
            DerivedUnit(
                f"{commonest}.{numbers[commonest]}",
                graphemes.total(),
                tuple(graphemes.most_common()),
                clearest,
            )
        )
    tier = defaultdict(list)
    for where, unit, sureness in placed:
        tier[where.utterance].append(Span(where.start, where.end, units[unit].name, sureness))
    return units, tier


def derive(
    aligner: Aligner,
    paths: Sequence[Path],
    frames: Frames,
    orthography: Orthography,
    count: int,
    *,
    seed: int,
    jobs: int | None,
    device: str = "cpu",
    advance: Advance = ignore,
) -> Derivation:
    """Up to `count` units, from graphemes that `paths` aligns with `frames`, two states to each."""
    emissions = usable_emissions(aligner, paths)
    unit_of = _tie_units(aligner, frames, emissions, count)
    classes = int(unit_of[PAUSE]) + 1
    posteriors = unit_posteriors(
        frames, unit_of[emissions], classes, seed=seed, jobs=jobs, device=device
    )
    advance(1)
    paths = _train_kl_hmm(aligner, paths, posteriors, advance)
    emissions = usable_emissions(aligner, paths)
    units, tier = _describe(aligner, paths, emissions, unit_of, posteriors)
    tokens, letters = defaultdict(list), {}
    for number, place, rows, states in _word_tokens(aligner, paths, emissions):
        word = aligner.scripts[number][place]
        key = normalise(word.text, orthography)
        letters[key] = [phone.sound for phone in word.variants[0].phones]
        tokens[key].append(sums_by_label(posteriors[rows, :-1], states, STATES * len(letters[key])))
    forest = _spelling_forest([letters[key] for key in tokens], list(tokens.values()), seed)
    speller = Speller(orthography, tuple(unit.name for unit in units), forest, {})
    spoken = {
        key: _pronunciations(speller.expected_frames(letters[key]), heard, speller.units)
        for key, heard in tokens.items()
    }
    advance(1)
    return Derivation(replace(speller, heard=spoken), units, tier)
