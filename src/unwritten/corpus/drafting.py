"""A first guess at a corpus's orthography, for the user to correct."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import regex

from unwritten.corpus.characters import (
    APOSTROPHES,
    TONE_ACCENTS,
    TONE_SIGNS,
    composed,
    decomposed,
    is_vowel,
    usually_bears_tone,
)
from unwritten.corpus.orthography import Orthography, split_graphemes, split_words

# A spelling is a convention, and not a slip, once this many different words have it.
_ENOUGH_WORDS = 3
# Text cannot tell a digraph from a cluster, so only the usual ways of writing one sound are
# candidates: prenasalised stops, affricates, labial-velars, and a consonant with h.
_ONE_SOUND = regex.compile(
    r"m(?:bv|pf|[bpvf])|n(?:t[sʃ]|d[zʒ]|ch|[dtgɡkzjy])|ŋ(?:[gɡ]b|[gɡkm])"
    r"|t[sʃɕʂ]h?|d[zʒʑʐ]|pf|bv|kp|[gɡ]b|[bcdgkpstz]h"
)
_SYMBOL_IN_WORD = regex.compile(rf"(?<=[\p{{L}}\p{{M}}])[:?!@·](?=[\p{{L}}{TONE_SIGNS}])")


def draft_orthography(texts: Iterable[str]) -> Orthography:
    """Multigraphs, tone marks, unusual letters and the use of apostrophes, from transcriptions."""
    tokens = dict.fromkeys(token for text in texts for token in text.split())
    text = " ".join(dict.fromkeys(composed(token.lower()) for token in tokens))
    draft = Orthography(letters=_symbol_letters(text), tone_bearers=())
    draft = replace(draft, apostrophe=_apostrophe_use(split_words(text, draft)))
    words = set(split_words(text, draft))
    draft = _with_accents(draft, words)
    spelled = [[g.letters for g in split_graphemes(word, draft)] for word in words]
    return replace(draft, multigraphs=_multigraphs(spelled))


def _symbol_letters(text: str) -> tuple[str, ...]:
    """Punctuation that mostly stands inside words, and 7 where no other digit writes tone."""
    inside = Counter(_SYMBOL_IN_WORD.findall(text))
    found = [s for s, n in inside.items() if n >= _ENOUGH_WORDS and 2 * n >= text.count(s)]
    digits = Counter(regex.findall(r"(?<=[\p{L}\p{M}])[0-9]+", text))
    if digits["7"] >= max(_ENOUGH_WORDS, 0.9 * digits.total()):
        found.append("7")
    return tuple(sorted(found))


def _apostrophe_use(words: Iterable[str]) -> Literal["letter", "elision"]:
    """Elision leaves its mark at the edge of a word; a letter occurs inside words too."""
    marked = {word for word in words if not set(word).isdisjoint(APOSTROPHES)}
    at_edge = sum(set(word.strip(APOSTROPHES)).isdisjoint(APOSTROPHES) for word in marked)
    return "elision" if marked and at_edge >= 0.8 * len(marked) else "letter"


def _with_accents(draft: Orthography, words: Iterable[str]) -> Orthography:
    """Accents on vowels are tone. A consonant that often has one bears tone or is a letter."""
    types = Counter(
        form for word in words for form in {g.form for g in split_graphemes(word, draft)}
    )
    on_vowels = {part for form in types if is_vowel(form) for part in decomposed(form)}
    marks = [accent for accent in TONE_ACCENTS if accent in on_vowels]
    letters, bearers = set(draft.letters), set()
    for form, count in types.items():
        base, *accents = list(decomposed(form))
        if is_vowel(form) or set(accents).isdisjoint(marks):
            continue
        if count >= max(_ENOUGH_WORDS, 0.01 * types[base]):
            if usually_bears_tone(form):
                bearers.add(base)
            else:
                letters.add(regex.match(r"\X", form)[0])
    return replace(
        draft,
        tone_marks=tuple(composed(f"a{accent}") for accent in marks),
        letters=tuple(sorted(letters)),
        tone_bearers=tuple(sorted(bearers)),
    )


def _multigraphs(words: Iterable[list[str]]) -> tuple[str, ...]:
    """Candidates that start words, as clusters seldom do, or whose last letter is never alone."""
    initial: Counter[str] = Counter()
    anywhere: Counter[str] = Counter()
    uses: Counter[str] = Counter()
    for word in words:
        # Every grapheme is one character here, so that a modified letter matches no candidate.
        spelled = "".join(letters if len(letters) == 1 else "_" for letters in word)
        uses.update(spelled)
        for found in _ONE_SOUND.finditer(spelled):
            anywhere[found[0]] += 1
            initial[found[0]] += found.start() == 0
    bound: Counter[str] = Counter()
    for candidate, count in anywhere.items():
        bound[candidate[-1]] += count
    return tuple(
        candidate
        for candidate, count in sorted(anywhere.items())
        if initial[candidate] >= _ENOUGH_WORDS
        or (count >= _ENOUGH_WORDS and bound[candidate[-1]] >= 0.9 * uses[candidate[-1]])
    )
