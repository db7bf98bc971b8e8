"""The lexicon as LIFT 0.13, with GUIDs that let FLEx merge one import into the last."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from lxml import etree

from unwritten.corpus import Entry, Gloss, KnownWord
from unwritten.formats.own_work import PRODUCER
from unwritten.formats.reading.files import folded
from unwritten.formats.writing.contents import Contents, Rendered
from unwritten.formats.writing.dictionary import Clip, add_clips, entry_headword, headword
from unwritten.formats.writing.names import units_tag, valid_tag, vernacular_tag
from unwritten.formats.writing.xml import add, xml_bytes
from unwritten.formats.xml import Element


def render(contents: Contents) -> Rendered:
    """`lexicon.lift`, and its clips in `audio/`, where FLEx looks for them."""
    rendered = Rendered()
    new, known = _sort_out(contents)
    clips = add_clips(contents, list(chain(new, *known.values())), rendered, "audio")
    root = etree.Element("lift", version="0.13", producer=PRODUCER)
    for entry in new:
        # Only what a person has written goes into the language's own writing system.
        tag = (vernacular_tag if entry.typed_spelling else units_tag)(contents.corpus.language)
        guid = contents.guid("entry", entry.id)
        element = _entry(root, entry_headword(entry), tag, guid, clips[entry.id])
        heard_as = f"{entry.id}: heard {entry.count} times"
        if entry.status == "accepted":
            note = f"Accepted in review as {heard_as}."
        else:
            note = f"Machine guess {heard_as}, confidence {entry.confidence:.2f}."
        _form(add(element, "note"), "en", note)
        _sense(contents, element, entry, list(entry.best_glosses().values()))
    for word, entries in known.items():
        additions = [(entry, _new_glosses(entry, word)) for entry in entries]
        heard = [clip for entry in entries for clip in clips[entry.id]]
        if heard or any(glosses for _, glosses in additions):
            tag = valid_tag(word.language or vernacular_tag(contents.corpus.language))
            element = _entry(root, word.form, tag, word.guid or "", heard)
            for entry, glosses in additions:
                _sense(contents, element, entry, glosses)
    rendered.files[Path("lexicon.lift")] = xml_bytes(root)
    return rendered


def _sort_out(contents: Contents) -> tuple[list[Entry], dict[KnownWord, list[Entry]]]:
    """The entries that are new, and those that are a word of the user's own dictionary."""
    words = [word for word in contents.corpus.known_words if word.guid]
    guids = {folded(word.guid or "") for word in words}
    by_form = defaultdict(list)
    for word in words:
        # A unit spelling in the dictionary is from an earlier run, whose units were others.
        if not word.is_bound and word.language != units_tag(contents.corpus.language):
            for form in (word.form, *word.variants):
                by_form[folded(form)].append(word)
    new, known = [], defaultdict(list)
    for entry in contents.lexicon:
        if contents.guid("entry", entry.id) in guids:
            continue  # It was imported before, and what the user has made of it stands.
        units = entry.form.split()
        spellings = [entry.form, "".join(units), headword(units), entry.spelling]
        spellings = [entry.typed_spelling] if entry.typed_spelling else spellings
        if homographs := [word for form in spellings for word in by_form.get(folded(form), ())]:
            known[min(homographs, key=lambda word: len(_new_glosses(entry, word)))].append(entry)
        else:
            new.append(entry)
    return new, known


def _new_glosses(entry: Entry, word: KnownWord) -> list[Gloss]:
    """The entry's best glosses, unless one of them shows that the word has that sense already."""
    had = {folded(gloss.text) for gloss in word.glosses}
    glosses = list(entry.best_glosses().values())
    return [] if any(folded(gloss.text) in had for gloss in glosses) else glosses


def _form(parent: Element, tag: str, text: str, name: str = "form") -> None:
    add(add(parent, name, lang=tag), "text", text)


def _entry(root: Element, form: str, tag: str, guid: str, clips: Sequence[Clip]) -> Element:
    # With no dateModified, FLEx never skips an entry as one that it has seen.
    element = add(root, "entry", id=f"{form}_{guid}", guid=guid)
    _form(add(element, "lexical-unit"), tag, form)
    if clips:
        pronunciation = add(element, "pronunciation")
        for name in dict.fromkeys(clip.path.name for clip in clips):
            add(pronunciation, "media", href=name)
    return element


def _sense(contents: Contents, element: Element, entry: Entry, glosses: Sequence[Gloss]) -> None:
    """One sense for the entry, whose GUID does not change when a rerun changes the gloss."""
    if not glosses:
        return
    sense = add(element, "sense", id=contents.guid("sense", entry.id))
    typed = [gloss for gloss in glosses if gloss.typed]
    # LIFT allows one gloss for each language, and two codes can come to the same tag.
    for tag, text in {valid_tag(g.language): g.text for g in reversed(typed or glosses)}.items():
        _form(sense, tag, text, "gloss")
    add(sense, "trait", name="status", value="Confirmed" if typed else "Tentative")
    guessed = (gloss for gloss in entry.glosses if not gloss.typed)
    if ranked := "; ".join(f"{g.text} ({g.language}, {g.confidence:.2f})" for g in guessed):
        _form(add(sense, "note"), "en", f"Machine guesses from the translations: {ranked}.")
