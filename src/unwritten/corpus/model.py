"""What a user's files amount to: recordings, and utterances in them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from unwritten.corpus.entries import KnownWord
from unwritten.corpus.orthography import Orthography
from unwritten.corpus.timeline import Span


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that was skipped, mended or guessed, and where."""

    file: str
    message: str
    place: str = ""

    def __str__(self) -> str:
        return ": ".join(part for part in (self.file, self.place, self.message) if part)


@dataclass(frozen=True, slots=True)
class Source:
    """One of the user's annotation files for a recording."""

    path: Path
    format: str
    offset: float = 0.0
    """Time in the recording = time in the annotation file + offset (ELAN's TIME_ORIGIN)."""
    private_tiers: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Recording:
    """An audio or video file, or one channel of it."""

    id: str
    """Its path within the corpus, with `#1`, `#2` added where channels are separate speakers."""
    path: Path
    channel: int | None = None
    """Counted from 1. None mixes all channels."""
    speaker: str | None = None
    """Who speaks wherever no utterance says otherwise."""
    sources: tuple[Source, ...] = ()
    excluded: tuple[Span, ...] = ()
    """Audio that may reach no model and no clip."""
    fill_gaps: bool = False
    """Whether speech outside the given utterances is to be cut into utterances too."""
    duration: float | None = None
    """Decoded seconds, once the audio has been read."""
    fingerprint: str | None = None
    """Hash of the file's content, once the audio has been read."""
    role: str = "speech"
    """`respeaking` where it carefully repeats another recording."""


@dataclass(frozen=True, slots=True)
class Utterance:
    """A stretch of one speaker's speech, with whatever the user has written about it."""

    id: str
    recording: str | None
    """None for text that has no audio."""
    start: float = 0.0
    end: float | None = None
    """None runs to the end of the recording. Utterances in a project always have an end."""
    speaker: str | None = None
    """None is unknown."""
    transcription: str | None = None
    translations: Mapping[str, str] = field(default_factory=dict)
    """By language code, or `und` where the file names none."""
    overlapped: bool = False
    """Someone else speaks at the same time, so models are applied to it but not trained on it."""

    @property
    def extent(self) -> Span:
        """A point while its end is unknown."""
        return Span(self.start, self.end or self.start)


@dataclass(frozen=True, slots=True)
class Rendition:
    """A respeaking or an oral translation, and the stretch of speech that it renders."""

    role: str
    """`respeaking` or `oral-translation`."""
    medium: str
    """Its path within the corpus."""
    span: Span | None
    """None is the whole medium."""
    source: str | None
    """The path within the corpus of the original recording, if that is known."""
    source_span: Span | None


@dataclass(frozen=True, slots=True)
class Corpus:
    """Speech in the language under study: no oral translations, no wholly excluded recordings."""

    path: Path
    """The folder or file that the user named."""
    recordings: tuple[Recording, ...]
    utterances: tuple[Utterance, ...]
    problems: tuple[Problem, ...] = ()
    language: str = "und"
    """BCP 47 tag of the language under study."""
    known_words: tuple[KnownWord, ...] = ()
    withheld: tuple[Path, ...] = ()
    """Media that must reach no model: excluded as a whole, or oral translations."""
    renditions: tuple[Rendition, ...] = ()
    orthography: Orthography = field(default_factory=Orthography)
    """As corpus.toml has it, or else drafted from the transcriptions."""

    def only(self, recordings: Collection[str | None]) -> "Corpus":
        """The recordings with these ids, and their utterances."""
        return replace(
            self,
            recordings=tuple(r for r in self.recordings if r.id in recordings),
            utterances=tuple(u for u in self.utterances if u.recording in recordings),
        )
