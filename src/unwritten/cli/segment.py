"""`unwritten segment`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from unwritten.cli import shared

_ENTRIES_SHOWN = 10


def command(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="Text, one utterance a line; or a corpus.")
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT.txt", help="The lexicon goes beside it."),
    ],
    method: Annotated[
        Literal["collocations", "dpseg", "attention"], typer.Option(help="How to find words.")
    ] = "collocations",
    symbols: Annotated[
        bool, typer.Option("--symbols", help="Spaces in INPUT separate phones or units.")
    ] = False,
    joiner: Annotated[
        str, typer.Option(metavar="TEXT", help="With --symbols, stands between a word's symbols.")
    ] = "",
    translations: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Line for line. Repeatable.")
    ] = None,
    translation: shared.Translation = None,
    learn_from: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Segmented sentences, a word list or LIFT. Repeatable."),
    ] = None,
    keep_spaces: Annotated[
        bool, typer.Option("--keep-spaces", help="The text is spaced: make only its lexicon.")
    ] = False,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Apply a saved model, with no training.")
    ] = None,
    save_model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep what was learned, for new text.")
    ] = None,
    profile: shared.Profile = None,
    work: shared.SettingsFrom = None,
    sweeps: Annotated[
        int | None, typer.Option(metavar="N", help="collocations, dpseg [default: 30, 2000]")
    ] = None,
    ngram: Annotated[
        int | None, typer.Option(metavar="1|2", help="dpseg: words or bigrams. [default: 2]")
    ] = None,
    alpha0: Annotated[
        float | None, typer.Option(help="dpseg: for words. [default: 3000; 20 with --ngram 1]")
    ] = None,
    alpha1: Annotated[float | None, typer.Option(help="dpseg: for bigrams. [default: 100]")] = None,
    word_end: Annotated[
        float | None,
        typer.Option(help="dpseg: a new word's chance to end. [default: 0.2; 0.5 with --ngram 1]"),
    ] = None,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="attention: networks to average. [default: 4]")
    ] = None,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="attention [default: 8]")] = None,
    combine: Annotated[
        Literal["vote", "confidence"] | None,
        typer.Option(help="attention: how to join languages. [default: vote]"),
    ] = None,
    force: shared.Force = False,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    device: shared.Device = "auto",
    quiet: shared.Quiet = False,
) -> None:
    """Find the words in unspaced text or symbols, and a bilingual lexicon."""
    from unwritten.jobs.segment import segment
    from unwritten.settings import choose
    from unwritten.words.segmenters import METHODS

    chosen = choose(
        METHODS,
        method,
        sweeps=sweeps,
        ngram=ngram,
        alpha0=alpha0,
        alpha1=alpha1,
        word_end=word_end,
        runs=runs,
        epochs=epochs,
        combine=combine,
    )
    done = shared.run(
        segment,
        locals(),
        method=chosen,
        translations=translations or (),
        learn_from=learn_from or (),
    )
    shared.show_problems(done.problems)
    if quiet:
        return
    counts = {entry.word: entry.count for entry in done.lexicon}
    print(f"{len(done.lines):,} lines, {sum(counts.values()):,} words, {len(counts):,} types.")
    for entry in done.lexicon[:_ENTRIES_SHOWN]:
        gloss = f"  {entry.translation} ({entry.language})" if entry.translation else ""
        print(f"  {entry.count:>5} times  {entry.word}{gloss}")
    print("Written:", ", ".join(map(str, done.files)))
