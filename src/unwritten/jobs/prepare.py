"""`prepare`: a corpus cleaned, tokenised and split into train and dev."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unwritten.corpus import Corpus, Problem, Span, Utterance
from unwritten.corpus.inventory import TONE_ON_CONSONANT, take_inventory
from unwritten.corpus.orthography import Orthography
from unwritten.corpus.preparation import choose_dev, clean_transcription, tokenise_translation
from unwritten.errors import InputError
from unwritten.formats.profile import read_profile
from unwritten.formats.read_corpus import read_corpus
from unwritten.formats.reading.settings import named_project
from unwritten.formats.writing.output import write_files
from unwritten.formats.writing.sheets import text_kind
from unwritten.formats.writing.tsv import Cell, table_bytes


@dataclass(frozen=True, slots=True)
class Prepared:
    """The two parts, with their text as it was written out."""

    train: tuple[Utterance, ...]
    dev: tuple[Utterance, ...]
    problems: tuple[Problem, ...]


def prepare(
    corpus: Path | str,
    output: Path | str,
    *,
    work: Path | str | None = None,
    profile: Path | str | None = None,
    dev_share: float = 0.1,
    seed: int = 0,
    escape: bool = False,
    force: bool = False,
) -> Prepared:
    """Writes the corpus tables `train.tsv` and `dev.tsv`, and line-for-line text under `text/`.

    `work` is a project folder whose corpus.toml is to be followed, and `profile` an orthography
    profile. `escape` writes `'` in translations as `&apos;`, as Moses does.
    """
    source, folder = Path(corpus), Path(output)
    if not 0 <= dev_share < 1:
        raise InputError(f"--dev-share is {dev_share}. Give a share below 1, such as 0.1.")
    if folder.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{folder} is in the corpus, which is only read. Write somewhere else.")
    found = read_corpus(source, named_project(work))
    usable, problems = _usable(found)
    if not any(utterance.transcription or utterance.translations for utterance in usable):
        raise InputError(
            f"{source} has no transcription or translation to prepare. "
            f"See what was understood with: unwritten inspect {source}"
        )
    texts = [utterance.transcription or "" for utterance in usable]
    orthography = read_profile(Path(profile)) if profile else found.orthography
    problems += [
        Problem(str(source), f"{suspect}; left as typed", f"utterance {usable[suspect.index].id}")
        for suspect in take_inventory(texts, orthography).suspects
        if suspect.reason == TONE_ON_CONSONANT
    ]

    held_out = choose_dev(usable, orthography, share=dev_share, seed=seed)
    if dev_share and not held_out:
        problems.append(Problem(str(source), "dev is empty: all utterances share their text"))
    cleaned = [_cleaned(utterance, orthography, escape) for utterance in usable]
    train = tuple(utterance for utterance in cleaned if utterance.id not in held_out)
    dev = tuple(utterance for utterance in cleaned if utterance.id in held_out)
    languages = list(dict.fromkeys(tag for u in cleaned for tag in u.translations))
    files = {}
    for name, part in (("train", train), ("dev", dev)):
        if any(utterance.recording for utterance in cleaned):
            files[folder / f"{name}.tsv"] = _table(part, found, languages, folder)
        files[folder / "text" / f"{name}.txt"] = _lines(u.transcription or "" for u in part)
        for tag in languages:
            file = folder / "text" / ".".join((name, re.sub(r"[^\w-]", "_", tag), "txt"))
            files[file] = _lines(utterance.translations.get(tag, "") for utterance in part)
    write_files(files, force=force, inputs=[source, Path(profile or source)])
    return Prepared(train, dev, (*found.problems, *problems))


def _usable(corpus: Corpus) -> tuple[list[Utterance], list[Problem]]:
    """A table cannot say that audio is excluded or overlapped, so it must not list such audio."""
    excluded = {recording.id: recording.excluded for recording in corpus.recordings}
    usable = []
    problems = [
        Problem(
            recording.id, "a table names no channel, so the tables point to all of its channels"
        )
        for recording in corpus.recordings
        if recording.channel
    ]
    for utterance in corpus.utterances:
        span = Span(utterance.start, float("inf") if utterance.end is None else utterance.end)
        holes = excluded.get(utterance.recording or "", ())
        if utterance.overlapped or any(span.overlap(hole) for hole in holes):
            cause = "overlaps another speaker" if utterance.overlapped else "has excluded audio"
            place = f"utterance {utterance.id}"
            problems.append(Problem(str(corpus.path), f"left out: it {cause}", place))
        else:
            usable.append(utterance)
    return usable, problems


def _cleaned(utterance: Utterance, orthography: Orthography, escape: bool) -> Utterance:
    return replace(
        utterance,
        transcription=clean_transcription(utterance.transcription or "", orthography) or None,
        translations={
            language: tokenise_translation(text, language, escape=escape)
            for language, text in utterance.translations.items()
        },
    )


def _table(
    utterances: Sequence[Utterance], corpus: Corpus, languages: Sequence[str], folder: Path
) -> bytes:
    recordings = {recording.id: recording for recording in corpus.recordings}
    header = ["id", "audio", "start", "end", "speaker", *map(text_kind, (None, *languages))]
    rows: list[list[Cell]] = []
    for u in utterances:
        if u.recording is not None:
            recording = recordings[u.recording]
            start = u.start if u.start or u.end is not None else None
            audio = _seen_from(folder, recording.path)
            row = [u.id, audio, start, u.end, u.speaker or recording.speaker, u.transcription]
            rows.append([*row, *map(u.translations.get, languages)])
    return table_bytes(header, rows)


def _seen_from(folder: Path, medium: Path) -> str:
    """Relative, so that the tables can move with the corpus, unless it is on another drive."""
    folder, medium = folder.resolve(), medium.parent.resolve() / medium.name
    same_drive = folder.anchor == medium.anchor
    return Path(os.path.relpath(medium, folder) if same_drive else medium).as_posix()


def _lines(texts: Iterable[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()
