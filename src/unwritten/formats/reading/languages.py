"""Languages of wider communication, which translations are in, from their codes or names."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import islice

import regex
from langcodes import Language
from langcodes.registry_parser import parse_registry

UNKNOWN = "und"

_OTHER_NAMES = {
    "fr": ("français", "francais", "française", "francaise"),
    "en": ("anglais", "inglés", "ingles", "inglês", "englisch"),
    "es": ("español", "espanol", "castellano", "espagnol"),
    "pt": ("português", "portugues"),
    "de": ("deutsch",),
    "it": ("italiano",),
    "ru": ("русский",),
    "zh": ("mandarin", "cmn", "cn"),
    "sw": ("kiswahili", "swh"),
    "tpi": ("tpi", "tokpisin", "pisin"),
}

# Language identifiers name one of their languages for any text. The question here is whether a
# text is in any of them, which the share of function words answers.
_FUNCTION_WORDS = {
    "en": "the and of to is was that it he she they you his her my with for this are were have "
    "had not on in at we there what then from will be",
    "fr": "le la les des du est et il elle ils je tu nous vous une un que qui dans pour pas sur "
    "avec ce cette son au aux sont de ne qu mon",
    "es": "el la los las del es que en un una por con para su se lo al como pero está yo mi muy "
    "de no era fue cuando",
    "pt": "os as do da dos das que em um uma para com não ele ela eu foi está de se no ao mas "
    "é por seu sua",
    "de": "der die das und ist ich nicht ein eine zu den mit sie er es auf dem war hat von im "
    "wir sich in",
    "it": "il lo gli le la di che è un una per non con del della sono ho ha nel alla ma si in al",
    "nl": "de het een en van ik is dat niet op zijn hij met voor ze je was in",
    "id": "yang dan di itu ini dengan untuk tidak dari ke saya dia ada akan mereka sudah kami",
    "ru": "и в не на я что он с как она они это по к у из был была его мы а",
    "tpi": "long em bilong ol mi yu na wanpela dispela olsem stap kam go bai mipela",
}
_COMMON_WORDS = {code: frozenset(words.split()) for code, words in _FUNCTION_WORDS.items()}
_COMMON_SHARE = 0.2
_SAMPLE_TEXTS = 300
_SAMPLE_CHARACTERS = 5000


@cache
def _codes() -> dict[str, str]:
    # Only languages with a two-letter code: nearly any three letters name some language.
    codes = {name: code for code, names in _OTHER_NAMES.items() for name in names}
    for record in parse_registry():  # type: ignore[no-untyped-call]
        if len(code := record["Subtag"]) != 2:
            break  # The registry lists those first.
        if "Deprecated" not in record:
            language = Language.get(code, normalize=False)
            name = record["Description"][0].partition(" (")[0].casefold()
            codes |= dict.fromkeys((code, *map(language.to_alpha3, "TB"), name), code)
    return codes


def wider_language(word: str) -> str | None:
    """`fr` for `fr`, `FRA` or `French`; None for a word that names no such language."""
    return _codes().get(word.casefold())


def language_tag(name: str | None) -> str:
    """One spelling for each language, so that `fra` in one file and `fr` in another are one."""
    first, *rest = (name or "").strip().replace("_", "-").split("-")
    subtags = (part.upper() if len(part) == 2 else part for part in rest)
    return "-".join((wider_language(first) or first.lower() or UNKNOWN, *subtags))


def language_of(texts: Iterable[str]) -> str | None:
    """The language of wider communication that texts read like, by their commonest words."""
    sample = " ".join(islice(texts, _SAMPLE_TEXTS))[:_SAMPLE_CHARACTERS].casefold()
    if len(regex.findall(r"\p{Han}", sample)) > len(sample) / 2:
        return "zh"
    counts = Counter(regex.findall(r"[\p{L}\p{M}]+", unicodedata.normalize("NFC", sample)))
    found = {code: words & counts.keys() for code, words in _COMMON_WORDS.items()}
    hits = {code: sum(counts[word] for word in words) for code, words in found.items()}
    best = max(hits, key=hits.__getitem__)
    # A few short words are shared by chance with any language, so variety counts as well.
    varied = len(found[best]) >= min(8, max(2, len(counts) // 10))
    return best if varied and hits[best] >= _COMMON_SHARE * counts.total() else None
