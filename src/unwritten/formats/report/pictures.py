"""A few utterances, drawn as a spectrogram over their tiers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import ceil, floor

from unwritten.corpus import Corpus, Example, Span, Tier, Utterance

PICTURES = 4
LONGEST_SECONDS = 4.0
SHORTEST_SECONDS = 1.2
WIDTH_PIXELS = 1100

_MARGIN_SECONDS = 0.12


def choose_pictured(corpus: Corpus, words: Tier) -> list[Example]:
    """Spread over speakers and through the corpus, by length alone: never by how well they went."""
    spoken = [utterance for utterance in corpus.utterances if words.get(utterance.id)]
    fitting = [
        utterance
        for utterance in spoken
        if SHORTEST_SECONDS <= _speech(words[utterance.id]).duration <= LONGEST_SECONDS
        and not utterance.overlapped
    ]
    by_speaker: dict[str | None, list[Utterance]] = defaultdict(list)
    for utterance in fitting if len(fitting) >= PICTURES else spoken:
        by_speaker[utterance.speaker].append(utterance)
    each = ceil(PICTURES / max(1, len(by_speaker)))
    spread = [own[:: max(1, len(own) // each)] for own in by_speaker.values()]
    in_turn = [utterance for turn in zip_longest(*spread) for utterance in turn if utterance]
    return [_window(utterance, words[utterance.id]) for utterance in in_turn[:PICTURES]]


def _speech(words: Sequence[Span]) -> Span:
    return Span(words[0].start, words[-1].end)


def _window(utterance: Utterance, words: Sequence[Span]) -> Example:
    speech = _speech(words)
    end = min(speech.end, speech.start + LONGEST_SECONDS) + _MARGIN_SECONDS
    start = max(utterance.start, speech.start - _MARGIN_SECONDS)
    return Example(utterance.id, start, min(end, utterance.end or end))


def boxes(spans: Sequence[Span], window: Example) -> Iterator[tuple[Span, float, float]]:
    """Each span that shows, with its left edge and its width in percent of the picture."""
    scale = 100 / (window.end - window.start)
    for span in spans:
        start, end = max(span.start, window.start), min(span.end, window.end)
        if end > start:
            yield span, round((start - window.start) * scale, 2), round((end - start) * scale, 2)


def ticks(window: Example) -> list[Span]:
    """A label for every half second."""
    halves = range(ceil(window.start * 2), floor((window.end - _MARGIN_SECONDS) * 2) + 1)
    return [Span(half / 2, window.end, f"{half / 2:g}") for half in halves]
