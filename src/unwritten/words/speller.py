"""Reads a network's letters and boundaries together, as the likeliest written words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_softmax

from unwritten.corpus import Span
from unwritten.kernels.hmm import Graph, viterbi
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices
from unwritten.transcription.decoding import BLANK, SPACE, language_graph

_FIRST_LETTER = SPACE + 1
# Neighbouring frames are far from independent, so the letters' scores are scaled down.
_LETTERS, _PRIORS, _BLANK, _READINESS, _SUREST, _BEAM = 0.4, 0.5, -1.2, 1.1, 4.0, 8.0
_NEVER, _ALWAYS = -1e3, 1e2


@dataclass(frozen=True)
class Speller:
    letters: tuple[str, ...]
    log_shares: Frames
    """Of the frames that each letter had in training."""
    sentences: tuple[tuple[int, ...], ...]
    """What its language model is counted from."""

    @classmethod
    def of(
        cls, letters: Sequence[str], frames: Indices, sentences: Iterable[Sequence[Span]]
    ) -> "Speller":
        """`frames` has the number of each labelled frame's letter. Spaces part a word's."""
        code = {letter: number for number, letter in enumerate(letters, _FIRST_LETTER)}
        coded = (
            tuple(
                c
                for word in words
                for c in (SPACE, *(code[g] for g in word.label.split() if g in code))
            )[1:]
            for words in sentences
        )
        counts = np.bincount(frames, minlength=len(letters)) + 1
        return cls(tuple(letters), np.log(counts / counts.sum()).astype(np.float32), tuple(coded))

    @cached_property
    def graph(self) -> Graph:
        return language_graph(self.sentences, len(self.letters) + 1, bonus=0)

    def read(self, letters: Frames, breaks: Frames | Indices) -> tuple[Indices, list[str]]:
        """For one stretch, the half frames at which words after the first start, and each word.

        Takes logits. Where `breaks` are whole numbers, they are those half frames.
        """
        scores = np.empty((2 * len(letters), _FIRST_LETTER + len(self.letters)), np.float32)
        fits = _LETTERS * (log_softmax(letters, axis=1) - _PRIORS * self.log_shares)
        scores[:, _FIRST_LETTER:] = np.repeat(fits - fits.max(axis=1, keepdims=True), 2, axis=0)
        scores[:, BLANK], space = _BLANK, scores[:, SPACE]
        if np.issubdtype(breaks.dtype, np.integer):
            space[:], space[breaks.astype(int)] = _NEVER, _ALWAYS
        else:
            odds = breaks.ravel()
            space[:] = np.minimum(odds + _READINESS, _SUREST)
            # Or a space would earn its score again for as long as it lasted.
            slope = (odds < np.roll(odds, 1)) | (odds <= np.roll(odds, -1))
            space[slope] = np.minimum(space[slope], 0) - 1
            space[:3] = space[-4:] = _NEVER
        path, _ = viterbi(self.graph, scores, beam=_BEAM)
        labels = self.graph.emission[path]
        firsts = np.flatnonzero((np.diff(labels, prepend=BLANK) != 0) & (labels != BLANK))
        names = ("", " ", *self.letters)
        text = "".join(names[label] for label in labels[firsts])
        return firsts[labels[firsts] == SPACE], text.split(" ")
