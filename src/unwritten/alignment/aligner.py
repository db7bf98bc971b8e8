"""Finds the best path through each utterance's lattice, given scores for its frames."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.alignment.graph import FIRST_SOUND, OTHER, PAUSE, Contexts, Topology, make_lattice
from unwritten.alignment.script import Script
from unwritten.kernels.hmm import Graph, Ints, viterbi
from unwritten.parallel import side_by_side, spread
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Mask, Stretches

Scorer = Callable[[Frames], Frames]
"""For some frames, log likelihoods by column; that of `OTHER` is filled in here."""

# In frames of typical mismatch: what a frame costs as untranscribed speech, and as speech or
# silence against the speech detector's word.
OTHER_MARGIN, AGAINST_DETECTOR = 3.0, 2.0

# A long recording is searched this many seconds of speech to either side of where it should be.
_WIDE_REACH, _LEAST_WIDE_REACH, _SHARE_IN_REACH, _NARROW_REACH = 300, 120, 0.2, 12
_BATCH_FRAMES = 4000


class Path(NamedTuple):
    """For each frame of an utterance."""

    states: Ints
    """Empty where the script cannot be fitted into the audio."""
    mismatch: NDArray[np.float32]
    """By how much the best-fitting sound beats the aligned one, in log likelihood."""
    columns: Ints


class _Batch(NamedTuple):
    """All that it takes to align some utterances, wherever that is done."""

    frames: Frames
    in_speech: Mask
    offsets: Indices
    searches: list[tuple[Graph, Ints | None]]
    """Each utterance's graph and band."""


class Aligner:
    """Utterances with their scripts, ready to be aligned again and again."""

    def __init__(
        self, speech: Stretches, scripts: Sequence[Script], topology: Topology, jobs: int | None
    ) -> None:
        self.speech, self.scripts, self.topology, self.jobs = speech, scripts, topology, jobs
        self.contexts = Contexts(topology.states)
        self.lattices = [make_lattice(script, self.contexts, topology) for script in scripts]
        batch = speech.offsets[:-1] // _BATCH_FRAMES
        self._batches = np.split(np.arange(len(speech)), np.flatnonzero(np.diff(batch)) + 1)

    def _band(self, number: int, earlier: Path | None, reach: float) -> Ints | None:
        spoken = np.cumsum(self.speech.in_speech[self.speech.rows(number)])
        progress, frames = self.lattices[number].progress, reach * self.speech.rate
        if not len(spoken) or spoken[-1] <= frames:
            return None
        # Speaking rate strays little over the length of a recording.
        frames = min(
            frames, max(_LEAST_WIDE_REACH * self.speech.rate, _SHARE_IN_REACH * spoken[-1])
        )
        if earlier is not None and len(earlier.states):
            centre = progress[earlier.states].astype(float)
        else:
            centre = spoken * (progress[-1] / spoken[-1])
        # Some slack besides, since `progress` goes a word at a time.
        phones = frames * progress[-1] / spoken[-1] + 50
        limits = np.column_stack([centre - phones, centre + phones])
        return np.searchsorted(progress, limits).astype(np.int32)

    @staticmethod
    def completed(scores: Frames, in_speech: Mask, unit: float, strict: bool = False) -> Frames:
        """Adds, in place, a score for untranscribed speech and the speech detector's opinion."""
        margin = OTHER_MARGIN * (3 if strict else 1) * unit
        scores[:, OTHER] = scores[:, FIRST_SOUND:].max(axis=1) - margin
        scores[:, PAUSE] += np.where(in_speech, -unit, unit) * AGAINST_DETECTOR
        return scores

    def align(
        self,
        frames: Frames,
        scorer: Scorer,
        columns: Ints,
        unit: float,
        *,
        strict: bool = False,
        near: Sequence[Path] | None = None,
        final: bool = False,
    ) -> list[Path]:
        """`unit` is the typical mismatch of a frame, by which all costs are measured.

        `strict` allows untranscribed speech only where it is unavoidable, for models too young
        to judge. With `near`, a long recording is searched only close to those paths. A pass that
        is `final` may go to a cluster; one of many is not worth sending its frames for.
        """
        speech, reach, batches = self.speech, _NARROW_REACH if near else _WIDE_REACH, []
        for numbers in self._batches:
            offsets = speech.offsets[numbers[0] : numbers[-1] + 2]
            rows = slice(offsets[0], offsets[-1])
            searches = [
                (self.lattices[n].graph, self._band(n, near[n] if near else None, reach))
                for n in numbers.tolist()
            ]
            batches.append(
                _Batch(frames[rows], speech.in_speech[rows], offsets - offsets[0], searches)
            )
        run = partial(_align_batch, scorer, columns, unit, strict)
        found = spread(run, batches, self.jobs) if final else side_by_side(run, batches, self.jobs)
        return [path for paths in found for path in paths]

    def mismatches(self, paths: Sequence[Path]) -> NDArray[np.float64]:
        """Each utterance's mean mismatch over all but its pauses; infinite where it has no path."""
        means = np.full(len(paths), np.inf)
        for number, (path, lattice) in enumerate(zip(paths, self.lattices, strict=True)):
            if len(path.states):
                sounding = (lattice.graph.emission[path.states] != PAUSE).sum()
                means[number] = path.mismatch.sum() / max(1, sounding)
        return means


def _align_batch(
    scorer: Scorer, columns: Ints, unit: float, strict: bool, batch: _Batch
) -> list[Path]:
    scored, paths = Aligner.completed(scorer(batch.frames), batch.in_speech, unit, strict), []
    for (plain, band), (first, last) in zip(batch.searches, pairwise(batch.offsets), strict=True):
        graph = plain._replace(
            emission=columns[plain.emission], weight=plain.weight * np.float32(unit)
        )
        states, _ = viterbi(graph, scores := scored[first:last], band=band)
        if not len(states):
            paths.append(Path(states, np.zeros(0, np.float32), states))
            continue
        chosen = graph.emission[states]
        mismatch = scores.max(axis=1) - scores[np.arange(len(states)), chosen]
        paths.append(Path(states, mismatch, chosen))
    return paths
