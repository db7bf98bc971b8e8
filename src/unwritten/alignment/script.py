"""A transcription as the sounds that it may have been spoken with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, combinations, islice, pairwise
from typing import NamedTuple

import regex

from unwritten.corpus.orthography import Orthography, find_words, normalise, split_graphemes
from unwritten.corpus.rules import WORD_EDGE, Phone, Rule

MOST_VARIANTS = 16

# A remark in brackets, or a sign for what could not be made out.
_NOT_SPELLED = regex.compile(
    r"\[[^\[\]]{0,80}\]|<[^<>]{0,80}>|\{[^{}]{0,80}\}|\(\([^()]{0,80}\)\)"
    r"|(?<![\p{L}\p{M}])(?:[xX]{3,}(?![\p{L}\p{M}])|\?{3,}|\*{3,})"
)


class Variant(NamedTuple):
    phones: tuple[Phone, ...]
    rules: tuple[str, ...] = ()
    """Those that made it."""


class ScriptWord(NamedTuple):
    """A word as typed. One with no variants says only that something is there, like `xxx`."""

    text: str
    variants: tuple[Variant, ...]


Script = tuple[ScriptWord, ...]


class _Change(NamedTuple):
    start: int
    end: int
    rule: Rule


@dataclass(frozen=True)
class Pronouncer:
    """Looks a word up in the dictionary, by its normalised spelling, or else reads its letters."""

    orthography: Orthography
    dictionary: Mapping[str, Sequence[tuple[Phone, ...]]] = field(default_factory=dict)
    rules: Sequence[Rule] = ()

    def plain(self, word: str) -> tuple[Variant, ...]:
        if listed := self.dictionary.get(normalise(word, self.orthography)):
            return tuple(map(Variant, listed))
        ipa = dict(self.orthography.ipa)
        phones = tuple(
            Phone(sound, grapheme.tone)
            for grapheme in split_graphemes(word, self.orthography)
            for sound in ipa.get(grapheme.letters, grapheme.letters).split()
        )
        return (Variant(phones),) if phones else ()

    def _words(self, text: str) -> Iterator[ScriptWord]:
        done = 0
        for sign in [*_NOT_SPELLED.finditer(text), None]:
            for word in find_words(text[done : sign.start() if sign else None], self.orthography):
                yield ScriptWord(word.text, self.plain(word.text))
            if sign:
                yield ScriptWord(sign[0], ())
                done = sign.end()

    def script(self, text: str) -> Script:
        """Each rule may apply or not wherever it fits the plain pronunciations."""
        words = tuple(self._words(text))
        if not self.rules:
            return words
        sounds = [
            [p.sound for p in word.variants[0].phones] if word.variants else [""] for word in words
        ]
        line = [WORD_EDGE, *(sound for word in sounds for sound in (*word, WORD_EDGE))]
        limits = pairwise(accumulate((len(word) + 1 for word in sounds), initial=1))
        return tuple(
            self._varied(word, line[max(0, start - 20) : start], line[end - 1 : end + 20])
            for word, (start, end) in zip(words, limits, strict=True)
        )

    def _varied(self, word: ScriptWord, before: list[str], after: list[str]) -> ScriptWord:
        found = {variant.phones: variant for variant in word.variants}
        for plain in word.variants:
            line = [*before, *(phone.sound for phone in plain.phones), *after]
            changes = [
                _Change(start - len(before), start - len(before) + len(rule.target), rule)
                for rule in self.rules
                for start in rule.places(line, len(before), len(line) - len(after))
            ]
            changes.sort(key=lambda change: change[:2])
            choices = (c for n in range(len(changes)) for c in combinations(changes, n + 1))
            for choice in islice(choices, 20 * MOST_VARIANTS):
                if all(a.end <= b.start and a[:2] != b[:2] for a, b in pairwise(choice)):
                    changed = _changed(plain, choice)
                    found.setdefault(changed.phones, changed)
        return word._replace(variants=tuple(islice(found.values(), MOST_VARIANTS)))


def _changed(plain: Variant, changes: Sequence[_Change]) -> Variant:
    phones = list(plain.phones)
    for start, end, rule in reversed(changes):
        one_for_one = end - start == len(rule.replacement)
        tones = [p.tone if one_for_one else "" for p in phones[start:end]] + [""] * len(
            rule.replacement
        )
        phones[start:end] = map(Phone, rule.replacement, tones)
    return Variant(tuple(phones), tuple(dict.fromkeys(change.rule.name for change in changes)))
