"""Found words against reference words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from unwritten.corpus import Span, Tier
from unwritten.corpus.timeline import subtract
from unwritten.scoring import zerospeech
from unwritten.scoring.counts import Counts, edges, is_near, match_times, percent

TOLERANCE = 0.03


@dataclass(frozen=True, slots=True)
class WordScores:
    """All rates are percentages."""

    matched_by: Literal["phones", "time"]
    """`phones` gives the ZeroSpeech measures. Figures by `time` are not comparable with them."""
    tolerance: float
    boundary: Counts
    token: Counts
    type: Counts
    inner_boundary: Counts
    """Always by time, and without the first and last edge of each utterance."""
    coverage: float
    ned: float | None
    """Lower is better. None without phones, or where no two words share a label."""
    grouping: Counts | None
    """None without phones."""

    def __str__(self) -> str:
        ned = "-" if self.ned is None else f"{self.ned:.1f}"
        return (
            f"by {self.matched_by}: boundary {self.boundary.f:.1f}, token {self.token.f:.1f}, "
            f"type {self.type.f:.1f}, inner {self.inner_boundary.f:.1f}, "
            f"coverage {self.coverage:.1f}, NED {ned}"
        )


def score_words(
    found: Tier, words: Tier, phones: Tier | None = None, tolerance: float = TOLERANCE
) -> WordScores:
    """Scores the utterances of `words`; those that `found` lacks count as missed.

    The references hold no silences. Found words with the same label are one class.
    """
    found = {key: found.get(key, ()) for key in words}
    boundary = inner = Counts()
    for key in words:
        found_edges, true_edges = edges(found[key]), edges(words[key])
        boundary += match_times(found_edges, true_edges, tolerance)
        inner += match_times(found_edges[1:-1], true_edges[1:-1], tolerance)
    if phones is None:
        token, type_ = _token_and_type_by_time(found, words, tolerance)
        coverage = _coverage_by_time(found, words)
        return WordScores("time", tolerance, boundary, token, type_, inner, coverage, None, None)
    phones = {key: phones.get(key, ()) for key in words}
    tokens = zerospeech.transcribe(found, phones)
    return WordScores(
        "phones",
        tolerance,
        zerospeech.boundary_counts(tokens, words),
        *zerospeech.token_and_type_counts(tokens, words, phones),
        inner,
        zerospeech.coverage(tokens, phones),
        zerospeech.normalised_edit_distance(tokens),
        zerospeech.grouping(tokens),
    )


def _pair_by_time(
    found: Sequence[Span], words: Sequence[Span], tolerance: float
) -> Iterator[tuple[Span, Span]]:
    """Found and reference words, one to one, whose starts and ends both agree."""
    i = j = 0
    while i < len(found) and j < len(words):
        span, word = found[i], words[j]
        if is_near(span.start, word.start, tolerance) and is_near(span.end, word.end, tolerance):
            yield span, word
            i, j = i + 1, j + 1
        elif span.end < word.end:
            i += 1
        else:
            j += 1


def _token_and_type_by_time(found: Tier, words: Tier, tolerance: float) -> tuple[Counts, Counts]:
    """A class stands for the word that its correct tokens most often are."""
    words_of: dict[str, Counter[str]] = defaultdict(Counter)
    for key in words:
        for span, word in _pair_by_time(found[key], words[key], tolerance):
            words_of[span.label][word.label] += 1
    found_labels = [span.label for spans in found.values() for span in spans]
    true_labels = [word.label for spans in words.values() for word in spans]
    types_hit = {counts.most_common(1)[0][0] for counts in words_of.values()}
    return (
        Counts(sum(c.total() for c in words_of.values()), len(found_labels), len(true_labels)),
        Counts(len(types_hit), len(set(found_labels)), len(set(true_labels))),
    )


def _coverage_by_time(found: Tier, words: Tier) -> float:
    total = sum(word.duration for spans in words.values() for word in spans)
    missed = sum(span.duration for key in words for span in subtract(words[key], found[key]))
    return percent(total - missed, total)
