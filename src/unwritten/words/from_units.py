"""Word boundaries in speech, by a segmenter of text that reads one string of units."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, groupby, pairwise

import numpy as np

from unwritten.corpus.lines import Symbol
from unwritten.lexicon.links import translation_words
from unwritten.speech.stretches import Stretches
from unwritten.units.spans import Units
from unwritten.words.finder import Boundaries
from unwritten.words.learned import learn
from unwritten.words.segmenters import Method, Run
from unwritten.words.text import Text


def boundaries_in_units(
    speech: Stretches, found: Units, languages: Sequence[str], method: Method, run: Run
) -> Boundaries:
    """Overlapped speech is segmented by what the rest teaches."""
    starts = found.starts
    # Units are not known to be vowels or consonants.
    units = [Symbol(name, name, "") for name in map(str, found.labels.tolist())]
    pieces = [units[a:b] for a, b in pairwise(np.searchsorted(starts, speech.offsets))]
    utterances, sentences = [], []
    for _, group in groupby(range(len(speech)), lambda n: speech.stretches[n].utterance.id):
        numbers = list(group)
        utterances.append(speech.stretches[numbers[0]].utterance)
        sentences.append([pieces[number] for number in numbers])
    clean = [not utterance.overlapped for utterance in utterances]
    translations = {
        tag: [translation_words(u.translations.get(tag, "")) for u in compress(utterances, clean)]
        for tag in languages
    }
    text, trusted = Text(list(compress(sentences, clean)), translations), speech.trusted[starts]
    chances = np.zeros(len(starts))
    chances[trusted] = method.segment(text, run).chances
    if not trusted.all():
        rest = replace(
            text, sentences=[s for s, ok in zip(sentences, clean, strict=True) if not ok]
        )
        chances[~trusted] = learn(text, chances[trusted]).segment(rest)
    cuts = chances > 0.5
    return Boundaries(starts[cuts], chances[cuts], found.shifts[cuts])
