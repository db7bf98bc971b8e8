"""Acoustic models from transcribed speech alone, by rounds of segmentation and estimation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.alignment.aligner import Aligner, Path
from unwritten.alignment.graph import FIRST_SOUND, OTHER, PAUSE, Topology
from unwritten.alignment.mixtures import Mixtures, fit_mixtures
from unwritten.alignment.seed import seed_scores
from unwritten.alignment.tying import Tree, grow_tree, plain_tree
from unwritten.corpus.characters import is_vowel
from unwritten.errors import InputError
from unwritten.kernels.gaussians import SharedGaussians, fit_gaussians
from unwritten.kernels.groups import sums_by_label
from unwritten.kernels.hmm import Ints
from unwritten.progress import Advance, ignore
from unwritten.speech.spectra import Frames


class Round(NamedTuple):
    """One estimation of the model."""

    dimensions: int | None = None
    """Young models see only the first features, so that they cannot learn their own mistakes."""
    components: int = 0
    """For each state's mixture; 0 is one Gaussian with a covariance shared by all states."""
    leaves: int = 0
    """Tie states anew, up to this many; 0 keeps the tying."""
    strict: bool = False


@dataclass(frozen=True)
class Recipe:
    topology: Topology
    rate: int
    seeded: bool
    """False is a flat start: each utterance's phones share its speech evenly."""
    rounds: tuple[Round, ...]
    refined: bool = False
    """Whether edges are moved off the best path's frames."""


SHARED = Recipe(
    Topology(states=2, shortest_pause=3, pause_cost=1, other_cost=30, hurry_cost=10),
    rate=50,
    seeded=True,
    rounds=(*(Round(size, strict=True) for size in (8, 8, 16, 16, 24)), Round(40), Round(40)),
    refined=True,
)
GMM = Recipe(
    Topology(states=3, shortest_pause=5, pause_cost=5, other_cost=60),
    rate=100,
    seeded=False,
    rounds=(
        *[Round(components=1, strict=True)] * 8,
        *(Round(components=size) for size in (2, 2, 4, 4, 8, 8)),
    ),
)

RECIPES = {"shared": SHARED, "gmm": GMM}

_FRAMES_A_LEAF = 100
# In typical mismatches a frame. Without it, consonants take the transitions into vowels.
_VOWEL_BONUS = 2.0
_WORST_SHARE_LEFT_OUT, _DEVIATIONS_OF_AN_OUTLIER = 0.25, 2.5


@dataclass(frozen=True)
class AcousticModel:
    topology: Topology
    tree: Tree
    weights: Frames
    """Those of `SharedGaussians`, or with one more axis those of `Mixtures`."""
    bias: Frames
    unit: float
    """The typical mismatch of a frame."""

    def scores(self, frames: Frames) -> Frames:
        if self.weights.ndim == 3:
            return Mixtures(self.weights).scores(frames)
        return SharedGaussians(self.weights, self.bias).scores(frames[:, : len(self.weights)])

    def align(
        self,
        aligner: Aligner,
        *,
        strict: bool = False,
        near: Sequence[Path] | None = None,
        final: bool = False,
    ) -> list[Path]:
        frames, columns = aligner.speech.frames, aligner.contexts.columns(self.tree)
        return aligner.align(
            frames, self.scores, columns, self.unit, strict=strict, near=near, final=final
        )


def _flat_start(aligner: Aligner) -> Ints:
    speech = aligner.speech
    emissions = np.where(speech.in_speech, -1, PAUSE).astype(np.int32)
    for number, lattice in enumerate(aligner.lattices):
        states = lattice.graph.emission[(lattice.phone >= 0) & (lattice.variant == 0)]
        rows = speech.offsets[number] + np.flatnonzero(speech.in_speech[speech.rows(number)])
        if len(states) and len(rows):
            emissions[rows] = states[np.arange(len(rows)) * len(states) // len(rows)]
    return emissions


def _seeded_start(aligner: Aligner, cepstra: Frames, sounds: Sequence[str]) -> list[Path]:
    states = aligner.topology.states
    repeats = [2, *[states] * len(sounds)]
    return aligner.align(
        cepstra,
        lambda block: np.repeat(seed_scores(block, sounds), repeats, axis=1),
        aligner.contexts.columns(plain_tree(sounds, states)),
        unit=0.5,
        strict=True,
    )


def fit_to_learn_from(aligner: Aligner, paths: Sequence[Path]) -> NDArray[np.bool_]:
    """Leaves out utterances that fit far worse than most, as a wrong transcript does."""
    mismatches = aligner.mismatches(paths)
    use = np.isfinite(mismatches) & [not s.utterance.overlapped for s in aligner.speech.stretches]
    if not use.any():
        raise InputError(
            "No transcription fits into its audio with one person speaking. Check with "
            "`unwritten inspect` that texts and recordings belong together."
        )
    middle = np.median(mismatches[use])
    spread = 1.48 * np.median(np.abs(mismatches[use] - middle))
    limit = max(
        middle + _DEVIATIONS_OF_AN_OUTLIER * spread,
        np.quantile(mismatches[use], 1 - _WORST_SHARE_LEFT_OUT, method="higher"),
    )
    return np.asarray(use & (mismatches <= limit))


def usable_emissions(aligner: Aligner, paths: Sequence[Path]) -> Ints:
    """Each frame's context number, or -1 in utterances that are not to be learned from."""
    emissions = np.full(len(aligner.speech.frames), -1, np.int32)
    for number in np.flatnonzero(fit_to_learn_from(aligner, paths)).tolist():
        graph = aligner.lattices[number].graph
        emissions[aligner.speech.rows(number)] = graph.emission[paths[number].states]
    return emissions


def context_statistics(
    frames: Frames, emissions: Ints, contexts: int
) -> tuple[Frames, NDArray[np.intp]]:
    """Each context's frames, summed after whitening them within contexts, and their number."""
    used = emissions >= FIRST_SOUND
    frames, labels = frames[used], emissions[used] - FIRST_SOUND
    sums, counts = sums_by_label(frames, labels, contexts), np.bincount(labels, minlength=contexts)
    within = frames.T @ frames - (sums.T / (counts + 1)) @ sums
    values, axes = np.linalg.eigh(within / len(frames))
    return (sums @ axes / np.sqrt(values + 1e-3 * values.mean())).astype(np.float32), counts


def _estimate(
    frames: Frames, labels: Ints, columns: int, step: Round
) -> SharedGaussians | Mixtures:
    if step.components:
        return fit_mixtures(frames, np.where(labels == OTHER, -1, labels), columns, step.components)
    left_out = (labels < 0) | (labels == OTHER)
    sums = sums_by_label(frames, np.where(left_out, OTHER, labels), columns)
    counts = np.bincount(labels[~left_out], minlength=columns)
    sums[OTHER], unused = 0, frames[left_out]
    return fit_gaussians(sums, counts, frames.T @ frames - unused.T @ unused)


def train(
    aligner: Aligner, recipe: Recipe, cepstra: Frames | None = None, advance: Advance = ignore
) -> tuple[AcousticModel, list[Path]]:
    """A seeded recipe needs standardised `cepstra` for the aligner's frames."""
    contexts, speech = aligner.contexts, aligner.speech
    if not (sounds := sorted({context.sound for context in contexts.all})):
        raise InputError("The transcriptions have no letters to align.")
    tree, paths, unit = plain_tree(sounds, recipe.topology.states), None, 1.0
    if recipe.seeded:
        assert cepstra is not None
        paths = _seeded_start(aligner, cepstra, sounds)
    for number, step in enumerate(recipe.rounds):
        if paths is None:
            emissions = np.where(speech.trusted, _flat_start(aligner), -1)
        else:
            emissions = usable_emissions(aligner, paths)
        frames = np.ascontiguousarray(speech.frames[:, : step.dimensions])
        if step.leaves:
            statistics = context_statistics(frames, emissions, len(contexts.all))
            tree = grow_tree(contexts.all, *statistics, step.leaves, least_frames=_FRAMES_A_LEAF)
        labels = contexts.columns(tree)[emissions]
        emitter = _estimate(frames, labels, FIRST_SOUND + len(tree), step)
        sample = np.flatnonzero(labels >= FIRST_SOUND)
        sample = sample[:: 1 + len(sample) // 5000]
        scores = emitter.scores(frames[sample])
        # A perfect fit would make every cost vanish.
        unit = max(
            0.3, float(np.mean(scores.max(axis=1) - scores[np.arange(len(sample)), labels[sample]]))
        )
        bias = emitter.bias if isinstance(emitter, SharedGaussians) else np.zeros(0, np.float32)
        final = number == len(recipe.rounds) - 1
        if recipe.refined and final:
            for sound, leaves in tree.roots.items():
                bias[np.add(FIRST_SOUND, leaves)] += (is_vowel(sound) - 0.5) * _VOWEL_BONUS * unit
        model = AcousticModel(recipe.topology, tree, emitter.weights, bias, unit)
        # Twice, a long recording is searched widely, to mend large errors.
        near = None if number == 2 or final else paths
        paths = model.align(aligner, strict=step.strict, near=near, final=final)
        advance(1)
    assert paths is not None
    return model, paths
