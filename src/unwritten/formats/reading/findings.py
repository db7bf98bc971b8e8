"""What the readers gather from a user's files, before it is put together as a corpus."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from unwritten.corpus import KnownWord, Problem, Source, Span
from unwritten.errors import InputError
from unwritten.formats.reading.files import Files
from unwritten.formats.reading.settings import Settings

ALL = Span(0.0, math.inf)
"""The whole of any recording."""


@dataclass(slots=True)
class Segment:
    """An utterance that has no final id or recording yet."""

    start: float = 0.0
    end: float | None = None
    speaker: str | None = None
    transcription: str | None = None
    translations: dict[str, str] = field(default_factory=dict)
    id: str | None = None
    file: str = ""
    place: str = ""
    tier: str = ""

    @property
    def is_whole(self) -> bool:
        """Whether it has no times, and so stands for all of its medium."""
        return self.start == 0 and self.end is None

    @property
    def has_text(self) -> bool:
        return bool(self.transcription or self.translations)

    @property
    def span(self) -> Span:
        return Span(self.start, math.inf if self.end is None else self.end)


@dataclass(slots=True, eq=False)
class Medium:
    """An audio or video file, and all that other files say about it."""

    path: Path
    name: str
    role: str = "speech"
    """speech, respeaking, oral-translation, excluded, or copy."""
    segments: list[Segment] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    excluded: list[Span] = field(default_factory=list)
    speaker: str | None = None
    in_table: bool = False
    cut_by_table: bool = False
    """Whether a table gives it times or text, and does not only list it."""
    original: "Medium | None" = None
    """For a copy, the medium that is used in its place."""
    shift: float = 0.0
    """Time in the original = time in the copy + shift."""
    channel: int | None = None
    channel_speakers: tuple[str, ...] = ()
    renders: "Medium | None" = None
    """For a respeaking or an oral translation, the recording that it renders."""
    rendered_spans: list[tuple[Span | None, Span]] = field(default_factory=list)
    """Each of its own spans (None for all of it) with the span that this renders."""

    def become_copy(self, original: "Medium", shift: float = 0.0) -> None:
        """Unless it is in use itself, it is left out, so that no speech counts twice."""
        if self is not original and self.role == "speech" and not (self.sources or self.in_table):
            self.role, self.original, self.shift = "copy", original, shift

    def in_use(self) -> tuple["Medium", float]:
        """Itself or its original, and what to add to its times to get that one's."""
        medium, shift = self, 0.0
        while medium.original is not None:
            medium, shift = medium.original, shift + medium.shift
        return medium, shift


@dataclass(frozen=True, slots=True)
class TierUse:
    """What a tier, a table's column or a kind of text file is taken for."""

    file: str
    name: str
    role: str
    annotations: int
    """How many are not empty."""
    language: str | None = None
    speaker: str | None = None
    basis: str = ""
    """What the role rests on: settings, format, name, type, structure or text."""
    doubt: str | None = None


@dataclass(frozen=True, slots=True)
class Pairing:
    """Which medium goes with an annotation file."""

    file: str
    medium: str | None
    offset: float = 0.0
    guessed: bool = False
    """Whether it rests on names that are only alike."""


@dataclass(slots=True)
class Findings:
    """Each reader adds to this."""

    files: Files
    settings: Settings
    media: dict[Path, Medium] = field(default_factory=dict)
    without_audio: list[Segment] = field(default_factory=list)
    tiers: list[TierUse] = field(default_factory=list)
    pairings: list[Pairing] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    known_words: list[KnownWord] = field(default_factory=list)
    languages: Counter[str] = field(default_factory=Counter)
    """How often the files name each language as the one under study."""

    def medium(self, path: Path) -> Medium:
        if (medium := self.media.get(path)) is None:
            medium = self.media[path] = Medium(path, self.files.name(path))
        return medium

    def report(self, path: Path, message: str, place: str = "") -> None:
        self.problems.append(Problem(self.files.name(path), message, place))

    def report_unreadable(self, path: Path, error: InputError | OSError) -> None:
        message = str(error).removeprefix(f"{path}: ")
        place = re.match(r"(?:line|row) \d+(?=: )", message)
        if place:
            message = message[place.end() + 2 :]
        self.report(path, f"skipped: {message}", place[0] if place else "")
