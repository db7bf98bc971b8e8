"""`unwritten gloss`."""

from typing import Annotated, Literal

import typer

from unwritten.cli import shared
from unwritten.defaults import DEFAULT_ENCODER, DEFAULT_PRECISION, DEFAULT_WHISPER


def _setting(text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="X", help=text)
    return option


def command(
    corpus: shared.CorpusPath,
    work: shared.WorkOption,
    method: Annotated[
        Literal["votes", "prototypes", "utd-align"], typer.Option(help="How to find the words.")
    ] = "votes",
    precision: Annotated[
        float,
        typer.Option(metavar="X", help="The share of keywords that should be right; 0 keeps all."),
    ] = DEFAULT_PRECISION,
    translation: Annotated[
        str | None,
        typer.Option(metavar="LANG[,LANG]", help="Translations to use. [default: the most used]"),
    ] = None,
    draft_translations: shared.DraftTranslations = False,
    whisper: shared.Whisper = DEFAULT_WHISPER,
    dtw_threshold: Annotated[
        float | None, _setting("utd-align: the least similarity of a pair. [default: 0.9]")
    ] = None,
    least_segment: Annotated[
        float | None, _setting("prototypes: in seconds, to be averaged. [default: 0.3]")
    ] = None,
    subcluster_threshold: Annotated[
        float | None, _setting("prototypes: similarity within one. [default: 0.75]")
    ] = None,
    match_share: Annotated[
        float | None, _setting("prototypes: how much of one must match. [default: 1]")
    ] = None,
    match_threshold: Annotated[
        float | None, _setting("prototypes: similarity of a match. [default: 0.6]")
    ] = None,
    channel: shared.Channel = None,
    features: Annotated[
        Literal["encoder", "mfcc", "plp"] | None,
        typer.Option(help="[default: encoder for votes, and plp for the others]"),
    ] = None,
    encoder: shared.Encoder = DEFAULT_ENCODER,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    device: shared.Device = "auto",
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
) -> None:
    """Mark where translation words are spoken, and put keywords on untranslated speech."""
    from unwritten.jobs.gloss import CURVE, gloss
    from unwritten.settings import choose
    from unwritten.terms.glossers import METHODS

    chosen = choose(
        METHODS,
        method,
        dtw_threshold=dtw_threshold,
        least_segment=least_segment,
        subcluster_threshold=subcluster_threshold,
        match_share=match_share,
        match_threshold=match_threshold,
    )
    done = shared.run(gloss, locals(), method=chosen)
    shared.show_problems(done.problems)
    for tag, found in () if quiet else done.languages.items():
        spans, keywords = (sum(map(len, tier.values())) for tier in (found.spans, found.keywords))
        trial = found.expected
        outcome = (
            f"{trial.precision:.0f}% of {trial.keywords:,} keywords were right, and "
            f"{trial.recall:.0f}% of the words were found"
            if trial.keywords
            else f"no threshold gave a precision of {precision:g}. Try a lower --precision"
        )
        print(
            f"{tag}: {spans:,} translation words placed, and {keywords:,} keywords put on "
            "untranslated speech.\n"
            f"On {trial.utterances:,} translated utterances that were held out, {outcome}.\n"
            f"Expect less on other topics or speakers. Other thresholds: {work / CURVE}"
        )
