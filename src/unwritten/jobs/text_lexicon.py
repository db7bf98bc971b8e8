"""The lexicon of a segmented text, with its translations' words and the tables that show it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from unwritten.corpus.lines import Letters, Names
from unwritten.formats.sentences import Sentence
from unwritten.formats.writing.tsv import Cell, table_bytes
from unwritten.lexicon.bilingual import Link, Side, aligned_pairs, linked_pairs
from unwritten.lexicon.links import translation_words

# A spreadsheet's cell holds 32,767 characters.
_MOST_SENTENCES_NAMED, _LONGEST_EXAMPLE = 100, 1000


@dataclass(frozen=True, slots=True)
class TextEntry:
    """A word with one of its translations, or with none if it is linked to none."""

    word: str
    count: int
    language: str | None
    translation: str | None
    confidence: float | None
    links: int
    sentences: tuple[int, ...]
    """The lines behind the pair, from 0, the clearest first."""


class TextLexicon:
    def __init__(
        self, sentences: Sequence[Sentence], lines: Sequence[str], spelling: Letters | Names
    ) -> None:
        self._sentences, self._lines = sentences, lines
        key = cache(spelling.key)
        self._words = [[key(word) for word in line.split()] for line in lines]
        self._counts = Counter(word for words in self._words for word in words if word)
        self._paired: list[TextEntry] = []
        self.links: dict[str, list[list[tuple[int, int]]]] = {}

    def add(self, language: str, translations: Side, links: Sequence[Link] | None) -> None:
        """Without `links`, a word aligner makes them."""
        if links is None:
            pairs = aligned_pairs(self._words, translations)
        else:
            pairs = linked_pairs(links, self._words, translations)
        size = cache(lambda typed: len(translation_words(typed)))
        # `l'eau` is two translation words, and one to whoever counts by spaces.
        typed_place = [
            [n for n, typed in enumerate(text.split()) for _ in range(size(typed))]
            for text in (sentence.translations.get(language, "") for sentence in self._sentences)
        ]
        by_line: list[set[tuple[int, int]]] = [set() for _ in self._lines]
        for word, translation, confidence, own in pairs:
            behind = tuple(dict.fromkeys(link.sentence for link in own))
            count, sureness = self._counts[word], round(confidence, 4)
            self._paired.append(
                TextEntry(word, count, language, translation, sureness, len(own), behind)
            )
            for sentence, place, position, _ in own:
                by_line[sentence].add((place, typed_place[sentence][position]))
        self.links[language] = [sorted(own) for own in by_line]

    def entries(self) -> list[TextEntry]:
        """Pairs by confidence, and then words with no translation by count."""
        alone: dict[str, dict[int, None]] = defaultdict(dict)
        paired = {entry.word for entry in self._paired} | {""}
        for number, words in enumerate(self._words):
            for word in words:
                if word not in paired:
                    alone[word][number] = None
        rest = (
            TextEntry(word, self._counts[word], None, None, None, 0, tuple(lines))
            for word, lines in alone.items()
        )
        return sorted(
            [*self._paired, *rest], key=lambda e: (-(e.confidence or 0), -e.count, e.word)
        )

    def _row(self, entry: TextEntry) -> list[Cell]:
        names = (self._sentences[n].name for n in entry.sentences[:_MOST_SENTENCES_NAMED])
        translated = self._sentences[entry.sentences[0]].translations.get(entry.language or "", "")
        return [
            *(entry.word, entry.count, entry.language, entry.translation, entry.confidence),
            *(entry.links, "; ".join(names)),
            *(text[:_LONGEST_EXAMPLE] for text in (self._lines[entry.sentences[0]], translated)),
        ]

    def table(self, entries: Sequence[TextEntry]) -> bytes:
        header = "word count language gloss confidence links sentences example example_meaning"
        return table_bytes(header.split(), map(self._row, entries))

    def links_table(self) -> bytes:
        rows = (
            (sentence.name, language, " ".join(f"{place}-{position}" for place, position in own))
            for language, links in self.links.items()
            for sentence, own in zip(self._sentences, links, strict=True)
            if own
        )
        return table_bytes(("sentence", "language", "links"), rows)
