"""`unwritten fetch`."""

from typing import Annotated

import typer

from unwritten.cli import shared
from unwritten.defaults import DEFAULT_ENCODER, DEFAULT_WHISPER


def command(
    features: shared.Features = "encoder",
    encoder: shared.Encoder = DEFAULT_ENCODER,
    draft_translations: Annotated[
        bool,
        typer.Option("--draft-translations", help="Also the Whisper for oral translations."),
    ] = False,
    whisper: shared.Whisper = DEFAULT_WHISPER,
    jobs: shared.Jobs = None,
    device: shared.Device = "auto",
    quiet: shared.Quiet = False,
) -> None:
    """Get all that is needed to work with no network."""
    from unwritten.jobs.fetch import fetch

    done = shared.run(fetch, locals())
    if not quiet:
        print(f"Ready to work with no network. Models here: {', '.join(done.models) or 'none'}.")
