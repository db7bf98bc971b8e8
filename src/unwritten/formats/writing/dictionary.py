"""What the dictionary formats share: headwords and clips."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from unwritten.corpus import Entry, Example, Problem
from unwritten.formats.own_work import clip_name
from unwritten.formats.writing.contents import Contents, Rendered
from unwritten.speech.clips import cut_clips, encode_clip


class Clip(NamedTuple):
    path: Path
    example: Example


def headword(units: Iterable[str]) -> str:
    """Joined with hyphens, since FLEx takes a form with spaces for a phrase."""
    return "-".join(units)


def entry_headword(entry: Entry) -> str:
    """Its spelling, typed or guessed, or else its units."""
    return entry.written or headword(entry.form.split()) or entry.id


def add_clips(
    contents: Contents, entries: Sequence[Entry], rendered: Rendered, folder: str
) -> dict[str, list[Clip]]:
    """Adds the entries' clearest examples to `rendered`, in `folder`. Returns them by entry id."""
    wanted = {entry.id: entry.examples[: contents.clips] for entry in entries}
    examples = dict.fromkeys(example for some in wanted.values() for example in some)
    advance = contents.progress("Cutting clips", len(examples))
    paths = {}
    for example, samples in cut_clips(contents.corpus, examples):
        data = encode_clip(samples, "wav")
        paths[example] = Path(folder, clip_name(data))
        rendered.files[paths[example]] = data
        advance(1)
    if missing := [example for example in examples if example not in paths]:
        message = (
            f"{len(missing)} of the examples got no clip, because the audio is excluded, missing "
            "or changed. Put the recordings back, or run discover again"
        )
        place = f"utterance {missing[0].utterance}"
        rendered.problems.append(Problem(str(contents.corpus.path), message, place))
    return {
        id_: [Clip(paths[example], example) for example in some if example in paths]
        for id_, some in wanted.items()
    }
