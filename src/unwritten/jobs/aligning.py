"""Training and applying an aligner on a corpus, which several commands need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from unwritten.alignment.aligner import Aligner, Path
from unwritten.alignment.readout import Aligned, read_paths
from unwritten.alignment.script import Script
from unwritten.alignment.training import RECIPES, AcousticModel, fit_to_learn_from, train
from unwritten.corpus import Corpus, Utterance
from unwritten.errors import InputError
from unwritten.jobs.batches import dealt, lengths, whole
from unwritten.jobs.corrected import recordings_transcribed_in_review, with_corrected_text
from unwritten.jobs.framing import Framing
from unwritten.jobs.listening import Heard, listen
from unwritten.progress import Progress
from unwritten.project import Project
from unwritten.project.cache import Cache
from unwritten.speech.features import Cepstra, Extractor
from unwritten.speech.projection import Projection
from unwritten.speech.spectra import MEL_RATE
from unwritten.speech.stretches import Stretches

LEAST_TRANSCRIBED_SECONDS = 30
SECONDS_AT_ONCE = 5 * 3600
"""About so much audio is held in memory, and so learned from."""


@dataclass(frozen=True)
class TrainedAligner:
    method: str
    features: str
    """The name of the extractor that it was trained on."""
    projection: Projection
    acoustic: AcousticModel


@dataclass(frozen=True)
class Alignment:
    trained: TrainedAligner
    aligner: Aligner
    paths: list[Path]
    cepstra: Stretches

    def read(self) -> list[Aligned]:
        refine = RECIPES[self.trained.method].refined
        return read_paths(
            self.aligner, self.trained.acoustic, self.paths, self.cepstra if refine else None
        )


class AllAligned(NamedTuple):
    trained: TrainedAligner
    aligned: list[Aligned]
    sample: list[tuple[Aligned, bool]]
    """Those that it was just trained on, and whether each fits well enough to learn from."""


def transcribed_part(corpus: Corpus, project: Project) -> Corpus:
    """The recordings with any transcription, also from review. Raises `InputError` if none has."""
    ids = {utterance.recording for utterance in corpus.utterances if utterance.transcription}
    ids.update(recordings_transcribed_in_review(project, corpus))
    if not ids - {None}:
        raise InputError(
            f"{corpus.path} has no transcribed utterance with audio. See how its files were "
            f"understood with: unwritten inspect {corpus.path}"
        )
    return corpus.only(ids)


def listen_as_corrected(
    project: Project,
    corpus: Corpus,
    extractors: Sequence[Extractor],
    *,
    jobs: int | None,
    progress: Progress,
) -> tuple[Heard, Corpus]:
    """What to learn from, with the texts typed in review, and what to `register`, without them."""
    heard = listen(corpus, Cache(project.folder), extractors, jobs=jobs, progress=progress)
    return replace(heard, corpus=with_corrected_text(project, heard.corpus)), heard.corpus


def transcribed(heard: Heard) -> list[Utterance]:
    return [utterance for utterance in heard.corpus.utterances if utterance.transcription]


def unheard(given: Corpus, heard: Heard) -> list[Utterance]:
    """The transcribed utterances that have no usable audio."""
    ids = {utterance.id for utterance in heard.corpus.utterances}
    return [u for u in given.utterances if u.transcription and u.id not in ids]


def check_enough_transcribed(heard: Heard, least: float = LEAST_TRANSCRIBED_SECONDS) -> None:
    stretches = heard.speech_stretches()
    seconds = sum(span.duration for u, span in stretches if u.transcription and not u.overlapped)
    if seconds < least:
        raise InputError(
            f"{heard.corpus.path} has {seconds:.0f} s of transcribed speech by one person at a "
            f"time, and training takes {least:.0f} s at the least; 10 minutes does well. "
            "Transcribe more, or give --model a project that was trained on this language."
        )


def check_same_features(trained_on: str, extractor: Extractor) -> None:
    if trained_on != extractor.name:
        raise InputError(
            f"The model was trained on the features {trained_on}, and these are {extractor.name}. "
            "Give the --features and --encoder that it was trained with."
        )


def run_aligner(
    heard: Heard,
    extractor: Extractor,
    utterances: Sequence[Utterance],
    scripts: Sequence[Script],
    using: str | TrainedAligner,
    *,
    jobs: int | None,
    progress: Progress,
) -> Alignment:
    """`using` is a method to train, or an aligner to apply. Needs cepstra in the cache too."""
    framings = Framing(heard, extractor, jobs), Framing(heard, Cepstra(), jobs)
    return _align(framings, utterances, scripts, using, jobs, progress)


def align_in_batches(
    heard: Heard,
    extractor: Extractor,
    utterances: Sequence[Utterance],
    scripts: Sequence[Script],
    using: str | TrainedAligner,
    *,
    seed: int,
    jobs: int | None,
    progress: Progress,
) -> AllAligned:
    """As `run_aligner`, for any number of hours: a method is trained on the first batch alone."""
    framings = Framing(heard, extractor, jobs), Framing(heard, Cepstra(), jobs)
    aligned, sample = dict[int, Aligned](), list[tuple[Aligned, bool]]()
    for batch in dealt(lengths(utterances), SECONDS_AT_ONCE, seed):
        some = [utterances[n] for n in batch], [scripts[n] for n in batch]
        alignment = _align(framings, *some, using, jobs, progress)
        aligned.update(zip(batch, alignment.read(), strict=True))
        if isinstance(using, str):
            fits = fit_to_learn_from(alignment.aligner, alignment.paths).tolist()
            sample = [(aligned[n], fit) for n, fit in zip(batch, fits, strict=True)]
        using = alignment.trained
        del alignment  # Or two batches' frames would be held at once.
    assert not isinstance(using, str)
    return AllAligned(using, [aligned[n] for n in range(len(utterances))], sample)


def _align(
    framings: tuple[Framing, Framing],
    utterances: Sequence[Utterance],
    scripts: Sequence[Script],
    using: str | TrainedAligner,
    jobs: int | None,
    progress: Progress,
) -> Alignment:
    recipe = RECIPES[using if isinstance(using, str) else using.method]
    (framing, cepstral), stretches = framings, whole(utterances)
    advance = progress("Aligning", 1 + (len(recipe.rounds) if isinstance(using, str) else 1))
    cepstra = cepstral.frames(stretches, cepstral.standardisation(), MEL_RATE)
    if not isinstance(using, str):
        projection = using.projection
    elif isinstance(framing.extractor, Cepstra):
        projection = framing.standardisation()
    else:
        projection = framing.fit_projection().first(recipe.rounds[-1].dimensions)
    aligner = Aligner(
        framing.frames(stretches, projection, recipe.rate), scripts, recipe.topology, jobs
    )
    advance(1)
    if isinstance(using, str):
        acoustic, paths = train(
            aligner, recipe, cepstra.frames[:: MEL_RATE // recipe.rate, :13], advance
        )
        using = TrainedAligner(using, framing.extractor.name, projection, acoustic)
    else:
        paths = using.acoustic.align(aligner, final=True)
        advance(1)
    return Alignment(using, aligner, paths, cepstra)
