"""Recordings as interlinear texts that FLEx imports, with times, speakers and media."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import regex
from lxml import etree

from unwritten.corpus import Entry, Recording, Utterance
from unwritten.formats.own_work import PRODUCER
from unwritten.formats.writing.contents import Contents, Rendered
from unwritten.formats.writing.dictionary import entry_headword, headword
from unwritten.formats.writing.names import as_url, file_url, units_tag, valid_tag, vernacular_tag
from unwritten.formats.writing.xml import add, xml_bytes
from unwritten.formats.xml import Element

# Apostrophes and hyphens are letters to FLEx, as they are in many orthographies.
_PUNCTUATION = r"(?:(?!['’\-])\p{P})"
_TOKEN = regex.compile(rf"({_PUNCTUATION}+)|(?:(?!{_PUNCTUATION})\S)+")
# FLEx attaches times and translations to text, so a phrase cannot be empty.
_NO_WORDS = "***"


def render(contents: Contents) -> Rendered:
    """`texts.flextext`, with a text for each medium: FLEx imports one file at a time."""
    root = etree.Element("document", version="2", exportSource=PRODUCER)
    utterances = contents.utterances_by_recording()
    entries = {entry.id: entry for entry in contents.lexicon}
    media: dict[Path, list[Recording]] = defaultdict(list)
    for recording in contents.corpus.recordings:
        media[recording.path].append(recording)
    advance = contents.progress("Making texts", len(media))
    for path, recordings in media.items():
        name = recordings[0].id
        medium = contents.guid("medium", name)
        text = add(root, "interlinear-text", guid=contents.guid("text", name))
        _item(text, "title", "en", name)
        paragraphs = add(text, "paragraphs")
        spoken = [(u, u.speaker or r.speaker) for r in recordings for u in utterances[r.id]]
        for utterance, speaker in sorted(spoken, key=lambda pair: pair[0].start):
            phrase = _timed_phrase(contents, paragraphs, utterance, speaker, medium)
            _fill(contents, phrase, utterance, entries)
        _list_languages(text)
        names = contents.pseudonyms
        location = as_url(f"./{names.file(path.name)}") if names else file_url(path)
        files = add(text, "media-files", **{"offset-type": "milliseconds"})
        add(files, "media", guid=medium, location=location)
        advance(1)
    return Rendered({Path("texts.flextext"): xml_bytes(root)})


def _item(parent: Element, kind: str, tag: str, text: str, *, guess: bool = False) -> None:
    add(parent, "item", text, type=kind, lang=tag, analysisStatus="guess" if guess else None)


def _timed_phrase(
    contents: Contents, paragraphs: Element, utterance: Utterance, speaker: str | None, medium: str
) -> Element:
    # A paragraph each, or FLEx would put a section sign between phrases that have no full stop.
    paragraph = add(paragraphs, "paragraph", guid=contents.guid("paragraph", utterance.id))
    timing = {
        "begin-time-offset": str(round(utterance.start * 1000)),
        "end-time-offset": str(round((utterance.end or 0.0) * 1000)),
        "media-file": medium,
    }
    guid = contents.guid("phrase", utterance.id)
    return add(add(paragraph, "phrases"), "phrase", guid=guid, speaker=speaker, **timing)


def _fill(
    contents: Contents, phrase: Element, utterance: Utterance, entries: Mapping[str, Entry]
) -> None:
    """The baseline is the user's transcription, or where there is none, the discovered words."""
    found = list(_discovered(contents, utterance, entries))
    guessed = " ".join(form for form, _ in found)
    if transcription := " ".join((utterance.transcription or "").split()):
        tag = vernacular_tag(contents.corpus.language)
        _item(phrase, "txt", tag, transcription)
        words = add(phrase, "words")
        for token in _TOKEN.finditer(transcription):
            _item(add(words, "word"), "punct" if token[1] else "txt", tag, token[0])
        if guessed:
            _item(phrase, "note", "en", f"Machine guess at the words: {guessed}", guess=True)
    else:
        tag = units_tag(contents.corpus.language)
        _item(phrase, "txt", tag, guessed or _NO_WORDS, guess=True)
        _add_guesses(add(phrase, "words"), tag, found)
    for language, translation in utterance.translations.items():
        _item(phrase, "gls", valid_tag(language), translation)
    if drafted := contents.tiers.get("transcription", {}).get(utterance.id):
        draft = " ".join(span.label for span in drafted)
        _item(phrase, "note", "en", f"Machine draft: {draft}", guess=True)


def _discovered(
    contents: Contents, utterance: Utterance, entries: Mapping[str, Entry]
) -> Iterator[tuple[str, Entry | None]]:
    """Each word as its entry's headword, or if it does not recur, as the units heard in it."""
    units = contents.tiers.get("units", {}).get(utterance.id, ())
    for word in contents.tiers.get("words", {}).get(utterance.id, ()):
        if entry := entries.get(word.label):
            yield entry_headword(entry), entry
        else:
            labels = [u.label for u in units if word.start <= (u.start + u.end) / 2 < word.end]
            yield headword(labels) or word.label, None


def _add_guesses(words: Element, tag: str, found: Sequence[tuple[str, Entry | None]]) -> None:
    if not found:
        _item(add(words, "word"), "punct", tag, _NO_WORDS, guess=True)
    for form, entry in found:
        word = add(words, "word")
        _item(word, "txt", tag, form, guess=True)
        for gloss in entry.best_glosses().values() if entry else ():
            _item(word, "gls", valid_tag(gloss.language), gloss.text, guess=not gloss.typed)


def _list_languages(text: Element) -> None:
    """FLEx adds the writing systems that it lacks from this list."""
    vernacular: dict[str, bool] = defaultdict(bool)
    for item in text.iter("item"):
        vernacular[item.get("lang", "")] |= item.get("type") in ("txt", "punct")
    languages = add(text, "languages")
    for tag, is_vernacular in vernacular.items():
        add(languages, "language", lang=tag, vernacular="true" if is_vernacular else None)
