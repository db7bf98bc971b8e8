"""`breaks` and the listeners: breaks beside blind baselines, phone edges, articulatory features."""

import sys
import zlib
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import corpus_of, fresh_project, mboshi_ids, options, run_command

import unwritten
from unwritten.corpus import Corpus, Span, Tier
from unwritten.defaults import DEFAULT_ENCODER
from unwritten.formats.read_corpus import read_corpus
from unwritten.formats.reference import read_reference
from unwritten.formats.textgrid import read_textgrid
from unwritten.formats.writing.tsv import table_bytes
from unwritten.jobs.break_finding import find_breaks
from unwritten.jobs.breaks import METHODS
from unwritten.jobs.hearing import Ears, shipped_listener
from unwritten.jobs.listening import listen
from unwritten.progress import silent
from unwritten.project import Project
from unwritten.project.cache import Cache
from unwritten.scoring.baselines import blind_units
from unwritten.scoring.breaks import BreakScores, at_ends, best_blind_breaks, score_breaks
from unwritten.scoring.counts import Counts, edges, match_times
from unwritten.speech.encoder import Encoder
from unwritten.speech.features import Cepstra
from unwritten.speech.stretches import as_tier

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
import train_listeners

TARGETS = ("mboshi", "griko", "timit")


def ears_for(corpus: Corpus, work: Path) -> Ears:
    encoder = Encoder(DEFAULT_ENCODER)
    heard = listen(corpus, Cache(work), [encoder, Cepstra()], jobs=None, progress=silent)
    return Ears(heard, encoder)


def shipped(data: Path, scratch: Path) -> None:
    for name in TARGETS:
        words = at_ends(read_reference(data / name / "reference" / "words.txt"))
        for method in METHODS:
            unwritten.breaks(
                data / name / "corpus", work := fresh_project(scratch / name), method=method
            )
            with Project(work) as project:
                found, speech = project.tier("breaks"), project.tier("speech")
            print(f"{name:7} {method:8} {shown(score_breaks(found, words))}", flush=True)
        print(f"{name:7} {'blind':8} {shown(best_blind_breaks(speech, words))}")


def speed(data: Path, scratch: Path) -> None:
    corpus, work = data / "mboshi" / "corpus", scratch / "mboshi"
    ears = ears_for(corpus_of(data, "mboshi"), work)
    seconds = sum(recording.duration for recording in ears.heard.corpus.recordings)
    for method in METHODS:
        cost = run_command("breaks", corpus, "-o", fresh_project(work), "--method", method)
        print(f"{method}: {cost.seconds:.1f} s, {seconds / cost.seconds:.0f} times real time")


def shown(scores: BreakScores) -> str:
    levels = "".join(f", {level}: {counts.f:.1f}" for level, counts in scores.levels.items())
    return f"binary {scores.binary.f:.1f}, inner {scores.inner.f:.1f}{levels}"


def derived(words: Tier) -> Tier:
    """3 at the end of an utterance, 2 at a pause, and 1 after any other word."""
    return {
        id_: [
            *(
                Span(a.end, a.end, "2" if b.start - a.end >= 0.12 else "1")
                for a, b in pairwise(own)
            ),
            *(Span(last.end, last.end, "3") for last in own[-1:]),
        ]
        for id_, own in words.items()
    }


def table(data: Path, scratch: Path, speech: Path, steps: int) -> None:
    """Each source alone trains a listener. A tenth of each source's sentences is for testing."""
    targets, held_out = {}, set()
    for source in train_listeners.SOURCES:
        words, breaks = (
            train_listeners.read_spans(speech, [source], t) for t in ("words", "breaks")
        )
        texts = {id_: " ".join(word.label for word in own) for id_, own in words.items()}
        ids = {id_ for id_, text in texts.items() if zlib.crc32(text.encode()) % 10 == 0}
        corpus = read_corpus(train_listeners.gather(speech, [source], scratch / "listeners"))
        targets[source], held_out = (corpus, ids, breaks, "listeners"), held_out | ids
    for name in TARGETS:
        words = read_reference(data / name / "reference" / "words.txt")
        ids = mboshi_ids(data, "first_20_minutes") if name == "mboshi" else words.keys()
        targets[name] = corpus_of(data, name), ids, derived(words), name
    listeners = {
        (source, method): train_listeners.train(
            speech, [source], scratch / "listeners", name, steps, held_out
        )
        for source in train_listeners.SOURCES
        for method, name in (("blstm", "mfcc"), ("adapted", "whisper-base"))
    }
    for target, (corpus, ids, breaks, folder) in targets.items():
        part = corpus.only({u.recording for u in corpus.utterances if u.id in ids})
        ears, reference = ears_for(part, scratch / folder), {id_: breaks[id_] for id_ in ids}
        for (source, method), listener in listeners.items():
            found = as_tier(
                find_breaks(ears, listener, method == "adapted", 0, None, "cpu", silent)
            )
            print(f"{source:7} to {target:7} {method:7} {shown(score_breaks(found, reference))}")
        blind = best_blind_breaks(as_tier(ears.heard.speech_stretches()), reference)
        print(f"{'blind':7} on {target:7} {'':7} {shown(blind)}", flush=True)


def voxangeles(data: Path, scratch: Path) -> tuple[Path, Tier]:
    """A table of its audio alone, and its phones."""
    grids, table = sorted((data / "voxangeles").glob("*/*.TextGrid")), scratch / "voxangeles.tsv"
    rows = ((grid.stem, str(grid.with_suffix(".opus").resolve())) for grid in grids)
    table.write_bytes(table_bytes(("id", "audio"), rows))
    phones = {
        grid.stem: [
            Span(a.start, a.end, a.text.strip()) for a in tier.annotations if a.text.strip()
        ]
        for grid in grids
        for tier in read_textgrid(grid).tiers
        if tier.name == "phones"
    }
    return table, phones


def phone_edges(data: Path, scratch: Path) -> None:
    timit = data / "timit" / "corpus", read_reference(data / "timit" / "reference" / "phones.txt")
    for name, (corpus, phones) in {"timit": timit, "voxangeles": voxangeles(data, scratch)}.items():
        tiers = {}
        for method in ("articulatory", "hmm"):
            work = fresh_project(scratch / name)
            unwritten.discover(corpus, work, unit_method=method, audio=False)
            with Project(work) as project:
                tiers |= {
                    method: project.tier("units"),
                    "blind": blind_units(project.tier("speech")),
                }
        for method, tier in tiers.items():
            each = (
                match_times(edges(tier.get(i, ())), edges(own), 0.02) for i, own in phones.items()
            )
            total = sum(each, Counts())
            print(
                f"{name} {method:12} P {total.precision:.1f} R {total.recall:.1f} F {total.f:.1f}"
            )


def features(data: Path, scratch: Path) -> None:
    """Each reference phone of one segment gets the mean of its frames, as a found segment does."""
    table, phones = voxangeles(data, scratch)
    ears = ears_for(read_corpus(table), scratch / "voxangeles")
    listener = shipped_listener(ears.sound.extractor)
    frames = ears.frames(ears.heard.corpus.utterances, listener.sound, listener.cepstra)
    heard, outcomes = listener.hear(frames, jobs=None, device="cpu").features, Counter()
    for number, (utterance, _) in enumerate(frames.stretches):
        rows = frames.rows(number)
        for phone in phones.get(utterance.id, ()):
            first, last = np.searchsorted(frames.times[rows] + 0.01, phone[:2])
            if last > first and len(parts := train_listeners.segments(phone.label)) == 1:
                guesses = heard[rows][first:last].mean(axis=0) > 0.5
                truth = train_listeners.articulation(parts[0])
                outcomes.update(zip(listener.articulations, truth, guesses.tolist(), strict=True))
    for name in listener.articulations:
        has, lacks = (outcomes[name, sign, True] + outcomes[name, sign, False] for sign in (1, -1))
        accuracy = 50 * (outcomes[name, 1, True] / has + outcomes[name, -1, False] / lacks)
        print(f"{name:7} balanced accuracy {accuracy:.1f} (chance 50); {has} +, {lacks} -")


def main() -> None:
    parts = {"shipped": shipped, "speed": speed, "edges": phone_edges, "features": features}
    parser = options(__doc__, [*parts, "table"])
    parser.add_argument("--speech", type=Path, help="the training speech, for `table`")
    parser.add_argument("--steps", type=int, default=600, help="of training, for `table`")
    given = parser.parse_args()
    for part in given.parts:
        if part != "table":
            parts[part](given.data, given.scratch)
        elif given.speech:
            table(given.data, given.scratch, given.speech, given.steps)


if __name__ == "__main__":
    main()
