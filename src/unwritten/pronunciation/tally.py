"""What is kept of each batch of speech: how its words sounded, and where each unit was heard."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from unwritten.alignment.graph import FIRST_SOUND
from unwritten.alignment.script import ScriptWord
from unwritten.alignment.training import usable_emissions
from unwritten.corpus import Example, Span, Tier
from unwritten.corpus.orthography import Orthography, normalise
from unwritten.kernels.groups import means_of_runs
from unwritten.kernels.hmm import Ints
from unwritten.pronunciation.inference import STATES
from unwritten.pronunciation.units import Reading
from unwritten.speech.spectra import Frames

_EXAMPLES, _CANDIDATES, _TOKENS_KEPT = 5, 50, 200


@dataclass(frozen=True, slots=True)
class DerivedUnit:
    name: str
    """Its commonest grapheme and a number, such as `a.2`."""
    tokens: int
    graphemes: tuple[tuple[str, int], ...]
    """Those that it stands for, with their counts, the commonest first."""
    examples: tuple[tuple[str, Example, Example], ...]
    """The clearest: a word, the unit's place, and the word's place."""


@dataclass
class HeardWord:
    """A token is, for each state of its letters, the expected frames of each unit."""

    letters: list[str]
    total: Frames
    count: int = 0
    tokens: list[Frames] = field(default_factory=list)
    """The first few."""


class _Token(NamedTuple):
    utterance: str
    word: ScriptWord
    rows: slice
    states: Ints
    """For each of its frames, the place among the word's states."""


def _tokens(reading: Reading, emissions: Ints) -> Iterator[_Token]:
    """Leaves out a word with a letter that has no unit."""
    aligner, known = reading.aligner, reading.classes[emissions] >= 0
    for number, (path, lattice) in enumerate(zip(reading.paths, aligner.lattices, strict=True)):
        first, words = int(aligner.speech.offsets[number]), lattice.word[path.states]
        id_ = aligner.speech.stretches[number].utterance.id
        for start, end in pairwise(np.flatnonzero(np.diff(words, prepend=-2, append=-2)).tolist()):
            rows, states = slice(first + start, first + end), path.states[start:end]
            if lattice.phone[states[0]] >= 0 and known[rows].all():
                yield _Token(id_, aligner.scripts[number][words[start]], rows, states - states[0])


class Tally:
    def __init__(self, orthography: Orthography, units: int) -> None:
        self._orthography = orthography
        self.words: dict[str, HeardWord] = {}
        self._letters = [Counter[str]() for _ in range(units)]
        self._clearest: list[list[tuple[float, str, Example, Example]]] = [[] for _ in range(units)]
        self._placed = defaultdict[str, list[tuple[float, float, int, float]]](list)

    def add(self, reading: Reading) -> None:
        emissions = usable_emissions(reading.aligner, reading.paths)
        if not (tokens := list(_tokens(reading, emissions))):
            return
        for _, word, rows, states in tokens:
            letters = [phone.sound for phone in word.variants[0].phones]
            in_state = np.arange(STATES * len(letters))[:, None] == states
            heard = in_state.astype(np.float32) @ reading.posteriors[rows, :-1]
            key = normalise(word.text, self._orthography)
            own = self.words.setdefault(key, HeardWord(letters, np.zeros_like(heard)))
            own.total, own.count = own.total + heard, own.count + 1
            own.tokens += [heard] * (own.count <= _TOKENS_KEPT)
        self._add_units(reading, emissions, tokens)

    def _add_units(self, reading: Reading, emissions: Ints, tokens: list[_Token]) -> None:
        speech, contexts = reading.aligner.speech, reading.aligner.contexts.all
        rows = np.concatenate([np.arange(token.rows.start, token.rows.stop) for token in tokens])
        owner = np.repeat(np.arange(len(tokens)), [len(token.states) for token in tokens])
        letter = np.concatenate([token.states for token in tokens]) // STATES
        starts = np.flatnonzero(np.diff([owner, letter], prepend=-1).any(axis=0))
        units, lengths = reading.classes[emissions[rows]], np.diff(starts, append=len(rows))
        sureness = means_of_runs(reading.posteriors[rows, units], starts).astype(float).round(3)
        first, units, owner = rows[starts], units[starts], owner[starts]
        begins, ends = speech.times.round(3), (speech.times + 1 / speech.rate).round(3)
        columns = begins[first], ends[first + lengths - 1], units, sureness
        placed = list(zip(*(column.tolist() for column in columns), strict=True))
        for place, token, emission in zip(placed, owner, emissions[first].tolist(), strict=True):
            self._placed[tokens[token].utterance].append(place)
            self._letters[place[2]][contexts[emission - FIRST_SOUND].sound] += 1
        # The clearest are sure throughout, and long enough to hear.
        clarity = sureness * np.minimum(lengths, 5)
        ranked = np.argsort(-clarity, kind="stable")
        for unit, clearest in enumerate(self._clearest):
            for n in ranked[units[ranked] == unit][:_CANDIDATES].tolist():
                id_, word, frames, _ = tokens[owner[n]]
                whole = Example(id_, float(begins[frames.start]), float(ends[frames.stop - 1]))
                clearest.append((clarity[n], word.text, Example(id_, *placed[n][:2]), whole))

    def described(self) -> tuple[list[DerivedUnit], Tier]:
        units, numbers = [], Counter[str]()
        for graphemes, clearest in zip(self._letters, self._clearest, strict=True):
            commonest = max(graphemes, key=graphemes.__getitem__, default="x")
            numbers[commonest] += 1
            examples: dict[str, tuple[str, Example, Example]] = {}
            for _, text, alone, whole in sorted(clearest, key=lambda one: -one[0]):
                examples.setdefault(text, (text, alone, whole))
            name, best = f"{commonest}.{numbers[commonest]}", tuple(examples.values())[:_EXAMPLES]
            units.append(DerivedUnit(name, graphemes.total(), tuple(graphemes.most_common()), best))
        return units, {
            id_: [Span(start, end, units[unit].name, sure) for start, end, unit, sure in own]
            for id_, own in self._placed.items()
        }
