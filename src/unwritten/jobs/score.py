"""`score`: a project's words and units against a reference, beside a blind baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unwritten.corpus import Corpus, Problem, Span, Tier
from unwritten.errors import InputError
from unwritten.formats.reference_tiers import Level, read_passages
from unwritten.formats.tobi import System
from unwritten.jobs.break_labels import read_break_labels
from unwritten.jobs.placing import Placed, Placer
from unwritten.jobs.score_breaks import BreakCard, break_card
from unwritten.jobs.sync import open_project
from unwritten.project import Project
from unwritten.project.facts import WORDS_TAUGHT
from unwritten.scoring.baselines import blind_units, blind_words
from unwritten.scoring.breaks import at_ends
from unwritten.scoring.units import UnitScores, score_units
from unwritten.scoring.words import TOLERANCE, WordScores, score_words

_NAMES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Scores:
    """For one way of cutting the speech. Units are scored only against reference phones."""

    words: WordScores
    units: UnitScores | None


@dataclass(frozen=True, slots=True)
class Scorecard:
    """What `score` found, and on how much."""

    result: Scores | None
    """None where only breaks were scored."""
    baseline: Scores | None
    """The speech that the project detected, cut at a fixed pace."""
    scored: int
    """Utterances that the reference covers, and gaps between utterances where it has words."""
    missed: int
    """Those of `scored` in which no word was found. All their words count as misses."""
    corrected: int
    """Utterances left out because a person has corrected or confirmed anything in them."""
    learned_from: int
    """Others that were left out because `discover` was given their words."""
    not_in_reference: int
    """Other utterances of the project that were not scored."""
    not_in_project: tuple[str, ...] = ()
    """Names in the reference that were not scored."""
    problems: tuple[Problem, ...] = ()
    breaks: BreakCard | None = None


def score(
    work: Path | str,
    words: Path | str | None = None,
    phones: Path | str | None = None,
    *,
    breaks: Path | str | None = None,
    breaks_tier: str | None = None,
    labels: System | None = None,
    words_tier: str | None = None,
    phones_tier: str | None = None,
    tolerance: float = TOLERANCE,
) -> Scorecard:
    """Scores the machine's own tiers, where the reference covers them and it was told nothing.

    A reference is a file of `utterance start end label` lines, an ELAN or Praat file, or a folder
    of those two kinds. `tolerance` is the seconds by which times may differ and still match.
    Breaks are scored against the ToBI or J_ToBI labels `breaks`, or else the ends of `words`.
    """
    if not 0 <= tolerance <= 1:
        raise InputError(f"--tolerance {tolerance:g}: give seconds from 0 to 1, such as 0.03.")
    if words is None and (breaks is None or phones is not None):
        raise InputError("Give a reference with --words, or for breaks alone with --breaks.")
    with open_project(work) as project:
        names = project.tier_names()
        if breaks is not None and "breaks" not in names:
            raise InputError(f"{work} has no breaks yet. Run: unwritten breaks CORPUS -o {work}")
        if words is not None and not {"words", "breaks"} & {*names}:
            raise InputError(f"{work} has no words yet. Run: unwritten discover CORPUS -o {work}")
        corpus, problems = project.corpus(), list[Problem]()
        card, placed = Scorecard(None, None, 0, 0, 0, 0, 0), Placed()
        if words is not None:
            placed = _read(words, "words", words_tier, corpus, problems)
            if placed.unmatched:
                message = f"not in the project, and so not scored: {_some(placed.unmatched)}"
                problems.append(Problem(str(words), message))
            if "words" in names:
                card = _score_words(
                    project, corpus, words, placed, phones, phones_tier, tolerance, problems
                )
        if "breaks" in names:
            reference = at_ends(placed.tier)
            if breaks is not None:
                reference, _, skipped = read_break_labels(Path(breaks), corpus, breaks_tier, labels)
                problems += skipped
            card = replace(card, breaks=break_card(project, reference))
    return replace(card, not_in_project=tuple(placed.unmatched), problems=tuple(problems))


def _extents(corpus: Corpus) -> dict[str, Span]:
    return {utterance.id: utterance.extent for utterance in corpus.utterances}


def _read(
    path: Path | str,
    level: Level,
    tier: str | None,
    corpus: Corpus,
    problems: list[Problem],
    words: Placed | None = None,
) -> Placed:
    passages, skipped = read_passages(Path(path), level, tier)
    placed = Placer(corpus).place(passages, words)
    _check_fit(Path(path), placed, _extents(corpus))
    problems += skipped
    return placed


def _score_words(
    project: Project,
    corpus: Corpus,
    words: Path | str,
    placed: Placed,
    phones: Path | str | None,
    phones_tier: str | None,
    tolerance: float,
    problems: list[Problem],
) -> Scorecard:
    speech, units, found = map(project.machine_tier, ("speech", "units", "words"))
    overlay, taught = project.overlay(), project.fact(WORDS_TAUGHT, list[str])
    problems += (
        Problem(str(project.folder), f"the tier {result.tier!r} is out of date: run discover again")
        for result in project.results()
        if result.stale and result.tier in ("units", "words")
    )
    extents, true_words, true_phones = _extents(corpus), dict(placed.tier), None
    corrected = (overlay.touched() if overlay else set()) & true_words.keys()
    learned_from = (set(taught or ()) - corrected) & true_words.keys()
    for key in corrected | learned_from:
        del true_words[key]
    if not true_words:
        raise InputError(
            f"{words}: every utterance that it covers was corrected or learned from, so a score "
            "would flatter. Give a reference for other utterances."
        )
    if phones is not None:
        true_phones = _read(phones, "phones", phones_tier, corpus, problems, placed).tier
        lacking = [key for key, spans in true_words.items() if spans and not true_phones.get(key)]
        if len(lacking) == len(true_words):
            raise InputError(f"{phones}: covers none of the utterances in {words}. Check the pair.")
        if lacking:
            problems.append(Problem(str(phones), f"no phones, and so not scored: {_some(lacking)}"))
        for key in lacking:
            del true_words[key]
        true_phones = {key: true_phones.get(key, []) for key in true_words}

    def measure(word_tier: Tier, unit_tier: Tier) -> Scores:
        word_scores = score_words(word_tier, true_words, true_phones, tolerance)
        if true_phones is None or not units:
            return Scores(word_scores, None)
        widened = {key: _around(spans, extents.get(key)) for key, spans in true_phones.items()}
        return Scores(word_scores, score_units(unit_tier, true_phones, widened))

    speech = {key: spans for key, spans in speech.items() if key in true_words}
    inventory = {span.label for spans in units.values() for span in spans}
    return Scorecard(
        result=measure(found, units),
        baseline=measure(blind_words(speech), blind_units(speech, max(1, len(inventory)))),
        scored=len(true_words),
        missed=sum(key not in found for key, spans in true_words.items() if spans),
        corrected=len(corrected),
        learned_from=len(learned_from),
        not_in_reference=len(extents.keys() - true_words.keys() - corrected - learned_from),
    )


def _around(spans: Sequence[Span], utterance: Span | None) -> Span:
    """An utterance, widened to any reference phones that stick out of it."""
    spans = [*spans, utterance] if utterance else spans
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def _some(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name) for name in names[:_NAMES_SHOWN])
    more = len(names) - _NAMES_SHOWN
    return f"{shown} and {more:,} more" if more > 0 else shown


def _check_fit(path: Path, placed: Placed, extents: Mapping[str, Span]) -> None:
    """A reference for other audio, or on another clock, would give figures that mean nothing."""
    if not placed.tier:
        raise InputError(
            f"{path}: none of its names ({_some(placed.unmatched)}) is in the project. Use the ids "
            f"of utterances ({_some(list(extents))}) or the names of recordings."
        )
    astray = [
        key
        for key, spans in placed.tier.items()
        if spans and key in extents and not any(span.overlap(extents[key]) for span in spans)
    ]
    if 2 * len(astray) > len(placed.tier):
        key = astray[0]
        raise InputError(
            f"{path}: {key!r} starts at {placed.tier[key][0].start:g} there, but lies from "
            f"{extents[key].start:g} to {extents[key].end:g} s in the project, and most others "
            "miss too. Give times in seconds from the start of the recording."
        )
