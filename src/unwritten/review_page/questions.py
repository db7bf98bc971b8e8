"""The queue: conflicts first, then the words, alignments and drafts that teach the most."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from math import log1p
from statistics import fmean
from typing import Literal

from fastapi import APIRouter, Response

from unwritten.corpus import Example, Span
from unwritten.corpus.corrections import ALIGNED_WORDS, WORDS, NotSaid, Said
from unwritten.project.homes import Conflict
from unwritten.project.overlay import DRAFTS, Overlay, Token
from unwritten.review_page.changes import describe
from unwritten.review_page.entries import Count
from unwritten.review_page.ranking import Candidate, ranked
from unwritten.review_page.session import Current, Data, Session, View, as_json

router = APIRouter()

_PAUSE_SECONDS = 0.01
_DOUBTFUL_ALIGNMENT = 0.75
_AUDIBLE_SECONDS = 0.2


def unchecked_words(overlay: Overlay) -> tuple[list[Candidate], Counter[str], Counter[str]]:
    """With how many have been checked, for each of the machine's clusters and each utterance."""
    guesses, edited = overlay.guesses, overlay.edits.get(WORDS, {})
    words, by_entry, by_utterance = [], Counter[str](), Counter[str]()
    for id_, spans in guesses.words.items():
        if guesses.utterances[id_].overlapped:
            continue  # Nothing is learned from two voices at once.
        checked = [correction.place.span for correction in edited.get(id_, ())]
        for n, span in enumerate(spans):
            if checked and any(_bears_on(place, span) for place in checked):
                by_entry[span.label] += 1
                by_utterance[id_] += 1
                continue
            joined_before = n > 0 and span.start - spans[n - 1].end < _PAUSE_SECONDS
            joined_after = n + 1 < len(spans) and spans[n + 1].start - span.end < _PAUSE_SECONDS
            at = Example(id_, span.start, span.end)
            words.append(
                Candidate(at, span.label, span.confidence or 0, joined_before + joined_after)
            )
    return words, by_entry, by_utterance


def _bears_on(place: Span, word: Span) -> bool:
    if not place.duration:
        return word.start <= place.start <= word.end
    return place.overlap(word) > 0


def _words(view: View) -> Iterator[Data]:
    for word in ranked(*unchecked_words(view.overlay)):
        why = "Where it starts and ends teaches the machine about other words."
        yield {"kind": "word", "tier": WORDS, "at": view.place(word.at), "why": why}


def _alignments(session: Session, view: View) -> Iterator[Data]:
    """The least sure words first, one from each utterance, or each minute of a long one."""
    edited = view.overlay.edits.get(ALIGNED_WORDS, {})
    doubtful = sorted(
        (span.confidence or 0, id_, span)
        for id_, spans in session.machine_tier(ALIGNED_WORDS).items()
        for span in spans
        if (span.confidence or 0) < _DOUBTFUL_ALIGNMENT
        and not any(_bears_on(correction.place.span, span) for correction in edited.get(id_, ()))
    )
    seen = set()
    for confidence, id_, span in doubtful:
        if (minute := (id_, (span.start - view.utterance(id_).start) // 60)) not in seen:
            seen.add(minute)
            yield {
                "kind": "alignment",
                "tier": ALIGNED_WORDS,
                "at": view.place(Example(id_, span.start, span.end)),
                "why": f"The aligner is {confidence:.0%} sure of it.",
            }


def _drafts(session: Session, view: View) -> Iterator[Data]:
    tier = session.machine_tier(DRAFTS)
    sureness = {id_: fmean(span.confidence or 0 for span in tier[id_]) for id_ in tier}
    for id_ in sorted(sureness, key=sureness.__getitem__):
        if not (None in view.overlay.typed(id_) or view.utterance(id_).transcription):
            yield {
                "kind": "draft",
                "tier": DRAFTS,
                "at": view.place(Example(id_, tier[id_][0].start, tier[id_][-1].end)),
                "why": f"The machine is {sureness[id_]:.0%} sure of it.",
            }


def _conflicts(view: View) -> Iterator[Data]:
    """One question for all that was said of one former utterance."""
    groups: dict[object, list[Conflict]] = defaultdict(list)
    for conflict in view.overlay.conflicts:
        place = conflict.correction.place
        groups[place.sound, place.utterance, conflict.utterance.id, conflict.cause].append(conflict)
    for group in groups.values():
        utterance, corrections = group[0].utterance, [conflict.correction for conflict in group]
        yield {
            "kind": "conflict",
            "tier": WORDS,
            "at": view.place(Example(utterance.id, utterance.start, utterance.end or 0)),
            "why": group[0].cause,
            "corrections": [correction.id for correction in corrections],
            "descriptions": list(dict.fromkeys(map(describe, corrections))),
        }


def _in_turn(*queues: Iterator[Data]) -> Iterator[Data]:
    return (question for turn in zip_longest(*queues) for question in turn if question)


@router.get("/queue")
def queue(
    session: Current,
    kind: Literal["", "word", "alignment", "draft", "conflict"] = "",
    count: Count = 30,
) -> Response:
    view = session.view()
    queues = {
        "conflict": _conflicts(view),
        "word": _words(view),
        "alignment": _alignments(session, view),
        "draft": _drafts(session, view),
    }
    conflicts, *others = queues.values()
    questions = queues[kind] if kind else chain(conflicts, _in_turn(*others))
    return as_json(list(islice(questions, count)))


@router.get("/pairs")
def pairs(session: Current, count: Count = 30) -> Response:
    """For a speaker: an entry's best example beside another, from entries that are worth it."""
    view = session.view()
    overlay, found = view.overlay, list[Data]()
    asked = Counter(
        overlay.decisions.resolve(change.entry)
        for _, change, _ in overlay.corrections
        if isinstance(change, Said | NotSaid)
    )
    worth = [
        (-log1p(entry.count) * entry.confidence / (1 + asked[entry.id]), entry.id)
        for entry in overlay.lexicon.values()
        if entry.status != "rejected" and entry.count > max(1, entry.confirmed)
    ]
    heapq.heapify(worth)
    while worth and len(found) < count:
        best, *others = overlay.tokens(id_ := heapq.heappop(worth)[1])
        if other := _to_compare(overlay, best, others):
            places = view.place(best.example), view.place(other.example)
            found.append({"entry": id_, "first": places[0], "second": places[1]})
    return as_json(found)


def _to_compare(overlay: Overlay, best: Token, others: Sequence[Token]) -> Token | None:
    """Long enough to be heard, by another speaker if there is one, and not too sure to ask."""
    utterances = overlay.guesses.utterances
    if best.piece.span.duration < _AUDIBLE_SECONDS:
        return None
    return max(
        (t for t in others if not t.confirmed and t.piece.span.duration >= _AUDIBLE_SECONDS),
        key=lambda token: (
            utterances[token.utterance].speaker != utterances[best.utterance].speaker,
            -abs((token.piece.confidence or 0) - 0.6),
        ),
        default=None,
    )
