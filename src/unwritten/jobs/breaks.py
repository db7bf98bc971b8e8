"""`breaks`: word boundaries, minor phrases and intonational phrases, from speech alone."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from unwritten.corpus import Problem, Span, Tier
from unwritten.defaults import DEFAULT_ENCODER
from unwritten.errors import InputError
from unwritten.formats.tobi import System
from unwritten.formats.writing.sheets import text_kind
from unwritten.formats.writing.tsv import table_bytes
from unwritten.jobs.aligning import check_same_features
from unwritten.jobs.break_finding import find_breaks
from unwritten.jobs.break_labels import read_break_labels
from unwritten.jobs.break_learning import learn_listener, taught_here
from unwritten.jobs.corpus_setup import open_corpus
from unwritten.jobs.hearing import Ears, shipped_listener
from unwritten.jobs.listening import choose_extractor, listen
from unwritten.jobs.results import save_files, save_tiers
from unwritten.jobs.sync import follow_corpus, open_project, register
from unwritten.jobs.teaching import teaching_corpus
from unwritten.parallel import cluster, one_thread_each
from unwritten.progress import Progress, silent
from unwritten.project import Project
from unwritten.project.cache import Cache
from unwritten.project.facts import BREAKS_TAUGHT
from unwritten.project.models import load_model, save_model
from unwritten.prosody.breaks import cut_at_phrases
from unwritten.prosody.listener import Listener
from unwritten.speech.features import Cepstra
from unwritten.speech.stretches import as_tier

METHODS = ("adapted", "encoder", "blstm")
PHRASES = "phrases.tsv"
WIDTH, WIDEST = 96, 2048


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
            new = (width or WIDTH) if method == "blstm" else None
            listener = learn_listener(school, tier, listener, new, classes, seed, device, progress)
        if cut and not listener.graded:
            raise InputError(f"--cut needs levels, and the model in {model} has none.")
        listener = replace(listener, graded=listener.graded and classes == 3)
        adapted = method == "adapted" and not learn_from
        found = as_tier(find_breaks(ears, listener, adapted, seed, jobs, device, progress))
        settings = {"features": listener.features, "classes": classes, "labels": system}
        files = {PHRASES: _phrases(ears, found, problems)} if cut else {}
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
                    taught_here(ears.heard.corpus, school.heard.corpus, tier) if learn_from else []
                )
                project.set_fact(BREAKS_TAUGHT, own)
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


def _phrases(ears: Ears, found: Tier, problems: list[Problem]) -> bytes:
    """A corpus table. An utterance with any text stays whole, since that belongs to all of it."""
    corpus = ears.heard.corpus
    recordings = {r.id: r for r in corpus.recordings if not (r.excluded or r.channel)}
    message = f"left out of {PHRASES}, which cannot name its exclusions or its channel"
    problems += (Problem(r.id, message) for r in corpus.recordings if r.id not in recordings)
    languages = sorted({tag for u in corpus.utterances for tag in u.translations})
    rows = []
    for whole in (u for u in corpus.utterances if u.id in found and u.recording in recordings):
        speech: list[Span] = [span for _, span in ears.speech[whole.id]]
        written = whole.transcription or whole.translations
        for u in [whole] if written else cut_at_phrases(whole, found[whole.id], speech):
            audio = str(recordings[u.recording or ""].path)
            texts = u.transcription, *map(u.translations.get, languages)
            rows.append((u.id, audio, u.start, u.end, u.speaker, *texts))
    header = ["id", "audio", "start", "end", "speaker", "transcription"]
    return table_bytes([*header, *map(text_kind, languages)], rows)
