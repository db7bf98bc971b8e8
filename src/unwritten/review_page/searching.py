"""Search from the page, which sharpens as hits are confirmed and dismissed."""

import threading

from fastapi import APIRouter, Response
from msgspec import Struct

from unwritten.corpus import Example, Span
from unwritten.corpus.corrections import Said
from unwritten.project.retiming import same_token
from unwritten.review_page.session import Body, Current, as_json, decoded

router = APIRouter()

# The first search makes the index, which a second must wait for.
_SEARCHING = threading.Lock()


class Query(Struct):
    clip: Example | None = None
    text: str | None = None
    translation: str | None = None
    entry: str | None = None
    top: int = 30


@router.post("/search")
def find(session: Current, body: Body) -> Response:
    from unwritten.jobs.search import search

    query = decoded(body, Query)
    with _SEARCHING, session.background.watching_search() as progress:
        found = search(
            session.work,
            clip=[query.clip] if query.clip else (),
            text=query.text,
            translation=query.translation,
            entry=query.entry or None,
            top=query.top,
            progress=progress,
        )
    view, hits = session.view(), []
    for hit in found.hits:
        word = same_token(view.overlay.words(hit.utterance), Span(hit.start, hit.end))
        confirmed = word and word.label == found.entry and isinstance(word.vouched, Said)
        place = view.place(Example(hit.utterance, hit.start, hit.end))
        hits.append(place | {"score": hit.score, "confirmed": bool(confirmed)})
    problems = list(map(str, found.problems))
    return as_json({"hits": hits, "entry": found.entry or "", "problems": problems})
