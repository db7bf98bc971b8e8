"""Derived units against graphemes, on English: word accuracy, and closeness to CMUdict."""

from collections import Counter, defaultdict

import numpy as np
from common import corpus_of, options
from rapidfuzz.distance import Levenshtein
from recogniser import recognise

from unwritten.alignment.script import Pronouncer
from unwritten.corpus.orthography import normalise
from unwritten.defaults import DEFAULT_DERIVED_UNITS, DEFAULT_ENCODER
from unwritten.formats.dictionary import read_dictionary
from unwritten.jobs.batches import whole
from unwritten.jobs.framing import Framing
from unwritten.jobs.listening import choose_extractor, listen
from unwritten.jobs.pronounce import derive_from
from unwritten.parallel import one_thread_each
from unwritten.progress import silent
from unwritten.project.cache import Cache
from unwritten.speech.features import Cepstra

FOLDS, TIED_STATES = 5, 500


def sounds(phones) -> list[str]:
    return [phone.sound for phone in phones]


def best_mapping(pairs: list[tuple[list[str], list[str]]]) -> dict[str, str]:
    """Each symbol's phone, or nothing, by turns of aligning and counting."""
    counts = defaultdict(Counter)
    for symbols, phones in pairs:
        for place, symbol in enumerate(symbols):
            counts[symbol][phones[place * len(phones) // len(symbols)]] += 1
    for _ in range(6):
        mapping = {symbol: seen.most_common(1)[0][0] for symbol, seen in counts.items()}
        counts = defaultdict(Counter)
        for symbols, phones in pairs:
            for block in Levenshtein.opcodes([mapping[symbol] for symbol in symbols], phones):
                for step, symbol in enumerate(symbols[block.src_start : block.src_end]):
                    counts[symbol][
                        "" if block.tag == "delete" else phones[block.dest_start + step]
                    ] += 1
    return {symbol: seen.most_common(1)[0][0] for symbol, seen in counts.items()}


def phone_errors(spoken: dict, cmudict: dict, seen: set[str]) -> np.ndarray:
    """Edits and phones on unseen words, under the mapping that suits the seen ones."""
    known = sorted(spoken.keys() & cmudict.keys())
    mapping = best_mapping([(spoken[w], sounds(cmudict[w][0])) for w in known if w in seen])
    totals = np.zeros(2)
    for word in (word for word in known if word not in seen):
        guess = [phone for symbol in spoken[word] if (phone := mapping.get(symbol))]
        totals += min((Levenshtein.distance(guess, sounds(v)), len(v)) for v in cmudict[word])
    return totals


def main() -> None:
    parser = options(__doc__, [str(fold) for fold in range(FOLDS)])
    parser.add_argument("--features", default="encoder")
    parser.add_argument("--units", type=int, default=DEFAULT_DERIVED_UNITS)
    given = parser.parse_args()
    (work := given.scratch / "english").mkdir(parents=True, exist_ok=True)
    extractor = choose_extractor(given.features, DEFAULT_ENCODER, "cpu")
    corpus = corpus_of(given.data, "english")
    heard = listen(corpus, Cache(work), [extractor, Cepstra()], jobs=2, progress=silent)
    spelling, utterances, cepstra = (
        corpus.orthography,
        heard.corpus.utterances,
        Framing(heard, Cepstra()),
    )
    cmudict = read_dictionary(given.data / "english" / "reference" / "cmudict.tsv", spelling)
    letters = Pronouncer(spelling)
    text = {
        u.id: [normalise(w.text, spelling) for w in letters.script(u.transcription) if w.variants]
        for u in utterances
    }
    vocabulary = sorted({word for words in text.values() for word in words})
    errors, lengths, closeness = defaultdict(list), [], defaultdict(int)
    for fold in map(int, given.parts):
        testing = utterances[fold::FOLDS]
        training = [u for number, u in enumerate(utterances) if number % FOLDS != fold]
        speller = derive_from(heard, extractor, training, given.units, jobs=2).speller
        frames = [
            cepstra.frames(whole(part), cepstra.standardisation(), 100)
            for part in (training, testing)
        ]
        sentences = [text[u.id] for u in training]
        lengths += (len(text[u.id]) for u in testing)
        derived = speller.dictionary(vocabulary)
        single = {word: variants[:1] for word, variants in derived.items()}
        for name, listed in {"graphemes": {}, "derived": derived, "no variants": single}.items():
            reader = Pronouncer(spelling, listed)
            scripts = [reader.script(u.transcription) for u in training]
            entries = {word: reader.plain(word) for word in vocabulary}
            found, states = recognise(
                frames[0], scripts, sentences, frames[1], entries, TIED_STATES
            )
            edits = [
                Levenshtein.distance(words, text[u.id])
                for words, u in zip(found, testing, strict=True)
            ]
            errors[name] += edits
            spoken = {word: sounds(variants[0].phones) for word, variants in entries.items()}
            closeness[name] += phone_errors(spoken, cmudict, {w for s in sentences for w in s})
            accuracy = 100 - 100 * sum(edits) / sum(lengths[-len(edits) :])
            print(f"fold {fold} {name}: {accuracy:.1f}, {states} tied states", flush=True)
    for name, edits in errors.items():
        print(f"{name}: word accuracy {100 - 100 * sum(edits) / sum(lengths):.1f}; ", end="")
        print(f"phone error on unseen words {100 * closeness[name][0] / closeness[name][1]:.1f}")
    sizes = np.array(lengths)
    draws = np.random.default_rng(0).integers(len(sizes), size=(5000, len(sizes)))
    for name in ("derived", "no variants"):
        gains = 100 * np.subtract(errors["graphemes"], errors[name])
        low, high = np.percentile(gains[draws].sum(1) / sizes[draws].sum(1), [2.5, 97.5])
        print(f"{name}: gain {gains.sum() / sizes.sum():.1f}, paired 95% {low:.1f} to {high:.1f}")


if __name__ == "__main__":
    with one_thread_each():
        main()
