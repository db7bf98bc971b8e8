"""Puts the report together as HTML."""

import re
import zlib
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import Any

import jinja2

from unwritten.corpus import Corpus, Entry, Example, Tier
from unwritten.formats.report import pictures
from unwritten.formats.report.anonymity import Names
from unwritten.formats.report.summary import summarise
from unwritten.formats.spectrogram import TOP_HERTZ, spectrogram
from unwritten.speech.audio import Samples
from unwritten.speech.clips import encode_clip

TIERS = ("speech", "units", "words", "glosses")

# These keep the page small and quick however large the corpus.
LISTED_ENTRIES = 2000
PLAYABLE_ENTRIES = 200
CLIPS = 450
EXAMPLES_EACH = 3
LONGEST_EXAMPLE_SECONDS = 2.0
GLOSSES_EACH = 3
LISTED_PROBLEMS = 500
LISTED_SPEAKERS = 50


@dataclass(frozen=True, slots=True)
class Findings:
    """What a project holds."""

    corpus: Corpus
    tiers: Mapping[str, Tier]
    """One for each of `TIERS`, empty if it was not made."""
    lexicon: Sequence[Entry]
    """The most confident first."""
    results: Sequence[Any]
    """The project's records of what made each tier."""
    sounds: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each unit, a guess at its IPA symbols and at its features."""


def wanted_clips(findings: Findings) -> Iterator[Example]:
    """All the audio that the page can use."""
    yield from pictures.choose_pictured(findings.corpus, findings.tiers["words"])
    examples = [
        [e for e in entry.examples if e.end - e.start <= LONGEST_EXAMPLE_SECONDS][:EXAMPLES_EACH]
        for entry in findings.lexicon[:PLAYABLE_ENTRIES]
    ]
    # Every entry gets a first example before any gets a second.
    yield from islice(filter(None, chain.from_iterable(zip_longest(*examples))), CLIPS)


def templates() -> jinja2.Environment:
    """Everything that is put into a page is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("unwritten.formats.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "thousands": "{:,}".format,
        "duration": _duration,
        "hue": _hue,
        "base64": lambda data: b64encode(data).decode(),
        "mp3": lambda samples: encode_clip(samples, "mp3"),
        "spectrogram": lambda samples: spectrogram(samples, "JPEG", pictures.WIDTH_PIXELS),
        "boxes": pictures.boxes,
        "ticks": pictures.ticks,
    }
    return environment


def render(findings: Findings, clips: Mapping[Example, Samples], *, anonymous: bool) -> str:
    """With no `clips` the page has no spectrogram either, since a voice can be rebuilt from one."""
    corpus, lexicon = findings.corpus, findings.lexicon
    return (
        templates()
        .get_template("page.html")
        .render(
            corpus=corpus,
            tiers=findings.tiers,
            results=findings.results,
            lexicon=lexicon,
            sounds=findings.sounds,
            entries=lexicon[:LISTED_ENTRIES],
            languages=list(dict.fromkeys(g.language for entry in lexicon for g in entry.glosses)),
            utterances={utterance.id: utterance for utterance in corpus.utterances},
            summary=summarise(corpus, findings.tiers, lexicon),
            pictured=pictures.choose_pictured(corpus, findings.tiers["words"]),
            clips=clips,
            names=Names(corpus, anonymous),
            playable_entries=PLAYABLE_ENTRIES,
            glosses_each=GLOSSES_EACH,
            listed_problems=LISTED_PROBLEMS,
            listed_speakers=LISTED_SPEAKERS,
            top_hertz=TOP_HERTZ,
        )
    )


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 3600 else f"{seconds / 3600:.1f} h"


def _hue(unit: str) -> int:
    """Steps of the golden angle keep any number of units apart in colour."""
    digits = re.search(r"\d{1,9}", unit)
    return round((int(digits[0]) if digits else zlib.crc32(unit.encode())) * 137.508) % 360
