"""The ZeroSpeech term discovery measures (Ludusan et al. 2014), as zerospeech-tde 2.0.3 has them.

A found word is read as the reference phones that it covers, and is judged by those phones.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from unwritten.corpus import Span, Tier
from unwritten.scoring.counts import Counts, percent

Spelling = tuple[str, ...]

_SPOKEN_NOISE = "SPN"
_ROWS_AT_ONCE = 512


class Token(NamedTuple):
    """A found word and the reference phones that it covers: at least one."""

    utterance: str
    span: Span
    phones: tuple[Span, ...]
    spelling: Spelling


class _SpanIndex:
    """Finds spans by time, even where they overlap each other."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(spans, key=lambda span: span[:3])
        self._starts = [span.start for span in self._spans]
        self._reach = list(accumulate((span.end for span in self._spans), max))

    def overlapping(self, span: Span) -> list[Span]:
        first, last = bisect_right(self._reach, span.start), bisect_left(self._starts, span.end)
        return [other for other in self._spans[first:last] if other.end > span.start]


def _covers(word: Span, phone: Span) -> bool:
    """Whether a word holds 30 ms of a phone at its edge, or half of a shorter phone."""
    shared = word.overlap(phone)
    if round(phone.duration, 3) >= 0.06:
        return round(shared * 1000) >= 30
    return shared / phone.duration >= 0.5


def _spell(phones: Iterable[Span]) -> Spelling:
    return tuple([phone.label for phone in phones])


def transcribe(found: Tier, phones: Tier) -> list[Token]:
    """Words that cover no phone are dropped: they count neither for nor against."""
    tokens = []
    for utterance, spans in found.items():
        index = _SpanIndex(phones.get(utterance, ()))
        for span in spans:
            covered = index.overlapping(span)
            if len(covered) > 1 and not _covers(span, covered[-1]):
                covered.pop()
            if covered and not _covers(span, covered[0]):
                del covered[0]
            if covered:
                tokens.append(Token(utterance, span, tuple(covered), _spell(covered)))
    return tokens


def boundary_counts(tokens: Sequence[Token], words: Tier) -> Counts:
    """Edges move to the phones covered. A start matches only a start, and an end an end."""
    starts = {(token.utterance, token.phones[0].start) for token in tokens}
    ends = {(token.utterance, token.phones[-1].end) for token in tokens}
    true_starts = {(key, word.start) for key, spans in words.items() for word in spans}
    true_ends = {(key, word.end) for key, spans in words.items() for word in spans}
    hits = (starts & true_starts) | (ends & true_ends)
    return Counts(len(hits), len(starts | ends), len(true_starts | true_ends))


def token_and_type_counts(
    tokens: Sequence[Token], words: Tier, phones: Tier
) -> tuple[Counts, Counts]:
    """A token is right if it has just the phones of the word that it covers most fully.

    Found types are strings of phones, while reference types are written words.
    """
    word_index = {key: _SpanIndex(spans) for key, spans in words.items()}
    phone_index = {key: _SpanIndex(phones.get(key, ())) for key in words}
    words_hit, types_hit = set(), set()
    for utterance, span, _, spelling in tokens:
        if candidates := word_index[utterance].overlapping(span):
            shares = [span.overlap(word) / word.duration for word in candidates]
            word = candidates[shares.index(max(shares))]
            if _spell(phone_index[utterance].overlapping(word)) == spelling:
                words_hit.add((utterance, word))
                types_hit.add(spelling)
    distinct = {(token.utterance, token.span.start, token.span.end) for token in tokens}
    true_types = {word.label for spans in words.values() for word in spans}
    return (
        Counts(len(words_hit), len(distinct), sum(len(set(spans)) for spans in words.values())),
        Counts(len(types_hit), len({token.spelling for token in tokens}), len(true_types)),
    )


def grouping(tokens: Sequence[Token]) -> Counts:
    """How far words that have the same phones have the same label, and no others.

    Found words share their label with another, reference words their phones, and hits both.
    """
    classes: dict[str, list[Token]] = defaultdict(list)
    for token in tokens:
        if token.span.label:
            classes[token.span.label].append(token)
    found = [token for members in classes.values() if len(members) > 1 for token in members]
    hits = [token for members in classes.values() for token in _repeated(members)]
    # The scorer tells words apart by their phones' times alone, even across utterances.
    return Counts(*(len({t.phones for t in some}) for some in (hits, found, _repeated(tokens))))


def _repeated(tokens: Iterable[Token]) -> list[Token]:
    """Those whose phones are also those of a token that they do not overlap."""
    alike: dict[Spelling, list[Token]] = defaultdict(list)
    for token in tokens:
        alike[token.spelling].append(token)
    repeated = []
    for same in alike.values():
        if len({token.utterance for token in same}) > 1:
            repeated += same
        else:
            first_end, last_start = min(t.span.end for t in same), max(t.span.start for t in same)
            repeated += (t for t in same if t.span.start >= first_end or t.span.end <= last_start)
    return repeated


def coverage(tokens: Sequence[Token], phones: Tier) -> float:
    """The percentage of reference phones that lie in some found word."""
    covered = {(token.utterance, phone) for token in tokens for phone in token.phones}
    return percent(
        sum(phone.label != _SPOKEN_NOISE for _, phone in covered),
        sum(phone.label != _SPOKEN_NOISE for spans in phones.values() for phone in spans),
    )


def normalised_edit_distance(tokens: Sequence[Token]) -> float | None:
    """The mean over all pairs of tokens with one label, in percent. None if there is no pair."""
    classes: dict[str, Counter[Spelling]] = defaultdict(Counter)
    for token in tokens:
        if token.span.label:
            classes[token.span.label][token.spelling] += 1
    distance, pairs = 0.0, 0
    for members in classes.values():
        pairs += members.total() * (members.total() - 1)
        if len(members) == 1:
            continue
        spellings, counts = list(members), np.array(list(members.values()), dtype=np.float64)
        for first in range(0, len(spellings), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            table = cdist(spellings[rows], spellings, scorer=Levenshtein.normalized_distance)
            distance += float(counts[rows] @ table @ counts)
    return percent(distance, pairs) if pairs else None
