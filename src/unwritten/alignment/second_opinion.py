"""Edges according to small cepstral models, trained on the very alignment that they check.

An encoder knows which sound is which, and blurs where it begins. Cepstra err in other ways.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.alignment.mixtures import Mixtures, fit_mixtures
from unwritten.kernels.hmm import SILENT, Graph, Ints, make_graph, viterbi
from unwritten.parallel import side_by_side
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Mask, Stretches

_STATES, _COMPONENTS, _STATES_IN_REACH, _MOST_FRAMES = 3, (1, 2, 4), 9, 200_000


class Pieces(NamedTuple):
    """An utterance's phones and pauses."""

    edges: NDArray[np.float64]
    """In rows of its cepstra."""
    kinds: Ints


def _evenly(pieces: Pieces, frames: int) -> Ints:
    """Each frame's state, where a piece's states last alike."""
    along = np.interp(np.arange(frames) + 0.5, pieces.edges, np.arange(len(pieces.edges)))
    return np.asarray(np.minimum(_STATES * along, _STATES * len(pieces.kinds) - 1), np.int32)


def _chain(emissions: Ints) -> Graph:
    states = range(1, len(emissions) + 1)
    arcs = [(0, 1, 0.0), *((state, state + step, 0.0) for state in states for step in (0, 1))]
    return make_graph([SILENT, *emissions.tolist(), SILENT], arcs)


def _realigned(model: Mixtures, frames: Frames, graph: Graph, before: Ints) -> Ints:
    band = (before[:, None] + 1 + np.array([-_STATES_IN_REACH, _STATES_IN_REACH])).astype(np.int32)
    path, _ = viterbi(graph, model.scores(frames), band=band)
    return path - 1 if len(path) else before


def cepstral_edges(
    cepstra: Stretches, utterances: dict[int, Pieces], learn: Mask, jobs: int | None
) -> dict[int, NDArray[np.float64]]:
    """By the number of each stretch. Only those that `learn` marks train the models."""
    frames = {n: cepstra.frames[cepstra.rows(n)] for n in utterances}
    states = {n: _evenly(pieces, len(frames[n])) for n, pieces in utterances.items()}
    kinds = np.unique(np.concatenate([pieces.kinds for pieces in utterances.values()]))
    emissions = {
        n: (_STATES * np.searchsorted(kinds, pieces.kinds)[:, None] + np.arange(_STATES)).ravel()
        for n, pieces in utterances.items()
    }
    graphs = {n: _chain(own) for n, own in emissions.items()}
    teachers = [n for n in utterances if learn[n]] or list(utterances)
    step = 1 + sum(len(frames[n]) for n in teachers) // _MOST_FRAMES
    sample = np.concatenate([frames[n][::step] for n in teachers])

    def realign(model: Mixtures, n: int) -> None:
        states[n] = _realigned(model, frames[n], graphs[n], states[n])

    for components in _COMPONENTS:
        labels = np.concatenate([emissions[n][states[n][::step]] for n in teachers])
        model = fit_mixtures(sample, labels, _STATES * len(kinds), components)
        side_by_side(partial(realign, model), utterances, jobs)
    return {
        n: np.searchsorted(states[n], _STATES * np.arange(len(pieces.edges))).astype(float)
        for n, pieces in utterances.items()
    }
