"""What a person has said about a stretch of a recording. It names no result, so it outlasts all."""

import unicodedata
import zlib
from typing import Literal, NamedTuple

from msgspec import Struct

from unwritten.corpus.model import Recording, Utterance
from unwritten.corpus.timeline import Span

WORDS = "words"
"""The tier whose labels are ids of entries."""

ENTRY_ID = r"[wn]\d+b*"
"""`w` starts the id of an entry that was discovered, and `n` of one that a person has made."""

UNKNOWN = "?"
"""The label of a stretch that a correction has left with none."""

POINT_TIERS = ("breaks",)

ALIGNED_WORDS = "aligned-words"
_WITHIN_ALIGNED_WORDS = ("aligned-phones", "aligned-tones")

Field = Literal["", "status", "spelling", "gloss", "merged into"]


class Place(Struct, frozen=True):
    """A stretch of sound, wherever its file lies and however it is cut into utterances."""

    sound: str
    """The recording's fingerprint."""
    channel: int | None
    recording: str
    path: str
    """With `recording`, what the file was called: exclusions go by name."""
    utterance: tuple[float, float]
    """The extent of the utterance that it lay in."""
    speaker: str | None
    start: float
    end: float

    @classmethod
    def of(cls, recording: Recording, utterance: Utterance, span: Span | None = None) -> "Place":
        """`span` within the utterance, or the whole of it."""
        extent = (utterance.start, utterance.end or utterance.start)
        sound = recording.fingerprint or "", recording.channel, recording.id, str(recording.path)
        return cls(*sound, extent, utterance.speaker, *(span[:2] if span else extent))

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Edge(Struct, frozen=True, tag=True):
    """There is a boundary at `time`, and none at `was`. With both, one has been moved."""

    tier: str
    time: float | None
    was: float | None


class Mark(Struct, frozen=True, tag=True):
    """The place is one whole annotation. With no label, that is left to the machine."""

    tier: str
    label: str | None


class Blank(Struct, frozen=True, tag=True):
    """The tier has nothing at the place."""

    tier: str


class Said(Struct, frozen=True, tag=True):
    """The place is a confirmed example of the entry."""

    entry: str
    cluster: str
    """The machine's label for the place at the time."""
    owner: str
    """Whose cluster that was: this entry's, one's that has been merged into it, or another's."""


class NotSaid(Struct, frozen=True, tag=True):
    """The place is no example of the entry."""

    entry: str


class Decided(Struct, frozen=True, tag=True):
    """A decision on an entry, repeated on each of a few examples, which it then follows."""

    entry: str
    cluster: str
    """The entry's cluster that held the example, if any did."""
    owner: str
    """The entry itself, or the one that brought that cluster in a merge, which may be undone."""
    field: Field = ""
    """Empty where the entry is only to be followed."""
    value: str = ""
    language: str = ""


class Text(Struct, frozen=True, tag=True):
    """The utterance's translation into `language`, or with None its transcription."""

    language: str | None
    text: str
    was: int
    """The `text_digest` of what the corpus itself had."""


class Settled(Struct, frozen=True, tag=True):
    """The answer to a conflict: an earlier correction belongs at this place, or is given up."""

    correction: int
    keep: bool


Change = Edge | Mark | Blank | Said | NotSaid | Decided | Text | Settled


class Correction(NamedTuple):
    place: Place
    change: Change
    id: int = 0
    """Rises with time. 0 until it is saved."""


def text_digest(text: str) -> int:
    """Tells whether a text has changed, without keeping one that may later be made private.

    Spacing and composed accents make no difference, since saving a file can change them.
    """
    return zlib.crc32(unicodedata.normalize("NFC", " ".join(text.split())).encode(errors="replace"))


def tiers_of(change: Change) -> tuple[str, ...]:
    """Those whose spans the change alters. An aligned word's edge takes its phones along."""
    match change:
        case Said() | NotSaid():
            return (WORDS,)
        case Edge(tier, float(), float()) if tier == ALIGNED_WORDS:
            return tier, *_WITHIN_ALIGNED_WORDS
        case Edge() | Mark() | Blank():
            return (change.tier,)
    return ()
