"""What cutting speech at a fixed pace scores: a method has found something only if it beats it."""

from collections.abc import Iterator
from itertools import count, cycle, pairwise

from unwritten.corpus import Span, Tier

WORD_SECONDS = 0.3
UNIT_SECONDS = 0.08


def blind_words(speech: Tier, seconds: float = WORD_SECONDS) -> Tier:
    """Cuts each stretch of speech every `seconds`. Each piece is a class of its own."""
    return _cut(speech, seconds, (f"w{number}" for number in count(1)))


def blind_units(speech: Tier, units: int = 25) -> Tier:
    """Cuts each stretch of speech every 80 ms, and deals out `units` labels in turn."""
    return _cut(speech, UNIT_SECONDS, cycle([f"u{number}" for number in range(units)]))


def _cut(speech: Tier, seconds: float, labels: Iterator[str]) -> Tier:
    tier: dict[str, list[Span]] = {key: [] for key in speech}
    for key, stretches in speech.items():
        for stretch in stretches:
            # A short remainder joins the last piece: slivers would make the baseline too easy.
            pieces = max(1, round(stretch.duration / seconds))
            cuts = [round(stretch.start + seconds * piece, 4) for piece in range(pieces)]
            tier[key] += [Span(a, b, next(labels)) for a, b in pairwise([*cuts, stretch.end])]
    return tier
