"""Corpora of several sizes and shapes for speed.py, made from Mboshi.

Each is a folder with `utterances.tsv` and `words.txt`. One sentence in ten has no text, so that
`transcribe` and `gloss` have something to do.
"""

import wave
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import corpus_of

from unwritten.corpus import Span, Utterance
from unwritten.formats.reference import read_reference
from unwritten.formats.writing.tsv import table_bytes
from unwritten.speech.audio import RATE, decode

HOURS = {"20-minutes": 1 / 3, "4-hours": 4.0, "3-hour-file": 3.0, "40-hours": 40.0}
PARTS = ("20-minutes", "4-hours", "3-hour-file", "50000-clips", "40-hours")
CLIPS, WORDS_A_CLIP, MARGIN_SECONDS = 50_000, 3, 0.1


class Sentence(NamedTuple):
    id: str
    utterance: Utterance
    samples: np.ndarray
    words: list[Span]
    file: Path | None = None
    """Where Mboshi has this very sound."""


def sentences(data: Path) -> Iterator[Sentence]:
    """Mboshi as it is, and then without end at other speeds and in noise."""
    corpus = corpus_of(data, "mboshi")
    recordings = {recording.id: recording for recording in corpus.recordings}
    words = read_reference(data / "mboshi" / "reference" / "words.txt")
    chance = np.random.default_rng(0)
    noise = chance.standard_normal(60 * RATE, np.float32)
    for round_ in count():
        for u in (corpus.utterances[n] for n in chance.permutation(len(corpus.utterances))):
            samples, own = decode(recordings[u.recording]).samples, list(words.get(u.id, ()))
            if not round_:
                yield Sentence(u.id, u, samples, own, recordings[u.recording].path)
                continue
            speed, decibels = chance.uniform(0.9, 1.1), chance.uniform(25, 40)
            places = np.arange(0, len(samples) - 1, speed)
            samples = np.interp(places, np.arange(len(samples)), samples)
            hiss = noise[chance.integers(len(noise) - len(samples)) :][: len(samples)]
            samples += hiss * samples.std() * 10 ** (-decibels / 20)
            own = [Span(w.start / speed, w.end / speed, w.label) for w in own]
            yield Sentence(f"{u.id}-{round_}", u, samples, own)


def lasting(source: Iterator[Sentence], hours: float) -> Iterator[Sentence]:
    left = hours * 3600 * RATE
    while left > 0:
        yield (sentence := next(source))
        left -= len(sentence.samples)


def clips(source: Iterator[Sentence]) -> Iterator[Sentence]:
    for id_, utterance, samples, words, _ in source:
        for first in range(0, len(words), WORDS_A_CLIP):
            own = words[first : first + WORDS_A_CLIP]
            start, end = max(0, own[0].start - MARGIN_SECONDS), own[-1].end + MARGIN_SECONDS
            yield Sentence(
                f"{id_}-clip{first}",
                replace(utterance, transcription=" ".join(word.label for word in own)),
                samples[round(start * RATE) : round(end * RATE)],
                shifted(own, -start),
            )


def shifted(words: list[Span], seconds: float) -> list[Span]:
    return [Span(word.start + seconds, word.end + seconds, word.label) for word in words]


def open_wave(path: Path) -> wave.Wave_write:
    file = wave.open(str(path), "wb")  # noqa: SIM115
    file.setparams((1, 2, RATE, 0, "NONE", ""))
    return file


def pcm(samples: np.ndarray) -> bytes:
    return (samples.clip(-1, 1) * 32767).astype("<i2").tobytes()


def placed(part: str, source: Iterator[Sentence], audio: Path) -> Iterator[tuple]:
    """Writes the sound. Gives each sentence with its file, and its times if it shares that."""
    if part == "3-hour-file":
        with open_wave(audio / "all.wav") as file:
            for sentence in source:
                start = file.tell() / RATE
                file.writeframes(pcm(sentence.samples))
                yield sentence, audio / "all.wav", start, file.tell() / RATE
        return
    for sentence in source:
        if (path := sentence.file) is None:
            with open_wave(path := audio / f"{sentence.id}.wav") as file:
                file.writeframes(pcm(sentence.samples))
        yield sentence, path.absolute(), None, None


def build(data: Path, part: str, scale: float, folder: Path) -> None:
    (audio := folder.absolute() / "audio").mkdir(parents=True, exist_ok=True)
    if part in HOURS:
        source = lasting(sentences(data), HOURS[part] * scale)
    else:
        source = islice(clips(sentences(data)), round(CLIPS * scale))
    rows, lines, seconds = [], [], 0.0
    for number, (sentence, path, start, end) in enumerate(placed(part, source, audio), 1):
        u = sentence.utterance
        texts = (u.transcription, u.translations.get("fr")) if number % 10 else (None, None)
        rows.append((sentence.id, str(path), start, end, u.speaker, *texts))
        lines += (
            f"{sentence.id} {word.start:.3f} {word.end:.3f} {word.label}\n"
            for word in shifted(sentence.words, start or 0)
        )
        seconds += len(sentence.samples) / RATE
    (folder / "words.txt").write_text("".join(lines), "utf-8")
    (folder / "hours").write_text(str(seconds / 3600), "utf-8")
    header = ("id", "audio", "start", "end", "speaker", "transcription", "translation_fr")
    (folder / "utterances.tsv").write_bytes(table_bytes(header, rows))
