"""`unwritten score`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from unwritten.cli.shared import BreaksTier, BreakSystem, Json, WorkPath, show_problems

if TYPE_CHECKING:
    from unwritten.jobs.score import Scorecard, Scores
    from unwritten.jobs.score_breaks import BreakCard
    from unwritten.scoring.breaks import BreakScores

_REFERENCE = "a file of `utterance start end label` lines, an ELAN or Praat file, or a folder."
_TIER = "The tier to read from ELAN or Praat files, or a pattern such as '{0}@*'. [default: {0}]"
_TITLES = {
    "boundary": "Word boundary",
    "token": "Word token",
    "type": "Word type",
    "inner_boundary": "Inner boundary",
    "coverage": "Coverage",
    "ned": "NED (low is good)",
    "grouping": "Grouping",
    "unit_nmi": "Unit NMI",
    "phone_boundary": "Phone boundary",
    "binary": "Any break",
    "inner": "Inner break",
    "1": "1 Word",
    "2": "2 Minor phrase",
    "3": "3 Intonational",
}

Figure = dict[str, float] | float | None


def command(
    work: WorkPath,
    words: Annotated[
        Path | None, typer.Option(metavar="REF", help=f"Reference words: {_REFERENCE}")
    ] = None,
    phones: Annotated[
        Path | None,
        typer.Option(metavar="REF", help="Reference phones. Without them, words match by time."),
    ] = None,
    breaks: Annotated[
        Path | None,
        typer.Option(metavar="REF", help="ToBI or J_ToBI labels. [default: the ends of --words]"),
    ] = None,
    breaks_tier: BreaksTier = None,
    labels: BreakSystem = None,
    words_tier: Annotated[
        str | None, typer.Option(metavar="NAME", help=_TIER.format("words"))
    ] = None,
    phones_tier: Annotated[
        str | None, typer.Option(metavar="NAME", help=_TIER.format("phones"))
    ] = None,
    tolerance: Annotated[
        float, typer.Option(metavar="SECONDS", help="How far apart two times may be and match.")
    ] = 0.03,
    as_json: Json = False,
) -> None:
    """Score words, units and breaks against a reference, beside a blind baseline."""
    from unwritten.jobs.score import score

    card = score(
        work,
        words,
        phones,
        breaks=breaks,
        breaks_tier=breaks_tier,
        labels=labels,
        words_tier=words_tier,
        phones_tier=phones_tier,
        tolerance=tolerance,
    )
    if as_json:
        print(json.dumps(_as_data(card), indent=2))
    else:
        show(card)


def _figures(scores: "Scores") -> dict[str, Figure]:
    words, units = scores.words, scores.units
    measures = {
        "boundary": words.boundary,
        "token": words.token,
        "type": words.type,
        "inner_boundary": words.inner_boundary,
        "coverage": words.coverage,
        "ned": words.ned,
        "grouping": words.grouping,
        "unit_nmi": units.nmi if units else None,
        "phone_boundary": units.boundary if units else None,
    }
    return _rates(measures)


def _break_figures(scores: "BreakScores") -> dict[str, Figure]:
    return _rates({"binary": scores.binary, "inner": scores.inner, **scores.levels})


def _rates(measures: Mapping[str, Any]) -> dict[str, Figure]:
    return {
        name: value
        if value is None or isinstance(value, float | int)
        else {"precision": value.precision, "recall": value.recall, "f": value.f}
        for name, value in measures.items()
    }


def _as_data(card: "Scorecard") -> dict[str, Any]:
    data: dict[str, Any] = {"problems": [str(problem) for problem in card.problems]}
    if card.breaks:
        data["breaks"] = {
            "result": _break_figures(card.breaks.result),
            "baseline": _break_figures(card.breaks.baseline),
            "utterances": {"scored": card.breaks.scored, "left_out": card.breaks.left_out},
        }
    if not (card.result and card.baseline):
        return data
    return {
        "matched_by": card.result.words.matched_by,
        "tolerance": card.result.words.tolerance,
        "result": _figures(card.result),
        "baseline": _figures(card.baseline),
        "utterances": {
            "scored": card.scored,
            "missed": card.missed,
            "corrected": card.corrected,
            "learned_from": card.learned_from,
            "not_in_reference": card.not_in_reference,
            "not_in_project": len(card.not_in_project),
        },
    } | data


def _columns(figure: Figure) -> str:
    values = figure.values() if isinstance(figure, dict) else (None, None, figure)
    return "".join(f"{'' if value is None else format(value, '.1f'):>7}" for value in values)


def _table(result: Mapping[str, Figure], baseline: Mapping[str, Figure]) -> None:
    print(f"\n{'':18}{'Result':>21}   {'Blind baseline':>21}")
    heading = "".join(f"{title:>7}" for title in ("Prec.", "Recall", "F"))
    print(f"{'':18}{heading}   {heading}")
    for name, figure in result.items():
        if figure is not None:
            print(f"{_TITLES[name]:18}{_columns(figure)}   {_columns(baseline[name])}".rstrip())


def show(card: "Scorecard") -> None:
    """The scores as tables, with what they were measured on."""
    _show_words(card)
    if card.breaks:
        print("\n" * bool(card.result) + "Breaks, one to one within 80 ms. In percent.")
        _show_breaks(card.breaks)
    show_problems(card.problems)


def _show_breaks(card: "BreakCard") -> None:
    _table(_break_figures(card.result), _break_figures(card.baseline))
    print("\nThe baseline is the best of pauses alone and of even steps from 0.12 to 0.35 s.")
    print(f"Utterances: {card.scored:,} scored, {card.left_out:,} corrected or learned from.")


def _show_words(card: "Scorecard") -> None:
    if not (card.result and card.baseline):
        return
    within = f"within {card.result.words.tolerance * 1000:g} ms"
    if card.result.words.matched_by == "phones":
        print(f"ZeroSpeech measures by reference phones; inner boundaries {within}. In percent.")
    else:
        print(f"Scored by time tolerance, {within}, as there are no reference phones. In percent.")
        print("These figures cannot be compared with ZeroSpeech's.")
    _table(_figures(card.result), _figures(card.baseline))
    print("\nInner boundaries leave out each utterance's edges. The baseline cuts at a fixed pace.")
    print(
        f"Utterances: {card.scored:,} scored ({card.missed:,} with nothing found), "
        f"{card.not_in_reference:,} not in the reference, "
        f"{len(card.not_in_project):,} not in the project."
    )
    if card.corrected or card.learned_from:
        print(f"Left out: {card.corrected:,} corrected, {card.learned_from:,} learned from.")
