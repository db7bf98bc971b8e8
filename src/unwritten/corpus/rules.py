"""Optional sound changes, written as linguists write them: `V -> 0 / _ # V`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from unwritten.corpus.characters import composed, is_vowel

WORD_EDGE = "#"

_NOTHING = ("0", "Ø", "∅")
_RULE = re.compile(r"([^/_]+?)(?:->|→|>)([^/_]+)(?:/([^_]*)_+([^_]*))?")
_TERM = re.compile(r"\{[^{}]*\}|#|[^\s#{}]+")

Term = tuple[str, ...]
"""The sounds that one place in a rule matches. `V` and `C` in it are any vowel and consonant."""


class Phone(NamedTuple):
    sound: str
    tone: str = ""


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    target: tuple[Term, ...]
    replacement: tuple[str, ...]
    before: tuple[Term, ...] = ()
    after: tuple[Term, ...] = ()

    def sounds(self) -> set[str]:
        """Those that the rule looks for by name."""
        return set().union(*self.target, *self.before, *self.after) - {"V", "C", WORD_EDGE}

    def places(self, line: Sequence[str], first: int, last: int) -> Iterator[int]:
        """Where the target starts in `line[first:last]`. Its context may lie outside that."""
        pattern = (*self.before, *self.target, *self.after)
        for start in range(max(first, len(self.before)), last - len(self.target) + 1):
            around = line[start - len(self.before) :][: len(pattern)]
            if len(around) == len(pattern) and all(map(_matches, pattern, around)):
                yield start


def _matches(term: Term, sound: str) -> bool:
    if sound in term:
        return True
    return sound not in (WORD_EDGE, "") and ("V" if is_vowel(sound) else "C") in term


def parse_rule(name: str, text: str, classes: Mapping[str, Sequence[str]]) -> Rule:
    """Sounds are separated by spaces; `{a, e}` is either. Raises `ValueError` with the cause."""
    parts = _RULE.fullmatch(composed(text).strip())
    if parts is None or _TERM.sub("", "".join(parts.groups(""))).strip():
        raise ValueError("it is not of the form A -> B / before _ after")

    def terms(part: str) -> tuple[Term, ...]:
        found = (re.findall(r"[^\s,{}]+", term) for term in _TERM.findall(part))
        return tuple(
            tuple(composed(sound) for item in items for sound in classes.get(item, [item]))
            for items in found
            if items and items[0] not in _NOTHING
        )

    target, replacement, before, after = map(terms, parts.groups(""))
    if not (target or (before and after and replacement)):
        raise ValueError("an insertion needs a sound, and a context on both sides")
    if any(WORD_EDGE in term for term in (*target, *replacement)):
        raise ValueError("# belongs in the context, after the /")
    if any(len(term) != 1 or term[0] in ("V", "C") for term in replacement):
        raise ValueError("what follows the arrow must be particular sounds, or 0")
    return Rule(name, target, tuple(term[0] for term in replacement), before, after)
