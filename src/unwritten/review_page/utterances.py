"""Utterances and their tiers, as the page shows them."""

from collections import Counter

from fastapi import APIRouter, Response

from unwritten.corpus import Utterance
from unwritten.corpus.corrections import POINT_TIERS, WORDS, Edge, Said
from unwritten.jobs.exclusions import DRAFTED_TRANSLATIONS
from unwritten.project.overlay import DRAFTS
from unwritten.project.retiming import Piece
from unwritten.review_page.entries import Count, plain
from unwritten.review_page.session import Current, Data, Session, View, as_json

router = APIRouter()

_ORDER = (WORDS, "glosses", "aligned-", DRAFTS, "breaks", "units", "translation-", "keywords")
_BEFORE_CHOSEN = 20
_WINDOW_SECONDS = 30


@router.get("/project")
def project(session: Current) -> Response:
    """What every screen needs."""
    view = session.view()
    utterances = view.overlay.guesses.utterances.values()
    languages = Counter(tag for utterance in utterances for tag in utterance.translations)
    for decision in view.overlay.decisions.by_entry.values():
        languages.update(decision.glosses.keys())
    return as_json(
        {
            "name": session.work.name,
            "who": session.who,
            "tiers": view.tiers,
            "languages": [tag for tag, _ in languages.most_common()] or ["und"],
            "revision": view.revision,
        }
    )


@router.get("/utterances")
def utterances(
    session: Current, text: str = "", around: str = "", first: Count = 0, count: Count = 100
) -> Response:
    """Part of the list: from `first` on, or from a little before the utterance `around`."""
    view, wanted = session.view(), plain(text.strip())
    found = [
        u
        for u in view.overlay.utterances()
        if not wanted
        or any(
            wanted in plain(own or "")
            for own in (u.id, u.speaker, u.transcription, *u.translations.values())
        )
    ]
    if around:
        first = max(0, next((n for n, u in enumerate(found) if u.id == around), 0) - _BEFORE_CHOSEN)
    touched = view.overlay.touched()
    rows = [
        {
            "id": u.id,
            "speaker": u.speaker,
            "seconds": (u.end or 0) - u.start,
            "transcription": u.transcription,
            "translations": u.translations,
            "touched": u.id in touched,
        }
        for u in found[first : first + count]
    ]
    return as_json({"utterances": rows, "first": first, "found": len(found)})


@router.get("/utterance")
def utterance(
    session: Current, id: str, start: float | None = None, end: float | None = None
) -> Response:
    """With the spans between `start` and `end`, since one utterance may last an hour."""
    view = session.view()
    overlay, own = view.overlay, view.utterance(id)
    start = own.start if start is None else start
    end = start + _WINDOW_SECONDS if end is None else end
    recording = overlay.guesses.homes.recording(own)
    names = dict.fromkeys(
        [*view.tiers, *(tier for tier in overlay.edits if id in overlay.edits[tier])]
    )
    tiers = {name: pieces(session, view, name, own) for name in sorted(names, key=_position)}
    drafted = tiers.pop(DRAFTED_TRANSLATIONS, [])
    return as_json(
        {
            "id": id,
            "recording": recording.id,
            "start": own.start,
            "end": own.end,
            "duration": recording.duration,
            "speaker": own.speaker,
            "transcription": own.transcription or "",
            "draft": " ".join(piece.label for piece in tiers.get(DRAFTS, ())),
            "translations": own.translations,
            "draftedTranslation": " ".join(piece.label for piece in drafted),
            "tiers": [
                {
                    "name": name,
                    "points": name in POINT_TIERS,
                    "spans": [
                        _span(view, name, p) for p in found if p.end >= start and p.start <= end
                    ],
                    "edges": [
                        change.time
                        for _, change, _ in overlay.edits.get(name, {}).get(id, ())
                        if isinstance(change, Edge) and change.time is not None
                    ],
                }
                for name, found in tiers.items()
                if found or name in (WORDS, "glosses", *POINT_TIERS)
            ],
        }
    )


def pieces(session: Session, view: View, tier: str, utterance: Utterance) -> list[Piece]:
    machine = session.machine_tier(tier, utterance.recording).get(utterance.id, ())
    return view.overlay.pieces(tier, utterance.id, machine)


def _position(tier: str) -> int:
    return next((n for n, start in enumerate(_ORDER) if tier.startswith(start)), len(_ORDER))


def _span(view: View, tier: str, piece: Piece) -> Data:
    shown = typed = ""
    if tier == WORDS and (entry := view.overlay.entry(piece.label)):
        shown, typed = entry.written or view.ipa(entry.form), entry.typed_spelling
    elif tier == "units":
        shown = view.ipa(piece.label)
    return {
        "start": piece.start,
        "end": piece.end,
        "label": piece.label,
        "shown": shown or piece.label,
        "guessed": shown != typed,
        "confidence": piece.confidence,
        "vouched": piece.vouched is not None,
        "confirmed": isinstance(piece.vouched, Said),
    }
