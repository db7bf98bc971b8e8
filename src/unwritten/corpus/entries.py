"""Lexicon entries: those that were discovered, and those that the user already had."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

Status = Literal["guess", "accepted", "rejected"]


@dataclass(frozen=True, slots=True)
class Gloss:
    """A translation word that may be an entry's meaning."""

    language: str
    text: str
    confidence: float
    typed: bool = False
    """A person gave it."""


@dataclass(frozen=True, slots=True)
class Example:
    """One place where an entry is spoken."""

    utterance: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Entry:
    """A recurring word type."""

    id: str
    """Such as `w17`: the label of its tokens on the `words` tier. Lasts through reclustering."""
    form: str
    """Its typical units, separated by spaces."""
    count: int
    speakers: int
    """How many named speakers say it; 0 where speakers are unknown."""
    confidence: float
    """From 0 to 1. A ranking, not a probability."""
    examples: tuple[Example, ...] = ()
    """The clearest first."""
    glosses: tuple[Gloss, ...] = ()
    """The likeliest first within each language."""
    spelling: str = ""
    """The machine's guess at how it is written."""
    ipa: str = ""
    """The machine's guess at how it sounds."""
    typed_spelling: str = ""
    """How a person has written it."""
    status: Status = "guess"
    confirmed: int = 0
    """How many of `examples`, from the first on, a person has confirmed."""

    @property
    def written(self) -> str:
        """The typed spelling, or else the guessed one, or nothing."""
        return self.typed_spelling or self.spelling

    def best_glosses(self) -> dict[str, Gloss]:
        """The likeliest in each language."""
        best: dict[str, Gloss] = {}
        for gloss in self.glosses:
            best.setdefault(gloss.language, gloss)
        return best

    def as_guessed(self) -> "Entry":
        """Without what people have said of it, which corrections alone may hold."""
        glosses = tuple(gloss for gloss in self.glosses if not gloss.typed)
        return replace(self, glosses=glosses, typed_spelling="", status="guess", confirmed=0)


@dataclass(frozen=True, slots=True)
class KnownWord:
    """An entry of the user's own dictionary."""

    form: str
    guid: str | None = None
    variants: tuple[str, ...] = ()
    morph_type: str = "stem"
    """As FLEx names it: stem, root, prefix, suffix, enclitic, phrase and so on."""
    glosses: tuple[Gloss, ...] = ()
    language: str | None = None
    """The writing system of `form`, as the dictionary tags it."""

    @property
    def is_bound(self) -> bool:
        """Whether this is an affix, a clitic or a bound stem, which is never a word by itself."""
        return "fix" in self.morph_type or self.morph_type.startswith(
            ("bound", "clitic", "enclitic", "proclitic")
        )


def free_forms(words: Sequence[KnownWord]) -> list[str]:
    """Every form and variant that can stand as a word."""
    return [form for word in words if not word.is_bound for form in (word.form, *word.variants)]
