"""What a unit sounds like to a model of other languages' phones: a guess, in a linguist's terms."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from unwritten.corpus import Tier
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Stretches

_SYMBOLS_SHOWN, _LEAST_SHOWN = 3, 0.3

# The IPA chart, for the symbols that a listener may know.
_CONSONANTS = (
    {
        "stop": "p b t d ʈ ɖ c ɟ k ɡ q ʔ",
        "affricate": "t͡ʃ d͡ʒ t͡s d͡z t͡ɕ",
        "nasal": "m n ɳ ɲ ŋ",
        "fricative": "β f v θ ð s z ʃ ʒ ʂ ʐ ɕ ʑ ç x ɣ χ ʁ ħ ʕ h ɦ",
        "trill or tap": "r ɾ ʀ",
        "lateral": "l ɫ ɭ ʎ",
        "approximant": "ʋ ɹ ɻ j w",
    },
    {
        "voiceless": "p t ʈ c k q ʔ t͡ʃ t͡s t͡ɕ f θ s ʃ ʂ ɕ ç x χ ħ h",
        "voiced": "b d ɖ ɟ ɡ d͡ʒ d͡z m n ɳ ɲ ŋ β v ð z ʒ ʐ ʑ ɣ ʁ ʕ ɦ r ɾ ʀ l ɫ ɭ ʎ ʋ ɹ ɻ j w",
    },
    {
        "bilabial": "p b m β",
        "labiodental": "f v ʋ",
        "labial-velar": "w",
        "dental": "θ ð",
        "alveolar": "t d n s z t͡s d͡z r ɾ l ɫ ɹ",
        "postalveolar": "ʃ ʒ t͡ʃ d͡ʒ",
        "retroflex": "ʈ ɖ ɳ ʂ ʐ ɭ ɻ",
        "palatal": "c ɟ ɲ ɕ ʑ t͡ɕ ç ʎ j",
        "velar": "k ɡ ŋ x ɣ",
        "uvular": "q χ ʁ ʀ",
        "pharyngeal": "ħ ʕ",
        "glottal": "ʔ h ɦ",
    },
)
_VOWELS = (
    {"close": "i y ɪ ʏ ɨ ʉ ɯ u ʊ", "mid": "e ø ɛ œ ə ɵ ɜ ɤ o ʌ ɔ", "open": "æ a ɐ ɑ ɒ"},
    {"front": "i y ɪ ʏ e ø ɛ œ æ", "central": "ɨ ʉ ə ɵ ɜ ɐ a", "back": "ɯ u ʊ ɤ o ʌ ɔ ɑ ɒ"},
    {"rounded": "y ʏ ʉ u ʊ ø œ ɵ o ɔ ɒ", "unrounded": "i ɪ ɨ ɯ e ɛ ə ɜ ɤ ʌ æ a ɐ ɑ"},
)


class Description(NamedTuple):
    symbols: str
    """The likeliest first, separated by spaces."""
    features: str
    """Such as `nasal, voiced, bilabial`."""


def describe_units(
    speech: Stretches, phones: Frames, symbols: Sequence[str], units: Tier
) -> dict[str, Description]:
    """For each label of `units`. `phones` has each frame's probabilities of `symbols`."""
    totals: dict[str, Frames] = defaultdict(lambda: np.zeros(phones.shape[1], np.float32))
    for number, (utterance, _) in enumerate(speech.stretches):
        if spans := units.get(utterance.id):
            rows = speech.rows(number)
            sums = np.vstack([0 * phones[:1], phones[rows].cumsum(axis=0)])
            limits = np.searchsorted(speech.times[rows] + 0.5 / speech.rate, [s[:2] for s in spans])
            for span, total in zip(spans, sums[limits[:, 1]] - sums[limits[:, 0]], strict=True):
                totals[span.label] += total
    return {unit: describe(total, symbols) for unit, total in totals.items() if total.any()}


def describe(totals: Frames, symbols: Sequence[str]) -> Description:
    """`totals` has a weight for each of `symbols`, of which the empty one is silence."""
    weights = dict(zip(symbols, totals.tolist(), strict=True))

    def weighed(terms: Mapping[str, str]) -> Counter[str]:
        sums = {term: sum(weights.get(s, 0) for s in own.split()) for term, own in terms.items()}
        return Counter(sums)

    is_vowel = weighed(_VOWELS[0]).total() > weighed(_CONSONANTS[0]).total()
    chart = _VOWELS if is_vowel else _CONSONANTS
    kind = {symbol: weights.get(symbol, 0) for symbol in " ".join(chart[0].values()).split()}
    ranked = Counter(kind).most_common(_SYMBOLS_SHOWN)
    # The features are those of the likeliest symbol, so that the two never disagree.
    terms = [t for row in chart for t, own in row.items() if ranked[0][0] in own.split()]
    shown = (symbol for symbol, weight in ranked if weight >= _LEAST_SHOWN * ranked[0][1])
    return Description(" ".join(shown), ", ".join(["vowel"] * is_vowel + terms))


def approximate_ipa(units: Sequence[str], descriptions: Mapping[str, Sequence[str]]) -> str:
    """Two units in a row that sound alike are most often one phone."""
    symbols = (descriptions[unit][0].partition(" ")[0] for unit in units if unit in descriptions)
    return "".join(symbol for symbol, _ in groupby(symbols))
