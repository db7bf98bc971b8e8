"""The lexicon as a CLDF Dictionary, with clips."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import langcodes
from pycldf import Dictionary

from unwritten.corpus import Entry
from unwritten.formats.formulas import inert
from unwritten.formats.writing.contents import Contents, Rendered
from unwritten.formats.writing.dictionary import add_clips, entry_headword
from unwritten.formats.writing.names import valid_tag, vernacular_tag

_TERM = "http://cldf.clld.org/v1.0/terms.rdf#"
_CONFIDENCE = {"name": "Confidence", "datatype": "float"}
_GUESS, _TYPED = "machine guess", "typed"

Row = Mapping[str, object]


def render(contents: Contents) -> Rendered:
    """`Dictionary-metadata.json` with its tables, and clips in `media/`."""
    rendered = Rendered()
    clips = add_clips(contents, contents.lexicon, rendered, "media")
    language = vernacular_tag(contents.corpus.language)
    entries: list[Row] = [
        {
            "ID": entry.id,
            "Language_ID": language,
            "Headword": entry_headword(entry),
            "Headword_Status": _TYPED if entry.typed_spelling else _GUESS,
            "Count": entry.count,
            "Speakers": entry.speakers or None,
            "Confidence": round(entry.confidence, 4),
            "Status": "accepted" if entry.status == "accepted" else _GUESS,
            "GUID": contents.guid("entry", entry.id),
            "Media_IDs": [f"{entry.id}-{n}" for n in range(1, len(clips[entry.id]) + 1)],
        }
        for entry in contents.lexicon
    ]
    senses = [sense for entry in contents.lexicon for sense in _senses(entry)]
    media: list[Row] = [
        {
            "ID": f"{id_}-{number}",
            "Media_Type": "audio/wav",
            "Download_URL": clip.path.as_posix(),
            "Utterance": clip.example.utterance,
            "Start": round(clip.example.start, 3),
            "End": round(clip.example.end, 3),
        }
        for id_, some in clips.items()
        for number, clip in enumerate(some, 1)
    ]
    tags = dict.fromkeys([language, *(str(sense["Meta_Language_ID"]) for sense in senses)])
    tables = {"EntryTable": entries, "SenseTable": senses, "MediaTable": media}
    tables["LanguageTable"] = [{"ID": tag, "ISO639P3code": _iso_code(tag)} for tag in tags]
    # pycldf writes only to a folder, and nothing may reach the real one before all is checked.
    with tempfile.TemporaryDirectory() as folder:
        _dataset(folder).write(**{name: list(map(_inert, rows)) for name, rows in tables.items()})
        for path in sorted(Path(folder).iterdir()):
            rendered.files[Path(path.name)] = path.read_bytes()
    return rendered


def _dataset(folder: str) -> Dictionary:
    dataset: Dictionary = Dictionary.in_dir(folder)
    dataset.properties["dc:description"] = (
        "Words that unwritten discovered in speech. The status columns tell machine guesses "
        "from what a person has accepted or typed."
    )
    dataset.add_component("LanguageTable")
    dataset.add_component(
        "MediaTable",
        "Utterance",
        {"name": "Start", "datatype": "float"},
        {"name": "End", "datatype": "float"},
    )
    dataset.add_columns(
        "EntryTable",
        {"name": "Count", "datatype": "integer"},
        {"name": "Speakers", "datatype": "integer"},
        _CONFIDENCE,
        "Status",
        "Headword_Status",
        "GUID",
        {"name": "Media_IDs", "propertyUrl": f"{_TERM}mediaReference", "separator": " "},
    )
    dataset.add_columns(
        "SenseTable",
        {"name": "Meta_Language_ID", "propertyUrl": f"{_TERM}metaLanguageReference"},
        {"name": "Rank", "datatype": "integer"},
        _CONFIDENCE,
        "Status",
    )
    dataset.add_foreign_key("SenseTable", "Meta_Language_ID", "LanguageTable", "ID")
    return dataset


def _senses(entry: Entry) -> Iterator[Row]:
    ranks: Counter[str] = Counter()
    for gloss in entry.glosses:
        tag = valid_tag(gloss.language)
        ranks[tag] += 1
        yield {
            "ID": f"{entry.id}-{tag}-{ranks[tag]}",
            "Entry_ID": entry.id,
            "Description": gloss.text,
            "Meta_Language_ID": tag,
            "Rank": ranks[tag],
            "Confidence": round(gloss.confidence, 4),
            "Status": _TYPED if gloss.typed else _GUESS,
        }


def _iso_code(tag: str) -> str | None:
    language = langcodes.Language.get(tag, normalize=False)
    listed = language.language not in (None, "qaa") and not tag.startswith("x-")
    return language.to_alpha3() if listed else None


def _inert(row: Row) -> Row:
    return {name: inert(cell) if isinstance(cell, str) else cell for name, cell in row.items()}
