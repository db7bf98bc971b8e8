"""A path as timed words and phones, with confidences and the reasons for any doubt."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.alignment.aligner import Aligner, Path
from unwritten.alignment.graph import NO_WORD, OTHER, Lattice
from unwritten.alignment.refining import refine_edges
from unwritten.alignment.script import Script, ScriptWord, Variant
from unwritten.alignment.training import AcousticModel
from unwritten.corpus import Span, Utterance
from unwritten.speech.stretches import Indices, Stretches

# A mismatch of this many times the typical one makes a confidence of 1/e.
_MISMATCH_SCALE = 4.0
_POOR_WORD, _NOTABLE_SECONDS = 0.4, 0.25
_TOO_LONG = "the transcript is too long for the speech that was found, so its times are guesses"


class AlignedWord(NamedTuple):
    span: Span
    """A point where a rule deleted the whole word."""
    word: ScriptWord
    variant: Variant
    phones: list[Span]


class Aligned(NamedTuple):
    utterance: Utterance
    words: list[AlignedWord]
    confidence: float
    """From 0 to 1. A ranking, not a probability."""
    doubts: list[str]


def spread_evenly(utterance: Utterance, script: Script, span: Span, doubt: str) -> Aligned:
    """For a script that cannot be aligned: times that keep it in sight, with confidence 0."""
    variants = [word.variants[0] if word.variants else Variant(()) for word in script]
    sizes = [max(1, len(variant.phones)) for variant in variants]
    edges = np.linspace(span.start, span.end, sum(sizes) + 1).round(6).tolist()
    words, at = [], 0
    for word, variant, size in zip(script, variants, sizes, strict=True):
        phones = [
            Span(edges[n], edges[n + 1], p.sound, 0.0) for n, p in enumerate(variant.phones, at)
        ]
        words.append(
            AlignedWord(Span(edges[at], edges[at + size], word.text, 0.0), word, variant, phones)
        )
        at += size
    return Aligned(utterance, words, 0.0, [doubt])


def _doubts(words: list[AlignedWord], unspelled: list[Span]) -> list[str]:
    doubts = []
    poor = [w.span.label for w in words if w.phones and (w.span.confidence or 0) < _POOR_WORD]
    if len(poor) > max(1, 0.4 * len(words)):
        doubts.append("much of it sounds unlike its letters: the transcript may be another clip's")
    elif poor:
        doubts.append(f"sounds unlike its letters: {', '.join(poor[:10])}")
    if notable := [span for span in unspelled if span.duration >= _NOTABLE_SECONDS]:
        places = ", ".join(f"{span.start:.2f}-{span.end:.2f}" for span in notable[:10])
        doubts.append(f"speech that the transcript lacks, at {places} s")
    if signs := [word.span.label for word in words if not word.word.variants]:
        doubts.append(f"no letters to align: {', '.join(signs[:10])}")
    return doubts


def _seconds(speech: Stretches, number: int, edges: NDArray[np.number]) -> list[float]:
    """Frames are missing in long silences, so a time is counted from the frame that it is in."""
    times, whole = speech.times[speech.rows(number)], speech.stretches[number].span
    frames = np.minimum(edges.astype(int), len(times) - 1)
    seconds = times[frames] + (edges - frames) / speech.rate
    return list(np.clip(seconds.round(3), whole.start, whole.end).tolist())


def read_paths(
    aligner: Aligner, model: AcousticModel, paths: Sequence[Path], cepstra: Stretches | None
) -> list[Aligned]:
    """Edges are refined if there are `cepstra`, which are for the same stretches at 10 ms."""
    edges = {
        n: _edges(aligner.lattices[n], path) for n, path in enumerate(paths) if len(path.states)
    }
    places = refine_edges(aligner, model, paths, edges, cepstra) if cepstra and edges else edges
    return [
        _read(aligner, model, n, path, edges[n].tolist(), places[n])
        if n in edges
        else spread_evenly(utterance, aligner.scripts[n], whole, _TOO_LONG)
        for n, (path, (utterance, whole)) in enumerate(
            zip(paths, aligner.speech.stretches, strict=True)
        )
    ]


def _edges(lattice: Lattice, path: Path) -> Indices:
    """The first frame of each phone, pause and untranscribed stretch, and the end."""
    kinds = np.array([lattice.word, lattice.phone, lattice.graph.emission == OTHER])[:, path.states]
    return np.flatnonzero(np.diff(kinds, prepend=-2, append=-2).any(axis=0))


def _read(
    aligner: Aligner,
    model: AcousticModel,
    number: int,
    path: Path,
    bounds: list[int],
    places: NDArray[np.number],
) -> Aligned:
    speech, lattice, script = aligner.speech, aligner.lattices[number], aligner.scripts[number]
    utterance, unit = speech.stretches[number].utterance, model.unit
    other, word_at = lattice.graph.emission[path.states] == OTHER, lattice.word[path.states]
    time_at = dict(zip(bounds, _seconds(speech, number, places), strict=True))
    totals = np.append(0, np.cumsum(path.mismatch, dtype=float)).tolist()

    def span(first: int, last: int, label: str) -> Span:
        mismatch = (totals[last] - totals[first]) / (last - first) / unit
        return Span(
            time_at[first],
            time_at[last],
            label,
            round(float(np.exp(-mismatch / _MISMATCH_SCALE)), 3),
        )

    runs: dict[int, list[tuple[int, int]]] = {}
    for first, last in pairwise(bounds):
        if word_at[first] != NO_WORD or other[first]:
            runs.setdefault(int(word_at[first]), []).append((first, last))
    words: list[AlignedWord] = []
    for place, word in enumerate(script):
        if own := runs.get(place):
            choice = lattice.variant[path.states[own[0][0]]]
            variant = word.variants[choice] if word.variants else Variant(())
            phones = [span(*run, p.sound) for run, p in zip(own, variant.phones, strict=False)]
            words.append(AlignedWord(span(own[0][0], own[-1][1], word.text), word, variant, phones))
        else:
            time = words[-1].span.end if words else time_at[0]
            deleted = next(variant for variant in word.variants if not variant.phones)
            words.append(AlignedWord(Span(time, time, word.text), word, deleted, []))
    sounding = max(1, int(((word_at != NO_WORD) | other).sum()))
    confidence = round(float(np.exp(-totals[-1] / sounding / unit / _MISMATCH_SCALE)), 4)
    doubts = _doubts(words, [span(*run, "") for run in runs.get(NO_WORD, ())])
    if (
        unknown := {p.sound for word in words for p in word.variant.phones}
        - model.tree.roots.keys()
    ):
        doubts.append(f"sounds that the model was not trained on: {' '.join(sorted(unknown))}")
    if not words:
        doubts.append("the transcription has no words")
    if utterance.overlapped:
        doubts.append("someone else speaks at the same time")
    return Aligned(utterance, words, confidence, doubts)
