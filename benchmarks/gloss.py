"""`gloss` and the paper's systems: keywords for withheld translations, and Griko's word spans."""

import time
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from common import (
    corpus_of,
    first_translation,
    fresh_project,
    mboshi_ids,
    options,
    write_table,
    write_wave,
)

import unwritten
from unwritten.corpus import Recording, Span, Utterance
from unwritten.formats.reference import read_reference
from unwritten.lexicon.links import translation_words
from unwritten.project import Project
from unwritten.scoring.keywords import keyword_curve, span_frames
from unwritten.speech.audio import decode

METHODS = ("utd-align", "prototypes", "votes")
PRECISIONS = (80, 70, 60, 50, 40, 30, 20, 10)
ITALIAN_FUNCTION_WORDS = """
    il lo la l i gli le un uno una di d a da in con su per tra fra del dello della dell dei degli
    delle al allo alla all ai agli alle dal dalla nel nella sul sulla e o ma che se non mi ti si ci
    vi ne io tu lui lei noi voi loro me te è sono ho hai ha abbiamo avete hanno
"""


def words_of(utterance: Utterance) -> list[str]:
    return translation_words(first_translation(utterance))


def keywords(given, name: str, corpus, training, testing, method: str) -> dict:
    """No transcription is in the table, nor any translation of `testing`."""
    rows = [*training, *(replace(u, translations={}) for u in testing)]
    rows = [replace(u, transcription=None) for u in rows]
    table = write_table(given.scratch / "tables" / "gloss.tsv", [corpus], rows)
    work = fresh_project(given.scratch / f"gloss-{name}")
    (found,) = unwritten.gloss(
        table, work, method=method, precision=0, seed=given.seed
    ).languages.values()
    return found.keywords


def frequent_guesses(training, ids, ignored, times: int = 1) -> dict:
    """For narratives, each word is guessed as often as `times` utterances would have it."""
    counts = Counter(word for u in training for word in set(words_of(u)) if word not in ignored)
    guesses = [
        Span(0, 0, word, count / n)
        for word, count in counts.most_common(300)
        for n in range(1, times + 1)
    ]
    return dict.fromkeys(ids, guesses)


def show(system: str, found: dict, truth: dict, ignored, note: str = "") -> None:
    curve = keyword_curve(found, truth, ignored)
    recalls = " ".join(f"{curve.recall_at(precision):4.1f}" for precision in PRECISIONS)
    print(f"  {system:12} AP {curve.average_precision:5.2f}; recall {recalls}  {note}", flush=True)


def compare(given, name: str, corpus, folds, ignored) -> None:
    print(f"  recall is at a precision of {PRECISIONS}")
    truth = {u.id: set(words_of(u)) for _, testing in folds for u in testing}
    guesses, oracle = {}, {}
    for training, testing in folds:
        guesses |= frequent_guesses(training, [u.id for u in testing], ignored)
        seen = {word for u in training for word in words_of(u)}
        oracle |= {u.id: [Span(0, 0, word, 1) for word in truth[u.id] & seen] for u in testing}
    show("oracle", oracle, truth, ignored)
    show("frequency", guesses, truth, ignored)
    for method in given.methods:
        found, started = {}, time.perf_counter()
        for training, testing in folds:
            found |= keywords(given, name, corpus, training, testing, method)
        show(method, found, truth, ignored, f"{(time.perf_counter() - started) / len(folds):.0f} s")


def mboshi_split(given, part: str):
    corpus, test = corpus_of(given.data, "mboshi"), mboshi_ids(given.data, "part", "test")
    train = (
        mboshi_ids(given.data, "part", part) if part == "train" else mboshi_ids(given.data, part)
    )
    counts = Counter(word for u in corpus.utterances for word in words_of(u))
    split = tuple([u for u in corpus.utterances if u.id in ids] for ids in (train, test))
    return corpus, split, {word for word, _ in counts.most_common(40)}


def griko(given) -> None:
    corpus = corpus_of(given.data, "griko")
    sentences = sorted({tuple(words_of(u)) for u in corpus.utterances})
    fold = dict(
        zip(sentences, np.random.default_rng(0).permutation(len(sentences)) % 5, strict=True)
    )
    folds = [
        tuple(
            [u for u in corpus.utterances if (fold[tuple(words_of(u))] == n) == held]
            for held in (False, True)
        )
        for n in range(5)
    ]
    compare(given, "griko", corpus, folds, set(ITALIAN_FUNCTION_WORDS.split()))


def spans(given) -> None:
    folder, work = given.data / "griko", given.scratch / "gloss-griko"
    reference, systems = read_reference(folder / "reference" / "translation_spans.txt"), {}
    for method in given.methods:
        done = unwritten.gloss(
            folder / "corpus", fresh_project(work), method=method, seed=given.seed
        )
        systems[method] = done.languages["it"].spans
    systems["in proportion"] = {}
    with Project(work) as project:
        for u in project.utterances():
            letters = np.cumsum([0, *map(len, words := words_of(u))])
            edges = u.start + (u.end - u.start) * letters / letters[-1]
            systems["in proportion"][u.id] = list(map(Span, edges, edges[1:], words))
    for system, found in systems.items():
        counts = span_frames(found, reference)
        print(f"  {system:14} P {counts.precision:.1f} R {counts.recall:.1f} F {counts.f:.1f}")


def numbered(words) -> list[str]:
    """Tokens as types: the third guess of a word is right if the narrative has it three times."""
    seen = Counter()
    return [f"{word} {seen.update([word]) or seen[word]}" for word in words]


def narratives(given) -> None:
    """The test part as eight long recordings with no times, after 20 translated minutes."""
    corpus, (training, testing), ignored = mboshi_split(given, "first_20_minutes")
    audio, stories, truth = {r.id: r for r in corpus.recordings}, [], {}
    for number, part in enumerate(np.array_split(np.array(testing), 8)):
        pieces = (decode(audio[u.recording]).samples for u in part)
        path = write_wave(given.scratch / "narratives" / f"story{number}.wav", pieces)
        stories.append(Recording(path.stem, path))
        truth[path.stem] = set(numbered(w for u in part for w in words_of(u) if w not in ignored))
    corpus = replace(corpus, recordings=(*corpus.recordings, *stories))
    seen = {word for u in training for word in words_of(u)}

    def tokens(found: dict) -> dict:
        merged = defaultdict(list)
        for id_, own in found.items():
            merged[id_.partition("_")[0]] += (span for span in own if span.label not in ignored)
        for own in merged.values():
            own.sort(key=lambda span: -span.confidence)
            labels = numbered(span.label for span in own)
            own[:] = (span._replace(label=label) for span, label in zip(own, labels, strict=True))
        return merged

    oracle = {
        n: [Span(0, 0, w, 1) for w in own if w.split()[0] in seen] for n, own in truth.items()
    }
    show("oracle", oracle, truth, ())
    show("frequency", tokens(frequent_guesses(training, truth, ignored, 3)), truth, ())
    for method in given.methods:
        whole = [Utterance(story.id, story.id) for story in stories]
        show(method, tokens(keywords(given, "mboshi", corpus, training, whole, method)), truth, ())


def main() -> None:
    parser = options(__doc__, ["spans", "griko", "first_20_minutes", "narratives", "train"])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for part in given.parts:
        print(part, flush=True)
        if other := {"spans": spans, "griko": griko, "narratives": narratives}.get(part):
            other(given)
        else:
            corpus, split, ignored = mboshi_split(given, part)
            compare(given, "mboshi", corpus, [split], ignored)


if __name__ == "__main__":
    main()
