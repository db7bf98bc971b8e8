"""What Unicode alone tells about the characters of a transcription."""

import unicodedata

import regex

APOSTROPHES = "'’‘`´′"
"""What keyboards and autocorrection make of one key."""

APOSTROPHE_LETTERS = "ʼꞌꞋ"
"""Apostrophes that Unicode defines as letters, and that never mark elision."""

TONE_ACCENTS = tuple(
    "\u0301\u0300\u0302\u030c\u0304\u030b\u030f\u1dc4\u1dc5\u1dc6\u1dc7\u1dc8\u1dc9"
)
"""The IPA's: acute, grave, circumflex, caron, macron, their doubles, and the contours."""

TONE_SIGNS = "˥-˩\ua700-\ua71f⁰¹²³⁴-⁹₀-₉0-9"
"""Tone letters, step arrows and digits, as the inside of a character class."""

STRESS_SIGNS = "ˈˌ"
TIE_BARS = ("\u0361", "\u035c")

_VOWELS = frozenset("aeiouæøœɐɑɒɔəǝɘɚɛɜɝɞɤɨɩɪɯɵɶɷʉʊʋʌʏıɿʅᵻᵿαεηιουωаеиоуыэюяієәөүӕ")
_SYLLABIC_MARKS = frozenset("\u0329\u030d")
_INVISIBLE = regex.compile(r"[\p{Cf}--[\u200c\u200d]]", regex.V1)


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def visible(text: str) -> str:
    """Without soft hyphens, direction marks and the like. Joiners are spelling, and stay."""
    return str(_INVISIBLE.sub("", text))


def is_vowel(letters: str) -> bool:
    """For Latin, IPA, Greek and Cyrillic letters. A consonant marked as syllabic counts."""
    parts = decomposed(letters.lower())
    return parts[:1] in _VOWELS or not _SYLLABIC_MARKS.isdisjoint(parts)


def usually_bears_tone(consonant: str) -> bool:
    """Whether an accented consonant is likelier a syllable with tone (ń) than a letter (š, ň)."""
    parts = decomposed(consonant)
    return parts[0] in "ymnŋɲlr" and "\u030c" not in parts


def shown_tone(tone: str) -> str:
    """An accent on a dotted circle, so that it can stand alone. Tone letters stay as they are."""
    return f"◌{tone}" if unicodedata.combining(tone[0]) else tone


def describe(text: str) -> str:
    """Code points and names, which tell look-alikes apart."""
    return " + ".join(f"U+{ord(c):04X} {unicodedata.name(c, '')}".strip() for c in text)
