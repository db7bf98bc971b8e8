"""`measure`: duration, pitch and formants for each aligned phone."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from itertools import groupby
from math import isnan
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from unwritten.corpus import Problem, Recording, Span, Tier, Utterance
from unwritten.corpus.characters import composed
from unwritten.errors import InputError
from unwritten.formats.reading.settings import read_settings
from unwritten.formats.writing.output import write_files
from unwritten.formats.writing.tsv import Cell, table_bytes
from unwritten.jobs.inputs import input_files
from unwritten.jobs.results import save_files
from unwritten.jobs.sync import open_project
from unwritten.parallel import check_in_reach, cluster, spread
from unwritten.progress import Progress, silent
from unwritten.speech.acoustics import (
    Hertz,
    Sound,
    Voice,
    pitch_and_formants,
    suited_voice,
    voiced_pitches,
)
from unwritten.speech.audio import UnusableAudioError, decode, fingerprint, probe

TABLE = "measurements.tsv"

_COLUMNS = (
    "utterance", "recording", "speaker", "word", "phone", "previous", "next", "tone",
    "start", "end", "duration", "confidence",
)  # fmt: skip
_SETTINGS = ("pitch_floor", "pitch_ceiling", "formant_ceiling", "formants")
_MARGIN_SECONDS, _PIECE_SECONDS, _PIECES_FOR_A_VOICE = 0.1, 20, 40


@dataclass(frozen=True, slots=True)
class Measurements:
    table: Path
    rows: int
    voices: Mapping[str, Voice]
    """By speaker, or by recording where the speaker is unknown."""
    problems: tuple[Problem, ...]


class _Task(NamedTuple):
    """One recording's share of the work, which may be done on another machine."""

    recording: Recording
    utterances: Sequence[Utterance]
    phones: Tier
    is_there: bool


def measure(
    work: Path | str,
    *,
    points: Sequence[float] = (25, 50, 75),
    output: Path | str | None = None,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Measurements:
    """Writes a row for each aligned phone, with F0 and F1 to F3 at `points` percent of it.

    The table is `measurements.tsv` in the project, or `output`. Raises `InputError`.
    """
    if not points or not all(0 <= point <= 100 for point in points):
        raise InputError("--points takes percentages of a phone from 0 to 100, such as 25,50,75.")
    with open_project(work) as project, cluster(scheduler, progress):
        corpus, settings = project.corpus(), read_settings(project.folder)
        words, phones, tones = (project.tier(f"aligned-{n}") for n in ("words", "phones", "tones"))
        if not phones:
            raise InputError(f"{work} has no aligned phones. Run: unwritten align CORPUS -o {work}")
        problems = [
            Problem(str(work), "the transcriptions have changed since align ran", result.tier)
            for result in project.results()
            if result.stale and result.tier == "aligned-phones"
        ]
        spoken = defaultdict(list)
        for utterance in corpus.utterances:
            if utterance.id in phones:
                spoken[utterance.recording].append(utterance)
        tasks = [
            _Task(recording, own, {u.id: phones[u.id] for u in own}, recording.path.exists())
            for recording in corpus.recordings
            if (own := spoken.get(recording.id))
        ]
        voices = _voices(tasks, jobs)
        for name, chosen in settings.voices.items():
            if name not in voices:
                problems.append(
                    Problem(str(settings.path), "names no speaker", f'[voices."{name}"]')
                )
                continue
            given = {key: value for key, value in msgspec.structs.asdict(chosen).items() if value}
            voices[name] = replace(voices[name], **given)
            if voices[name].pitch_floor >= voices[name].pitch_ceiling:
                raise InputError(
                    f'{settings.path}: [voices."{name}"]: set a pitch_ceiling above the floor.'
                )

        advance, rows = progress("Measuring", len(tasks)), []
        outcomes = spread(partial(_measured, voices, points), tasks, jobs, advance)
        for task, outcome in zip(tasks, outcomes, strict=True):
            if isinstance(outcome, Problem):
                problems.append(outcome)
                continue
            rows += [
                [
                    *described,
                    *(None if isnan(x) else round(x, 1) for x in hertz),
                    *astuple(voices[_voice(u)]),
                ]
                for u in task.utterances
                for described, hertz in zip(
                    _described(u, words, phones, tones), outcome[u.id], strict=True
                )
            ]
        if not rows:  # An empty table would replace a good one.
            raise InputError(
                f"No recording of {work} is as it was when it was aligned ({problems[-1]}). If the "
                f"corpus has moved, run: unwritten inspect CORPUS -o {work}. Or run align again."
            )
        measured = [f"f{n}_{point:g}" for point in points for n in range(4)]
        table = table_bytes([*_COLUMNS, *measured, *_SETTINGS], rows)
        if output is None:
            save_files(project, {TABLE: table})
        else:
            inputs = input_files(corpus, project.folder, [Path(output)])
            write_files({Path(output): table}, force=force, inputs=inputs)
    return Measurements(Path(output or Path(work, TABLE)), len(rows), voices, tuple(problems))


def _voice(utterance: Utterance) -> str:
    return composed(utterance.speaker or utterance.recording or "")


def _pieces(task: _Task) -> Iterator[tuple[Utterance, list[Span], Sound]]:
    """Runs of phones with their sound, at the recording's own rate."""
    recording, utterances, phones, is_there = task
    if is_there:
        check_in_reach(recording.path)
    if fingerprint(recording.path) != recording.fingerprint:
        raise UnusableAudioError("it has changed since it was aligned")
    rate = probe(recording.path).rate
    samples = decode(recording, rate).samples
    for utterance in utterances:
        for _, group in groupby(phones[utterance.id], lambda span: span.start // _PIECE_SECONDS):
            spans = list(group)
            first = max(0, int((spans[0].start - _MARGIN_SECONDS) * rate))
            last = int((spans[-1].end + _MARGIN_SECONDS) * rate)
            yield utterance, spans, Sound(samples[first:last], rate, first / rate)


def _measured(
    voices: Mapping[str, Voice], points: Sequence[float], task: _Task
) -> dict[str, list[list[float]]] | Problem:
    """By utterance, a row of frequencies for each phone."""
    values: dict[str, list[list[float]]] = defaultdict(list)
    try:
        for utterance, spans, sound in _pieces(task):
            times = [span.start + span.duration * p / 100 for span in spans for p in points]
            found = pitch_and_formants(sound, voices[_voice(utterance)], times)
            values[utterance.id] += np.reshape(found, (len(spans), -1)).tolist()
    except UnusableAudioError as error:
        return Problem(task.recording.id, f"skipped: {error}")
    return values


def _pitches(task: _Task) -> list[tuple[str, Hertz]]:
    try:
        return [(_voice(utterance), voiced_pitches(sound)) for utterance, _, sound in _pieces(task)]
    except UnusableAudioError:
        return []  # Reported when it is measured.


def _voices(tasks: Sequence[_Task], jobs: int | None) -> dict[str, Voice]:
    """Settings from a first look at some of each speaker's pitch."""
    by_voice = defaultdict(list)
    for utterance in (u for task in tasks for u in task.utterances):
        by_voice[_voice(utterance)].append(utterance)
    sample = {
        u.id for own in by_voice.values() for u in own[:: 1 + len(own) // _PIECES_FOR_A_VOICE]
    }
    sampled = [
        task._replace(utterances=chosen)
        for task in tasks
        if (chosen := [u for u in task.utterances if u.id in sample])
    ]
    pitches = {name: [np.zeros(0)] for name in by_voice}
    for found in spread(_pitches, sampled, jobs):
        for name, hertz in found:
            pitches[name].append(hertz)
    return {name: suited_voice(np.concatenate(parts)) for name, parts in pitches.items()}


def _described(
    utterance: Utterance, words: Tier, phones: Tier, tones: Tier
) -> Iterator[list[Cell]]:
    """A neighbour beyond a pause is left empty."""
    own, tone_at = phones[utterance.id], {s.start: s.label for s in tones.get(utterance.id, ())}
    said = words.get(utterance.id, ())
    for before, span, after in zip([None, *own], own, [*own[1:], None], strict=False):
        middle = (span.start + span.end) / 2
        # In review, a word may have been erased from above its phones.
        n = bisect_right(said, middle, key=lambda word: word.end)
        yield [
            utterance.id,
            utterance.recording,
            utterance.speaker,
            said[n].label if n < len(said) and said[n].start <= middle else None,
            span.label,
            before.label if before and before.end == span.start else None,
            after.label if after and after.start == span.end else None,
            tone_at.get(span.start),
            span.start,
            span.end,
            round(span.duration, 4),
            span.confidence,
        ]
