"""A spelling or a translation word as frames to search for, and the places that tiers give it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from unwritten.corpus import Corpus, Tier
from unwritten.corpus.orthography import normalise, split_graphemes, split_words
from unwritten.errors import InputError
from unwritten.jobs.exclusions import DRAFTED_TRANSLATIONS, KEYWORDS, TRANSLATION_SPANS
from unwritten.jobs.indexing import Archive
from unwritten.kernels.dtw import average, best_within
from unwritten.lexicon.links import translation_words
from unwritten.project import Project
from unwritten.speech.spectra import Frames
from unwritten.terms.spelling import TOKENS_A_WORD, SpokenWord, spoken_form

_EXAMPLES, _SAME_WORD = 12, 0.45


class Known(NamedTuple):
    """Frames of the index at which a tier already has the word, and from 0 to 1 how surely."""

    first: int
    last: int
    sureness: float


class Query(NamedTuple):
    frames: Frames
    known: Sequence[Known] = ()
    dismissed: Sequence[tuple[int, int]] = ()
    """Frames at which a person has said that the word is not."""


def _known(
    archive: Archive, tier: Tier, wanted: Callable[[str], bool], least: float
) -> Iterator[Known]:
    """A span's sureness is its confidence, raised to run from `least` to 1."""
    for id_, spans in tier.items():
        for span in spans:
            if wanted(span.label):
                first, last = archive.rows(id_, span[:2]).tolist()
                if last > first:
                    yield Known(first, last, least + (1 - least) * (span.confidence or 0))


def text_query(
    text: str, project: Project, corpus: Corpus, archive: Callable[[], Archive]
) -> Query:
    spelling = corpus.orthography
    typed, drafted = project.tier("aligned-words"), project.tier("transcription")
    if not (typed or drafted):
        raise InputError(
            f"{project.folder} cannot yet tell how letters sound. Run align or transcribe on it "
            "first, or search by --clip."
        )

    def sounds(word: str) -> tuple[str, ...]:
        return tuple(g.letters for g in split_graphemes(word, spelling) if g.letters)

    letters = [letter for word in split_words(text, spelling) for letter in sounds(word)]
    if not letters:
        raise InputError(f"{text!r} has no letters to search for.")
    found, phones, words = archive(), project.tier("aligned-phones"), []
    labels = {s.label for tier in (typed, drafted) for spans in tier.values() for s in spans}
    spelled = {label: sounds(label) for label in labels}
    taken = Counter[tuple[str, ...]]()
    for id_, spans in (*typed.items(), *drafted.items()):
        for span in spans:
            if (own := spelled[span.label]) and taken[own] < TOKENS_A_WORD:
                near = phones.get(id_, [])
                within = near[bisect_left(near, span[:1]) : bisect_left(near, span[1:2])]
                times = [*(phone.start for phone in within), span.end]
                if len(times) != len(own) + 1:  # A draft, or not a phone for each letter.
                    times = np.linspace(span.start, span.end, len(own) + 1).tolist()
                if (edges := found.rows(id_, times))[-1] > edges[0]:
                    words.append(SpokenWord(own, edges))
                    taken[own] += 1
    if unheard := sorted(set(letters).difference(*(word.letters for word in words))):
        raise InputError(f"No aligned or drafted word has the letter {unheard[0]!r}.")
    key = normalise(text.strip(), spelling)
    same = {label for label in labels if normalise(label, spelling) == key}.__contains__
    known = [*_known(found, typed, same, 0.9), *_known(found, drafted, same, 0)]
    return Query(spoken_form(letters, words, found.index), known)


def translation_query(
    text: str, project: Project, corpus: Corpus, archive: Callable[[], Archive]
) -> Query:
    if len(words := translation_words(text)) != 1:
        raise InputError(f"--translation takes one word, and {text!r} has {len(words)}.")
    texts = [text for u in corpus.utterances for text in u.translations.values()]
    texts += [spans[0].label for spans in project.tier(DRAFTED_TRANSLATIONS).values()]
    if not any(words[0] in translation_words(text) for text in texts):
        raise InputError(f"No translation has the word {words[0]!r}. Try another form of it.")
    found, known = archive(), list[Known]()
    for name in project.tier_names():
        if name.startswith((TRANSLATION_SPANS, "glosses", KEYWORDS)):
            least = 0 if name.startswith(KEYWORDS) else 0.5
            known += _known(found, project.tier(name, words[0]), words[0].__eq__, least)
    if not known:
        raise InputError(
            f"{words[0]!r} has not been placed in the speech yet. Run: unwritten gloss "
            f"{corpus.path} -o {project.folder}, with --translation for its language."
        )
    surest = sorted(known, key=lambda one: -one.sureness)[:_EXAMPLES]
    examples = [found.index.between(first, last) for first, last, _ in surest]
    # One translation word may stand for several, and their average would be none of them.
    alike = [[b for b in examples if best_within(a, b)[1] >= _SAME_WORD] or [a] for a in examples]
    best = max(range(len(examples)), key=lambda n: len(alike[n]) * len(examples[n]) ** 0.5)
    return Query(average(alike[best], examples[best]), known)
