"""`transcribe`: drafts, learned from the utterances that the user has written down."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, islice, pairwise
from math import ceil
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.alignment.readout import Aligned
from unwritten.alignment.script import Pronouncer, Script, ScriptWord
from unwritten.corpus import Problem, Tier, Utterance
from unwritten.corpus.characters import composed
from unwritten.corpus.orthography import Orthography
from unwritten.defaults import DEFAULT_ENCODER
from unwritten.errors import InputError
from unwritten.jobs import aligning
from unwritten.jobs.batches import whole
from unwritten.jobs.corpus_setup import open_corpus
from unwritten.jobs.draft_files import draft_files
from unwritten.jobs.framing import Framing
from unwritten.jobs.listening import Heard, choose_extractor
from unwritten.jobs.results import save_files, save_tiers
from unwritten.jobs.sync import follow_corpus, open_project, register
from unwritten.lexicon.candidates import Candidate, new_words
from unwritten.parallel import cluster, one_thread_each
from unwritten.progress import Progress, silent
from unwritten.project import Project
from unwritten.project.models import load_model, save_model
from unwritten.scoring.characters import ErrorRates, error_rates
from unwritten.speech.acoustics import Melody
from unwritten.speech.encoder import torch_device
from unwritten.speech.features import BASE_RATE, Cepstra, Extractor
from unwritten.speech.projection import Projection
from unwritten.speech.spectra import Frames
from unwritten.transcription.transcriber import (
    FINISHING_SHARE,
    Spoken,
    Transcriber,
    characters,
    train_transcriber,
)

LEAST_SECONDS, LEAST_SENTENCES = 60, 5

_DIMENSIONS, _MARGIN_FRAMES, _UTTERANCES_AT_ONCE, _DRAFTED_AT_ONCE = 256, 5, 500, 2500
_SHARE_HELD_OUT, _MOST_HELD_OUT = 0.1, 200


@dataclass(frozen=True, slots=True)
class Drafted:
    """What a run did. The tier `transcription` in the project at `work` has the words' times."""

    work: Path
    drafts: dict[str, str]
    """By utterance."""
    held_out: ErrorRates
    """On the user's own transcriptions, before the model had seen them."""
    candidates: tuple[Candidate, ...]
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class _Ears:
    sound: Projection
    melody: Projection


@dataclass(frozen=True)
class _Saved:
    ears: _Ears
    transcriber: Transcriber
    aligner: aligning.TrainedAligner
    orthography: Orthography
    held_out: ErrorRates


class _Run(NamedTuple):
    heard: Heard
    extractor: Extractor
    seed: int
    jobs: int | None
    device: str
    progress: Progress

    def align(
        self,
        utterances: Sequence[Utterance],
        scripts: Sequence[Script],
        using: str | aligning.TrainedAligner,
    ) -> aligning.AllAligned:
        return aligning.align_in_batches(
            self.heard,
            self.extractor,
            utterances,
            scripts,
            using,
            seed=self.seed,
            jobs=self.jobs,
            progress=self.progress,
        )


def transcribe(
    corpus: Path | str,
    work: Path | str,
    *,
    model: Path | str | None = None,
    channel: int | None = None,
    features: Literal["encoder", "mfcc"] = "encoder",
    encoder: str = DEFAULT_ENCODER,
    seed: int = 0,
    jobs: int | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Drafted:
    """Drafts each utterance that has no transcription, and lists words that the lexicon lacks.

    `model` is a project whose transcriber is applied, with no training. Raises `InputError`.
    """
    given = open_corpus(Path(corpus), Path(work), channel=channel)
    with cluster(scheduler, progress), Project(work, create=True) as project, one_thread_each():
        follow_corpus(project, given)
        if model is None:
            aligning.transcribed_part(given, project)
        extractor, saved = choose_extractor(features, encoder, device), None
        if model is not None:
            with open_project(model) as other:
                saved = load_model(other, "transcribe", _Saved)
            aligning.check_same_features(saved.aligner.features, extractor)
        kinds: list[Extractor] = [extractor, Cepstra(), Melody()]
        heard, uncorrected = aligning.listen_as_corrected(
            project, given, kinds, jobs=jobs, progress=progress
        )
        run = _Run(heard, extractor, seed, jobs, device, progress)
        if saved is None:
            aligning.check_enough_transcribed(heard, LEAST_SECONDS)
        reader = Pronouncer(saved.orthography if saved else given.orthography)
        aligned: list[Aligned] = []
        if written := aligning.transcribed(heard):
            scripts = [reader.script(u.transcription or "") for u in written]
            trained, aligned, sample = run.align(
                written, scripts, saved.aligner if saved else "shared"
            )
            saved = saved or _learn(run, trained, sample)
        assert saved is not None
        tier = _draft(run, saved, [u for u in heard.corpus.utterances if not u.transcription])
        typed = {one.utterance.id: [w.span for w in one.words if w.phones] for one in aligned}
        candidates = new_words(typed, tier, given.known_words, saved.orthography)
        drafts = {id_: " ".join(span.label for span in spans) for id_, spans in tier.items()}
        files = draft_files(heard.corpus, tier, drafts, candidates, jobs)
        settings = {
            "features": extractor.name,
            "projection": saved.ears.sound.version,
            "held-out character error": round(saved.held_out.characters, 1),
        }
        with project.transaction():
            register(project, uncorrected)
            save_tiers(
                project, given, {"transcription": tier}, method="ctc", settings=settings, seed=seed
            )
            save_model(project, "transcribe", saved)
            save_files(project, files)
    return Drafted(Path(work), drafts, saved.held_out, tuple(candidates), heard.corpus.problems)


def _frames(
    run: _Run, ears: _Ears, utterances: Sequence[Utterance]
) -> Iterator[tuple[Frames, NDArray[np.float64]]]:
    """For each utterance, the frames from its first speech to its last, and their times."""
    sound, melody = Framing(run.heard, run.extractor, run.jobs), Framing(run.heard, Melody())
    for first in range(0, len(utterances), _UTTERANCES_AT_ONCE):
        stretches = whole(utterances[first : first + _UTTERANCES_AT_ONCE])
        speech = sound.frames(stretches, ears.sound, BASE_RATE)
        both = np.hstack([speech.frames, melody.frames(stretches, ears.melody, BASE_RATE).frames])
        for number in range(len(speech)):
            rows = speech.rows(number)
            spoken = np.flatnonzero(speech.in_speech[rows])
            kept = (
                slice(max(0, spoken[0] - _MARGIN_FRAMES), spoken[-1] + _MARGIN_FRAMES + 1)
                if len(spoken)
                else slice(0)
            )
            yield both[rows][kept].copy(), speech.times[rows][kept]


def _learn(
    run: _Run, aligner: aligning.TrainedAligner, sample: Sequence[tuple[Aligned, bool]]
) -> _Saved:
    """Trains without some sentences, measures the error on those, and then finishes on all."""
    spelling, framing = run.heard.corpus.orthography, Framing(run.heard, run.extractor, run.jobs)
    sound = framing.fit_projection(_DIMENSIONS)
    utterances = [one.utterance for one, _ in sample]
    some = whole(utterances[:_UTTERANCES_AT_ONCE])
    spread = framing.frames(some, sound, BASE_RATE).frames.std()
    ears = _Ears(
        replace(sound, components=sound.components / spread),
        Framing(run.heard, Melody()).standardisation(),
    )
    spoken: list[Spoken] = []
    useful: list[bool] = []
    for (one, fit), (block, times) in zip(sample, _frames(run, ears, utterances), strict=True):
        words = [word.span for word in one.words if word.phones]
        if words and len(block) and not one.utterance.overlapped:
            texts = [
                composed(w.label if spelling.case_sensitive else w.label.lower()) for w in words
            ]
            starts = np.searchsorted(times, [(a.end + b.start) / 2 for a, b in pairwise(words)])
            spoken += Spoken(block, texts, starts.tolist()).pieces()
            useful += [fit] * (len(spoken) - len(useful))
    sentences = sorted({tuple(one.words) for one in spoken})
    if len(sentences) < LEAST_SENTENCES:
        raise InputError(
            f"{run.heard.corpus.path} has {len(sentences)} different transcribed sentences, and "
            f"training takes {LEAST_SENTENCES} at the least; 200 do well. Transcribe more."
        )
    count = min(_MOST_HELD_OUT, ceil(_SHARE_HELD_OUT * len(sentences)))
    withheld = {
        sentences[n] for n in np.random.default_rng(run.seed).permutation(len(sentences))[:count]
    }
    testing = [one for one in spoken if tuple(one.words) in withheld]
    everything = list(compress(spoken, useful))
    advance = run.progress("Learning to transcribe", 1 + FINISHING_SHARE)
    training = partial(
        train_transcriber, seed=run.seed, jobs=run.jobs, device=torch_device(run.device)
    )
    first = training(
        [one for one in everything if tuple(one.words) not in withheld],
        characters(everything),
        advance=advance,
    )
    drafts = first.draft([one.frames for one in testing], jobs=run.jobs, device=run.device)
    pairs = (
        (" ".join(w.text for w in draft), " ".join(one.words))
        for draft, one in zip(drafts, testing, strict=True)
    )
    final = training(everything, first, advance=lambda amount: advance(FINISHING_SHARE * amount))
    return _Saved(ears, final, aligner, spelling, error_rates(pairs, spelling))


def _draft(run: _Run, saved: _Saved, utterances: Sequence[Utterance]) -> Tier:
    """The network finds the words, and the aligner their times."""
    frames = (block for block, _ in _frames(run, saved.ears, utterances))
    advance, drafts = run.progress("Drafting", len(utterances)), []
    while some := list(islice(frames, _DRAFTED_AT_ONCE)):
        drafts += saved.transcriber.draft(some, jobs=run.jobs, device=run.device, advance=advance)
    if not (found := [(u, draft) for u, draft in zip(utterances, drafts, strict=True) if draft]):
        return {}
    reader = Pronouncer(saved.orthography)
    scripts = [tuple(ScriptWord(w.text, reader.plain(w.text)) for w in draft) for _, draft in found]
    aligned = run.align([utterance for utterance, _ in found], scripts, saved.aligner).aligned
    return {
        utterance.id: [
            timed.span._replace(confidence=word.confidence)
            for timed, word in zip(one.words, draft, strict=True)
        ]
        for (utterance, draft), one in zip(found, aligned, strict=True)
    }
