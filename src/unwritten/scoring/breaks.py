"""Found breaks against reference breaks, one to one."""

from dataclasses import dataclass

from unwritten.corpus import Span, Tier
from unwritten.scoring.baselines import blind_words
from unwritten.scoring.counts import Counts, match_times

TOLERANCE = 0.08
LEVELS = ("1", "2", "3")
EVEN_STEPS = tuple(step / 100 for step in range(12, 36))


@dataclass(frozen=True, slots=True)
class BreakScores:
    binary: Counts
    """Any break matches any other."""
    inner: Counts
    """Likewise, without the last of each utterance."""
    levels: dict[str, Counts]
    """Empty where the reference has no levels."""


def at_ends(spans: Tier) -> Tier:
    """A break after each word, or each stretch of speech."""
    return {key: [Span(s.end, s.end) for s in own] for key, own in spans.items()}


def score_breaks(found: Tier, reference: Tier) -> BreakScores:
    """Scores the utterances of `reference`."""

    def count(part: slice, level: str | None = None) -> Counts:
        total = Counts()
        for key in reference:
            ours, theirs = (
                sorted({s.end for s in tier.get(key, ()) if level in (None, s.label)})[part]
                for tier in (found, reference)
            )
            total += match_times(ours, theirs, TOLERANCE)
        return total

    graded = any(span.label in LEVELS for spans in reference.values() for span in spans)
    levels = {level: count(slice(None), level) for level in LEVELS if graded}
    return BreakScores(count(slice(None)), count(slice(-1)), levels)


def best_blind_breaks(speech: Tier, reference: Tier) -> BreakScores:
    """For each measure, the best of pauses alone and of even steps at every pace.

    A pause is level 2, the end of an utterance 3, and a step 1.
    """
    speech = {key: speech.get(key, ()) for key in reference}

    def graded(pieces: Tier) -> Tier:
        tier = {}
        for key, spans in pieces.items():
            levels = {s.end: "2" for s in speech[key]} | {s.end: "3" for s in speech[key][-1:]}
            tier[key] = [Span(s.end, s.end, levels.get(s.end, "1")) for s in spans]
        return tier

    ways = [speech, *(blind_words(speech, step) for step in EVEN_STEPS)]
    scores = [score_breaks(graded(way), reference) for way in ways]

    def best(counts: list[Counts]) -> Counts:
        return max(counts, key=lambda one: one.f)

    return BreakScores(
        best([score.binary for score in scores]),
        best([score.inner for score in scores]),
        {level: best([score.levels[level] for score in scores]) for level in scores[0].levels},
    )
