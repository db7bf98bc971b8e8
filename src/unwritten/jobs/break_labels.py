"""A user's break labels, as levels on the utterances of a corpus."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from unwritten.corpus import Corpus, Problem, Span, Tier
from unwritten.errors import InputError
from unwritten.formats.reference_tiers import read_passages
from unwritten.formats.tobi import System, level_of, likely_system
from unwritten.jobs.placing import Placer

# A break belongs to the utterance that holds the speech just before it.
_REACH = 0.15


class BreakLabels(NamedTuple):
    tier: Tier
    """Points labelled 1, 2 or 3, for each utterance that has any mark."""
    system: System
    problems: list[Problem]


def read_break_labels(
    path: Path, corpus: Corpus, tier: str | None = None, system: System | None = None
) -> BreakLabels:
    """Raises `InputError` if none of them lies in `corpus`."""
    passages, problems = read_passages(path, "breaks", tier)
    marks = Counter(span.label for passage in passages for span in passage.spans)
    system = system or likely_system(marks)
    levels = {mark: level_of(mark, system) for mark in marks}
    if unknown := [mark for mark, level in levels.items() if level is None]:
        count, shown = sum(marks[mark] for mark in unknown), ", ".join(map(repr, unknown[:5]))
        if 2 * count > marks.total():
            raise InputError(
                f"{path}: most marks are not break indices from 0 to 4: {shown}. "
                "Choose another tier with --breaks-tier."
            )
        problems.append(Problem(str(path), f"left out {count} marks that are no index: {shown}"))
    placed = Placer(corpus).place(
        [replace(p, spans=[s._replace(start=s.end - _REACH) for s in p.spans]) for p in passages]
    )
    if not placed.tier:
        raise InputError(
            f"{path}: names no recording or utterance of {corpus.path}. Give each file of labels "
            "the name of its recording."
        )
    if placed.unmatched:
        names = ", ".join(placed.unmatched[:3])
        problems.append(Problem(str(path), f"{len(placed.unmatched)} have no audio: {names}"))
    points = {
        key: [
            Span(span.end, span.end, level)
            for span in spans
            if (level := levels[span.label]) and level != "0"
        ]
        for key, spans in placed.tier.items()
    }
    return BreakLabels(points, system, problems)
