"""Interlinear texts exported from FLEx, and from ELAN and SayMore for FLEx."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from unwritten.formats.document import Document, MediaLink
from unwritten.formats.interlinear import Field, Line, TierBuilder
from unwritten.formats.own_work import PRODUCER, is_in_units
from unwritten.formats.xml import Element, parse_xml, seconds, text_of

# Any other item, such as a note or a part of speech, is a note.
_ROLES = {("phrase", "gls"): "translation", ("word", "gls"): "gloss", ("morph", "gls"): "gloss"}
_FORM_ROLES = {"phrase": "transcription", "word": "words", "morph": "morphemes"}


def read_flextext(path: Path) -> list[Document]:
    """One document for each text. Tiers are named as ELAN names them: `phrase-gls-en`."""
    root = parse_xml(path, "document").getroot()
    _drop_guesses(root)
    return [_document(path, text) for text in root.iterfind("{*}interlinear-text")]


def _drop_guesses(root: Element) -> None:
    """Removes what an export guessed, and the words, phrases and texts that held nothing else."""
    ours = root.get("exportSource") == PRODUCER  # FLEx marks guesses of its own in the same way.
    for text in root.findall("{*}interlinear-text"):
        for item in text.findall("{*}paragraphs//{*}item"):
            if is_in_units(item.get("lang")) or (ours and item.get("analysisStatus") == "guess"):
                while (parent := item.getparent()) is not None:
                    parent.remove(item)
                    if len(parent) or parent is text:
                        break
                    item = parent
                if text.find("{*}paragraphs") is None:
                    root.remove(text)


def _document(path: Path, text: Element) -> Document:
    # Some FLEx exports write <word> where <phrase> belongs.
    phrases = text.findall("{*}paragraphs/{*}paragraph/{*}phrases/*")
    language = _baseline_language(text)
    builder = TierBuilder()
    for phrase in phrases:
        words = phrase.findall("{*}words/{*}word")
        form = _form(phrase, language)
        line = builder.sentence(
            _form_field("phrase", language),
            text_of(form).strip() or _joined(words, language),
            seconds(path, phrase, "begin-time-offset", per_second=1000),
            seconds(path, phrase, "end-time-offset", per_second=1000),
            phrase.get("speaker"),
        )
        _add_items(builder, line, "phrase", phrase, form)
        for word in words:
            if (word_line := _add_part(builder, line, "word", word, language)) is not None:
                for morph in word.iterfind("{*}morphemes/{*}morph"):
                    _add_part(builder, word_line, "morph", morph, language)
    titles = (text_of(item).strip() for item in _items(text, "title"))
    return Document(
        path, "flextext", builder.tiers(), _media(text, phrases), next(filter(None, titles), "")
    )


def _media(text: Element, phrases: Sequence[Element]) -> tuple[MediaLink, ...]:
    """The medium that most phrases point to comes first."""
    uses = Counter(phrase.get("media-file") for phrase in phrases)
    media = sorted(text.iterfind("{*}media-files/{*}media"), key=lambda m: -uses[m.get("guid")])
    return tuple(MediaLink((url,)) for medium in media if (url := medium.get("location")))


def _baseline_language(text: Element) -> str | None:
    """The writing system that most of the text is typed in."""
    counts = Counter(item.get("lang") for item in text.iterfind(".//{*}item[@type='txt']"))
    return max(counts, key=lambda language: counts[language], default=None)


def _items(element: Element, kind: str) -> list[Element]:
    return [item for item in element.iterchildren("{*}item") if item.get("type") == kind]


def _form(element: Element, language: str | None) -> Element | None:
    forms = [item for item in _items(element, "txt") if text_of(item).strip()]
    return min(forms, key=lambda item: item.get("lang") != language, default=None)


def _field(level: str, kind: str | None, language: str | None, role: str) -> Field:
    return Field("-".join(filter(None, (level, kind, language))), role, language)


def _form_field(level: str, language: str | None) -> Field:
    return _field(level, "txt", language, _FORM_ROLES[level])


def _add_part(
    builder: TierBuilder, parent: Line, level: str, element: Element, language: str | None
) -> Line | None:
    if (form := _form(element, language)) is None:
        return None
    line = builder.part(parent, _form_field(level, language), text_of(form))
    _add_items(builder, line, level, element, form)
    return line


def _add_items(
    builder: TierBuilder, line: Line, level: str, element: Element, form: Element | None
) -> None:
    for item in element.iterchildren("{*}item"):
        if item is not form and (text := text_of(item).strip()):
            kind = item.get("type", "")
            role = _ROLES.get((level, kind), "note")
            builder.beside(line, _field(level, kind, item.get("lang"), role), text)


def _joined(words: Iterable[Element], language: str | None) -> str:
    """The sentence that FLEx leaves out of most exports, from its words and punctuation."""
    sentence = ""
    for word in words:
        form = _form(word, language)
        text = text_of(next(iter(_items(word, "punct")), None) if form is None else form).strip()
        if text:
            closes = form is None and not _opens(text[0])
            sentence += text if closes or not sentence or _opens(sentence[-1]) else f" {text}"
    return sentence


def _opens(character: str) -> bool:
    return character in "¿¡" or unicodedata.category(character) in ("Ps", "Pi")
