"""Opens a corpus for a project, and keeps the project's corpus.toml up to date."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from unwritten.corpus import Corpus
from unwritten.corpus.drafting import draft_orthography
from unwritten.errors import InputError
from unwritten.formats.read_corpus import Reading, read_in_detail
from unwritten.formats.reading.files import SETTINGS_FILE
from unwritten.formats.reading.languages import language_tag
from unwritten.formats.reading.settings_draft import save_guesses
from unwritten.jobs.corrected import typed_transcriptions
from unwritten.jobs.moves import follow_move
from unwritten.project import Project
from unwritten.project.database import DATABASE


def open_corpus(path: Path, work: Path, *, channel: int | None = None) -> Corpus:
    """Reads a corpus as `work`'s corpus.toml says to, and adds new guesses to that file."""
    return open_in_detail(path, work, channel=channel).corpus


def open_in_detail(path: Path, work: Path, *, channel: int | None = None) -> Reading:
    """As `open_corpus`, keeping each guess."""
    if work.exists() and not work.is_dir():
        raise InputError(f"{work} is a file, and a project needs a folder. Give another name.")
    if work.resolve() == path.resolve():
        raise InputError(
            f"{work} is the corpus, which is only read. Give the project a folder of its own."
        )
    # Opened first, so that a project from a newer version is refused before anything is written.
    with Project(work) if (work / DATABASE).is_file() else nullcontext() as project:
        reading = read_in_detail(path, work, channel=channel)
        if project:
            follow_move(project, reading.corpus)
            reading = _with_typed_orthography(project, reading)
    save_guesses(work / SETTINGS_FILE, reading.corpus, reading.findings)
    return reading


def _with_typed_orthography(project: Project, reading: Reading) -> Reading:
    """Where nothing else shows how the language is written, what was typed in review does."""
    corpus = reading.corpus
    if reading.findings.settings.orthography or any(u.transcription for u in corpus.utterances):
        return reading
    drafted = draft_orthography(typed_transcriptions(project).values())
    return replace(reading, corpus=replace(corpus, orthography=drafted))


def language_names(asked: str | Sequence[str]) -> list[str]:
    names = (name.strip() for name in (asked.split(",") if isinstance(asked, str) else asked))
    return [name for name in names if name not in ("", "none")]


def chosen_languages(
    source: Path, translated_into: Iterable[Iterable[str]], asked: str | Sequence[str] | None
) -> list[str]:
    """Those asked for, or else all that any sentence is translated into, the most used first."""
    present = Counter(tag for tags in translated_into for tag in tags)
    if asked is None:
        return [tag for tag, _ in present.most_common()]
    tags = [name if name in present else language_tag(name) for name in language_names(asked)]
    if missing := [tag for tag in tags if tag not in present]:
        raise InputError(
            f"{source} has no translations into {missing[0]!r}. "
            f"Give --translation one of: {', '.join([*present, 'none'])}."
        )
    return list(dict.fromkeys(tags))
