"""What linguists call their tiers, in the languages that they work in."""

import re
import unicodedata
from functools import lru_cache

import regex

from unwritten.formats.reading.languages import wider_language

VAGUE = "text"
"""For names such as `phrase`, which a translation may have as well as a transcription."""

# Earlier roles win: `translation notes` are notes, and `word translation` is no word tier.
_WORDS = {
    "exclude": r"exclu\w*|redact\w*|anonymi[sz]\w*|bleep\w*",
    "private": r"privat[eo]?|privee?s?|privad[oa]s?|confiden[tc]i[ae]l\w*|unpub\w*|sensitive"
    r"|restricted",
    "note": r"not[ea]s?|comm?ent\w*|remar\w*|kommentar\w*|meta\w*|marker|title|segnum|ref|id|pos"
    r"|gestur\w*|gaze|noises?|tones?|tobi|syllab\w*|language|type|algn|interlinear|lit|msa|cf|hn"
    r"|topic|genre|date|punct|paragraph|part",
    "translation": r"transl\w*|tradu\w*|trad|ubersetzung\w*|terjemahan|vertaling|перевод\w*|翻译"
    r"|free|meaning",
    "gloss": r"glos\w*|gls",
    "morphemes": r"mor(?:ph|f)\w*",
    "phones": r"phones?|phonemes?|fonemas?",
    "transcription": r"trans[ck]ri\w*|orth?o(?:gra\w*)?|vernacular|utterances?|speech|spch"
    r"|baseline|транскрип\w*|ipa|phone[tm]ic",
    "words": r"words?|mots?|palabras?|palavras?|worter|tokens?",
    VAGUE: r"te?xte?s?|textos?|(?:ph|f)rases?|sentences?|oracion(?:es)?|satz|enonces?|trans|utt",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _WORDS.items()}
# Toolbox markers count in lower case only: in capitals they are someone's initials.
_MARKERS = {
    **dict.fromkeys(("tx", "trs", "lab"), "transcription"),
    **dict.fromkeys(("ft", "fte", "ftn", "fe", "fg", "fn", "tl"), "translation"),
    **dict.fromkeys(("ge", "gl", "gn"), "gloss"),
    **dict.fromkeys(("mb", "mp"), "morphemes"),
    **dict.fromkeys(("nt", "cm", "ps"), "note"),
    "wd": "words",
    "ph": "phones",
}


def _words(name: str) -> list[str]:
    """`A_TranscWords@Ana` gives A, Transc, Words."""
    name = unicodedata.normalize("NFC", name.partition("@")[0])
    return list(regex.findall(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}+|\d+", name))


def _word_role(word: str) -> str | None:
    plain = regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word.casefold()))
    return next((role for role, words in _PATTERNS.items() if words.fullmatch(plain)), None)


@lru_cache(maxsize=4096)
def role_in_name(name: str) -> str | None:
    """The role that a tier's name or type states, `VAGUE`, or None."""
    words = _words(name)
    lower = [word.casefold() for word in words]

    if re.search(r"\b(do not|don t) (use|share|publish)\b", " ".join(lower)):
        return "exclude"
    # A last `id` after another word is Indonesian.
    roles = {_word_role(word) for word in (words[:-1] if lower[1:][-1:] == ["id"] else words)}
    if "gls" in lower and "note" not in roles and not roles & {"words", "morphemes"}:
        return "translation"  # FLEx calls a phrase's free translation its gloss.
    if "translation" in roles and roles & {"words", "morphemes"}:
        roles = roles - {"translation"} | {"gloss"}
    if "language" in lower and roles & {"translation", "transcription"}:
        roles.discard("note")
    stated = next((role for role in _WORDS if role in roles), None)
    marked = next((_MARKERS[word] for word in words if word in _MARKERS), None)
    return marked if marked and stated in (None, VAGUE) else stated


@lru_cache(maxsize=4096)
def language_in_name(name: str, *, codes: bool) -> str | None:
    """The language in `frase en Español`; with `codes`, also the one that ends `ft-fra`."""
    words = _words(name)
    # Short words and capitals are too often someone's name or initials.
    named = [word for word in words if len(word) > 4]
    if codes or (len(words) == 1 and words[0].islower()):
        named += words[-1:]
    return next(filter(None, map(wider_language, named)), None)


def is_phonetic(name: str) -> bool:
    """Whether a transcription is a narrow one, which gives way to the orthographic one."""
    return any(word.casefold() in ("ipa", "phonetic") for word in _words(name))


def speaker_in_name(name: str) -> str | None:
    """What is left of `K-Spch` or `Ana (transcription)` without the word for its role."""
    rest = (word for word in _words(name) if not _word_role(word) and word not in _MARKERS)
    return " ".join(rest) or None
