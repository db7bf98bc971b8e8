"""Words of transcriptions and drafts that the user's dictionary lacks."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from unwritten.corpus import Example, KnownWord, Tier
from unwritten.corpus.entries import free_forms
from unwritten.corpus.orthography import Orthography, normalise

_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class Candidate:
    word: str
    """As it is most often typed."""
    transcribed: int
    drafted: int
    score: float
    """One for each transcribed token, and for a drafted one the cube of its confidence."""
    examples: tuple[Example, ...]
    """The surest first, and the user's own before any draft."""


def new_words(
    transcribed: Tier, drafted: Tier, known: Sequence[KnownWord], orthography: Orthography
) -> list[Candidate]:
    """The best attested first. An affix in the dictionary does not make a word known."""
    listed = {normalise(form, orthography) for form in free_forms(known)}
    tokens = defaultdict(list)
    for is_draft, tier in enumerate((transcribed, drafted)):
        for utterance, spans in tier.items():
            for span in spans:
                if (key := normalise(span.label, orthography)) not in listed:
                    place = Example(utterance, span.start, span.end)
                    tokens[key].append((is_draft, span.confidence or 0, span.label, place))
    candidates = []
    for found in tokens.values():
        found.sort(key=lambda token: (token[0], -token[1]))
        drafts = [confidence for is_draft, confidence, _, _ in found if is_draft]
        own = len(found) - len(drafts)
        typed = Counter(label for _, _, label, _ in found[: own or None]).most_common(1)[0][0]
        score = round(own + sum(confidence**3 for confidence in drafts), 3)
        examples = tuple(place for *_, place in found[:_EXAMPLES])
        candidates.append(Candidate(typed, own, len(drafts), score, examples))
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.word))
