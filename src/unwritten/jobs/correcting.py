"""Turns what a person does into corrections, and saves them as one action."""

import getpass
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count

from unwritten.corpus import Example, Span, Utterance
from unwritten.corpus.corrections import (
    ENTRY_ID,
    POINT_TIERS,
    Blank,
    Change,
    Correction,
    Decided,
    Edge,
    Field,
    Mark,
    NotSaid,
    Place,
    Said,
    Settled,
    Text,
    text_digest,
)
from unwritten.corpus.timeline import touches
from unwritten.errors import InputError
from unwritten.project import Project
from unwritten.project.guesses import Guesses
from unwritten.project.homes import Conflict
from unwritten.project.overlay import Overlay
from unwritten.project.placement import own_text

_ANCHORS, _LEAST_TIES = 5, 3
_ENTRY_ID = re.compile(ENTRY_ID)
_OVERHANG_SECONDS = 0.5
_LAST_NEW_ENTRY = "last new entry"


def user_name() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "unknown"


class Draft:
    """Corrections that are being put together. Each method raises `InputError` on a bad place."""

    def __init__(self, project: Project, overlay: Overlay) -> None:
        self.project, self.overlay = project, overlay
        self.corrections: list[Correction] = []
        self.action: int | None = None
        """Once they are saved."""
        self._followed: set[str] = set()
        self._spelled: dict[int, str] = {}

    def _utterance(self, id_: str) -> Utterance:
        if (utterance := self.overlay.guesses.utterances.get(id_)) is None:
            raise InputError(f"There is no utterance {id_!r} any more. Load the page again.")
        return utterance

    def place(self, at: Example) -> Place:
        utterance = self._utterance(at.utterance)
        recording = self.overlay.guesses.homes.recording(utterance)
        first, last = utterance.start - _OVERHANG_SECONDS, utterance.extent.end + _OVERHANG_SECONDS
        if not max(0, first) <= at.start <= at.end <= last:
            raise InputError(f"{at.start:g} to {at.end:g} s is not within {at.utterance}.")
        if touches(at.start, at.end, recording.excluded):
            raise InputError(f"{at.start:g} to {at.end:g} s of {recording.id} is excluded.")
        return Place.of(recording, utterance, Span(at.start, at.end))

    def add(self, at: Example, change: Change) -> None:
        self.corrections.append(Correction(self.place(at), change))

    def edge(self, tier: str, utterance: str, time: float | None, was: float | None) -> None:
        """Adds a boundary at `time`, removes the one at `was`, or moves it there."""
        if not (times := [float(one) for one in (time, was) if one is not None]):
            raise InputError("A boundary needs a time.")
        change = Edge(tier, *(None if one is None else float(one) for one in (time, was)))
        self.add(Example(utterance, min(times), max(times)), change)

    def mark(self, tier: str, at: Example, label: str | None) -> None:
        if (at.start == at.end) != (tier in POINT_TIERS):
            raise InputError(
                f"The tier {tier!r} holds no {'points' * (at.start == at.end) or 'spans'}."
            )
        self.add(at, Mark(tier, label))

    def blank(self, tier: str, at: Example) -> None:
        self.add(at, Blank(tier))

    def text(self, utterance: str, language: str | None, text: str) -> None:
        """A translation, or with no language the transcription."""
        own = self._utterance(utterance)
        change = Text(language, text.strip(), text_digest(own_text(own, language)))
        self.add(Example(utterance, *own.extent[:2]), change)

    def new_entry(self) -> str:
        """An id that no entry has had, or will."""
        decisions, last = self.overlay.decisions, self.project.fact(_LAST_NEW_ENTRY, int) or 0
        taken = {*decisions.by_entry, *decisions.merged}  # A person may type an id that is not yet.
        n = next(n for n in count(last + 1) if f"n{n}" not in taken)
        self.project.set_fact(_LAST_NEW_ENTRY, n)
        return f"n{n}"

    def confirm(self, entry: str, at: Example) -> None:
        if at.start == at.end:
            raise InputError("An example needs a start and an end.")
        entry = self.overlay.decisions.resolve(entry)
        cluster = self.overlay.guesses.cluster_at(at.utterance, Span(at.start, at.end))
        self.add(at, Said(entry, cluster, self.overlay.owners.get(cluster, cluster)))
        self._follow(entry)

    def name(self, at: Example, name: str) -> str:
        """Confirms an example of the entry with this id or spelling, which is made if it is new."""
        decisions = self.overlay.decisions
        entry: str | None = decisions.resolve(name)
        if not _ENTRY_ID.fullmatch(name):
            entry = self._spelled.get(text_digest(name)) or decisions.spelled(name)
        if entry is None:
            self.confirm(entry := self.new_entry(), at)
            self.decide(entry, "spelling", name)
            self._spelled[text_digest(name)] = entry
        else:
            self.confirm(entry, at)
        return entry

    def deny(self, entry: str, at: Example) -> None:
        self.add(at, NotSaid(entry := self.overlay.decisions.resolve(entry)))
        self._follow(entry)

    def split(self, entry: str, examples: Sequence[Example]) -> str:
        """Makes a new entry of the examples, and returns its id."""
        new = self.new_entry()
        for example in examples:
            self.confirm(new, example)
        self._follow(self.overlay.decisions.resolve(entry))
        return new

    def merge(self, entry: str, into: str) -> None:
        into = self.overlay.decisions.resolve(into)
        if into == self.overlay.decisions.resolve(entry):
            raise InputError(f"{entry} and {into} are one entry already.")
        self.decide(into, "", "")
        self.decide(entry, "merged into", into)

    def decide(self, entry: str, field: Field, value: str, language: str = "") -> None:
        entry = self.overlay.decisions.resolve(entry)
        if not (anchors := self._anchors(entry)):
            raise InputError(f"There is no entry {entry!r} any more. Load the page again.")
        owners = self.overlay.owners
        self.corrections += (
            Correction(
                place,
                Decided(
                    entry,
                    cluster,
                    owners.get(cluster, cluster or entry),
                    field,
                    value.strip(),
                    language,
                ),
            )
            for place, cluster in anchors
        )

    def _follow(self, entry: str) -> None:
        """Ties the entry to its clusters, so that what was said of it holds after a rerun."""
        ties = Counter(witness.now for witness in self.overlay.witnesses if witness.then)
        loose = (ties[cluster] < _LEAST_TIES for cluster in self.overlay.clusters_of(entry))
        if entry not in self._followed and any(loose):
            self._followed.add(entry)
            self.decide(entry, "", "")

    def _anchors(self, entry: str) -> list[tuple[Place, str]]:
        """A few of the best examples from each of its clusters, with that cluster."""
        guesses, clusters = self.overlay.guesses, self.overlay.clusters_of(entry)
        chosen: dict[str, list[Place]] = {cluster: [] for cluster in (*clusters, "")}
        for token in self.overlay.tokens(entry):
            own = chosen.get(guesses.cluster_at(token.utterance, token.piece), chosen[""])
            if len(own) < _ANCHORS:
                with suppress(InputError):
                    own.append(self.place(token.example))
        anchors = [(place, cluster) for cluster, own in chosen.items() for place in own]
        # An entry that is only now being made, or whose words have all been cut otherwise.
        return (
            anchors
            or [
                (place, "")
                for place, change, _ in (*self.overlay.corrections, *self.corrections)
                if isinstance(change, Said | Decided)
                and self.overlay.decisions.resolve(change.entry) == entry
            ][-_ANCHORS:]
        )

    def settle(self, conflicts: Sequence[Conflict], keep: bool) -> None:
        """Gives the corrections to their likeliest utterances, or gives them up."""
        homes = self.overlay.guesses.homes
        for (place, change, id_), utterance, cause in conflicts:
            placed = Place.of(homes.recording(utterance), utterance, place.span)
            self.corrections.append(
                Correction(placed, Settled(id_, keep and not isinstance(change, Text)))
            )
            if keep and isinstance(change, Text):
                # Where two utterances have become one, so do their texts.
                other = self.overlay.typed(utterance.id).get(change.language, "")
                parts = [other, change.text] if cause == "recut" else [change.text]
                at_start = place.start - utterance.start < (utterance.end or 0) - place.end
                self.text(utterance.id, change.language, " ".join(parts[:: -1 if at_start else 1]))


@contextmanager
def correcting(
    project: Project, who: str, kind: str, over: Overlay | Guesses | None = None
) -> Iterator[Draft]:
    """What is added to the draft is on disk, all or nothing, when the block has ended.

    `over` saves reading the project again, for a caller that holds what is in it now.
    """
    with project.transaction():
        if not isinstance(over, Overlay):
            over = Overlay(over or project.guesses(), project.log.corrections())
        draft = Draft(project, over)
        yield draft
        if draft.corrections:
            draft.action = project.log.add(kind, who, draft.corrections)
