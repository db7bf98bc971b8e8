"""Trains the shipped models on what make_training_speech.py made.

    python scripts/train_listeners.py SPEECH SCRATCH src/unwritten/models

Needs the extra `training`.
"""

import argparse
from collections import Counter
from collections.abc import Container
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from panphon import FeatureTable
from torch.nn import functional as F

from unwritten.corpus import Span, Tier
from unwritten.defaults import DEFAULT_ENCODER
from unwritten.formats.read_corpus import read_corpus
from unwritten.formats.writing.tsv import table_bytes
from unwritten.jobs.batches import in_batches
from unwritten.jobs.hearing import Ears
from unwritten.jobs.listening import listen
from unwritten.kernels.blstm import Blstm, teach
from unwritten.kernels.networks import seeded
from unwritten.progress import silent
from unwritten.project.cache import Cache
from unwritten.project.models import model_bytes
from unwritten.prosody.learning import BreakLoss
from unwritten.prosody.listener import EDGE, SOUND, Listener
from unwritten.prosody.marks import bumps
from unwritten.speech.encoder import Encoder
from unwritten.speech.features import Cepstra
from unwritten.speech.stretches import Stretches

SOURCES = ("english", "espeak", "piper")
DIMENSIONS, WIDTH, CROPS, EDGE_SPREAD, LEAST_TOKENS = 192, 96, 24, 0.01, 150
TABLE = FeatureTable()
# No training speech has clicks, and tone is not written in it.
ARTICULATIONS = tuple(n for n in TABLE.names if n not in ("velaric", "hitone", "hireg"))
RESPELLED = {"tʃ": "t͡ʃ", "dʒ": "d͡ʒ", "ts": "t͡s", "dz": "d͡z", "tɕ": "t͡ɕ", "ɚ": "ɹ̩", "g": "ɡ"}


def read_spans(speech: Path, sources: list[str], tier: str) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = {}
    for source in sources:
        for line in (speech / source / "reference" / f"{tier}.txt").read_text("utf-8").splitlines():
            name, start, end, label = line.split(" ", 3)
            spans.setdefault(name, []).append(Span(float(start), float(end), label))
    return spans


@cache
def segments(label: str) -> list[str]:
    """A diphthong has two."""
    for written, meant in RESPELLED.items():
        label = label.replace(written, meant)
    return TABLE.ipa_segs(label)


@cache
def articulation(segment: str) -> list[int]:
    """1 or -1 for each feature, and 0 where it does not apply."""
    return [TABLE.fts(segment)[name] for name in ARTICULATIONS]


def _plain(segment: str) -> str:
    return segment[:3] if "͡" in segment else segment[0]


class SoundLoss:
    def __init__(self, speech: Stretches, phones: Tier) -> None:
        counts = Counter(_plain(s) for v in phones.values() for p in v for s in segments(p.label))
        self.phones = ("", *(phone for phone, n in counts.most_common() if n >= LEAST_TOKENS))
        edges = {
            id_: [Span(time, time) for time in sorted({t for p in spans for t in p[:2]})]
            for id_, spans in phones.items()
        }
        self._edges = bumps(speech, edges, EDGE_SPREAD)[0]
        self._phone = np.zeros(len(speech.times), np.int64)
        self._features = np.zeros((len(speech.times), len(ARTICULATIONS)), np.int8)
        for number, (utterance, _) in enumerate(speech.stretches):
            first, centres = speech.offsets[number], speech.times[speech.rows(number)] + 0.01
            for phone in phones.get(utterance.id, ()):
                rows = first + np.arange(*np.searchsorted(centres, phone[:2]))
                parts, self._phone[rows] = segments(phone.label), -1
                for part, own in zip(parts, np.array_split(rows, len(parts) or 1), strict=False):
                    self._features[own] = articulation(part)
                    if _plain(part) in self.phones:
                        self._phone[own] = self.phones.index(_plain(part))
        # So that a half is the right threshold for rare features too.
        share = ((self._features == 1).sum(0) + 1) / ((self._features != 0).sum(0) + 2)
        self.odds = np.log(share / (1 - share))

    def __call__(self, logits: torch.Tensor, rows: np.ndarray, inside: torch.Tensor):
        rows, logits, count = rows[inside.numpy()], logits[inside], len(self.phones)
        sound, features = logits[:, SOUND], torch.from_numpy(self._features[rows])
        edges = F.binary_cross_entropy_with_logits(
            logits[:, EDGE], torch.from_numpy(self._edges[rows])
        )
        phones = F.cross_entropy(
            sound[:, :count], torch.from_numpy(self._phone[rows]), ignore_index=-1
        )
        odds = sound[:, count:] + torch.from_numpy(self.odds).float()
        wrong = (F.softplus(-odds * features) * features.abs()).mean()
        return 2 * edges + 0.25 * phones + wrong


def gather(speech: Path, sources: list[str], scratch: Path) -> Path:
    """One corpus table for several sources."""
    rows = [
        (u.id, str((speech / source / "corpus" / u.recording).resolve()), u.speaker)
        for source in sources
        for u in read_corpus(speech / source / "corpus").utterances
    ]
    scratch.mkdir(parents=True, exist_ok=True)
    table = scratch / f"{'-'.join(sources)}.tsv"
    table.write_bytes(table_bytes(("id", "audio", "speaker"), rows))
    return table


def train(
    speech: Path,
    sources: list[str],
    scratch: Path,
    name: str,
    steps: int,
    held_out: Container[str] = (),
) -> Listener:
    extractor = Cepstra() if name == "mfcc" else Encoder(DEFAULT_ENCODER)
    corpus = read_corpus(gather(speech, sources, scratch))
    corpus = corpus.only({u.recording for u in corpus.utterances if u.id not in held_out})
    heard = listen(corpus, Cache(scratch), [extractor, Cepstra()], jobs=None, progress=silent)
    ears, sound = Ears(heard, extractor), None
    cepstra = ears.cepstra.standardisation()
    if name != "mfcc":
        sound = ears.sound.fit_projection(DIMENSIONS)
        spread = ears.frames(heard.corpus.utterances[::20], sound, cepstra).frames[:, 78:].std()
        # Half precision halves the file, and loses nothing that matters.
        sound = replace(sound, components=(sound.components / spread).astype(np.float16))
    frames = Stretches.joined(
        [ears.frames(some, sound, cepstra) for some in in_batches(heard.corpus.utterances, 1800)]
    )
    breaks = BreakLoss(frames, read_spans(speech, sources, "breaks"))
    sounds = SoundLoss(frames, read_spans(speech, sources, "phones"))
    with seeded(0, 1):
        outputs = SOUND.start + len(sounds.phones) + len(ARTICULATIONS)
        weights = teach(
            Blstm(frames.frames.shape[1], WIDTH, outputs),
            frames.frames,
            frames.offsets,
            lambda *batch: 2 * breaks(*batch) + sounds(*batch),
            steps=steps,
            crops=CROPS,
            seed=0,
        )
    return Listener(extractor.name, sound, cepstra, weights, sounds.phones, ARTICULATIONS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("speech", "scratch", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--models", nargs="+", default=["whisper-base", "mfcc"])
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=SOURCES)
    parser.add_argument("--steps", type=int, default=2500)
    given = parser.parse_args()
    given.output.mkdir(parents=True, exist_ok=True)
    for name in given.models:
        listener = train(given.speech, given.sources, given.scratch, name, given.steps)
        (given.output / f"{name}.msgpack").write_bytes(model_bytes(listener))


if __name__ == "__main__":
    main()
