"""Lexicon entries, and the tier of glosses, from labelled words."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from unwritten.corpus import Entry, Example, Gloss, Span, Tier, Utterance
from unwritten.lexicon.links import translation_words

EXAMPLES_KEPT = 8
LEAST_SHOWN = 0.1
"""A gloss of lower confidence is left off the tier."""


class Token(NamedTuple):
    utterance: Utterance
    span: Span
    """Labelled with the id of its type, and with the confidence of its boundaries."""
    units: str
    typicality: float
    """Its mean cosine to the other tokens of its type."""
    spelling: str = ""


def _clarity(token: Token) -> float:
    return token.typicality * (0.75 + 0.25 * (token.span.confidence or 0))


def _examples(tokens: Sequence[Token]) -> list[Token]:
    """The clearest first, with each speaker's best ahead of anyone's second."""
    turns: dict[str | None, int] = defaultdict(int)
    order = []
    for token in sorted(tokens, key=_clarity, reverse=True):
        order.append((min(turns[token.utterance.speaker], 1), token))
        turns[token.utterance.speaker] += 1
    return [token for _, token in sorted(order, key=lambda pair: pair[0])][:EXAMPLES_KEPT]


def _typical_form(tokens: Sequence[Token]) -> str:
    """Of the clearest tokens' spellings, the one that is nearest to the rest."""
    forms = [token.units.split() for token in sorted(tokens, key=_clarity, reverse=True)[:30]]
    return " ".join(min(forms, key=lambda form: sum(Levenshtein.distance(form, f) for f in forms)))


def _confidence(tokens: Sequence[Token], glosses: Sequence[Gloss]) -> float:
    """High for a type whose tokens are many, alike and long, and go with one translation word."""
    likeness = max(0.0, fmean(map(_clarity, tokens)))
    seconds = fmean(token.span.duration for token in tokens)
    # Short stretches sound alike by chance.
    sound = likeness * len(tokens) / (len(tokens) + 3) * min(1, seconds / 0.4)
    best: dict[str, float] = defaultdict(float)
    for gloss in glosses:
        best[gloss.language] = max(best[gloss.language], gloss.confidence)
    return round(1 - (1 - sound) * (1 - fmean(best.values() or [0])), 4)


def _spelling(tokens: Sequence[Token]) -> str:
    """Of the commonest spellings, the one that is nearest to the rest."""
    counts = Counter(token.spelling for token in tokens if token.spelling).most_common(20)
    costs = {a: sum(n * Levenshtein.distance(a, b) for b, n in counts) for a, _ in counts}
    return min(costs, key=costs.__getitem__, default="")


def make_entries(
    tokens: Sequence[Token], glosses: Mapping[str, Sequence[Gloss]], utterances: Container[str]
) -> list[Entry]:
    """An entry for each type that recurs in `utterances`, outside overlapping speech.

    A token from elsewhere lends only its spelling.
    """
    by_type = defaultdict(list)
    for token in tokens:
        by_type[token.span.label].append(token)
    entries = []
    for id_, everywhere in by_type.items():
        members = [token for token in everywhere if token.utterance.id in utterances]
        if len(clean := [token for token in members if not token.utterance.overlapped]) > 1:
            examples, own = _examples(clean), tuple(glosses.get(id_, ()))
            elsewhere = [token for token in everywhere if token.utterance.id not in utterances]
            entries.append(
                Entry(
                    id_,
                    _typical_form(clean),
                    len(members),
                    len({token.utterance.speaker for token in members} - {None}),
                    _confidence(clean, own),
                    tuple(Example(t.utterance.id, t.span.start, t.span.end) for t in examples),
                    own,
                    _spelling(elsewhere) or _spelling(clean),
                )
            )
    return entries


def gloss_tier(
    words: Tier, utterances: Sequence[Utterance], entries: Sequence[Entry], languages: Sequence[str]
) -> Tier:
    """Each word's best gloss that its own translation bears out, or its best where there is none.

    The first of `languages` that the utterance is translated into is used.
    """
    glosses = {entry.id: entry.glosses for entry in entries}
    tier = defaultdict(list)
    for utterance in utterances if languages else ():
        language = next((tag for tag in languages if utterance.translations.get(tag)), languages[0])
        said = set(translation_words(utterance.translations.get(language, "")))
        for span in words.get(utterance.id, ()):
            for gloss in glosses.get(span.label, ()):
                fits = gloss.language == language and (not said or gloss.text in said)
                if fits and gloss.confidence >= LEAST_SHOWN:
                    shown = span._replace(label=gloss.text, confidence=gloss.confidence)
                    tier[utterance.id].append(shown)
                    break
    return dict(tier)
