"""The types of a trained project, and the type of a word that is heard later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.kernels.groups import means_by_label
from unwritten.kernels.neighbours import Neighbours
from unwritten.lexicon.clustering import LIKENESS, Types, group_words, typicality
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Mask


@dataclass(frozen=True)
class Vocabulary:
    """Numbers the types that recurred, from 0."""

    means: np.ndarray
    """Of each type's vectors, in half precision."""
    written: dict[str, int]
    """The types that are known by their spelling."""

    def classify(self, vectors: Frames, spellings: Sequence[str], jobs: int | None) -> Types:
        """A word that is like none of the types gets -1."""
        labels, means = np.full(len(vectors), -1), self.means.astype(np.float32)
        if not len(means):
            return Types(labels, np.zeros(len(vectors), np.float32))
        similarity, found = Neighbours(means, lists_searched=16).nearest(vectors, 1, jobs)
        labels = np.where(similarity[:, 0] >= LIKENESS, found[:, 0], labels)
        labels = np.array([self.written.get(*pair) for pair in zip(spellings, labels, strict=True)])
        return Types(labels, np.einsum("ij,ij->i", vectors, means[labels]) * (labels >= 0))


def find_types(
    vectors: Frames, trusted: Mask, spellings: Sequence[str], jobs: int | None
) -> tuple[Types, Vocabulary]:
    """Words with one spelling are one type, and those with none are grouped by their sound.

    A word that does not recur gets -1.
    """
    written: Mapping[str, int] = {
        s: n for n, s in enumerate(dict.fromkeys(filter(None, spellings)))
    }
    labels = np.array([written.get(spelling, -1) for spelling in spellings])
    if (trusted & (rest := labels < 0)).any():
        labels[rest] = len(written) + group_words(vectors[rest], trusted[rest], jobs=jobs)
    sizes = np.bincount(labels + 1)[1:]
    kept = (sizes > 1) | (np.arange(len(sizes)) < len(written))
    labels = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[labels]
    known = labels >= 0
    means = means_by_label(vectors[known], labels[known], int(kept.sum()))
    typical = np.zeros(len(labels), np.float32)
    typical[known] = typicality(vectors[known], labels[known], means)
    return Types(labels, typical), Vocabulary(means.astype(np.float16), dict(written))
