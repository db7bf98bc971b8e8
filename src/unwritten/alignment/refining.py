"""Joins three opinions on where each edge of an alignment lies."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from unwritten.alignment.aligner import Aligner, Path
from unwritten.alignment.edges import expected_edges, halfway_edges, in_order
from unwritten.alignment.graph import FIRST_SOUND
from unwritten.alignment.second_opinion import Pieces, cepstral_edges
from unwritten.alignment.training import AcousticModel
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretches

# Shares beside a pause and between sounds. Speech begins and ends with its faintest part, well
# short of halfway from silence.
_TO_HALFWAY, _TO_SECOND_OPINION = (0.25, 0.5), (0.35, 0.5)
# An opinion that differs by many more cepstral frames than this is about another edge.
_NEAR = 4
# Loudness and the broad shape of the spectrum mark an edge better than its details do.
_SALIENCE: Frames = (1 / (1 + 0.5 * np.arange(13))).astype(np.float32)


def refine_edges(
    aligner: Aligner,
    model: AcousticModel,
    paths: Sequence[Path],
    edges: Mapping[int, Indices],
    cepstra: Stretches,
) -> dict[int, NDArray[np.float64]]:
    """`edges` are by the number of their utterance, and counted in the aligner's frames."""
    speech, finer, pieces, inner = aligner.speech, cepstra.rate / aligner.speech.rate, {}, {}
    for number, own in edges.items():
        rows, columns = speech.rows(number), paths[number].columns
        scores = aligner.completed(
            model.scores(speech.frames[rows]), speech.in_speech[rows], model.unit
        )
        sounds = columns[own[:-1]] >= FIRST_SOUND
        inner[number] = between_sounds = np.append(False, sounds) & np.append(sounds, False)
        expected = finer * expected_edges(scores / model.unit, columns, own, between_sounds)
        expected[1:-1] -= finer * speech.lag
        halfway = halfway_edges(cepstra.frames[cepstra.rows(number), :13] * _SALIENCE, expected)
        share = np.take(_TO_HALFWAY, between_sounds)
        pieces[number] = Pieces(expected + share * (halfway - expected), columns[own[:-1]])
    alone = np.array([not stretch.utterance.overlapped for stretch in speech.stretches])
    refined = {}
    for number, second in cepstral_edges(cepstra, pieces, alone, aligner.jobs).items():
        first = pieces[number].edges
        share = np.take(_TO_SECOND_OPINION, inner[number])
        share *= np.exp(-(((second - first) / _NEAR) ** 2) / 2)
        refined[number] = in_order(first, first + share * (second - first)) / finer
    return refined
