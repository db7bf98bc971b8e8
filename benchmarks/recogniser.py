"""An HMM-GMM word recogniser with a closed vocabulary and a bigram model."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from math import log

import numpy as np

from unwritten.alignment.aligner import Aligner
from unwritten.alignment.graph import NO_WORD, PAUSE, Builder
from unwritten.alignment.training import GMM, Round, train
from unwritten.kernels.hmm import viterbi
from unwritten.parallel import side_by_side

START, END = "<s>", "</s>"
LANGUAGE_WEIGHT, DISCOUNT, BEAM = 12.0, 0.75, 200.0


def recipe(tied_states: int):
    """Monophones from a flat start, then triphones within words, tied by decision trees."""
    rounds = [Round(components=1, strict=True)] * 6
    rounds += [Round(components=n, leaves=tied_states, strict=True) for n in (1, 1)]
    rounds += [Round(components=n, strict=True) for n in (2, 4)]
    return replace(GMM, rounds=tuple(rounds))


def word_network(vocabulary: dict, sentences: list[list[str]], aligner: Aligner):
    """Interpolated absolute discounting, down to a unigram in which every word has a chance."""
    following = defaultdict(Counter)
    for sentence in sentences:
        for before, word in pairwise([START, *sentence, END]):
            following[before][word] += 1
    kinds = Counter(word for words in following.values() for word in words)
    total = kinds.total() + (len(vocabulary) + 1) / 2
    unigram = {word: (kinds[word] + 0.5) / total for word in (*vocabulary, END)}
    builder = Builder()
    first, entry, exits = builder.state(), {}, {}
    exits[START], backoff = [(first, 0.0)], builder.state()
    for number, (word, variants) in enumerate(vocabulary.items()):
        entry[word], exits[word] = builder.state(), []
        for variant in variants:
            emissions = aligner.contexts.of_word(tuple(phone.sound for phone in variant.phones))
            exits[word] += builder.phones(entry[word], emissions, aligner.topology, number)
    after = {}
    for word, ends in exits.items():
        spoken = builder.join(ends)
        after[word] = builder.join([(spoken, 0.0), (builder.chain(spoken, [PAUSE]), 0.0)])
    entry[END] = builder.state()
    builder.arcs += [(backoff, entry[w], LANGUAGE_WEIGHT * log(p)) for w, p in unigram.items()]
    for before, state in after.items():
        counts = following[before]
        left = DISCOUNT * len(counts) / counts.total() if counts else 1.0
        builder.arcs.append((state, backoff, LANGUAGE_WEIGHT * log(left)))
        for word, count in counts.items():
            chance = (count - DISCOUNT) / counts.total() + left * unigram[word]
            builder.arcs.append((state, entry[word], LANGUAGE_WEIGHT * log(chance)))
    return builder.lattice()


def recognise(training, scripts, sentences, testing, vocabulary, tied_states: int):
    """The words heard in each stretch of `testing`, and how many tied states there were."""
    aligner = Aligner(training, scripts, GMM.topology, 2)
    model, _ = train(aligner, recipe(tied_states))
    lattice, words = word_network(vocabulary, sentences, aligner), list(vocabulary)
    graph = lattice.graph
    graph = graph._replace(emission=aligner.contexts.columns(model.tree)[graph.emission])

    def hear(number: int) -> list[str]:
        rows = testing.rows(number)
        scores = aligner.completed(
            model.scores(testing.frames[rows]), testing.in_speech[rows], model.unit
        )
        states, _ = viterbi(graph, scores, beam=BEAM)
        said = lattice.word[states]
        starts = (np.diff(said, prepend=NO_WORD) != 0) | (np.diff(states, prepend=0) < 0)
        return [words[word] for word in said[starts & (said != NO_WORD)]]

    return side_by_side(hear, range(len(testing)), 2), len(model.tree)
