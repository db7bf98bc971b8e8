"""Glosses for word types, from translations of whole utterances."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from unwritten.corpus import Gloss, Tier, Utterance
from unwritten.lexicon.links import link_words, translation_words
from unwritten.parallel import side_by_side

GLOSSES_KEPT = 5


def _gloss_in(language: str, words: Tier, texts: Mapping[str, list[str]]) -> dict[str, list[Gloss]]:
    labels = [[span.label for span in words[id_]] for id_ in texts]
    links = link_words(labels, list(texts.values()), spelled=False)
    types, glosses, confidence = links.pairs()
    ranked: dict[str, list[Gloss]] = defaultdict(list)
    for index in np.argsort(-confidence, kind="stable").tolist():
        if len(found := ranked[links.types[types[index]]]) < GLOSSES_KEPT:
            sureness = round(float(confidence[index]), 4)
            if not found or sureness >= found[0].confidence / 10:
                found.append(Gloss(language, links.words[glosses[index]], sureness))
    return ranked


def gloss_types(
    words: Tier, utterances: Sequence[Utterance], languages: Sequence[str], jobs: int | None = None
) -> dict[str, list[Gloss]]:
    """For each label on `words`, its likeliest glosses in each language, best first.

    A gloss's confidence is the share of the type's tokens that are linked to it, marked down
    for types that are heard in few different sentences.
    """

    def gloss(language: str) -> dict[str, list[Gloss]]:
        texts = {
            utterance.id: text
            for utterance in utterances
            if words.get(utterance.id) and not utterance.overlapped
            if (text := translation_words(utterance.translations.get(language, "")))
        }
        return _gloss_in(language, words, texts) if texts else {}

    glosses: dict[str, list[Gloss]] = defaultdict(list)
    for found in side_by_side(gloss, languages, jobs):
        for label, ranked in found.items():
            glosses[label] += ranked
    return dict(glosses)
