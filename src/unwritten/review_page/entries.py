"""The lexicon and the units, as the page shows them."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from rapidfuzz.distance import Levenshtein

from unwritten.corpus import Entry, Example
from unwritten.corpus.characters import decomposed
from unwritten.errors import InputError
from unwritten.formats.reading.files import folded
from unwritten.review_page.session import Current, Data, View, as_json

router = APIRouter()

Count = Annotated[int, Query(ge=0)]

_ACCENTS = re.compile(r"[\u0300-\u036f]")
_SIMILAR, _UNIT_EXAMPLES = 5, 8
_CLEAR_UNIT_SECONDS = (0.08, 0.25)


@lru_cache(maxsize=2**17)
def plain(text: str) -> str:
    """For filters, in which neither case nor accents count."""
    return _ACCENTS.sub("", decomposed(folded(text)))


_ORDERS: dict[str, Callable[[Entry], Any]] = {
    "confidence": lambda entry: -entry.confidence,
    "count": lambda entry: -entry.count,
    "spelling": lambda entry: (not entry.written, plain(entry.written), entry.form),
    "gloss": lambda entry: (not entry.glosses, [plain(gloss.text) for gloss in entry.glosses[:1]]),
}


def summary(view: View, entry: Entry) -> Data:
    return {
        "id": entry.id,
        "form": entry.form,
        "ipa": view.ipa(entry.form),
        "spelling": entry.typed_spelling,
        "guessedSpelling": entry.spelling,
        "status": entry.status,
        "count": entry.count,
        "speakers": entry.speakers,
        "confidence": entry.confidence,
        "confirmed": entry.confirmed,
        "glosses": entry.glosses,
        "best": entry.examples[0] if entry.examples else None,
    }


@router.get("/entries")
def entries(
    session: Current,
    text: str = "",
    status: Literal["", "guess", "accepted", "rejected"] = "",
    order: Literal["confidence", "count", "spelling", "gloss"] = "confidence",
    count: Count = 60,
) -> Response:
    """The first `count` that pass the filter. Rejected ones are shown only when asked for."""
    view, wanted = session.view(), plain(text.strip())
    lexicon = view.overlay.lexicon.values()
    found = [e for e in lexicon if (e.status == status if status else e.status != "rejected")]
    if wanted:
        found = [
            e
            for e in found
            if wanted == e.id
            or any(
                wanted in plain(own)
                for own in (e.written, e.form, view.ipa(e.form), *(g.text for g in e.glosses))
            )
        ]
    shown = heapq.nsmallest(count, found, key=_ORDERS[order])
    return as_json(
        {
            "entries": [summary(view, entry) for entry in shown],
            "found": len(found),
            "statuses": Counter(entry.status for entry in lexicon),
        }
    )


@router.get("/entry")
def entry(session: Current, id: str, count: Count = 30) -> Response:
    view = session.view()
    overlay, id_ = view.overlay, view.overlay.decisions.resolve(id)
    tokens = overlay.tokens(id_)
    if (found := overlay.entry(id_)) is None:
        if not tokens:
            raise InputError(f"There is no entry {id!r} any more.")
        found = Entry(id_, "", len(tokens), 0, 0.0, (tokens[0].example,))
    examples = [(token.example, token.confirmed) for token in tokens[:count]]
    examples = examples or [(example, False) for example in found.examples]
    return as_json(
        summary(view, found)
        | {
            "examples": [view.place(at) | {"confirmed": confirmed} for at, confirmed in examples],
            "similar": [summary(view, other) for other in _similar(view, found)],
        }
    )


def _similar(view: View, entry: Entry) -> list[Entry]:
    """Those that it may be one word with: alike in units, and all the more with a like gloss."""
    units, glosses = entry.form.split(), {gloss.text for gloss in entry.glosses[:2]}

    def likeness(other: Entry) -> float:
        sound = Levenshtein.normalized_similarity(units, other.form.split()) if units else 0
        meaning = any(gloss.text in glosses for gloss in other.glosses[:1])
        return sound + 0.4 * meaning + bool(entry.written and entry.written == other.written)

    others = (
        e for e in view.overlay.lexicon.values() if e.id != entry.id and e.status != "rejected"
    )
    return [
        other for other in heapq.nlargest(_SIMILAR, others, key=likeness) if likeness(other) > 0.6
    ]


@router.get("/units")
def units(session: Current) -> Response:
    """Each with its clearest examples, one from an utterance."""
    view, counts, seconds = session.view(), Counter[str](), defaultdict[str, float](float)
    clear: dict[str, dict[str, tuple[bool, float, float, float]]] = defaultdict(dict)
    for id_, spans in session.machine_tier("units").items():
        if id_ in view.overlay.edits.get("units", ()):
            spans = [piece.span for piece in view.overlay.pieces("units", id_, spans)]
        for start, end, label, confidence in spans:
            counts[label] += 1
            seconds[label] += end - start
            audible = _CLEAR_UNIT_SECONDS[0] <= end - start <= _CLEAR_UNIT_SECONDS[1]
            rank = audible, confidence or 0, start, end
            clear[label][id_] = max(rank, clear[label].get(id_, rank))
    return as_json(
        [
            {
                "label": label,
                "count": counts[label],
                "seconds": seconds[label] / counts[label],
                "description": view.sounds.get(label, []),
                "examples": [
                    view.place(Example(id_, *clear[label][id_][2:]))
                    for id_ in heapq.nlargest(
                        _UNIT_EXAMPLES, clear[label], clear[label].__getitem__
                    )
                ],
            }
            for label in sorted(counts, key=lambda label: (len(label), label))
        ]
    )
