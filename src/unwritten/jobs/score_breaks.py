"""A project's breaks against a reference, beside the best blind baseline."""

from dataclasses import dataclass

from unwritten.corpus import Tier
from unwritten.errors import InputError
from unwritten.project import Project
from unwritten.project.facts import BREAKS_TAUGHT
from unwritten.scoring.breaks import BreakScores, best_blind_breaks, score_breaks


@dataclass(frozen=True, slots=True)
class BreakCard:
    result: BreakScores
    baseline: BreakScores
    """For each measure, the best of pauses alone and of even steps from 0.12 to 0.35 s."""
    scored: int
    left_out: int
    """Utterances whose breaks were corrected or learned from."""


def break_card(project: Project, reference: Tier) -> BreakCard:
    found, speech, overlay = (
        project.machine_tier("breaks"),
        project.machine_tier("speech"),
        project.overlay(),
    )
    seen = {
        *(project.fact(BREAKS_TAUGHT, list[str]) or ()),
        *(overlay.touched() if overlay else ()),
    }
    kept = {id_: points for id_, points in reference.items() if id_ not in seen}
    if not kept:
        raise InputError(
            "Every utterance of the reference was corrected or learned from, so a score of its "
            "breaks would flatter. Give a reference for other utterances."
        )
    return BreakCard(
        score_breaks(found, kept),
        best_blind_breaks(speech, kept),
        len(kept),
        len(reference) - len(kept),
    )
