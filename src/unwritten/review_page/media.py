"""Sound and its pictures. A request names an utterance, never a file."""

from fastapi import APIRouter, Response

from unwritten.corpus import Span
from unwritten.errors import InputError
from unwritten.formats.spectrogram import spectrogram
from unwritten.review_page import sound
from unwritten.review_page.session import Current, Session, as_json
from unwritten.speech.audio import Samples
from unwritten.speech.clips import encode_clip

router = APIRouter()

_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.005, 120


def _samples(session: Session, utterance: str, start: float, end: float) -> Samples:
    view = session.last_view()
    recording = view.overlay.guesses.homes.recording(view.utterance(utterance))
    if not (0 <= start <= (recording.duration or 0) + 1):
        raise InputError(f"{recording.id} has no sound at {start:g} s.")
    if not _SHORTEST_SECONDS <= end - start <= _LONGEST_SECONDS:
        raise InputError(f"Choose from {_SHORTEST_SECONDS} to {_LONGEST_SECONDS} s of sound.")
    return session.player.samples(recording, Span(start, end))


@router.get("/audio")
def audio(session: Current, utterance: str, start: float, end: float) -> Response:
    clip = encode_clip(_samples(session, utterance, start, end), "wav")
    return Response(clip, media_type="audio/wav")


@router.get("/spectrogram")
def picture(session: Current, utterance: str, start: float, end: float) -> Response:
    drawn = spectrogram(_samples(session, utterance, start, end), "PNG")
    return Response(drawn, media_type="image/png")


@router.get("/pitch")
def pitch(session: Current, utterance: str, start: float, end: float) -> Response:
    return as_json(sound.pitch(_samples(session, utterance, start, end)))
