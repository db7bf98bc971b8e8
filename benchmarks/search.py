"""`search` on Mboshi: quality beside MFCCs with DTW, time beside exhaustive DTW, and growth."""

import random
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np
import regex
from common import (
    corpus_of,
    fresh_project,
    mboshi_ids,
    options,
    run_command,
    write_table,
    write_wave,
)

import unwritten
from unwritten.corpus import Span
from unwritten.defaults import DEFAULT_ENCODER
from unwritten.formats.reference import read_reference
from unwritten.jobs.framing import Framing
from unwritten.jobs.indexing import open_archive
from unwritten.jobs.listening import choose_extractor, listen
from unwritten.kernels.dtw import accumulate
from unwritten.kernels.groups import unit_length
from unwritten.parallel import one_thread_each
from unwritten.progress import silent
from unwritten.project import Project
from unwritten.project.cache import Cache
from unwritten.scoring.keywords import ranked_curve
from unwritten.speech.audio import decode_spans
from unwritten.speech.features import BASE_RATE, Cepstra, Perceptual
from unwritten.terms.discovery import DTW_THRESHOLD, discover_terms

QUERIES, TIMED_QUERIES, TOP = 200, 40, 600


class Study:
    """A project in which only `first_200` is transcribed, and words that several speakers say."""

    def __init__(self, given, name: str = "search", step: int = 1) -> None:
        corpus, few = corpus_of(given.data, "mboshi"), mboshi_ids(given.data, "first_200")
        rows = [u if u.id in few else replace(u, transcription=None) for u in corpus.utterances]
        table = write_table(given.scratch / "tables" / f"{name}.tsv", [corpus], rows[::step])
        self.work, self.transcribed = fresh_project(given.scratch / name), few
        unwritten.discover(table, self.work, audio=False)
        unwritten.align(table, self.work)
        with Project(self.work) as project:
            self.corpus = project.corpus()
        self.speaker = {u.id: u.speaker for u in self.corpus.utterances}
        self.tokens = defaultdict(list)
        for id_, spans in read_reference(given.data / "mboshi" / "reference" / "words.txt").items():
            for span in spans:
                if id_ in self.speaker and len(regex.findall(r"\p{L}", span.label)) >= 4:
                    self.tokens[span.label].append((id_, span))
        self.archive()

    def archive(self):
        def encoder():
            return choose_extractor("encoder", DEFAULT_ENCODER, "cpu")

        cache = Cache(self.work)
        return open_archive(
            self.corpus, cache, encoder, features_given=False, jobs=None, progress=silent
        )[0]

    def frames(self, extractor):
        heard = listen(self.corpus, Cache(self.work), [extractor], jobs=None, progress=silent)
        framing = Framing(heard, extractor)
        weighted = framing.cepstra_for_matching()
        return framing.frames(heard.speech_stretches(), weighted, BASE_RATE).by_utterance()

    def queries(self, count: int) -> list[tuple[str, Span]]:
        """A token of each of some random words, in which the detector found speech."""
        chance, archive, chosen = random.Random(0), self.archive(), []
        for word in chance.sample(sorted(self.tokens), len(self.tokens)):
            id_, span = chance.choice(own := self.tokens[word])
            if (
                len({self.speaker[other] for other, _ in own}) > 1
                and np.ptp(archive.rows(id_, span[:2])) >= 5
            ):
                chosen.append((id_, span))
        return chosen[:count]

    def precision(self, word: str, ranked, counts) -> float:
        """Average precision over the utterances that `counts`, each at its best hit."""
        wanted = {id_ for id_, _ in self.tokens[word] if counts(id_)}
        right = [id_ in wanted for id_ in dict.fromkeys(ranked) if counts(id_)]
        return ranked_curve(right, len(wanted)).average_precision

    def across_speakers(self, queries, rank) -> tuple[float, float]:
        """Mean average precision, and the mean seconds that ranking took."""
        rank(*queries[0])
        started, rankings = time.perf_counter(), [rank(*query) for query in queries]
        seconds = (time.perf_counter() - started) / len(queries)
        scores = [
            self.precision(
                span.label, ranked, lambda other, id_=id_: self.speaker[other] != self.speaker[id_]
            )
            for (id_, span), ranked in zip(queries, rankings, strict=True)
        ]
        return float(np.mean(scores)), seconds


def exhaustive(frames, offsets, ids, rows, ends):
    """Ranks utterances by the least of `ends`, the cost of the best match that ends at a frame."""
    filled = np.flatnonzero(np.diff(offsets))

    def rank(id_: str, span: Span):
        costs = ends(frames[slice(*rows(id_, span[:2]))], frames)
        return ids[filled[np.argsort(np.minimum.reduceat(costs, offsets[filled]))]]

    return rank


def own_ends(query, frames):
    return accumulate(1 - query @ frames.T)[-1]


def librosa_ends(query, frames):
    """It is given its costs by one matrix product, which is far faster than its own way."""
    import librosa

    return librosa.sequence.dtw(C=1 - query @ frames.T, subseq=True, backtrack=False)[-1]


def dtaidistance_ends(query, frames):
    from dtaidistance.subsequence.dtw import subsequence_alignment

    return subsequence_alignment(query.astype(float), frames, use_c=True).matching_function()


def indexed(archive):
    ids = np.array([u.id for u in archive.utterances], object)

    def rank(id_: str, span: Span):
        found = archive.index.find(archive.index.between(*archive.rows(id_, span[:2])))
        return ids[np.searchsorted(archive.index.offsets, found.first, "right") - 1]

    return rank


def quality(given, study: Study) -> None:
    queries, speech = study.queries(QUERIES), study.frames(Cepstra())
    ids = np.array([u.id for u, _ in speech.stretches], object)
    number, audio = (
        {id_: n for n, id_ in enumerate(ids)},
        {r.id: r for r in study.corpus.recordings},
    )
    recording = {u.id: audio[u.recording] for u in study.corpus.utterances}

    def rows(id_, times):
        own = speech.rows(number[id_])
        return own.start + np.searchsorted(speech.times[own] + 0.01, times)

    def cut_out(id_: str, span: Span):
        clip = write_wave(given.scratch / "clip.wav", decode_spans(recording[id_], [span]))
        try:
            return [
                hit.utterance for hit in unwritten.search(study.work, clip=clip, top=TOP // 3).hits
            ]
        except unwritten.InputError as error:
            print(f"  refused: {error}")
            return []

    for system, (some, rank) in {
        "at random": (queries, lambda *_: np.random.default_rng(0).permutation(ids)),
        "MFCC with DTW": (
            queries,
            exhaustive(unit_length(speech.frames), speech.offsets, ids, rows, own_ends),
        ),
        "default": (queries, indexed(study.archive())),
        f"default, first {TIMED_QUERIES}": (queries[:TIMED_QUERIES], indexed(study.archive())),
        "those cut out to files": (queries[:TIMED_QUERIES], cut_out),
    }.items():
        print(f"  {system:24} MAP {study.across_speakers(some, rank)[0]:.1f}", flush=True)
    spelled = [
        study.precision(
            span.label,
            [
                hit.utterance
                for hit in unwritten.search(study.work, text=span.label, top=TOP // 3).hits
            ],
            lambda id_: id_ not in study.transcribed,
        )
        for _, span in queries[:TIMED_QUERIES]
    ]
    print(f"  their spellings, in all untranscribed utterances: MAP {np.mean(spelled):.1f}")


def speed(given, study: Study) -> None:
    queries, archive = study.queries(TIMED_QUERIES), study.archive()
    frames, ids = (
        archive.index.between(0, None),
        np.array([u.id for u in archive.utterances], object),
    )
    layout = archive.index.offsets, ids, archive.rows
    with one_thread_each():
        for system, rank in {
            "default": indexed(archive),
            "exhaustive, own DTW": exhaustive(frames, *layout, own_ends),
            "librosa": exhaustive(frames, *layout, librosa_ends),
            "dtaidistance": exhaustive(frames.astype(float), *layout, dtaidistance_ends),
        }.items():
            score, seconds = study.across_speakers(queries, rank)
            print(f"  {system:20} MAP {score:.1f} in {1000 * seconds:.1f} ms", flush=True)
    id_, span = queries[0]
    recording = next(r for r in study.corpus.recordings if r.path.stem == id_)
    clip = write_wave(given.scratch / "clip.wav", decode_spans(recording, [span]))
    for name, arguments in {
        "a span": ("--clip", f"{recording.path}@{span.start}-{span.end}"),
        "a file": ("--clip", clip),
        "a spelling": ("--text", span.label),
        "a translation word": ("--translation", "eau"),
    }.items():
        seconds = run_command("search", study.work, *arguments).seconds
        print(f"  the whole command, {name}: {seconds:.1f} s")


def growth(given, large: Study) -> None:
    for study in (Study(given, "search-tenth", 10), large):
        Cache(study.work).purge(["projection-index"])
        started, archive = time.perf_counter(), study.archive()
        indexing = time.perf_counter() - started
        with one_thread_each():
            _, seconds = study.across_speakers(study.queries(TIMED_QUERIES), indexed(archive))
        speech, started = study.frames(Perceptual()), time.perf_counter()
        terms = discover_terms(speech, DTW_THRESHOLD, seed=0, jobs=None)
        print(
            f"  {len(study.speaker)} utterances: indexing {indexing:.1f} s, a search "
            f"{1000 * seconds:.1f} ms, term discovery {time.perf_counter() - started:.1f} s "
            f"for {len(terms.first)} segments"
        )


def main() -> None:
    given = options(__doc__, ["quality", "speed", "growth"]).parse_args()
    study = Study(given)
    for part in given.parts:
        print(part, flush=True)
        {"quality": quality, "speed": speed, "growth": growth}[part](given, study)


if __name__ == "__main__":
    main()
