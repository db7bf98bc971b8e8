"""Draft transcriptions against the user's own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from unwritten.corpus.characters import composed, is_vowel
from unwritten.corpus.orthography import Orthography, split_graphemes, split_words
from unwritten.scoring.counts import percent


@dataclass(frozen=True, slots=True)
class ErrorRates:
    """In percent. Case and punctuation do not count."""

    utterances: int
    characters: float
    """Edits for each character, with tones and spaces."""
    without_tones: float
    tones: float | None
    """Wrong tones, on the letters that could bear one and were right. None if none is written."""
    words: float

    def __str__(self) -> str:
        tones = (
            ""
            if self.tones is None
            else f" ({self.without_tones:.1f}% without tones), {self.tones:.1f}% of tones"
        )
        return f"{self.characters:.1f}% of characters{tones}, {self.words:.1f}% of words"


def error_rates(pairs: Iterable[tuple[str, str]], orthography: Orthography) -> ErrorRates:
    """`pairs` are a draft and its reference."""
    edits, sizes = [0, 0, 0], [0, 0, 0]
    count = wrong_tones = bearers = toned = 0
    for pair in pairs:
        words = [split_words(composed(text.lower()), orthography) for text in pair]
        graphemes = [[split_graphemes(word, orthography) for word in side] for side in words]
        bare = [" ".join("".join(g.letters for g in word) for word in side) for side in graphemes]
        views: list[Sequence[Sequence[str]]] = [[" ".join(side) for side in words], bare, words]
        for kind, (draft, truth) in enumerate(views):
            edits[kind] += Levenshtein.distance(draft, truth)
            sizes[kind] += len(truth)
        guessed, true = ([g for word in side for g in word] for side in graphemes)
        for block in Levenshtein.opcodes([g.letters for g in guessed], [g.letters for g in true]):
            same = true[block.dest_start : block.dest_end] if block.tag == "equal" else []
            for guess, real in zip(guessed[block.src_start :], same, strict=False):
                bearers += bool(real.tone or guess.tone or is_vowel(real.letters))
                wrong_tones += guess.tone != real.tone
        count, toned = count + 1, toned + any(g.tone for g in true)
    characters, without_tones, word_errors = map(percent, edits, sizes)
    return ErrorRates(
        count,
        characters,
        without_tones,
        percent(wrong_tones, bearers) if toned else None,
        word_errors,
    )
