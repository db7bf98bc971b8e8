"""`unwritten align`."""

from collections import Counter
from typing import Annotated, Literal

import typer

from unwritten.cli import shared
from unwritten.defaults import DEFAULT_ENCODER

_DOUBTS_SHOWN = 5


def command(
    corpus: shared.CorpusPath,
    work: shared.WorkOption,
    method: Annotated[
        Literal["shared", "gmm"], typer.Option(help="gmm is monophone GMM-HMMs on cepstra.")
    ] = "shared",
    dictionary: Annotated[
        str | None,
        typer.Option(metavar="FILE|derived", help="Pronunciations. [default: a word's letters]"),
    ] = None,
    model: shared.Model = None,
    channel: shared.Channel = None,
    features: shared.Features = "encoder",
    encoder: shared.Encoder = DEFAULT_ENCODER,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    device: shared.Device = "auto",
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
) -> None:
    """Find the times of transcribed words and phones, training on the corpus itself."""
    from unwritten.jobs.align import align

    done = shared.run(align, locals())
    shared.show_problems(done.problems)
    if quiet:
        return
    print(f"{len(done.doubts):,} utterances, {done.words:,} words, {done.phones:,} phones.")
    print(f"The most doubtful (all are ranked in {work / 'doubtful.tsv'}):")
    for doubt in done.doubts[:_DOUBTS_SHOWN]:
        print(f"  {doubt.confidence:.2f}  {doubt.utterance}  {'; '.join(doubt.reasons)}")
    if done.variants:
        print(f"Variants (where each was spoken is in {work / 'variants.tsv'}):")
        totals: Counter[str] = Counter()
        for row in done.variants:
            totals[row.rules_applied or "no rule"] += row.tokens
        for rules, count in totals.most_common():
            print(f"  {count:>6,}  {rules}")
