"""`breaks`: word boundaries, minor phrases and intonational phrases, from speech alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

from unwritten.corpus import Corpus, Problem, Span, Tier, Utterance
from unwritten.defaults import DEFAULT_ENCODER
from unwritten.errors import InputError
from unwritten.formats.tobi import System
from unwritten.formats.writing.tsv import table_bytes
from unwritten.jobs.aligning import check_same_features
from unwritten.jobs.break_labels import read_break_labels
from unwritten.jobs.corpus_setup import open_corpus
from unwritten.jobs.hearing import Ears, in_batches, shipped_listener
from unwritten.jobs.listening import choose_extractor, listen
from unwritten.jobs.results import save_files, save_tiers
from unwritten.jobs.sync import follow_corpus, open_project, register
from unwritten.jobs.teaching import teaching_corpus
from unwritten.parallel import cluster, one_thread_each, spread
from unwritten.progress import Progress, silent
from unwritten.project import Project
from unwritten.project.cache import Cache
from unwritten.project.models import load_model, save_model
from unwritten.prosody.breaks import SHORTEST_WORD, cut_at_phrases, mark_breaks
from unwritten.prosody.learning import learn_breaks
from unwritten.prosody.listener import Listener
from unwritten.prosody.marks import peaks
from unwritten.speech.encoder import torch_device
from unwritten.speech.features import Cepstra
from unwritten.speech.projection import Projection
from unwritten.speech.stretches import Stretch, Stretches, as_tier
from unwritten.words import votes
from unwritten.words.finder import leaned, strongest

METHODS = ("adapted", "encoder", "blstm")
PHRASES = "phrases.tsv"
LEAST_LABELS, WIDEST = 20, 2048

_SECONDS_AT_ONCE, _SECONDS_ADAPTED_AT_ONCE, _LEAST_SECONDS_TO_ADAPT = 900, 16_000, 60
# A break that is doubtful is still worth marking, since a wrong one is quick to delete.
_SURPLUS = 1.15
_INVENTORIES, _WIDTH, _SURE_PEAK = votes.INVENTORIES[:4], 96, 0.25


@dataclass(frozen=True, slots=True)
class Broken:
    """What a run found. The tier `breaks` is in the project at `work`."""

    work: Path
    counts: dict[str, int]
    """By label."""
    phrases: Path | None
    """The corpus table that `cut` asked for."""
    labels: System | None
    """How the marks in `learn_from` were read."""
    problems: tuple[Problem, ...]


def breaks(
    corpus: Path | str,
    work: Path | str,
    *,
    method: str = METHODS[0],
    classes: int = 3,
    learn_from: Path | str | None = None,
    breaks_tier: str | None = None,
    labels: System | None = None,
    width: int | None = None,
    model: Path | str | None = None,
    cut: bool = False,
    channel: int | None = None,
    features: Literal["encoder", "mfcc"] = "encoder",
    encoder: str = DEFAULT_ENCODER,
    seed: int = 0,
    jobs: int | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Broken:
    """Writes the tier `breaks`: a point after each word, labelled with its level from 1 to 3.

    With 2 `classes` every label is `break`. `learn_from` has ToBI or J_ToBI labels to train on,
    and `model` is a project that was trained so. `cut` writes a corpus table of intonational
    phrases. Raises `InputError` on bad input.
    """
    _check_options(method, classes, learn_from, width, model, cut)
    given = open_corpus(Path(corpus), Path(work), channel=channel)
    teacher = teaching_corpus(Path(learn_from), Path(work), given, channel) if learn_from else None
    with cluster(scheduler, progress), Project(work, create=True) as project, one_thread_each():
        follow_corpus(project, given)
        listener, system, problems = None, None, list[Problem]()
        if model is not None:
            with open_project(model) as other:
                listener = load_model(other, "breaks", Listener)
            method = "encoder" if listener.sound else "blstm"
        extractor = choose_extractor("mfcc" if method == "blstm" else features, encoder, device)
        if listener and listener.sound:
            check_same_features(listener.features, extractor)
        listener = listener or shipped_listener(extractor)
        hear = partial(listen, store=Cache(project.folder), jobs=jobs, progress=progress)
        ears = Ears(hear(given, extractors=[extractor, Cepstra()]), extractor)
        if learn_from:
            school = (
                Ears(hear(teacher, extractors=[extractor, Cepstra()]), extractor)
                if teacher
                else ears
            )
            tier, system, problems = read_break_labels(
                Path(learn_from), school.heard.corpus, breaks_tier, labels
            )
            new = (width or _WIDTH) if method == "blstm" else None
            listener = _learn(school, tier, listener, new, classes, seed, device, progress)
        if cut and not listener.graded:
            raise InputError(f"--cut needs levels, and the model in {model} has none.")
        listener = replace(listener, graded=listener.graded and classes == 3)
        adapted = method == "adapted" and not learn_from
        found = as_tier(find_breaks(ears, listener, adapted, seed, jobs, device, progress))
        settings = {"features": listener.features, "classes": classes, "labels": system}
        files = {PHRASES: _phrases(ears, found)} if cut else {}
        with project.transaction():
            register(project, ears.heard.corpus)
            speech, stored = as_tier(ears.heard.speech_stretches()), project.machine_tier("speech")
            # Saving the same again would mark all that was made from it as out of date.
            if any(stored.get(id_) != spans for id_, spans in speech.items()):
                save_tiers(
                    project, given, {"speech": speech}, method="silero", settings={}, seed=seed
                )
            save_tiers(
                project, given, {"breaks": found}, method=method, settings=settings, seed=seed
            )
            if learn_from:
                save_model(project, "breaks", listener)
            if model is None:
                own = (
                    _taught_here(ears.heard.corpus, school.heard.corpus, tier) if learn_from else []
                )
                project.set_fact("breaks learned from", own)
            save_files(project, files)
    counts = Counter(point.label for points in found.values() for point in points)
    return Broken(
        Path(work),
        dict(sorted(counts.items())),
        Path(work, PHRASES) if cut else None,
        system,
        (*ears.heard.corpus.problems, *problems),
    )


def _check_options(
    method: str, classes: int, learn_from: object, width: int | None, model: object, cut: bool
) -> None:
    faults = {
        f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.": method not in METHODS,
        f"--classes is {classes}. Give 2 or 3.": classes not in (2, 3),
        "--cut needs levels. Leave out --classes 2.": cut and classes == 2,
        "--model applies what was learned before. Leave out --learn-from.": model and learn_from,
        "--width is that of a new network. Give --method blstm and --learn-from too.": (
            width is not None and not (learn_from and method == "blstm")
        ),
        f"--width is {width}. Give 1 to {WIDEST}.": width is not None and not 0 < width <= WIDEST,
    }
    if message := next((message for message, holds in faults.items() if holds), None):
        raise InputError(message)


def _learn(
    school: Ears,
    labels: Tier,
    shipped: Listener,
    width: int | None,
    classes: int,
    seed: int,
    device: str,
    progress: Progress,
) -> Listener:
    """A new network of `width`, or with None the shipped one taken further."""
    utterances = [
        u for u in school.heard.corpus.utterances if labels.get(u.id) and not u.overlapped
    ]
    if (count := sum(len(labels[u.id]) for u in utterances)) < LEAST_LABELS:
        raise InputError(
            f"--learn-from has {count} breaks in speech by one person at a time, and training "
            f"takes {LEAST_LABELS} at the least; some thousands do well. Label more."
        )
    speech = Stretches.joined(
        [
            school.frames(some, shipped.sound, shipped.cepstra)
            for some in in_batches(utterances, 1800)
        ]
    )
    if classes == 2:
        labels = {id_: [point._replace(label="1") for point in own] for id_, own in labels.items()}
    advance = progress("Learning breaks", 1)
    weights = learn_breaks(
        speech, labels, width or shipped.weights, seed, torch_device(device), advance
    )
    return replace(
        shipped, weights=weights, phones=(), articulations=(), least=_SURE_PEAK, graded=classes == 3
    )


def _taught_here(corpus: Corpus, school: Corpus, labels: Tier) -> list[str]:
    """The utterances of `corpus` that hold a labelled break."""
    sounds = {r.id: r.fingerprint for r in school.recordings}
    times: dict[str | None, list[float]] = {}
    for u in school.utterances:
        times.setdefault(sounds[u.recording or ""], []).extend(p.end for p in labels.get(u.id, ()))
    own = {r.id: times.get(r.fingerprint, []) for r in corpus.recordings}
    return [
        u.id
        for u in corpus.utterances
        if any(u.start < time <= (u.end or 0) for time in own[u.recording or ""])
    ]


def find_breaks(
    ears: Ears,
    listener: Listener,
    adapted: bool,
    seed: int,
    jobs: int | None,
    device: str,
    progress: Progress,
) -> list[Stretch]:
    spoken = [u for u in ears.heard.corpus.utterances if u.id in ears.speech]
    seconds = sum(s.duration for u in spoken if not u.overlapped for _, s in ears.speech[u.id])
    adapted = adapted and seconds >= _LEAST_SECONDS_TO_ADAPT
    batches = in_batches(spoken, _SECONDS_ADAPTED_AT_ONCE if adapted else _SECONDS_AT_ONCE)
    advance = progress("Finding breaks", len(batches))
    ears.measure_speakers(jobs)
    if not adapted:
        work = partial(_in_some, ears, listener, None, seed, 1, device)
        return list(chain.from_iterable(spread(work, batches, jobs, advance)))
    # Each of these batches is large, and keeps all cores busy by itself.
    work = partial(_in_some, ears, listener, ears.sound.fit_projection(), seed, jobs, device)
    return list(chain.from_iterable(spread(work, batches, 1, advance)))


def _in_some(
    ears: Ears,
    listener: Listener,
    projection: Projection | None,
    seed: int,
    jobs: int | None,
    device: str,
    utterances: Sequence[Utterance],
) -> list[Stretch]:
    """With a `projection`, what recurs in the utterances counts too. May run on another machine."""
    speech, heard = ears.sense(utterances, listener, projection, jobs, torch_device(device))
    curve = heard.breaks
    if projection and speech.trusted.sum() > _LEAST_SECONDS_TO_ADAPT * speech.rate / 2:
        voted = votes.sampler_votes(
            speech, heard, (), seed=seed, jobs=jobs, inventories=_INVENTORIES
        )
        trust = votes.trust_in_listener(speech)
        curve = trust * curve + (1 - trust) * leaned(votes.as_curve(speech, voted), heard)
        places = strongest(speech, curve, round(votes.word_count(speech, heard, voted) * _SURPLUS))
    else:
        places = peaks(speech, curve, listener.least, SHORTEST_WORD)
    return mark_breaks(speech, heard, curve, places, listener.graded)


def _phrases(ears: Ears, found: Tier) -> bytes:
    """A corpus table. An utterance with any text stays whole, since that belongs to all of it."""
    corpus = ears.heard.corpus
    recordings = {recording.id: recording for recording in corpus.recordings}
    languages = sorted({tag for u in corpus.utterances for tag in u.translations})
    rows = []
    for whole in (u for u in corpus.utterances if u.id in found):
        speech: list[Span] = [span for _, span in ears.speech[whole.id]]
        written = whole.transcription or whole.translations
        for u in [whole] if written else cut_at_phrases(whole, found[whole.id], speech):
            audio = str(recordings[u.recording or ""].path)
            texts = u.transcription, *map(u.translations.get, languages)
            rows.append((u.id, audio, u.start, u.end, u.speaker, *texts))
    header = ["id", "audio", "start", "end", "speaker", "transcription"]
    return table_bytes([*header, *(f"translation_{tag}" for tag in languages)], rows)
