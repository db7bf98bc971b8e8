"""The report's figures."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from unwritten.corpus import Corpus, Entry, Tier

_BARS = 10


@dataclass(frozen=True, slots=True)
class Share:
    """How much of the corpus one unit or speaker makes up."""

    name: str | None
    count: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Summary:
    """What was found, in numbers."""

    recorded_seconds: float
    speech_seconds: float
    translated: int
    """Utterances that have a translation."""
    speakers: list[Share]
    """Their utterances and speech, the most first. Unknown speakers are one, named None."""
    units: list[Share]
    words: int
    recurring_words: int
    """Words that belong to a lexicon entry."""
    median_word_seconds: float
    glossed_entries: int
    word_confidences: list[int]
    entry_confidences: list[int]
    """Counts in ten steps from 0 to 1."""


def summarise(corpus: Corpus, tiers: Mapping[str, Tier], lexicon: Sequence[Entry]) -> Summary:
    words = [span for spans in tiers["words"].values() for span in spans]
    speakers = _shares(
        (u.speaker, sum(span.duration for span in tiers["speech"].get(u.id, ())))
        for u in corpus.utterances
    )
    entries = {entry.id for entry in lexicon}
    return Summary(
        recorded_seconds=sum(recording.duration or 0 for recording in corpus.recordings),
        speech_seconds=sum(speaker.seconds for speaker in speakers),
        translated=sum(any(u.translations.values()) for u in corpus.utterances),
        speakers=speakers,
        units=_shares((s.label, s.duration) for spans in tiers["units"].values() for s in spans),
        words=len(words),
        recurring_words=sum(word.label in entries for word in words),
        median_word_seconds=median(word.duration for word in words) if words else 0.0,
        glossed_entries=sum(bool(entry.glosses) for entry in lexicon),
        word_confidences=_histogram(word.confidence for word in words),
        entry_confidences=_histogram(entry.confidence for entry in lexicon),
    )


def _shares(items: Iterable[tuple[str | None, float]]) -> list[Share]:
    durations = defaultdict(list)
    for name, seconds in items:
        durations[name].append(seconds)
    shares = [Share(name, len(own), sum(own)) for name, own in durations.items()]
    return sorted(shares, key=lambda share: -share.seconds)


def _histogram(confidences: Iterable[float | None]) -> list[int]:
    steps = Counter(min(_BARS - 1, int(c * _BARS)) for c in confidences if c is not None)
    return [steps[step] for step in range(_BARS)]
