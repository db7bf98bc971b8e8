"""`discover` with default settings: scores beside baselines, glosses, time and memory."""

import json
import shutil
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from common import corpus_of, fresh_project, mboshi_ids, options, run_python, write_table

import unwritten
from unwritten.corpus import Span, Tier
from unwritten.formats.reference import read_reference
from unwritten.lexicon.glossing import gloss_types
from unwritten.lexicon.links import translation_words
from unwritten.project import Project
from unwritten.scoring.baselines import blind_units, blind_words
from unwritten.scoring.counts import edges, is_near
from unwritten.scoring.units import score_units
from unwritten.scoring.words import TOLERANCE, score_words
from unwritten.units.hmm import without_edge_effects
from unwritten.words import votes


def show_glosses(project: Project, reference: dict, language: str) -> None:
    """An entry is right if its top gloss is that of the reference word it mostly covers."""
    utterances = project.utterances()
    reference = {
        id_: [span._replace(label=span.label.lower()) for span in spans]
        for id_, spans in reference.items()
    }
    wanted = {
        word: glosses[0].text
        for word, glosses in gloss_types(reference, utterances, [language]).items()
    }
    covered, beside = defaultdict(Counter), defaultdict(Counter)
    said = {u.id: translation_words(u.translations.get(language, "")) for u in utterances}
    for id_, spans in project.tier("words").items():
        for span in spans:
            covered[span.label][max(reference[id_], key=span.overlap).label] += 1
            beside[span.label].update(dict.fromkeys(said[id_], 1))
    commonest = Counter(word for words in said.values() for word in words).most_common(1)[0][0]
    for top in (200, 1000):
        entries, right = project.lexicon()[:top], Counter()
        for entry in entries:
            truth = wanted.get(covered[entry.id].most_common(1)[0][0])
            ours = next((g.text for g in entry.glosses if g.language == language), "")
            right["default"] += ours == truth
            right["most frequent word"] += commonest == truth
            right["most frequent beside it"] += beside[entry.id].most_common(1)[0][0] == truth
        shares = ", ".join(f"{name} {100 * n / len(entries):.1f}" for name, n in right.items())
        print(f"  top gloss of {len(entries)} entries: {shares}")


def show_units(project: Project, folder: Path, phones: Tier) -> None:
    units = {"units": project.tier("units"), "blind": blind_units(project.tier("speech"))}
    if (folder / "beer_units.txt").exists():
        units["beer"] = read_reference(folder / "beer_units.txt")
    extents = {u.id: Span(u.start, u.end) for u in project.utterances()}
    for label, tier in units.items():
        print(f"  {label:6} {score_units(tier, phones, extents)}")


def show_calibration(boundaries: Tier, words: Tier) -> None:
    """Of the boundaries with some confidence, how many lie within 30 ms of the reference's."""
    right = defaultdict(list)
    for id_, spans in words.items():
        for point in boundaries.get(id_, ()):
            near = any(is_near(point.start, edge, TOLERANCE) for edge in edges(spans))
            right[round(point.confidence, 1)].append(near)
    shares = (
        f"{key}: {100 * fmean(right[key]):.0f}% of {len(right[key])}" for key in sorted(right)
    )
    print("  right, by confidence:", ", ".join(shares))


def run(data: Path, scratch: Path, part: str, seeds: list[int]) -> None:
    name = part if part in ("griko", "timit") else "mboshi"
    folder, settings = data / name / "reference", {}
    words = read_reference(folder / "words.txt")
    phones = read_reference(folder / "phones.txt") if (folder / "phones.txt").exists() else None
    subsets = {"all": words.keys()}
    if part in ("first_200", "train"):
        ids = mboshi_ids(data, "part", part) if part == "train" else mboshi_ids(data, part)
        corpus, subsets = corpus_of(data, name), {"test": mboshi_ids(data, "part", "test")}
        written = [u for u in corpus.utterances if u.id in ids]
        settings["learn_from"] = write_table(scratch / "tables" / f"{part}.tsv", [corpus], written)
    elif name == "mboshi":
        subsets |= {f"half {half}": mboshi_ids(data, "half", half) for half in "ab"}
    if part == "audio":
        settings["translation"] = "none"
    references = {label: {id_: words[id_] for id_ in ids} for label, ids in subsets.items()}
    scores = defaultdict(list)
    for seed in seeds:
        work, started = fresh_project(scratch / name), time.perf_counter()
        unwritten.discover(data / name / "corpus", work, seed=seed, audio=False, **settings)
        print(f"{part}, seed {seed}: {time.perf_counter() - started:.0f} s")
        with Project(work) as project:
            for label, reference in references.items():
                scores[label].append(score_words(project.tier("words"), reference, phones))
                grouping = scores[label][-1].grouping
                grouped = f", grouping {grouping.f:.1f}" if grouping else ""
                print(f"  {label:6} {scores[label][-1]}{grouped}", flush=True)
            if seed != seeds[0]:
                continue
            reference = next(iter(references.values()))
            print(f"  blind  {score_words(blind_words(project.tier('speech')), reference, phones)}")
            if "learn_from" in settings:
                show_calibration(project.tier("word-boundaries"), reference)
            elif phones and part != "audio":
                show_units(project, folder, phones)
            if part != "audio" and (
                language := next(iter(project.utterances()[0].translations), 0)
            ):
                show_glosses(project, words, language)
    for label, own in scores.items():
        means = (
            f"{measure} {fmean(getattr(one, measure).f for one in own):.1f}"
            for measure in ("boundary", "token", "type", "inner_boundary")
        )
        print(f"{part}, {label}, mean of {len(seeds)}:", ", ".join(means), flush=True)


ABLATIONS = {
    "samplers alone: no networks": {
        "words.from_speech.expit": np.zeros_like,
        "words.from_speech.CROP_FRAMES": 10**9,
    },
    "no lean toward vowels": {"words.from_speech.LEAN": 0.0},
    "4 inventories, not 12": {
        "words.from_speech.sampler_votes": partial(
            votes.sampler_votes, inventories=votes.INVENTORIES[:4]
        )
    },
    "inventories without the listener": {
        "words.votes._views": lambda speech, _: [without_edge_effects(speech)] * 2
    },
}


def ablate(data: Path, scratch: Path) -> None:
    """Each row takes one part out of the default, on Mboshi, for seed 0."""
    folder, work = data / "mboshi", scratch / "mboshi"
    words, phones = (read_reference(folder / "reference" / f"{n}.txt") for n in ("words", "phones"))
    for name, changes in ABLATIONS.items():
        with ExitStack() as stack:
            for target, value in changes.items():
                stack.enter_context(patch(f"unwritten.{target}", value))
            unwritten.discover(folder / "corpus", fresh_project(work), audio=False)
        with Project(work) as project:
            print(f"{name:34} {score_words(project.tier('words'), words, phones)}", flush=True)


def speed(data: Path, work: Path) -> None:
    """Both start from the audio files and an empty cache, in a process of their own."""
    from peers.bare_encoder import bare_pass_seconds

    corpus = data / "mboshi" / "corpus"
    given = json.dumps({"corpus": str(corpus), "work": str(work), "features": "encoder"})
    runs = {
        "features": (Path(__file__).with_name("speed.py"), "--call", "features", given, 1),
        "discover": ("-m", "unwritten", "discover", corpus, "-o", work, "--quiet"),
    }
    costs = {}
    for name, arguments in runs.items():
        shutil.rmtree(work, ignore_errors=True)
        costs[name] = run_python(*arguments)
    bare = bare_pass_seconds(corpus_of(data, "mboshi"))
    print(f"bare encoder pass {bare:.0f} s")
    for name, ((seconds, gigabytes), busy, _) in costs.items():
        print(f"{name}: {seconds:.0f} s, {seconds / bare:.2f} of it", end="; ")
        print(f"{gigabytes:.2f} GB, {busy / seconds:.2f} cores")


def main() -> None:
    parser = options(
        __doc__, ["speed", "ablation", "audio", "first_200", "train", "mboshi", "griko", "timit"]
    )
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    given = parser.parse_args()
    for part in given.parts:
        if part == "speed":
            speed(given.data, given.scratch / "cold")
        elif part == "ablation":
            ablate(given.data, given.scratch)
        else:
            run(given.data, given.scratch, part, given.seeds)


if __name__ == "__main__":
    main()
