"""Which pronunciation was spoken, wherever there was a choice."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unwritten.alignment.readout import Aligned
from unwritten.alignment.script import Variant
from unwritten.corpus.orthography import Orthography, normalise


class VariantToken(NamedTuple):
    utterance: str
    recording: str | None
    speaker: str | None
    start: float
    end: float
    word: str
    plain: str
    spoken: str
    rules_applied: str
    rules_possible: str
    confidence: float | None


class VariantCount(NamedTuple):
    word: str
    spoken: str
    rules_applied: str
    tokens: int
    out_of: int
    """How often the word had a choice."""


def _sounds(variant: Variant) -> str:
    return " ".join(phone.sound for phone in variant.phones)


def variant_tokens(aligned: Sequence[Aligned]) -> Iterator[VariantToken]:
    for utterance, words, confidence, _ in aligned:
        for span, word, variant, _ in words if confidence else ():
            if len(word.variants) > 1:
                possible = dict.fromkeys(rule for other in word.variants for rule in other.rules)
                yield VariantToken(
                    utterance.id,
                    utterance.recording,
                    utterance.speaker,
                    span.start,
                    span.end,
                    word.text,
                    _sounds(word.variants[0]),
                    _sounds(variant),
                    "; ".join(variant.rules),
                    "; ".join(possible),
                    span.confidence,
                )


def count_variants(aligned: Sequence[Aligned], orthography: Orthography) -> list[VariantCount]:
    """The commonest words first."""
    spoken = [
        (normalise(t.word, orthography), t.spoken, t.rules_applied) for t in variant_tokens(aligned)
    ]
    chances = Counter(word for word, _, _ in spoken)
    counts = [VariantCount(*key, count, chances[key[0]]) for key, count in Counter(spoken).items()]
    return sorted(counts, key=lambda row: (-row.out_of, row.word, -row.tokens))
