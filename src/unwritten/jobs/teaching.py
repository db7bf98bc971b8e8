"""The corpus that `--learn-from` names, less what the user keeps from every model."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path

from unwritten.corpus import Corpus, Span
from unwritten.errors import InputError
from unwritten.formats.read_corpus import read_in_detail
from unwritten.speech.audio import UnusableAudioError, fingerprint

_ALL = Span(0.0, inf)
_TABLES = (".tsv", ".csv", ".xlsx")


def teaching_corpus(path: Path, work: Path, given: Corpus, channel: int | None) -> Corpus | None:
    """None where `path` has labels for `given`, and no audio of its own.

    What `given` excludes of a sound is excluded here too, wherever that sound lies.
    """
    try:
        corpus = read_in_detail(
            path, work, channel=channel, borrowed=path.resolve() != given.path.resolve()
        ).corpus
    except InputError:
        if path.is_dir() or (path.is_file() and path.suffix.lower() not in _TABLES):
            return None
        raise
    if not corpus.recordings and (path.is_dir() or path.suffix.lower() not in _TABLES):
        return None
    private: list[tuple[Path, tuple[Span, ...]]] = [(file, (_ALL,)) for file in given.withheld]
    private += [(r.path, r.excluded) for r in given.recordings if r.excluded]
    if not private:
        return corpus
    holes: dict[str | None, tuple[Span, ...]] = defaultdict(tuple)
    for file, spans in private:
        holes[_sound(file)] += spans
    holes.pop(None, None)
    excluded = {
        r.id: tuple(sorted({*r.excluded, *holes[_sound(r.path)]})) for r in corpus.recordings
    }
    kept = corpus.only({id_ for id_, spans in excluded.items() if _ALL not in spans})
    return replace(
        kept,
        recordings=tuple(replace(r, excluded=excluded[r.id]) for r in kept.recordings),
        utterances=tuple(
            u
            for u in kept.utterances
            if not any(map(Span(u.start, u.end or inf).overlap, excluded[u.recording or ""]))
        ),
    )


def _sound(path: Path) -> str | None:
    with suppress(UnusableAudioError):
        return fingerprint(path)
    return None
