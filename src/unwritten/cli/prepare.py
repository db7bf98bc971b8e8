"""`unwritten prepare`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from unwritten.cli.shared import CorpusPath, Force, Profile, Quiet, SettingsFrom, show_problems


def command(
    corpus: CorpusPath,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where to write.")],
    work: SettingsFrom = None,
    profile: Profile = None,
    dev_share: Annotated[float, typer.Option(help="Share of each speaker's utterances.")] = 0.1,
    seed: Annotated[int, typer.Option(help="Another seed gives another split.")] = 0,
    escape: Annotated[
        bool, typer.Option("--escape", help="Write ' in translations as &apos;, as Moses does.")
    ] = False,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Clean the text, tokenise translations, and split into train and dev."""
    from unwritten.jobs.prepare import prepare

    prepared = prepare(
        corpus,
        output,
        work=work,
        profile=profile,
        dev_share=dev_share,
        seed=seed,
        escape=escape,
        force=force,
    )
    show_problems(prepared.problems)
    if quiet:
        return
    for name, part in (("train", prepared.train), ("dev", prepared.dev)):
        words = [word for utterance in part for word in (utterance.transcription or "").split()]
        print(f"{name}: {len(part):,} utterances, {len(words):,} tokens, {len(set(words)):,} types")
        for speaker, count in sorted(Counter(u.speaker for u in part if u.speaker).items()):
            print(f"  {speaker}: {count:,}")
    print(f"Written to {output}")
