"""`align` beside Montreal Forced Aligner: edges, speed, wrong transcripts, a long recording."""

import random
import shutil
from dataclasses import replace
from pathlib import Path

from common import corpus_of, options, run_command, write_table, write_wave
from peers.mfa import train_and_align

import unwritten
from unwritten.alignment.readout import spread_evenly
from unwritten.alignment.script import Pronouncer
from unwritten.corpus import Span, Utterance
from unwritten.formats.read_corpus import read_corpus
from unwritten.formats.reference import read_reference
from unwritten.project import Project
from unwritten.scoring.edges import score_phone_edges, score_word_edges
from unwritten.speech.audio import RATE, decode


def table_for(data: Path, scratch: Path, name: str, change=list) -> Path:
    """TIMIT's sample is joined by the hour of English, and Mboshi cut to every fourth utterance."""
    corpora = [corpus_of(data, part) for part in (["english", name] if name == "timit" else [name])]
    utterances = [u for corpus in corpora for u in corpus.utterances]
    chosen = change(utterances[::4] if name == "mboshi" else utterances)
    return write_table(scratch / "tables" / f"align-{name}.tsv", corpora, chosen)


def in_proportion(project: Project, reference: dict) -> dict:
    """The trivial baseline, which is even told where the speech starts and ends."""
    reader, tier = Pronouncer(project.corpus().orthography), {}
    for u in project.utterances():
        if truth := reference.get(u.id):
            spread = spread_evenly(
                u, reader.script(u.transcription), Span(truth[0].start, truth[-1].end), ""
            )
            tier[u.id] = [word.span for word in spread.words]
    return tier


def edges(given, name: str) -> None:
    table, work = table_for(given.data, given.scratch, name), given.scratch / f"align-{name}"
    corpus, folder = read_corpus(table), given.data / name / "reference"
    ids = {u.id for u in corpus.utterances}
    words = {
        id_: spans for id_, spans in read_reference(folder / "words.txt").items() if id_ in ids
    }
    systems = {}
    for method in ("gmm", "shared"):
        unwritten.align(table, work, method=method)
        with Project(work) as project:
            systems[method] = project.tier("aligned-words"), project.tier("aligned-phones")
            systems["in proportion"] = in_proportion(project, words), None
    if given.mfa:
        peer = train_and_align(corpus, given.mfa, given.scratch / "peers" / f"mfa-{name}.json", 2)
        systems["MFA"] = peer["words"], peer["phones"]
    print(name)
    for system, (aligned, phones) in systems.items():
        print(f"  {system:14} words  {score_word_edges(aligned, words)}")
        if name == "timit" and phones:
            truth = read_reference(folder / "phones.txt")
            print(f"  {system:14} phones {score_phone_edges(phones, truth)}")


def speed(given) -> None:
    corpus, work = given.data / "griko" / "corpus", given.scratch / "cold"
    shutil.rmtree(work, ignore_errors=True)
    ours = run_command("align", corpus, "-o", work)
    print(f"Griko, cold: {ours.seconds:.1f} s, {ours.gigabytes:.2f} GB", flush=True)
    print(f"measure: {run_command('measure', work).seconds:.1f} s", flush=True)
    if given.mfa:
        (result := given.scratch / "peers" / "mfa-griko.json").unlink(missing_ok=True)
        seconds = train_and_align(read_corpus(corpus), given.mfa, result, 2)["seconds"]
        print(f"mfa train: {seconds:.0f} s; ratio {seconds / ours.seconds:.1f}")


def swaps(given) -> None:
    for name in ("griko", "mboshi", "timit"):
        swapped = set()

        def swap(utterances: list[Utterance], swapped: set = swapped) -> list[Utterance]:
            chance, changed = random.Random(0), list(utterances)
            for at in chance.sample(range(len(utterances)), len(utterances) // 10):
                others = [u for u in utterances if u.transcription != utterances[at].transcription]
                changed[at] = replace(
                    utterances[at], transcription=chance.choice(others).transcription
                )
                swapped.add(utterances[at].id)
            return changed

        table = table_for(given.data, given.scratch, name, swap)
        doubts = unwritten.align(table, given.scratch / f"align-{name}").doubts
        worst = {doubt.utterance for doubt in doubts[: round(0.12 * len(doubts))]}
        share = 100 * len(worst & swapped) / len(swapped)
        print(f"{name}: {share:.1f}% of {len(swapped)} swapped are in the most doubtful 12%")


def long_recording(given) -> None:
    """Half an hour of Mboshi as one file with one line of text, and nothing else to train on."""
    corpus, folder = corpus_of(given.data, "mboshi"), given.scratch / "long-corpus"
    reference = read_reference(given.data / "mboshi" / "reference" / "words.txt")
    recordings, text, truth, seconds = {r.id: r for r in corpus.recordings}, [], [], 0.0
    pieces = []
    for u in corpus.utterances[::7]:
        if seconds < 1800:
            pieces.append(decode(recordings[u.recording]).samples)
            text.append(u.transcription)
            truth += (Span(s.start + seconds, s.end + seconds, s.label) for s in reference[u.id])
            seconds += len(pieces[-1]) / RATE
    write_wave(folder / "story.wav", pieces)
    (folder / "story.lab").write_text(" ".join(text), "utf-8")
    cost = run_command("align", folder, "-o", given.scratch / "long")
    with Project(given.scratch / "long") as project:
        print(f"{seconds / 60:.0f} minutes in {cost.seconds:.0f} s and {cost.gigabytes:.2f} GB")
        reference = {"story": truth}
        print(f"  default        {score_word_edges(project.tier('aligned-words'), reference)}")
        print(f"  in proportion  {score_word_edges(in_proportion(project, reference), reference)}")


def main() -> None:
    parser = options(__doc__, ["speed", "griko", "timit", "mboshi", "swaps", "long"])
    parser.add_argument("--mfa", type=Path, help="the folder that MFA is installed in")
    given = parser.parse_args()
    for part in given.parts:
        if other := {"speed": speed, "swaps": swaps, "long": long_recording}.get(part):
            other(given)
        else:
            edges(given, part)


if __name__ == "__main__":
    main()
