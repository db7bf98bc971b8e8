"""Text cleaned, and utterances split, for experiments.

After Godard et al. (2018), "A Very Low Resource Language Speech Corpus for Computational Language
Documentation Experiments", sections 3 and 4.1.
"""

import random
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import regex
from scipy.cluster.hierarchy import DisjointSet

from unwritten.corpus.characters import composed, visible
from unwritten.corpus.model import Utterance
from unwritten.corpus.orthography import Orthography, normalise, split_words


def clean_transcription(text: str, orthography: Orthography) -> str:
    """Words alone, with one encoding for each letter, in lower case and without elision marks."""
    return normalise(" ".join(split_words(text, orthography)), orthography)


def tokenise_translation(text: str, language: str, *, escape: bool = False) -> str:
    """Lower case, tokenised by the rules of Moses. `escape` writes `'` as `&apos;`, as it does."""
    plain = composed(visible(text).lower()).replace("’", "'")
    return str(_tokeniser(language).tokenize(plain, escape=escape, return_str=True))


@cache
def _tokeniser(language: str) -> Any:
    from sacremoses import MosesTokenizer  # Slow to import.

    return MosesTokenizer(language.partition("-")[0])


def choose_dev(
    utterances: Sequence[Utterance], orthography: Orthography, *, share: float, seed: int
) -> set[str]:
    """The ids of about `share` of each speaker's utterances.

    Utterances that have a transcription or a translation in common are never parted.
    """
    groups = _same_sentences(utterances, orthography)
    random.Random(seed).shuffle(groups)
    totals = Counter(utterance.speaker for utterance in utterances)
    wanted = {speaker: share * count for speaker, count in totals.items()}
    dev: set[str] = set()
    for group in groups:
        counts = Counter(utterance.speaker for utterance in group)
        if sum(abs(wanted[s] - n) - abs(wanted[s]) for s, n in counts.items()) < 0:
            dev.update(utterance.id for utterance in group)
            for speaker, count in counts.items():
                wanted[speaker] -= count
    # Where no speaker has enough for a share of their own, there is still something to test on.
    if not dev and share > 0 and len(groups) > 1:
        dev.update(utterance.id for utterance in min(groups, key=len))
    return dev


def _same_sentences(
    utterances: Sequence[Utterance], orthography: Orthography
) -> list[list[Utterance]]:
    ordered = sorted(utterances, key=lambda utterance: utterance.id)
    linked = DisjointSet(range(len(ordered)))
    first: dict[tuple[str, str], int] = {}
    for position, utterance in enumerate(ordered):
        texts = {language: composed(t.lower()) for language, t in utterance.translations.items()}
        texts[""] = clean_transcription(utterance.transcription or "", orthography)
        for language, text in texts.items():
            # Word breaks and punctuation vary between two typings of one sentence.
            if key := regex.sub(r"[\s\p{P}]+", "", text):
                linked.merge(position, first.setdefault((language, key), position))
    return [[ordered[position] for position in sorted(group)] for group in linked.subsets()]
