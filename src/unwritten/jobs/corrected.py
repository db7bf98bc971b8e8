"""What corrections teach the methods: word boundaries, transcriptions and translations."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from unwritten.corpus import Corpus, Span, Tier
from unwritten.corpus.corrections import (
    ALIGNED_WORDS,
    WORDS,
    Blank,
    Correction,
    Edge,
    Place,
    Said,
    Text,
)
from unwritten.project import Project
from unwritten.project.decisions import Decision, Decisions
from unwritten.project.guesses import Guesses
from unwritten.project.homes import in_force
from unwritten.project.overlay import Overlay
from unwritten.project.retiming import SAME_EDGE, replay
from unwritten.speech.audio import UnusableAudioError, fingerprint

_TIERS_OF_WORDS = (WORDS, ALIGNED_WORDS, "transcription")


def _overlay(project: Project, corpus: Corpus) -> Overlay:
    return Overlay(Guesses(corpus.recordings, corpus.utterances, {}, ()), project.log.corrections())


def with_corrected_text(project: Project, corpus: Corpus) -> Corpus:
    """A corpus that has been heard, with the transcriptions and translations typed in review.

    Learn from this one, and `register` the other, so that a correction can still be undone.
    """
    return replace(corpus, utterances=_overlay(project, corpus).utterances())


def typed_transcriptions(project: Project) -> dict[Place, str]:
    """The latest at each place, whichever utterance that is in today."""
    return {
        place: change.text
        for place, change, _ in in_force(project.log.corrections())
        if isinstance(change, Text) and change.language is None
    }


def recordings_transcribed_in_review(project: Project, corpus: Corpus) -> set[str]:
    """Their ids, in a corpus that need not have been heard yet."""
    places = [place for place, text in typed_transcriptions(project).items() if text]
    ids = {recording.id for recording in corpus.recordings} & {p.recording for p in places}
    # Only a renamed recording is worth reading every file for.
    if renamed := {place.sound for place in places if place.recording not in ids}:
        for recording in corpus.recordings:
            with suppress(UnusableAudioError):
                if fingerprint(recording.path) in renamed:
                    ids.add(recording.id)
    return ids


def taught_by_corrections(project: Project, corpus: Corpus) -> tuple[dict[str, list[float]], Tier]:
    """By id of the utterances of a corpus that has been heard: boundaries, and spans with none.

    A confirmed word gives both. A boundary that was removed or moved gives a short span around it.
    Such a span has no confidence, and a word has 1, and its typed spelling, if any, as its label.
    """
    overlay = _overlay(project, corpus)
    edits = [overlay.edits.get(tier, {}) for tier in _TIERS_OF_WORDS]
    boundaries, unbroken = dict[str, list[float]](), dict[str, list[Span]]()
    for id_ in dict.fromkeys(id_ for tier in edits for id_ in tier):
        corrections = sorted((c for tier in edits for c in tier.get(id_, ())), key=lambda c: c.id)
        times, spans = _taught(corrections, overlay.decisions)
        boundaries |= {id_: times} if times else {}
        unbroken |= {id_: spans} if spans else {}
    return boundaries, unbroken


def _taught(
    corrections: Sequence[Correction], decisions: Decisions
) -> tuple[list[float], list[Span]]:
    words = []
    for piece in replay(WORDS, (), corrections):
        if isinstance(piece.vouched, Said):
            entry = decisions.resolve(piece.label)
            decision = decisions.by_entry.get(entry, Decision())
            if decision.status != "rejected" and entry not in map(decisions.resolve, piece.denied):
                words.append(Span(piece.start, piece.end, decision.spelling, 1.0))
        elif piece.vouched:
            words.append(Span(piece.start, piece.end, piece.vouched.label or "", 1.0))
    present, absent = list[float](), list[float]()
    for place, change, _ in corrections:
        if isinstance(change, Blank):
            present = [time for time in present if not place.start < time < place.end]
        elif isinstance(change, Edge):
            present = [time for time in present if not _near(time, [change.time, change.was])]
            present += [] if change.time is None else [change.time]
            absent += [] if change.was is None else [change.was]
    edges = [edge for word in words for edge in word[:2]]
    edges += (time for time in present if not (_within(time, words) or _near(time, edges)))
    gaps = (
        Span(time - SAME_EDGE, time + SAME_EDGE)
        for time in set(absent)
        if not (_within(time, words) or _near(time, edges, 2 * SAME_EDGE))
    )
    return sorted(set(edges)), sorted([*words, *gaps], key=lambda span: span.start)


def _near(time: float, others: Sequence[float | None], reach: float = SAME_EDGE) -> bool:
    return any(other is not None and abs(time - other) <= reach for other in others)


def _within(time: float, words: Sequence[Span]) -> bool:
    return any(word.start < time < word.end for word in words)
