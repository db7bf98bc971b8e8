"""Numbers in place of speakers' names, wherever the names are written."""

import unicodedata
from collections.abc import Iterable

import regex

from unwritten.formats.reading.files import folded
from unwritten.formats.writing.names import base_name

# A shorter name, such as `A`, is too often a word of the language to be replaced in a text.
_SHORTEST_IN_TEXT = 3
# A name this long is no accident inside `mariastory.wav`.
_SHORTEST_INSIDE_A_WORD = 4
_LETTER = r"[\p{L}\p{M}]"
_LOCAL_FOLDERS = regex.compile(
    r"(?:file:/|\b[A-Z]:(?:\\|/\w)|\\\\\w|/(?:Users|home|Volumes|media|mnt)/)[^\n]*[\\/]"
)


def _key(name: str) -> str:
    return " ".join(folded(name).replace("_", " ").split())


def _spellings(name: str) -> str:
    """A pattern for the name with its accents composed or not, and any spacing."""
    forms = dict.fromkeys(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
    spaced = (r"[\s_]+".join(map(regex.escape, form.split())) for form in forms)
    return f"(?:{'|'.join(spaced)})"


class _Replacer:
    def __init__(self, rules: list[tuple[str, str, str]]) -> None:
        """Each rule is a name, its pattern and its pseudonym. The longest name wins."""
        rules.sort(key=lambda rule: -len(rule[0]))
        self._pseudonyms = [pseudonym for _, _, pseudonym in rules]
        self._pattern = regex.compile("|".join(f"({rule[1]})" for rule in rules) or "(?!)")

    def __call__(self, text: str) -> str:
        return str(self._pattern.sub(lambda match: self._pseudonyms[match.lastindex - 1], text))


class Pseudonyms:
    """Calls the given speakers `speaker1`, `speaker2` and so on, in order."""

    def __init__(self, speakers: Iterable[str | None]) -> None:
        self._by_name: dict[str, str] = {}
        self._by_word: dict[str, str] = {}
        in_names, in_text = [], []
        for speaker in speakers:
            if not speaker or _key(speaker) in self._by_name or not _key(speaker):
                continue
            pseudonym = self._by_name[_key(speaker)] = f"speaker{len(self._by_name) + 1}"
            whole = speaker.replace("_", " ").strip()
            parts = regex.findall(f"{_LETTER}{{{_SHORTEST_IN_TEXT},}}", speaker)
            for name in dict.fromkeys([whole, *parts]):
                if not regex.search(_LETTER, name):
                    continue  # A number gives nobody away, and is in many a file's name.
                exact = _spellings(name)
                any_case = f"(?i:{exact})"
                inside = len(name) >= _SHORTEST_INSIDE_A_WORD
                in_names.append((name, any_case if inside else _alone(any_case), pseudonym))
                # Part of a name is often a common word too: `Old Man` must leave `man` alone.
                if len(name) >= _SHORTEST_IN_TEXT and (name == whole or name[0].isupper()):
                    in_text.append((name, _alone(any_case if name == whole else exact), pseudonym))
                    self._by_word.setdefault(_key(name), pseudonym)
        self._in_names, self._in_text = _Replacer(in_names), _Replacer(in_text)

    def speaker(self, name: str | None) -> str | None:
        return self._by_name.get(_key(name or ""))

    def name(self, name: str) -> str:
        """The name of a tier or the like, without speakers' names."""
        return self._in_names(name)

    def file(self, path: str) -> str:
        """A path or URL without its folders and without speakers' names."""
        return self.name(base_name(path))

    def text(self, text: str) -> str:
        """Running text without speakers' names and without the folders of local paths."""
        return self._in_text(_LOCAL_FOLDERS.sub("", text))

    def label(self, label: str) -> str:
        """As `text`. The machine's words are in lower case, so a lone one matches in any case."""
        return self._by_word.get(_key(label)) or self.text(label)


def _alone(pattern: str) -> str:
    return f"(?<!{_LETTER}){pattern}(?!{_LETTER})"
