"""`align`: times for transcribed words and phones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from unwritten.alignment.readout import Aligned
from unwritten.alignment.script import Pronouncer
from unwritten.alignment.training import RECIPES
from unwritten.alignment.variants import VariantCount, VariantToken, count_variants, variant_tokens
from unwritten.corpus import Corpus, Problem, Span, Tier, Utterance
from unwritten.corpus.characters import shown_tone
from unwritten.corpus.orthography import Orthography, normalise, split_words
from unwritten.corpus.rules import Phone
from unwritten.defaults import DEFAULT_ENCODER
from unwritten.errors import InputError
from unwritten.formats.dictionary import read_dictionary
from unwritten.formats.reading.settings import read_settings
from unwritten.formats.writing.tsv import table_bytes
from unwritten.jobs import aligning
from unwritten.jobs.corpus_setup import open_corpus
from unwritten.jobs.listening import choose_extractor
from unwritten.jobs.results import save_files, save_tiers
from unwritten.jobs.sync import follow_corpus, open_project, register
from unwritten.parallel import cluster, one_thread_each
from unwritten.progress import Progress, silent
from unwritten.project import Project
from unwritten.project.models import load_model, save_model
from unwritten.pronunciation.inference import Speller
from unwritten.speech.features import Cepstra

DERIVED = "derived"
"""In place of a dictionary file: the one that `pronounce` made."""


@dataclass(frozen=True, slots=True)
class Doubt:
    """How far an utterance's alignment can be trusted, and why it might not be."""

    utterance: str
    confidence: float
    reasons: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Alignments:
    """What a run did. The tiers are in the project at `work`."""

    work: Path
    words: int
    phones: int
    doubts: tuple[Doubt, ...]
    """Every transcribed utterance, the most doubtful first."""
    variants: tuple[VariantCount, ...]
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class _Spelling:
    orthography: Orthography
    dictionary: dict[str, list[tuple[Phone, ...]]]
    speller: Speller | None


@dataclass(frozen=True)
class _Saved:
    aligner: aligning.TrainedAligner
    spelling: _Spelling


def align(
    corpus: Path | str,
    work: Path | str,
    *,
    method: str = "shared",
    dictionary: Path | str | None = None,
    model: Path | str | None = None,
    channel: int | None = None,
    features: Literal["encoder", "mfcc"] = "encoder",
    encoder: str = DEFAULT_ENCODER,
    seed: int = 0,
    jobs: int | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Alignments:
    """Writes `aligned-words`, `aligned-phones` and `aligned-tones`, and tables beside them.

    `method` is `shared` or `gmm`. `dictionary` is a file, or `derived` for that of `pronounce`.
    `model` is a project whose aligner is applied, with no training. Raises `InputError`.
    """
    if method not in RECIPES:
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join(RECIPES)}.")
    given = open_corpus(Path(corpus), Path(work), channel=channel)
    with cluster(scheduler, progress), Project(work, create=True) as project, one_thread_each():
        follow_corpus(project, given)
        part, saved = aligning.transcribed_part(given, project), None
        if model is not None:
            with open_project(model) as other:
                saved = load_model(other, "align", _Saved)
        spelling = _spelling(project, given, dictionary, saved)
        on_cepstra = saved.aligner.features == Cepstra.name if saved else method == "gmm"
        extractor = choose_extractor("mfcc" if on_cepstra else features, encoder, device)
        if saved:
            aligning.check_same_features(saved.aligner.features, extractor)
        heard, uncorrected = aligning.listen_as_corrected(
            project, part, [extractor, Cepstra()], jobs=jobs, progress=progress
        )
        if not saved:
            aligning.check_enough_transcribed(heard)
        utterances, unheard = aligning.transcribed(heard), aligning.unheard(given, heard)
        if not utterances:
            raise InputError(
                f"{given.path} has no transcription that can be aligned. One that was typed in "
                f"review may be waiting as a conflict: unwritten review {work}"
            )
        pronouncer, problems = _pronouncer(project, given, [*utterances, *unheard], spelling)
        scripts = [pronouncer.script(u.transcription or "") for u in utterances]
        trained, aligned, _ = aligning.align_in_batches(
            heard,
            extractor,
            utterances,
            scripts,
            saved.aligner if saved else method,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
        ranked = sorted([*map(_not_aligned, unheard), *aligned], key=lambda one: one.confidence)
        tiers, counts = _tiers(aligned), count_variants(aligned, spelling.orthography)
        settings = {
            "features": extractor.name,
            "projection": trained.projection.version,
            "dictionary": bool(spelling.dictionary or spelling.speller),
            "rules": [rule.name for rule in pronouncer.rules],
            "trained here": saved is None,
        }
        with project.transaction():
            register(project, uncorrected)
            save_tiers(project, given, tiers, method=trained.method, settings=settings, seed=seed)
            save_model(project, "align", _Saved(trained, spelling))
            save_files(project, _tables(ranked, aligned, counts))
    return Alignments(
        Path(work),
        sum(map(len, tiers["aligned-words"].values())),
        sum(map(len, tiers["aligned-phones"].values())),
        tuple(Doubt(one.utterance.id, one.confidence, tuple(one.doubts)) for one in ranked),
        tuple(counts),
        (*heard.corpus.problems, *problems),
    )


def _spelling(
    project: Project, corpus: Corpus, dictionary: Path | str | None, saved: _Saved | None
) -> _Spelling:
    """A saved aligner knows only the sounds that it was trained with, so it brings its own."""
    orthography = saved.spelling.orthography if saved else corpus.orthography
    if dictionary is None:
        return saved.spelling if saved else _Spelling(orthography, {}, None)
    if dictionary == DERIVED:
        speller = load_model(project, "pronounce", Speller)
        return _Spelling(speller.orthography, {}, speller)
    return _Spelling(orthography, read_dictionary(Path(dictionary), orthography), None)


def _pronouncer(
    project: Project, corpus: Corpus, utterances: Sequence[Utterance], spelling: _Spelling
) -> tuple[Pronouncer, list[Problem]]:
    orthography, settings, problems = spelling.orthography, read_settings(project.folder), []
    typed = {w for u in utterances for w in split_words(u.transcription or "", orthography)}
    words = {normalise(word, orthography) for word in typed}
    listed = spelling.speller.dictionary(words) if spelling.speller else spelling.dictionary
    if spelling.dictionary and (missing := sorted(words - listed.keys())):
        message = f"{len(missing)} words are not in the dictionary, and were read by their letters"
        problems.append(Problem(str(corpus.path), f"{message}: {', '.join(missing[:10])}"))
    pronouncer = Pronouncer(orthography, listed, settings.variants)
    if settings.variants:
        sounds = {
            p.sound for word in typed for variant in pronouncer.plain(word) for p in variant.phones
        }
        problems += (
            Problem(str(settings.path), f"no word has the sound {sound!r}", f"rule {rule.name!r}")
            for rule in settings.variants
            for sound in sorted(rule.sounds() - sounds)
        )
    return pronouncer, problems


def _not_aligned(utterance: Utterance) -> Aligned:
    return Aligned(utterance, [], 0.0, ["not aligned: it has no usable audio"])


def _tiers(aligned: Sequence[Aligned]) -> dict[str, Tier]:
    words, phones, tones = {}, {}, {}
    for utterance, found, _, _ in aligned:
        words[utterance.id] = [word.span for word in found if word.span.duration]
        phones[utterance.id] = [span for word in found for span in word.phones]
        toned: list[Span] = [
            span._replace(label=shown_tone(phone.tone))
            for word in found
            for span, phone in zip(word.phones, word.variant.phones, strict=True)
            if phone.tone
        ]
        if toned:
            tones[utterance.id] = toned
    return {"aligned-words": words, "aligned-phones": phones, "aligned-tones": tones}


def _tables(
    ranked: Sequence[Aligned], aligned: Sequence[Aligned], counts: Sequence[VariantCount]
) -> dict[str, bytes]:
    doubts = (
        (u.id, u.recording, u.start, u.end, confidence, "; ".join(doubts), u.transcription)
        for u, _, confidence, doubts in ranked
    )
    header = ("utterance", "recording", "start", "end", "confidence", "reasons", "transcription")
    return {
        "doubtful.tsv": table_bytes(header, doubts),
        "variants.tsv": table_bytes(VariantToken._fields, variant_tokens(aligned)),
        "variant-counts.tsv": table_bytes(VariantCount._fields, counts),
    }
