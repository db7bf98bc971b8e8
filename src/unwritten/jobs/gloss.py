"""`gloss`: where translation words are spoken, and keywords for speech that nobody translated."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from math import inf
from pathlib import Path
from typing import Literal

import numpy as np

from unwritten.corpus import Problem, Span, Tier, Utterance
from unwritten.defaults import DEFAULT_ENCODER, DEFAULT_PRECISION, DEFAULT_WHISPER
from unwritten.errors import InputError
from unwritten.formats.writing.tsv import table_bytes
from unwritten.jobs.batches import dealt
from unwritten.jobs.corpus_setup import open_corpus
from unwritten.jobs.exclusions import KEYWORDS, TRANSLATION_SPANS
from unwritten.jobs.framing import Framing
from unwritten.jobs.listening import Heard, choose_extractor, listen
from unwritten.jobs.oral_translations import check_languages, with_drafts
from unwritten.jobs.results import save_files, save_tiers
from unwritten.jobs.sync import follow_corpus, register
from unwritten.lexicon.links import translation_words
from unwritten.parallel import cluster, one_thread_each
from unwritten.progress import Progress, silent
from unwritten.project import Project
from unwritten.project.cache import Cache
from unwritten.settings import choose
from unwritten.speech.encoder import Encoder
from unwritten.speech.features import BASE_RATE, Extractor, Perceptual
from unwritten.speech.stretches import Stretches
from unwritten.terms.glossers import METHODS, Glosser
from unwritten.terms.keywords import Trial, learn_glossing
from unwritten.terms.task import Places, Portable, Task

LEAST_SENTENCES, MOST_WORDS = 20, 100
CURVE = "keyword-precision.tsv"
SECONDS_AT_ONCE = 9000
"""About so much speech is held in memory, and so learned from."""


@dataclass(frozen=True, slots=True)
class Expectation:
    """How keywords at the threshold fared on translated utterances that were held out."""

    utterances: int
    keywords: int
    precision: float | None
    recall: float
    """Both in percent."""
    threshold: float | None
    """The least confidence that is kept; None where the precision asked for is out of reach."""


@dataclass(frozen=True, slots=True)
class Glosses:
    """For one language. The tiers are by utterance, as the project has them."""

    spans: Tier
    keywords: Tier
    expected: Expectation
    stop_words: tuple[str, ...]
    """So common that they are never keywords."""


@dataclass(frozen=True, slots=True)
class Glossed:
    work: Path
    languages: Mapping[str, Glosses]
    problems: tuple[Problem, ...]


def gloss(
    corpus: Path | str,
    work: Path | str,
    *,
    method: str | Glosser = "votes",
    precision: float = DEFAULT_PRECISION,
    translation: str | Sequence[str] | None = None,
    draft_translations: bool = False,
    whisper: str = DEFAULT_WHISPER,
    channel: int | None = None,
    features: Literal["encoder", "mfcc", "plp"] | None = None,
    encoder: str = DEFAULT_ENCODER,
    seed: int = 0,
    jobs: int | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Glossed:
    """Writes the tiers `translation-spans` and `keywords`, from audio and translations alone.

    Keeps as many keywords as `precision` allows, which is from 0 to 1. `translation` is by default
    the most used language; the tiers of a second end in its tag. Raises `InputError`.
    """
    chosen = choose(METHODS, method)
    if not 0 <= precision < 1:
        raise InputError(f"--precision is {precision:g}. Give a share from 0 to below 1, like 0.6.")
    given = open_corpus(Path(corpus), Path(work), channel=channel)
    _check_translated(given.path, check_languages(given, translation, draft_translations))
    with cluster(scheduler, progress), Project(work, create=True) as project, one_thread_each():
        follow_corpus(project, given)
        kind = features or chosen.features
        extractor = Perceptual() if kind == "plp" else choose_extractor(kind, encoder, device)
        heard = listen(given, Cache(project.folder), [extractor], jobs=jobs, progress=progress)
        model = whisper if draft_translations else None
        utterances, tags, problems = with_drafts(
            project, heard.corpus, translation, model, device, progress
        )
        _check_translated(given.path, bool(tags))
        speech = _Speech(heard, extractor, jobs)
        languages, tiers, curves = {}, dict[str, Tier](), {}
        for number, tag in enumerate(tags if translation else tags[:1]):
            words = _words(utterances, heard, tag, problems)
            _check_enough(given.path, utterances, words, tag)
            found, curves[tag] = _gloss(speech, words, chosen, precision, seed, jobs, progress, tag)
            languages[tag] = found
            ending = f"-{tag}" if number else ""
            tiers |= {TRANSLATION_SPANS + ending: found.spans, KEYWORDS + ending: found.keywords}
        settings = asdict(chosen) | {
            "features": extractor.name,
            "translation": list(languages),
            "precision": precision,
        }
        with project.transaction():
            register(project, heard.corpus)
            save_tiers(project, given, tiers, method=chosen.name, settings=settings, seed=seed)
            save_files(project, {CURVE: _curve_table(curves)})
    return Glossed(Path(work), languages, (*heard.corpus.problems, *problems))


def _check_translated(path: Path, translated: bool) -> None:
    if not translated:
        raise InputError(
            f"{path} has no written translations to learn from. Add some, or for spoken ones give "
            "--draft-translations."
        )


def _check_enough(
    path: Path, utterances: Sequence[Utterance], words: Mapping[str, list[str]], tag: str
) -> None:
    sentences = {tuple(words[u.id]) for u in utterances if words.get(u.id) and not u.overlapped}
    if len(sentences) < LEAST_SENTENCES:
        raise InputError(
            f"{path} has {len(sentences)} different sentences translated into {tag}, of up to "
            f"{MOST_WORDS} words, and learning takes {LEAST_SENTENCES} at the least; 20 minutes "
            "begin to help."
        )


def _words(
    utterances: Sequence[Utterance], heard: Heard, tag: str, problems: list[Problem]
) -> dict[str, list[str]]:
    """For each utterance that has speech."""
    words = {}
    for u in utterances:
        words[u.id] = translation_words(u.translations.get(tag, ""))
        if len(words[u.id]) > MOST_WORDS:
            message = (
                f"a translation of over {MOST_WORDS} words is not used. Give its sentences times"
            )
            problems.append(Problem(u.recording or "", message, u.id))
            words[u.id] = []
    return {id_: words[id_] for id_ in heard.spoken}


class _Speech:
    def __init__(self, heard: Heard, extractor: Extractor, jobs: int | None) -> None:
        self.heard, self._framing = heard, Framing(heard, extractor, jobs)
        fitted = isinstance(extractor, Encoder)
        fit = self._framing.fit_projection if fitted else self._framing.cepstra_for_matching
        self._projection = cache(fit)

    def of(self, ids: Sequence[str]) -> Stretches:
        stretches = [stretch for id_ in ids for stretch in self.heard.spoken[id_]]
        return self._framing.frames(stretches, self._projection(), BASE_RATE).by_utterance()


def _gloss(
    speech: _Speech,
    words: Mapping[str, list[str]],
    method: Glosser,
    precision: float,
    seed: int,
    jobs: int | None,
    progress: Progress,
    tag: str,
) -> tuple[Glosses, Trial]:
    """Learns on the first batch, which has as much of the translated speech as it can hold."""
    ids, spoken, everything = list(words), speech.heard.spoken, list(words.values())
    seconds = list(map(speech.heard.seconds_spoken, ids))
    teaches = [bool(words[id_]) and not spoken[id_][0].utterance.overlapped for id_ in ids]
    batches = dealt(seconds, SECONDS_AT_ONCE if method.portable else inf, seed, teaches)
    advance = progress(f"Finding translation words ({tag})", 1 + len(batches))
    glossing, spans, keywords = None, dict[str, Sequence[Span]](), dict[str, Sequence[Span]]()
    for batch in batches:
        part = speech.of([ids[n] for n in batch])
        task = Task(part, [words[u.id] for u, _ in part.stretches], seed, jobs, everything)
        if glossing is None:
            glossing = learn_glossing(task, method.listen(task), advance)
            stop_words = tuple(task.vocabulary[word] for word in glossing.stop_words)
            placed, found = glossing.learned.spans(), glossing.learned.keywords(~task.translated)
        else:
            assert isinstance(glossing.learned, Portable)
            placed, found = glossing.learned.apply(task)
        spans |= _tier(task, placed)
        keywords |= _tier(task, glossing.keywords(task, found, precision))
        del part, task  # Or two more batches' frames would be held at once.
        advance(1)
    assert glossing is not None
    expected = _expectation(glossing.trial, glossing.trial.threshold(precision))
    spans, keywords = ({id_: t[id_] for id_ in ids if id_ in t} for t in (spans, keywords))
    return Glosses(spans, keywords, expected, stop_words), glossing.trial


def _tier(task: Task, places: Places) -> Tier:
    speech, tier = task.speech, defaultdict[str, list[Span]](list)
    for word, first, last, evidence in zip(
        *places.take(np.argsort(places.first, kind="stable")), strict=True
    ):
        span = speech.span(first, last, task.vocabulary[word], round(float(evidence[0]), 4))
        tier[speech.stretches[speech.owner[first]].utterance.id].append(span)
    return dict(tier)


def _expectation(trial: Trial, least: float) -> Expectation:
    right = trial.right[trial.chances >= least]
    return Expectation(
        trial.utterances,
        len(right),
        round(100 * float(right.mean()), 1) if len(right) else None,
        round(100 * int(right.sum()) / max(1, trial.words), 1),
        round(least, 4) if len(right) else None,
    )


def _curve_table(trials: Mapping[str, Trial]) -> bytes:
    rows = (
        (tag, goal / 10, e.threshold, e.keywords, e.precision, e.recall)
        for tag, trial in trials.items()
        for goal in range(9, -1, -1)
        if (e := _expectation(trial, trial.threshold(goal / 10))).keywords
    )
    return table_bytes(("language", "asked", "confidence", "keywords", "precision", "recall"), rows)
