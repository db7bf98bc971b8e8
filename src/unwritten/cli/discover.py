"""`unwritten discover`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from unwritten.cli import shared
from unwritten.defaults import DEFAULT_ENCODER, DEFAULT_UNITS, DEFAULT_WHISPER

if TYPE_CHECKING:
    from unwritten.jobs.discover import Discovery

_ENTRIES_SHOWN = 10


def command(
    corpus: shared.CorpusPath,
    work: shared.WorkOption,
    method: Annotated[
        Literal["ensemble", "utd", "collocations", "dpseg", "attention"],
        typer.Option(help="How to find words. The last three segment the units as text."),
    ] = "ensemble",
    units: shared.Units = DEFAULT_UNITS,
    unit_method: Annotated[
        Literal["hmm", "articulatory"], typer.Option(help="How to find the units.")
    ] = "hmm",
    learn_from: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Transcribed or word-aligned speech, or clips of words."),
    ] = None,
    model: shared.Model = None,
    translation: shared.Translation = None,
    draft_translations: shared.DraftTranslations = False,
    whisper: shared.Whisper = DEFAULT_WHISPER,
    channel: shared.Channel = None,
    features: shared.Features = "encoder",
    encoder: shared.Encoder = DEFAULT_ENCODER,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    device: shared.Device = "auto",
    scheduler: shared.Scheduler = None,
    no_audio: shared.NoAudio = False,
    anonymous: shared.Anonymous = False,
    quiet: shared.Quiet = False,
) -> None:
    """Find sounds, words and a glossed lexicon in recordings, with no transcription."""
    from unwritten.jobs.discover import discover

    found = shared.run(discover, locals(), audio=not no_audio)
    shared.show_problems(found.problems)
    if not quiet:
        show(found)
        print(f"\nReport{'' if no_audio else ' (it contains voices)'}: {found.report}")


def show(found: "Discovery") -> None:
    """A summary, and the surest entries."""
    print(
        f"{found.recordings:,} recordings ({found.encoded:,} newly encoded), "
        f"{found.utterances:,} utterances, {found.speech_seconds / 60:,.1f} minutes of speech in "
        f"{found.seconds / 60:,.1f}. "
        f"Speakers: {f'{len(found.speakers)} named' if found.speakers else 'unknown'}.\n"
        f"{found.units} units, {found.words:,} words, {len(found.lexicon):,} types that recur. "
        "The surest, with a guess at their form:"
    )
    for entry in found.lexicon[:_ENTRIES_SHOWN]:
        best = entry.best_glosses()
        glosses = ", ".join(best[tag].text for tag in found.languages if tag in best)
        form = entry.written or f"[{entry.ipa}]"
        print(f"  {entry.id:>7} {entry.count:>4} times  {form:14} {glosses}".rstrip())
