"""Windows of speech as vectors, their nearest neighbours, and a metric learned from those."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from unwritten.kernels.compile import kernel
from unwritten.kernels.groups import unit_length
from unwritten.kernels.neighbours import Neighbours
from unwritten.parallel import side_by_side
from unwritten.speech.projection import principal_axes
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Mask, Stretches

DIMENSIONS = 64

_PARTS, _WINDOW_DIMENSIONS, _SAMPLE, _BLOCK, _LISTS_SEARCHED = 8, 160, 20_000, 2_000, 14
_PAIR_FRAMES, _MOST_QUERIES, _MOST_WINDOWS, _SHARE_TRUSTED = 20, 20_000, 200_000, 0.3
_SHRINKAGE_PAIRS, _ROUNDS = 2000, 2


def _window_parts(speech: Stretches, sums: Frames, centres: Indices, length: int) -> Frames:
    first, last = (speech.offsets[speech.owner[centres] + side, None] for side in (0, 1))
    edges = centres[:, None] + np.rint(np.linspace(-length / 2, length / 2, _PARTS + 1)).astype(int)
    return unit_length(np.diff(sums[edges.clip(first, last)], axis=1).reshape(len(centres), -1))


def embed_windows(
    speech: Stretches,
    frames: Frames,
    centres: Indices,
    length: int,
    jobs: int | None,
    axes: Frames | None = None,
) -> tuple[Frames, Frames]:
    """The sum of each eighth of a window, side by side, along `axes`, which are given back too.

    What lies outside its stretch is zero. Axes that are fitted here whiten in part, or the slow
    rise and fall of syllables would outweigh the sounds.
    """
    sums = np.zeros((len(frames) + 1, frames.shape[1]), np.float32)
    np.cumsum(frames - frames.mean(axis=0), axis=0, out=sums[1:])
    if axes is None:
        sample = _window_parts(speech, sums, centres[:: 1 + len(centres) // _SAMPLE], length)
        axes = principal_axes(sample * sample.shape[1] ** 0.5, _WINDOW_DIMENSIONS)

    def embed(block: Indices) -> Frames:
        return unit_length(_window_parts(speech, sums, block, length) @ axes)

    blocks = np.split(centres, range(_BLOCK, len(centres), _BLOCK))
    return np.vstack(side_by_side(embed, blocks, jobs)), axes


class Matches(NamedTuple):
    """Pairs of a query and a window, each query's best first."""

    query: Indices
    window: Indices
    similarity: NDArray[np.float32]


class Matcher:
    """Windows to search among, each in one of some groups."""

    def __init__(self, windows: Frames, groups: Indices) -> None:
        self._neighbours, self._groups = Neighbours(windows, _LISTS_SEARCHED), groups

    def best(self, queries: Frames, own: Indices, count: int, jobs: int | None) -> Matches:
        """Of each query's `count` nearest windows, the best one in each group but its `own`."""
        similarity, found = self._neighbours.nearest(queries, count, jobs)
        query, rank = np.nonzero(_first_of_group(found, self._groups, own))
        return Matches(query, found[query, rank], similarity[query, rank])


@kernel
def _first_of_group(found: NDArray[np.int64], groups: Indices, own: Indices) -> Mask:
    first, seen_by = np.zeros(found.shape, np.bool_), np.full(groups.max() + 1, -1)
    for query in range(len(found)):
        for rank, window in enumerate(found[query]):
            group = groups[window]
            if window >= 0 and group != own[query] and seen_by[group] != query:
                first[query, rank], seen_by[group] = True, query
    return first


def _voices(speech: Stretches) -> Indices:
    names = [u.speaker or f"\0{u.recording}" for u, _ in speech.stretches]
    return np.unique(names, return_inverse=True)[1]


def learn_metric(speech: Stretches, jobs: int | None) -> Frames:
    """A map of frames that keeps what the closest matches share, and shrinks how they differ.

    It needs no labels: the closest matches in other utterances are mostly the same words. Where
    there are several voices, matches across them are preferred, which takes the voice out.
    """
    raw, half = speech.frames, _PAIR_FRAMES // 2
    metric = np.eye(raw.shape[1], dtype=np.float32)[:, :DIMENSIONS]
    inner = np.flatnonzero(
        speech.trusted & (speech.since_start >= half) & (speech.until_end >= half)
    )
    # Of a large archive, whole utterances from all over it.
    centres = inner[speech.owner[inner] % (1 + len(inner) // (2 * _MOST_WINDOWS)) == 0][::2]
    if len(centres) < 2:
        return metric
    asked = np.arange(len(centres))[:: 1 + len(centres) // _MOST_QUERIES]
    owner = speech.owner[centres]
    voice, total = _voices(speech)[owner], np.cov(raw[centres].T)
    for _ in range(_ROUNDS):
        vectors, _ = embed_windows(speech, unit_length(raw @ metric), centres, _PAIR_FRAMES, jobs)
        matcher = Matcher(vectors, owner)
        query, window, similarity = matcher.best(vectors[asked], owner[asked], 20, jobs)
        query, chosen = asked[query], []
        for kind in (voice[query] == voice[window], voice[query] != voice[window]):
            best = np.flatnonzero(kind)[np.unique(query[kind], return_index=True)[1]]
            ranked = best[np.argsort(-similarity[best])]
            chosen += ranked[: int(_SHARE_TRUSTED * len(best))].tolist()
        around = np.arange(-half + 2, half - 1, 2)
        left, right = (centres[side[chosen], None] + around for side in (query, window))
        differences = raw[left.ravel()] - raw[right.ravel()]
        spherical = np.eye(len(total)) * (np.mean(np.diag(total)) + 1e-9)
        within = differences.T @ differences / 2 + _SHRINKAGE_PAIRS * spherical
        _, axes = linalg.eigh(total, within / (len(differences) + _SHRINKAGE_PAIRS))
        metric = axes[:, ::-1][:, :DIMENSIONS].astype(np.float32)
    return metric
