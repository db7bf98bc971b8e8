"""What `discover` may learn words from: `--learn-from`, and a reviewer's corrections."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from unwritten.alignment.script import Pronouncer
from unwritten.alignment.training import fit_to_learn_from
from unwritten.corpus import Corpus, Problem, Span, Tier, Utterance
from unwritten.corpus.characters import composed
from unwritten.corpus.orthography import Orthography, split_graphemes, split_words
from unwritten.errors import InputError
from unwritten.formats.reference_tiers import is_named_for, read_passages
from unwritten.jobs import aligning
from unwritten.jobs.corrected import taught_by_corrections
from unwritten.jobs.listening import Heard, listen
from unwritten.jobs.placing import Placer
from unwritten.progress import Progress
from unwritten.project import Project
from unwritten.speech.features import Extractor
from unwritten.speech.stretches import as_tier
from unwritten.words.lessons import Lessons

# No id of the user's holds this character, so speech from elsewhere can never clash with theirs.
_ELSEWHERE = "\0"


class Taught(NamedTuple):
    heard: Heard
    """The corpus, and any taught speech that is not a part of it."""
    lessons: Lessons
    problems: list[Problem]


def _word_times(path: Path, corpus: Corpus, *, needed: bool) -> Tier:
    """Words with their times, from a file of times or from ELAN and Praat files."""
    private = {
        source.path.resolve()
        for recording in corpus.recordings
        for source in recording.sources
        if any(is_named_for("words", name) for name in source.private_tiers)
    }
    with suppress(*([] if needed else [InputError])):
        passages = [p for p in read_passages(path, "words")[0] if p.file.resolve() not in private]
        placed = Placer(corpus).place(passages).tier
        if timed := {u.id: placed[u.id] for u in corpus.utterances if placed.get(u.id)}:
            return timed
        raise InputError(f"{path}: names no utterance or recording of {corpus.path}.")
    return {}


def read_lessons(
    path: Path,
    heard: Heard,
    other: Corpus | None,
    extractors: Sequence[Extractor],
    jobs: int | None,
    progress: Progress,
) -> Taught:
    """From the transcriptions and timed words at `path`. Raises `InputError` if nothing serves.

    `other` is the corpus there; without one, `path` has words for `heard`.
    """
    teacher = (
        listen(other, heard.store, extractors, jobs=jobs, progress=progress) if other else heard
    )
    timed = _word_times(path, teacher.corpus, needed=other is None)
    # Each grapheme is to be one sound, so that the sounds can be spelled again.
    spelling, speech = (
        replace(teacher.corpus.orthography, ipa=()),
        as_tier(teacher.speech_stretches()),
    )
    texts = {
        u.id: " ".join(word.label for word in timed.get(u.id, ())) or u.transcription or ""
        for u in teacher.corpus.utterances
        if u.id in speech and not u.overlapped and (u.id in timed or other)
    }
    written = [u for u in teacher.corpus.utterances if split_words(texts.get(u.id, ""), spelling)]
    words = {u.id: list(timed[u.id]) for u in written if u.id in timed}
    for u in written:
        if u.id not in words and len(alone := split_words(texts[u.id], spelling)) == 1:
            words[u.id] = [Span(speech[u.id][0].start, speech[u.id][-1].end, alone[0])]
    measured, letters, spelled = len(words), {}, {}
    seconds = sum(span.duration for u in written for span in speech[u.id])
    if seconds >= aligning.LEAST_TRANSCRIBED_SECONDS:
        scripts = [Pronouncer(spelling).script(texts[u.id]) for u in written]
        alignment = aligning.run_aligner(
            teacher, extractors[0], written, scripts, "shared", jobs=jobs, progress=progress
        )
        fits = fit_to_learn_from(alignment.aligner, alignment.paths)
        for one in (one for one, fit in zip(alignment.read(), fits, strict=True) if fit):
            spoken = [word for word in one.words if word.phones]
            forms, id_ = [graphemes(word.span.label, spelling) for word in spoken], one.utterance.id
            pairs = list(zip(spoken, forms, strict=True))
            words.setdefault(id_, [word.span for word in spoken])
            spelled[id_] = [word.span._replace(label=" ".join(own)) for word, own in pairs]
            letters[id_] = [
                phone._replace(label=form)
                for word, own in pairs
                for phone, form in zip(word.phones, own, strict=False)
            ]
    if not words:
        raise InputError(
            f"{teacher.corpus.path} has {seconds:.0f} s of transcribed speech and no word times. "
            f"Give --learn-from {aligning.LEAST_TRANSCRIBED_SECONDS} s at the least, or words "
            "that have times or clips of their own."
        )
    problems = []
    if unused := [u.id for u in written if u.id not in words]:
        message = f"{len(unused)} could not be aligned well, and taught nothing: "
        problems.append(Problem(str(teacher.corpus.path), message + ", ".join(unused[:5])))
    typed = {
        id_: [w._replace(label=_plain(w.label, spelling), confidence=1.0) for w in spans]
        for id_, spans in words.items()
    }
    heard, (taught, lettered, read) = _onto(heard, teacher, typed, letters, spelled)
    lessons = Lessons(taught, {}, {}, lettered, read, 2 * measured >= len(words))
    return Taught(heard, lessons, problems)


def graphemes(word: str, spelling: Orthography) -> list[str]:
    return [g.form for g in split_graphemes(word, spelling) if g.letters.strip()]


def _plain(word: str, spelling: Orthography) -> str:
    return composed(word if spelling.case_sensitive else word.lower())


def _onto(heard: Heard, teacher: Heard, *tiers: Tier) -> tuple[Heard, list[Tier]]:
    """Lessons on the corpus's own sound go to its utterances; other speech is added to it."""
    own: dict[object, list[Utterance]] = defaultdict(list)
    sounds = [
        {r.id: (r.fingerprint, r.channel) for r in h.corpus.recordings} for h in (heard, teacher)
    ]
    for utterance in heard.corpus.utterances:
        own[sounds[0][utterance.recording or ""]].append(utterance)
    moved: list[dict[str, list[Span]]] = [defaultdict(list) for _ in tiers]
    added = []
    for u in (u for u in teacher.corpus.utterances if u.id in tiers[0]):
        homes = [h for h in own[sounds[1][u.recording or ""]] if u.extent.overlap(h.extent)]
        if not homes:
            homes = [replace(u, id=_ELSEWHERE + u.id, recording=_ELSEWHERE + (u.recording or ""))]
            added += homes
        for tier, target in zip(tiers, moved, strict=True):
            for span in tier.get(u.id, ()):
                target[max(homes, key=lambda home: span.overlap(home.extent)).id].append(span)
    wanted = {u.recording for u in added}
    recordings = [replace(r, id=_ELSEWHERE + r.id) for r in teacher.corpus.recordings]
    corpus = replace(
        heard.corpus,
        recordings=(*heard.corpus.recordings, *(r for r in recordings if r.id in wanted)),
        utterances=(*heard.corpus.utterances, *added),
    )
    speech = {**heard.speech, **{_ELSEWHERE + id_: spans for id_, spans in teacher.speech.items()}}
    ordered: list[Tier] = [{id_: sorted(spans) for id_, spans in tier.items()} for tier in moved]
    return replace(heard, corpus=corpus, speech=speech), ordered


def with_corrections(lessons: Lessons, project: Project, corpus: Corpus) -> Lessons:
    """Where the two disagree, the correction is the later word."""
    boundaries, spans = taught_by_corrections(project, corpus)

    def apart(words: Iterable[Span], others: Sequence[Span], times: Sequence[float]) -> list[Span]:
        kept = (word for word in words if not any(map(word.overlap, others)))
        return [word for word in kept if not any(word.start < t < word.end for t in times)]

    words = dict(lessons.words)
    for id_ in (*spans, *boundaries):
        own = spans.get(id_, ())
        given = apart(lessons.words.get(id_, ()), own, boundaries.get(id_, ()))
        words[id_] = sorted([*given, *(span for span in own if span.confidence)])
    gaps = {id_: [span for span in own if not span.confidence] for id_, own in spans.items()}
    return replace(lessons, words=words, boundaries=boundaries, unbroken=gaps)
