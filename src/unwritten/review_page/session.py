"""The project as the page sees it: held in memory, and read again when anyone has changed it."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import Depends, Request, Response

from unwritten.corpus import Example, Span, Tier, Utterance
from unwritten.errors import InputError
from unwritten.formats.reading.files import SETTINGS_FILE
from unwritten.jobs.correcting import Draft, correcting
from unwritten.jobs.sync import open_project
from unwritten.project import Project
from unwritten.project.facts import UNIT_DESCRIPTIONS
from unwritten.project.overlay import Overlay
from unwritten.review_page.background import Background
from unwritten.review_page.sound import Player
from unwritten.units.describing import approximate_ipa

_TIERS_HELD = 64

T = TypeVar("T")

Data = dict[str, Any]
"""A JSON object. `static/types.d.ts` has the shapes."""


@dataclass(frozen=True)
class View:
    """The project at one moment."""

    overlay: Overlay
    tiers: Sequence[str]
    sounds: dict[str, list[str]]
    """For each unit that has been described, its likeliest IPA symbols and its features."""
    revision: int

    def utterance(self, id_: str) -> Utterance:
        if id_ not in self.overlay.guesses.utterances:
            raise InputError(
                f"There is no utterance {id_!r}. It may have been cut again or excluded."
            )
        return self.overlay.utterance(id_)

    def place(self, at: Example) -> Data:
        """Enough to play a stretch, and to show it in its context."""
        utterance = self.utterance(at.utterance)
        return {
            "utterance": at.utterance,
            "start": at.start,
            "end": at.end,
            "extent": (utterance.start, utterance.end),
            "speaker": utterance.speaker,
            "translations": utterance.translations,
        }

    def ipa(self, form: str) -> str:
        return approximate_ipa(form.split(), self.sounds)


class Session:
    """Shared by the server's threads."""

    def __init__(self, work: Path, who: str) -> None:
        self.work, self.who = work.resolve(), who
        self.player, self.background = Player(), Background()
        self._lock = threading.RLock()
        self._reader = Project(work)
        self._saves: int | None = None
        self._results: object = None
        self._held = lru_cache(_TIERS_HELD)(self._read_tier)
        self.follow_corpus()
        self._view = self._read(None)

    def close(self) -> None:
        self.background.stop()
        self._reader.close()

    def _settings_state(self) -> int | None:
        path = self.work / SETTINGS_FILE
        return path.stat().st_mtime_ns if path.exists() else None

    def follow_corpus(self) -> None:
        """Purges what has been excluded since the last look."""
        settings = self._settings_state()
        with open_project(self.work):
            self._settings = settings

    def view(self) -> View:
        if self._settings != self._settings_state():
            self.follow_corpus()
        return self._saved_view()

    def last_view(self) -> View:
        """As `view`, but waits for no other command. Enough to play by."""
        fresh = self._settings == self._settings_state() == self._viewed_settings
        return self._view if fresh else self.view()

    def _saved_view(self) -> View:
        with self._lock:
            settings = self._settings
            if self._saves != self._reader.saves_seen():
                self._view = self._read(self._view)
            self._viewed_settings = settings
            return self._view

    def _read(self, last: View | None) -> View:
        project, settings = self._reader, self._settings
        with project.reading():
            results, corrections = project.results_state(), project.log.corrections()
            saves = project.saves_seen()
            if last and results == self._results:
                guesses, tiers, sounds = last.overlay.guesses, last.tiers, last.sounds
            else:
                self._held.cache_clear()
                guesses, tiers = project.guesses(), project.tier_names()
                sounds = project.fact(UNIT_DESCRIPTIONS, dict[str, list[str]]) or {}
        view = View(Overlay(guesses, corrections), tiers, sounds, last.revision + 1 if last else 0)
        self._saves, self._results, self._viewed_settings = saves, results, settings
        return view

    def _read_tier(self, name: str, recording: str | None) -> dict[str, list[Span]]:
        return self._reader.machine_tier(name, recording=recording)

    def machine_tier(self, name: str, recording: str | None = None) -> Tier:
        with self._lock:
            return self._held(name, recording)

    @contextmanager
    def correcting(self, who: str, kind: str) -> Iterator[Draft]:
        """Nobody else can save meanwhile, so the draft is made on the latest of everything."""
        self.view()
        with (
            Project(self.work) as project,
            project.transaction(),
            correcting(project, who or self.who, kind, self._saved_view().overlay) as draft,
        ):
            yield draft


async def _session(request: Request) -> Session:
    session: Session = request.app.state.session
    return session


async def _body(request: Request) -> bytes:
    return await request.body()


Current = Annotated[Session, Depends(_session)]
Body = Annotated[bytes, Depends(_body)]


def decoded(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"The page sent something that cannot be used: {error}.") from error


def as_json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")
