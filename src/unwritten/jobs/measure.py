"""`measure`: duration, pitch and formants for each aligned phone."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from itertools import groupby
from math import isnan
from operator import call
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
from unwritten.parallel.processes import in_processes
from unwritten.progress import Progress, silent
from unwritten.speech.acoustics import (
    Hertz,
    Sound,
    Voice,
    pitch_and_formants,
    suited_voice,
    voiced_pitches,
)
from unwritten.speech.audio import UnusableAudioError, fingerprint, probe, stream_spans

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


class _Run(NamedTuple):
    """Phones that Praat analyses together."""

    utterance: Utterance
    phones: list[Span]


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

        advance = progress("Measuring", len(tasks))
        # A worker of a cluster is one core's share already.
        work_on = partial(_measured, voices, points, 1 if scheduler else jobs)
        hertz: dict[str, Hertz] = {}
        for outcome in spread(work_on, tasks, jobs, advance):
            if isinstance(outcome, Problem):
                problems.append(outcome)
            else:
                hertz |= outcome
        if not hertz:  # An empty table would replace a good one.
            raise InputError(
                f"No recording of {work} is as it was when it was aligned ({problems[-1]}). If the "
                f"corpus has moved, run: unwritten inspect CORPUS -o {work}. Or run align again."
            )
        measured = [f"f{n}_{point:g}" for point in points for n in range(4)]
        used = {name: astuple(voice) for name, voice in voices.items()}
        rows = (
            [*described, *(None if isnan(x) else x for x in row), *used[_voice(u)]]
            for u in (u for task in tasks for u in task.utterances if u.id in hertz)
            for described, row in zip(
                _described(u, words, phones, tones), hertz[u.id].round(1).tolist(), strict=True
            )
        )
        table = table_bytes([*_COLUMNS, *measured, *_SETTINGS], rows)
        if output is None:
            save_files(project, {TABLE: table})
        else:
            inputs = input_files(corpus, project.folder, [Path(output)])
            write_files({Path(output): table}, force=force, inputs=inputs)
    count = sum(map(len, hertz.values()))
    return Measurements(Path(output or Path(work, TABLE)), count, voices, tuple(problems))


def _voice(utterance: Utterance) -> str:
    return composed(utterance.speaker or utterance.recording or "")


def _runs(task: _Task) -> list[_Run]:
    """In order of time."""
    runs = (
        _Run(utterance, list(group))
        for utterance in task.utterances
        for _, group in groupby(task.phones[utterance.id], lambda s: s.start // _PIECE_SECONDS)
    )
    return sorted(runs, key=lambda run: run.phones[0].start)


def _sounds(task: _Task, runs: Sequence[_Run]) -> Iterator[Sound]:
    """At the recording's own rate."""
    recording = task.recording
    if task.is_there:
        check_in_reach(recording.path)
    if fingerprint(recording.path) != recording.fingerprint:
        raise UnusableAudioError("it has changed since it was aligned")
    rate = probe(recording.path).rate
    spans = [
        Span(
            max(0, int((phones[0].start - _MARGIN_SECONDS) * rate)) / rate,
            int((phones[-1].end + _MARGIN_SECONDS) * rate) / rate,
        )
        for _, phones in runs
    ]
    for span, samples in zip(spans, stream_spans(recording, spans, rate), strict=True):
        yield Sound(samples, rate, span.start)


def _measured(
    voices: Mapping[str, Voice], points: Sequence[float], jobs: int | None, task: _Task
) -> dict[str, Hertz] | Problem:
    """By utterance, a row of frequencies for each phone."""
    runs, values = _runs(task), defaultdict(list)
    calls = (
        partial(pitch_and_formants, sound, voices[_voice(utterance)], times)
        for (utterance, phones), sound in zip(runs, _sounds(task, runs), strict=True)
        for times in [[s.start + s.duration * p / 100 for s in phones for p in points]]
    )
    try:
        for (utterance, phones), found in zip(runs, in_processes(call, calls, jobs), strict=True):
            values[utterance.id].append(found.reshape(len(phones), -1))
    except UnusableAudioError as error:
        return Problem(task.recording.id, f"skipped: {error}")
    return {id_: np.vstack(parts) for id_, parts in values.items()}


def _pitches(task: _Task) -> list[tuple[str, Hertz]]:
    try:
        pieces = zip(runs := _runs(task), _sounds(task, runs), strict=True)
        return [(_voice(run.utterance), voiced_pitches(sound)) for run, sound in pieces]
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
