"""What the benchmarks share: their options, corpora, and running a command under measurement."""

import argparse
import csv
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unwritten.corpus import Corpus, Utterance
from unwritten.formats.read_corpus import read_corpus
from unwritten.formats.writing.tsv import table_bytes
from unwritten.speech.clips import encode_clip


def options(description: str, parts: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="holds NAME/corpus and NAME/reference")
    parser.add_argument("scratch", type=Path, help="for projects; features there are reused")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    return parser


def corpus_of(data: Path, name: str) -> Corpus:
    return read_corpus(data / name / "corpus" / "utterances.tsv")


def mboshi_ids(data: Path, column: str, value: str | None = None) -> set[str]:
    """The utterances whose cell in splits.tsv is `value`, or is filled at all."""
    with (data / "mboshi" / "reference" / "splits.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {row["id"] for row in rows if (row[column] == value if value else row[column])}


def write_table(path: Path, corpora: Sequence[Corpus], utterances: Iterable[Utterance]) -> Path:
    """A corpus table of some of the corpora's utterances, with each one's first translation."""
    audio = {recording.id: recording.path for corpus in corpora for recording in corpus.recordings}
    rows = (
        (u.id, str(audio[u.recording]), u.speaker, u.transcription, first_translation(u))
        for u in utterances
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(table_bytes(("id", "audio", "speaker", "transcription", "translation"), rows))
    return path


def first_translation(utterance: Utterance) -> str:
    return next(iter(utterance.translations.values()), "")


def fresh_project(work: Path) -> Path:
    """Forgets all but the cached features."""
    for name in ("project.sqlite", "corpus.toml"):
        (work / name).unlink(missing_ok=True)
    return work


def write_wave(path: Path, pieces: Iterable[np.ndarray]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_clip(np.concatenate(list(pieces)), "wav"))
    return path


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def run_python(*arguments: object) -> tuple[Cost, float, str]:
    """The cost of a process, start-up included, its CPU seconds and its output. Linux only."""
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command[1:])}")
    cost = Cost(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9)
    return cost, usage.ru_utime + usage.ru_stime, output


def run_command(*arguments: object) -> Cost:
    """Runs `unwritten` in a process of its own."""
    return run_python("-m", "unwritten", *arguments, "--quiet")[0]
