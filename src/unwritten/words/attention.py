"""Words from the attention of a translation model, after Zanon Boito, Villavicencio and Besacier.

Soft alignments are averaged over several networks, and a word starts wherever the attended
translation word changes.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import entr

from unwritten.errors import InputError
from unwritten.lexicon.links import stem
from unwritten.parallel import side_by_side
from unwritten.progress import Advance
from unwritten.words.attention_network import make_batches, soft_alignments
from unwritten.words.learned import learn
from unwritten.words.text import Attended, Chances, Segmentation, Strings, Text

MOST_SYMBOLS, MOST_WORDS = 400, 100
"""In a sentence and its translation. Memory grows with their product."""


def attend(
    text: Text,
    translations: Sequence[Sequence[str]],
    *,
    runs: int,
    epochs: int,
    seed: int,
    jobs: int | None,
    device: str,
    advance: Advance,
) -> Attended:
    """For one language. Advances by `runs` in all."""
    symbols, offsets = Strings(text.pieces()).sequences().symbols + 1, text.sentence_offsets()
    usable = [
        (first, last, words)
        for (first, last), words in zip(pairwise(offsets), translations, strict=True)
        if 0 < last - first <= MOST_SYMBOLS and 0 < len(words) <= MOST_WORDS
    ]
    stems: dict[str, int] = {}
    numbered = [
        np.array([stems.setdefault(stem(word), len(stems) + 1) for word in words])
        for _, _, words in usable
    ]
    batches = make_batches(numbered, [symbols[first:last] for first, last, _ in usable], device)
    trained = side_by_side(
        lambda run: soft_alignments(batches, epochs, (seed, run), advance),
        range(runs if batches else 0),
        jobs,
    )
    attended = Attended(np.full(len(symbols), -1), np.ones(len(symbols)))
    for batch, *alignments in zip(batches, *trained, strict=True):
        for number, mean in zip(batch.numbers, np.mean(alignments, axis=0), strict=True):
            first, last, words = usable[number]
            own = mean[: last - first, : len(words)].clip(0, 1)
            attended.places[first:last] = own.argmax(axis=1)
            attended.entropy[first:last] = entr(own).sum(axis=1) / np.log(max(2, len(words)))
    return attended


def join_languages(text: Text, attended: dict[str, Attended], combine: str) -> Segmentation:
    """By `vote` at each place, or for each sentence by the language of most `confidence`."""
    places, entropy = (np.array(side) for side in zip(*attended.values(), strict=True))
    inner, covered = Strings(text.pieces()).inner, (places >= 0)
    if not covered.any():
        raise InputError(
            f"attention needs sentences of up to {MOST_SYMBOLS} symbols with translations of up "
            f"to {MOST_WORDS} words, and there are none. Use the default method."
        )
    changes = ((np.diff(places, prepend=-1) != 0) & covered) | ~inner
    sizes = np.diff(text.sentence_offsets())
    sentence = np.repeat(np.arange(len(sizes)), sizes)
    doubt = [np.bincount(sentence, row) for row in np.where(covered, entropy, np.inf)]
    surest = changes[np.argmin(doubt, axis=0)[sentence], np.arange(len(inner))]
    # The surest language breaks a tie.
    votes = ((changes & covered).sum(axis=0) + 0.1 * surest) / (covered.sum(axis=0) + 0.1)
    ways: dict[str, Chances] = dict(zip(attended, changes.astype(float), strict=True))
    joined = {"vote": votes, "confidence": surest.astype(float)}
    chances, remarks, done = joined[combine], [], covered.sum(axis=0) > 0
    if not done.all():
        chances[~done] = learn(text, chances, done).segment(text)[~done]
        remarks.append(
            f"{len(np.unique(sentence[~done])):,} of {np.count_nonzero(sizes):,} sentences have no "
            "translation or are too long, and were segmented after the pattern of the rest"
        )
    return Segmentation(chances, attended, ways | joined if len(ways) > 1 else ways, tuple(remarks))
