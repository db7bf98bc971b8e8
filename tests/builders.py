"""Small corpora and projects for tests, with made-up results in place of a run of `discover`."""

import wave
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from uuid import UUID

import numpy as np

from unwritten.corpus import Corpus, Entry, Example, Gloss, Span, Tier
from unwritten.corpus.rules import Phone
from unwritten.formats.writing.contents import Contents, Rendered
from unwritten.formats.writing.output import write_files
from unwritten.jobs.corpus_setup import open_corpus
from unwritten.project import Project
from unwritten.project.models import PRONUNCIATIONS, save_model
from unwritten.speech.audio import RATE, decode, fingerprint

SHARED = Path(__file__).parents[2] / "shared"

TABLE = """\
id\taudio\tstart\tend\tspeaker\ttranscription\ttranslation_fr
s1\tAmara_story.wav\t0.5\t1.7\tAmara\tmbá ngá, l'obia!\tle chien d'Amara
s2\tAmara_story.wav\t1.4\t2.6\tBoko Ndé\t\t=1+1 chien
s3\tAmara_story.wav\t3.0\t3.9\tAmara\tsecreto\tle trésor caché
m1\tmarket/day.wav\t0.2\t1.4\t\t\t
"""
"""Two speakers who overlap, and in another folder one who is unknown."""


def write_wav(path: Path, seconds: float = 4.0) -> Path:
    """A rising tone, so that no two stretches of it are alike."""
    time = np.arange(round(seconds * RATE)) / RATE
    samples = 8000 * np.sin(2 * np.pi * (200 + 30 * time) * time)
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
    return path


def write_corpus(folder: Path) -> Path:
    """`TABLE` and its two recordings."""
    write_wav(folder / "Amara_story.wav")
    write_wav(folder / "market" / "day.wav", 2.0)
    (folder / "utterances.tsv").write_text(TABLE, "utf-8")
    return folder


def made_up_results(corpus: Corpus) -> tuple[dict[str, Tier], tuple[Entry, ...]]:
    """Every utterance gets six units and three words: `w1`, `w2`, and one that does not recur."""
    tiers = defaultdict(dict)
    for number, utterance in enumerate(corpus.utterances, 3):
        id_, edges = utterance.id, np.linspace(utterance.start, utterance.end, 7).round(3).tolist()
        tiers["speech"][id_] = [Span(edges[0], edges[6], "speech")]
        tiers["units"][id_] = [Span(edges[n], edges[n + 1], f"u{n + 1}") for n in range(6)]
        tiers["words"][id_] = [
            Span(edges[2 * n], edges[2 * n + 2], label, 0.75)
            for n, label in enumerate(["w1", "w2", f"w{number}"])
        ]
        tiers["glosses"][id_] = [Span(edges[0], edges[2], "chien", 0.5)]

    def examples(position: int) -> tuple[Example, ...]:
        return tuple(Example(id_, *words[position][:2]) for id_, words in tiers["words"].items())

    count = len(corpus.utterances)
    glosses = (Gloss("fr", "chien", 0.5), Gloss("fr", "=le", 0.25), Gloss("en", "dog", 0.4))
    return dict(tiers), (
        Entry("w1", "u1 u2", count, 2, 0.9, examples(0), glosses),
        Entry("w2", "u3 u4", count, 0, 0.6, examples(1)),
    )


def build_project(corpus_path: Path, work: Path) -> Path:
    """Reads a corpus and saves `made_up_results` for it. Calling it again is a rerun."""
    with Project(work, create=True) as project:
        corpus = open_corpus(corpus_path, work)
        recordings = {
            r.id: replace(
                r, duration=decode(r).samples.size / RATE, fingerprint=fingerprint(r.path)
            )
            for r in corpus.recordings
        }
        utterances = tuple(
            replace(u, end=u.end or recordings[u.recording].duration)
            for u in corpus.utterances
            if u.recording
        )
        corpus = replace(corpus, recordings=tuple(recordings.values()), utterances=utterances)
        tiers, lexicon = made_up_results(corpus)
        project.save_corpus(corpus)
        inputs = []
        for name, tier in tiers.items():
            made = {"method": "made-up", "settings": {}, "seed": 0, "inputs": inputs}
            inputs = [project.save_tier(name, tier, recordings=corpus.recordings, **made)]
        project.save_lexicon(lexicon)
        save_model(project, PRONUNCIATIONS, {"chien": [(Phone("c.1"), Phone("i.1"))]})
    return work


def export_contents(
    corpus: Corpus, folder: Path, tiers: Mapping[str, Tier] | None = None, **changes: object
) -> Contents:
    """What a writer is given, without a project."""
    made_up, lexicon = made_up_results(corpus)
    contents = Contents(
        corpus,
        made_up if tiers is None else tiers,
        lexicon,
        UUID(int=1),
        "2020-01-02T03:04:05+00:00",
        folder,
    )
    return replace(contents, **changes)


def save(rendered: Rendered, folder: Path) -> list[Path]:
    """Puts a writer's files on disk."""
    files = {folder / path: data for path, data in rendered.files.items()}
    write_files(files, force=True)
    return list(files)
