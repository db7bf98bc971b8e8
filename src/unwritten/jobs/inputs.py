"""Which files are the user's inputs, and so are never written."""

from collections.abc import Iterable
from pathlib import Path

from unwritten.corpus import Corpus


def input_files(corpus: Corpus, work: Path, outputs: Iterable[Path] = ()) -> list[Path]:
    """Those that the corpus names, and any of `outputs` that lie in its folder.

    Any file there may be an input: a table, a text, the user's dictionary. A project folder
    inside the corpus is never read.
    """
    root, work = corpus.path.resolve(), work.resolve()
    inside = (path for path in map(Path.resolve, outputs) if path.is_relative_to(root))
    return [
        corpus.path,
        *corpus.withheld,
        *(recording.path for recording in corpus.recordings),
        *(source.path for recording in corpus.recordings for source in recording.sources),
        *(path for path in inside if not (root in work.parents and path.is_relative_to(work))),
    ]
