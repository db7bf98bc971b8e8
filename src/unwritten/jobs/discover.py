"""`discover`: sounds, words and a glossed lexicon from audio, and translations where present."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from unwritten.corpus import Corpus, Entry, Problem
from unwritten.defaults import DEFAULT_ENCODER, DEFAULT_UNITS, DEFAULT_WHISPER
from unwritten.errors import InputError
from unwritten.jobs.aligning import check_same_features
from unwritten.jobs.corpus_setup import open_corpus
from unwritten.jobs.discovered import assemble, save_found, save_lexicon
from unwritten.jobs.discoverer import UNIT_METHODS, Discoverer
from unwritten.jobs.discovering import Run
from unwritten.jobs.hearing import Ears
from unwritten.jobs.lessons import Taught, read_lessons, with_corrections
from unwritten.jobs.listening import choose_extractor, listen
from unwritten.jobs.oral_translations import check_languages, with_drafts
from unwritten.jobs.report import write_report
from unwritten.jobs.sync import follow_corpus, open_project, register
from unwritten.jobs.teaching import teaching_corpus
from unwritten.parallel import cluster, one_thread_each
from unwritten.progress import Progress, silent
from unwritten.project import Project
from unwritten.project.cache import Cache
from unwritten.project.facts import DISCOVER_OPTIONS, UNIT_DESCRIPTIONS, WORDS_TAUGHT
from unwritten.project.models import load_model, save_model
from unwritten.settings import choose
from unwritten.speech.features import Cepstra, Extractor, Perceptual
from unwritten.speech.stretches import Stretch, as_tier
from unwritten.units.spans import check_count
from unwritten.words import segmenters
from unwritten.words.lessons import Lessons

METHODS = ("ensemble", "utd", *segmenters.METHODS)
LEAST_SPEECH_SECONDS = 30

_SPEECH_SECONDS_A_UNIT = 0.5


@dataclass(frozen=True, slots=True)
class Discovery:
    """What a run found. The tiers and the lexicon are in the project at `work`."""

    work: Path
    report: Path
    recordings: int
    encoded: int
    """How many of the recordings were not in the cache."""
    utterances: int
    seconds: float
    speech_seconds: float
    speakers: tuple[str, ...]
    """The named ones."""
    units: int
    words: int
    lexicon: tuple[Entry, ...]
    languages: tuple[str, ...]
    problems: tuple[Problem, ...]


def discover(
    corpus: Path | str,
    work: Path | str,
    *,
    method: str | segmenters.Method = METHODS[0],
    units: int = DEFAULT_UNITS,
    unit_method: str = UNIT_METHODS[0],
    learn_from: Path | str | None = None,
    model: Path | str | None = None,
    translation: str | Sequence[str] | None = None,
    draft_translations: bool = False,
    whisper: str = DEFAULT_WHISPER,
    channel: int | None = None,
    features: Literal["encoder", "mfcc"] = "encoder",
    encoder: str = DEFAULT_ENCODER,
    seed: int = 0,
    jobs: int | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    audio: bool = True,
    anonymous: bool = False,
    progress: Progress = silent,
) -> Discovery:
    """Writes the tiers `speech`, `units`, `words` and `glosses`, a lexicon and a report to `work`.

    `translation` names the languages to gloss in; the default is all. Transcriptions are looked at
    only in `learn_from`. `model` is a project whose models are applied, with no training. `audio`
    and `anonymous` are the report's. Raises `InputError` on bad input.
    """
    _check_options(method, unit_method, learn_from, model)
    check_count(units)
    given = open_corpus(Path(corpus), Path(work), channel=channel)
    translated = check_languages(given, translation, draft_translations)
    segmenter = None if method in METHODS[:2] else choose(segmenters.METHODS, method)
    if segmenter:
        segmenter.check_translated(translated)
    teacher = teaching_corpus(Path(learn_from), Path(work), given, channel) if learn_from else None
    named = segmenter.name if segmenter else str(method)
    with cluster(scheduler, progress), Project(work, create=True) as project, one_thread_each():
        follow_corpus(project, given)
        extractor, trained = choose_extractor(features, encoder, device), None
        if model is not None:
            trained = _load(Path(model), project, extractor)
        kinds: list[Extractor] = [extractor, Cepstra(), *[Perceptual()] * (method == "utd")]
        heard = listen(given, Cache(project.folder), kinds, jobs=jobs, progress=progress)
        stretches = heard.speech_stretches()
        if trained is None:
            _check_enough(heard.corpus, stretches, units)
        drafter = whisper if draft_translations else None
        utterances, languages, problems = with_drafts(
            project, heard.corpus, translation, drafter, device, progress
        )
        if segmenter:
            segmenter.check_translated(bool(languages))
        taught = Taught(heard, Lessons(), [])
        if learn_from:
            taught = read_lessons(Path(learn_from), heard, teacher, kinds, jobs, progress)
        run = Run(Ears(taught.heard, extractor), seed, jobs, device, progress)
        added = taught.heard.corpus.utterances[len(utterances) :]
        spoken = [
            replace(u, transcription=None) for u in (*utterances, *added) if u.id in run.ears.speech
        ]
        if trained:
            found, descriptions = run.apply(trained, spoken), trained.descriptions
        else:
            lessons = with_corrections(taught.lessons, project, heard.corpus)
            found, descriptions, trained = run.learn(
                spoken,
                segmenter or method,
                unit_method,
                units,
                languages,
                lessons,
                taught.lessons.words,
            )
        advance = progress("Making the lexicon and the report", 2)
        parts = project, heard.corpus, found, utterances, languages, descriptions, trained, jobs
        made = assemble(*parts)
        source_of = {"features": extractor.name, "trained here": model is None}
        if trained:
            source_of |= {"projection": trained.projection.version}
            unit_method, units = trained.units.method, trained.units.count
        word_settings = source_of | (asdict(segmenter) if segmenter else {})
        made_by: dict[str, tuple[str, Mapping[str, object]]] = {
            "speech": ("silero", {}),
            "units": (unit_method, source_of | {"units": units}),
            "words": (named, word_settings | {"learned from": len(taught.lessons.words)}),
            "glosses": ("word-alignment", {"translation": languages}),
        }
        options = {
            "method": named,
            "units": units,
            "unit_method": unit_method,
            "learn_from": learn_from and Path(learn_from).resolve(),
            "translation": translation,
            "channel": channel,
            "features": features,
            "encoder": Path(encoder).resolve() if Path(encoder).is_dir() else encoder,
            "seed": seed,
            "audio": audio,
            "anonymous": anonymous,
        }
        with project.transaction():
            while not made.claim_ids(project):
                made = assemble(*parts)
            tiers, entries, ids, _ = made
            register(project, heard.corpus)
            save_found(project, heard.corpus, {"speech": as_tier(stretches)} | tiers, made_by, seed)
            save_lexicon(project, entries, tiers["words"])
            project.set_fact(UNIT_DESCRIPTIONS, descriptions)
            if trained:
                save_model(project, "discover", replace(trained, ids=ids))
            else:
                project.remove_model("discover")
            if model is None:
                project.set_fact(DISCOVER_OPTIONS, options)
                project.set_fact(WORDS_TAUGHT, sorted(taught.lessons.words.keys() & tiers["words"]))
        advance(1)
        sounds = len({span.label for spans in tiers["units"].values() for span in spans})
        words = sum(map(len, tiers["words"].values()))
        del tiers, found, parts, made
        report = write_report(project, audio=audio, anonymous=anonymous, jobs=jobs)
        advance(1)
        return Discovery(
            project.folder,
            report,
            len(heard.corpus.recordings),
            heard.encoded,
            len(heard.corpus.utterances),
            sum(recording.duration or 0 for recording in heard.corpus.recordings),
            sum(span.duration for _, span in stretches),
            tuple(sorted({u.speaker for u in heard.corpus.utterances if u.speaker})),
            sounds,
            words,
            project.lexicon(),
            tuple(languages),
            (*heard.corpus.problems, *problems, *taught.problems),
        )


def _check_options(
    method: str | segmenters.Method, unit_method: str, learn_from: object, model: object
) -> None:
    for name, known in ((method, METHODS), (unit_method, UNIT_METHODS)):
        if isinstance(name, str) and name not in known:
            raise InputError(f"There is no method {name!r}. Choose from: {', '.join(known)}.")
    if learn_from and model:
        raise InputError("--model applies what was learned before. Leave out --learn-from.")
    if (learn_from or model) and method != METHODS[0]:
        raise InputError(f"--learn-from and --model are for --method {METHODS[0]} alone.")


def _load(model: Path, project: Project, extractor: Extractor) -> Discoverer:
    """Another project's word ids mean nothing in this one."""
    with open_project(model) as other:
        trained, same = load_model(other, "discover", Discoverer), other.uuid == project.uuid
    check_same_features(trained.features, extractor)
    return trained if same else replace(trained, ids=[])


def _check_enough(corpus: Corpus, stretches: Sequence[Stretch], units: int) -> None:
    seconds = sum(span.duration for utterance, span in stretches if not utterance.overlapped)
    needed = max(LEAST_SPEECH_SECONDS, units * _SPEECH_SECONDS_A_UNIT)
    if seconds < needed:
        raise InputError(
            f"{corpus.path} has {seconds:.0f} s of speech by one person at a time, which is too "
            f"little to learn {units} units from. Add recordings: {needed:.0f} s is the least, "
            "and a useful lexicon takes 20 minutes or more."
            + "".join(f"\n  {problem}" for problem in corpus.problems)
        )
