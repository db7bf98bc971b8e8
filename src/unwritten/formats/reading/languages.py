"""Languages of wider communication, which translations are in, from their codes or names."""

from functools import cache

import pycountry

UNKNOWN = "und"

_OTHER_NAMES = {
    "fr": ("français", "francais", "française", "francaise"),
    "en": ("anglais", "inglés", "ingles", "inglês", "englisch"),
    "es": ("español", "espanol", "castellano", "espagnol"),
    "pt": ("português", "portugues"),
    "de": ("deutsch",),
    "it": ("italiano",),
    "ru": ("русский",),
    "zh": ("mandarin", "cmn"),
    "sw": ("kiswahili", "swh"),
    "tpi": ("tpi", "tokpisin", "pisin"),
}


@cache
def _codes() -> dict[str, str]:
    # Only languages with a two-letter code: nearly any three letters name some language.
    codes = {name: code for code, names in _OTHER_NAMES.items() for name in names}
    for language in pycountry.languages:
        if code := getattr(language, "alpha_2", None):
            name = language.name.partition(" (")[0].casefold()
            bibliographic = getattr(language, "bibliographic", code)
            codes |= dict.fromkeys((code, language.alpha_3, bibliographic, name), code)
    return codes


def wider_language(word: str) -> str | None:
    """`fr` for `fr`, `FRA` or `French`; None for a word that names no such language."""
    return _codes().get(word.casefold())


def language_tag(name: str | None) -> str:
    """One spelling for each language, so that `fra` in one file and `fr` in another are one."""
    first, *rest = (name or "").strip().replace("_", "-").split("-")
    subtags = (part.upper() if len(part) == 2 else part for part in rest)
    return "-".join((wider_language(first) or first.lower() or UNKNOWN, *subtags))
