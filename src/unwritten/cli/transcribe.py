"""`unwritten transcribe`."""

from unwritten.cli import shared
from unwritten.defaults import DEFAULT_ENCODER


def command(
    corpus: shared.CorpusPath,
    work: shared.WorkOption,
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
    """Learn from the transcribed utterances, and draft the rest."""
    from unwritten.jobs.draft_files import DRAFTS, PAGE
    from unwritten.jobs.transcribe import transcribe

    done = shared.run(transcribe, locals())
    shared.show_problems(done.problems)
    if not quiet:
        print(
            f"Errors on {done.held_out.utterances:,} transcribed utterances that were held out: "
            f"{done.held_out}.\nExpect more for a speaker who has no transcriptions.\n"
            f"{len(done.drafts):,} utterances drafted: {work / DRAFTS}\n"
            f"{len(done.candidates):,} words that your lexicon lacks (it contains voices): "
            f"{work / PAGE}"
        )
