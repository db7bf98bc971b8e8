"""The vocabulary that every layer shares. All times are seconds from the start of a recording."""

from unwritten.corpus.entries import Entry, Example, Gloss, KnownWord
from unwritten.corpus.model import Corpus, Problem, Recording, Rendition, Source, Utterance
from unwritten.corpus.timeline import Span, Tier

__all__ = [
    "Corpus",
    "Entry",
    "Example",
    "Gloss",
    "KnownWord",
    "Problem",
    "Recording",
    "Rendition",
    "Source",
    "Span",
    "Tier",
    "Utterance",
]
