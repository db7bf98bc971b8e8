"""Groups spoken words into types by their sound."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.kernels.groups import means_by_label, unit_length
from unwritten.kernels.neighbours import Neighbours
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Mask, Stretches

_PARTS, _DIMENSIONS, _NEIGHBOURS, _BLOCK = 4, 64, 15, 50_000
_PHONES = 0.7
LIKENESS = 0.6
"""The least mean cosine between the tokens of two groups that join."""


class Types(NamedTuple):
    labels: Indices
    """Each token's type, numbered from 0, or -1 for one that is alone."""
    typicality: NDArray[np.float32]
    """Each token's mean cosine to the others of its type; 0 where there are none."""


def word_frames(speech: Stretches, phones: Frames) -> Frames:
    """The direction of each frame, beside the probabilities of other languages' `phones`."""
    return np.hstack([unit_length(speech.frames[:, :_DIMENSIONS]), _PHONES * np.sqrt(phones)])


def embed_words(frames: Frames, starts: Indices, centre: Frames) -> Frames:
    """A vector of unit length for each word: the mean frame of each quarter, side by side."""
    lengths = np.diff(starts, append=len(frames))
    sums = np.zeros((len(frames) + 1, frames.shape[1]), np.float32)
    np.cumsum(frames - centre, axis=0, out=sums[1:])
    parts = []
    for part in range(_PARTS):
        first = starts + lengths * part // _PARTS
        last = np.maximum(first + 1, starts + lengths * (part + 1) // _PARTS)
        parts.append((sums[last] - sums[first]) / (last - first)[:, None].astype(np.float32))
    return unit_length(np.hstack(parts))


def _dots(rows: Frames, pairs: Indices) -> NDArray[np.float32]:
    blocks = np.split(pairs, range(_BLOCK, len(pairs), _BLOCK))
    return np.concatenate([np.einsum("ij,ij->i", rows[b[:, 0]], rows[b[:, 1]]) for b in blocks])


def _average_linkage(vectors: Frames, likeness: float, jobs: int | None) -> Indices:
    """Joins groups that are each other's nearest, round by round, along a neighbour graph.

    The mean cosine between two groups is the product of their mean vectors.
    """
    similarity, found = Neighbours(vectors, lists_searched=16).nearest(vectors, _NEIGHBOURS, jobs)
    token, rank = np.nonzero((found >= 0) & (similarity >= likeness))
    pairs, labels = np.column_stack([token, found[token, rank]]), np.arange(len(vectors))
    means, sizes = vectors.copy(), np.ones((len(vectors), 1), np.float32)
    while True:
        keys = np.unique(pairs.min(axis=1) * len(vectors) + pairs.max(axis=1))
        pairs = np.column_stack(np.divmod(keys, len(vectors)))
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        closeness = _dots(means, pairs)
        if not (closeness >= likeness).any():
            return np.unique(labels, return_inverse=True)[1]
        pairs = pairs[np.argsort(-closeness, kind="stable")[: (closeness >= likeness).sum()]]
        best = np.full(len(vectors), len(pairs))
        np.minimum.at(best, pairs, np.arange(len(pairs))[:, None])
        kept, gone = pairs[(best[pairs] == np.arange(len(pairs))[:, None]).all(axis=1)].T
        total = sizes[kept] + sizes[gone]
        means[kept] = (means[kept] * sizes[kept] + means[gone] * sizes[gone]) / total
        sizes[kept] = total
        renamed = np.arange(len(vectors))
        renamed[gone] = kept
        labels, pairs = renamed[labels], renamed[pairs]


def group_words(vectors: Frames, trusted: Mask, *, jobs: int | None) -> Indices:
    """Types are made of `trusted` tokens. Another token joins one that it is close to."""
    labels = np.empty(len(vectors), np.intp)
    labels[trusted] = _average_linkage(vectors[trusted], LIKENESS, jobs)
    if others := int((~trusted).sum()):
        means = means_by_label(vectors[trusted], labels[trusted], labels[trusted].max() + 1)
        similarity, found = Neighbours(means).nearest(vectors[~trusted], 1, jobs)
        alone = len(means) + np.arange(others)
        labels[~trusted] = np.where(similarity[:, 0] >= LIKENESS, found[:, 0], alone)
    return labels


def typicality(vectors: Frames, labels: Indices, means: Frames) -> NDArray[np.float32]:
    own, to_all = np.bincount(labels)[labels], np.einsum("ij,ij->i", vectors, means[labels])
    return np.where(own > 1, (to_all * own - 1) / np.maximum(own - 1, 1), 0).astype(np.float32)
