"""`pronounce`: phone-like units and a pronunciation dictionary, from audio and spelling alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from unwritten.alignment.aligner import Aligner
from unwritten.alignment.script import Pronouncer, Script
from unwritten.alignment.training import SHARED
from unwritten.corpus import Corpus, Problem, Utterance
from unwritten.corpus.orthography import Orthography, normalise
from unwritten.defaults import DEFAULT_DERIVED_UNITS, DEFAULT_ENCODER
from unwritten.formats.dictionary import Pronunciations
from unwritten.formats.report.listing import listing_bytes
from unwritten.formats.text import read_text
from unwritten.formats.writing.tsv import table_bytes
from unwritten.jobs import aligning
from unwritten.jobs.batches import dealt, lengths, whole
from unwritten.jobs.corpus_setup import open_corpus
from unwritten.jobs.framing import Framing
from unwritten.jobs.hearing import Ears
from unwritten.jobs.listening import Heard, choose_extractor
from unwritten.jobs.results import save_files, save_tiers
from unwritten.jobs.sync import follow_corpus, register
from unwritten.parallel import cluster, one_thread_each
from unwritten.progress import Progress, silent
from unwritten.project import Project
from unwritten.project.models import PRONUNCIATIONS, save_model
from unwritten.pronunciation.derivation import Derivation, derive
from unwritten.pronunciation.tally import DerivedUnit, Tally
from unwritten.pronunciation.units import ROUNDS, UnitModel, learn_units
from unwritten.speech.audio import RATE
from unwritten.speech.clips import cut_clips
from unwritten.speech.encoder import torch_device
from unwritten.speech.features import BASE_RATE, Cepstra, Extractor
from unwritten.units.describing import Description
from unwritten.units.spans import check_count

PAGE, TABLE = "derived-units.html", "pronunciations.tsv"


@dataclass(frozen=True, slots=True)
class Pronounced:
    """What a run found. The project at `work` also holds it, as a page and a table."""

    work: Path
    units: tuple[DerivedUnit, ...]
    dictionary: Pronunciations
    unheard: int
    """How many of its words were pronounced from their spelling alone."""
    problems: tuple[Problem, ...]


def pronounce(
    corpus: Path | str,
    work: Path | str,
    *,
    units: int = DEFAULT_DERIVED_UNITS,
    words: Path | str | None = None,
    channel: int | None = None,
    features: Literal["encoder", "mfcc"] = "encoder",
    encoder: str = DEFAULT_ENCODER,
    seed: int = 0,
    jobs: int | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Pronounced:
    """Derives up to `units` units, and pronounces the corpus's words and those of its lexicon.

    `words` is a text file with more words to pronounce. Raises `InputError` on bad input.
    """
    check_count(units)
    given = open_corpus(Path(corpus), Path(work), channel=channel)
    texts = [word.form for word in given.known_words if not word.is_bound]
    texts += [read_text(Path(words))] if words else []
    with cluster(scheduler, progress), Project(work, create=True) as project, one_thread_each():
        follow_corpus(project, given)
        part = aligning.transcribed_part(given, project)
        extractor = choose_extractor(features, encoder, device)
        heard, uncorrected = aligning.listen_as_corrected(
            project, part, [extractor, Cepstra()], jobs=jobs, progress=progress
        )
        aligning.check_enough_transcribed(heard)
        utterances = aligning.transcribed(heard)
        texts += [u.transcription or "" for u in (*utterances, *aligning.unheard(given, heard))]
        wanted = _words(texts, given.orthography)
        found = derive_from(
            heard,
            extractor,
            utterances,
            units,
            seed=seed,
            jobs=jobs,
            device=device,
            progress=progress,
        )
        sounds = Ears(heard, extractor).describe(found.tier, jobs, torch_device(device))
        dictionary = found.speller.dictionary(wanted)
        rows = (
            (
                word,
                " ".join(phone.sound for phone in phones),
                "yes" if word in found.speller.heard else "no",
            )
            for word, variants in dictionary.items()
            for phones in variants
        )
        files = {
            TABLE: table_bytes(("word", "units", "heard"), rows),
            PAGE: _page(heard.corpus, found.units, sounds, jobs),
        }
        settings = {"features": extractor.name, "units": units}
        with project.transaction():
            register(project, uncorrected)
            tiers = {"derived-units": found.tier}
            save_tiers(project, given, tiers, method="kl-hmm", settings=settings, seed=seed)
            save_model(project, "pronounce", found.speller)
            save_model(project, PRONUNCIATIONS, dictionary)
            save_files(project, files)
    problems = list(heard.corpus.problems)
    if left := sorted(wanted - dictionary.keys()):
        message = f"no letter of these words was ever heard: {', '.join(left[:20])}"
        problems.append(Problem(str(given.path), message))
    unheard = len(dictionary.keys() - found.speller.heard.keys())
    return Pronounced(Path(work), tuple(found.units), dictionary, unheard, tuple(problems))


def _words(texts: Sequence[str], spelling: Orthography) -> set[str]:
    read = Pronouncer(spelling).script
    return {normalise(w.text, spelling) for text in texts for w in read(text) if w.variants}


def derive_from(
    heard: Heard,
    extractor: Extractor,
    utterances: Sequence[Utterance],
    units: int,
    *,
    seed: int = 0,
    jobs: int | None = None,
    device: str = "cpu",
    progress: Progress = silent,
) -> Derivation:
    """Learns from the transcriptions of `utterances` alone."""
    spelling, framing = heard.corpus.orthography, Framing(heard, extractor, jobs)
    sample, *rest = (
        [utterances[number] for number in batch]
        for batch in dealt(lengths(utterances), aligning.SECONDS_AT_ONCE, seed)
    )
    read, projection = Pronouncer(spelling).script, framing.fit_projection()

    def scripts(some: Sequence[Utterance]) -> list[Script]:
        return [read(utterance.transcription or "") for utterance in some]

    def learn() -> tuple[UnitModel, Tally]:
        start = aligning.run_aligner(
            heard, extractor, sample, scripts(sample), "shared", jobs=jobs, progress=progress
        )
        model, reading = learn_units(
            start.aligner,
            start.paths,
            framing.frames(whole(sample), projection, BASE_RATE).frames,
            units,
            seed=seed,
            jobs=jobs,
            device=torch_device(device),
            advance=progress("Deriving units", ROUNDS + 1),
        )
        (tally := Tally(spelling, model.ties.units)).add(reading)
        return model, tally

    model, tally = learn()  # Apart, so that the sample's frames are let go.
    advance = progress("Deriving pronunciations", len(rest) + 1)
    for some in rest:
        speech = framing.frames(whole(some), projection, BASE_RATE)
        aligner = Aligner(speech, scripts(some), SHARED.topology, jobs)
        tally.add(model.read(aligner, model.posteriors(speech.frames)))
        del speech, aligner
        advance(1)
    found = derive(tally, spelling, seed, jobs)
    advance(1)
    return found._replace(tier={u.id: found.tier[u.id] for u in utterances if u.id in found.tier})


def _page(
    corpus: Corpus,
    units: Sequence[DerivedUnit],
    sounds: Mapping[str, Description],
    jobs: int | None,
) -> bytes:
    places = (place for unit in units for _, *both in unit.examples for place in both)
    clips, gap = dict(cut_clips(corpus, places, jobs=jobs)), np.zeros(RATE // 3, np.float32)
    rows = [
        (
            (
                unit.name,
                unit.tokens,
                ", ".join(f"{letters} {n / unit.tokens:.0%}" for letters, n in unit.graphemes[:4]),
                "[{}] {}".format(*sounds[unit.name]) if unit.name in sounds else "",
            ),
            [
                (word, np.concatenate([clips[alone], gap, clips[within]]))
                for word, alone, within in unit.examples
                if alone in clips and within in clips
            ],
        )
        for unit in sorted(units, key=lambda unit: unit.name)
    ]
    introduction = (
        "Each unit is named after the letter that it most often stands for. A clip plays the unit "
        "alone, and then the word that it comes from."
    )
    return listing_bytes(
        "Derived units", introduction, ("Unit", "Tokens", "Letters", "Sounds like (a guess)"), rows
    )
