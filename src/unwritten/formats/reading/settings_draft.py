"""Writes guesses into `corpus.toml`. It only ever adds to the end, so edits and comments stay."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import get_args

import tomlkit

from unwritten.corpus import Corpus
from unwritten.formats.reading.files import SETTINGS_HEADING
from unwritten.formats.reading.findings import Findings, TierUse
from unwritten.formats.reading.settings import AUTO, TierRole
from unwritten.formats.text import read_text
from unwritten.formats.writing.output import write_atomically

MOST_SECTIONS = 300
"""Of each kind. A file that lists more is of no use to an editor, who can still add any."""

_INTRODUCTION = """\
{heading}
# Change any value: your edits are kept. "auto" is guessed anew on each run.
# To have a section drafted again, delete it. Paths start at the corpus's folder.
#
# Tier roles: {roles}.
#
# Sections that you can add:
#
#   [recordings."2019/story.wav"]     # or a folder, or a pattern such as "*_french.wav"
#   exclude = true                    # or spans: [[12.5, 20], ["1:02", "1:10.5"]]
#   role = "oral-translation"         # or "respeaking" or "speech"
#   speaker = "Speaker 1"
#   channel = 2                       # or channel_speakers = ["Speaker 1", "Speaker 2"]
#
#   [files."2019/story.eaf"]
#   media = "audio/story.wav"
#   offset = 9.596                    # time in the medium = time in this file + offset
#   ignore = true
#   tiers.default.role = "translation"
#
#   [speakers]
#   "speaker 1" = "Speaker 1"
#
#   [variants]                        # optional changes that align listens for
#   elision = "V -> 0 / _ # V"
#
#   [voices."Speaker 1"]              # Praat's settings for measure, in Hz
#   pitch_floor = 75
#   formant_ceiling = 5000

language = "auto"  # The code of the language under study. Found: {language}
"""
_ORTHOGRAPHY_HELP = {
    "multigraphs": "Letters that write one sound together",
    "letters": "Letters that look like something else: 7, ?, or é where it is no tone",
    "tone_marks": "Accents that write tone or stress, shown on any letter",
    "tone_bearers": "Consonants that carry tone marks",
    "apostrophe": '"letter" or "elision"',
    "case_sensitive": "Whether capitals are sounds of their own",
}


def _toml(value: object) -> str:
    return str(tomlkit.item(value).as_string())


def _line(key: str, value: object, comment: str = "") -> str:
    comment = "".join(character if character.isprintable() else " " for character in comment)
    return f"{key} = {_toml(value)}{f'  # {comment}' if comment else ''}\n"


def _found(values: Iterable[str | None]) -> str:
    return f"Found: {', '.join(islice(dict.fromkeys(v or 'none' for v in values), 4))}"


def _tier_section(name: str, uses: Sequence[TierUse]) -> str:
    role = uses[0].role
    doubt = next((use.doubt for use in uses if use.doubt), None)
    # A guess from one file's content would be wrong for the next file with a tier of that name,
    # and whatever is taken for the language is checked in every file.
    if (
        not doubt
        and role != "transcription"
        and all((u.basis, u.role) == ("name", role) for u in uses)
    ):
        lines = _line("role", role)
    else:
        found = _found(use.role for use in uses)
        lines = _line("role", AUTO, f"{found}. PLEASE CHECK: {doubt}" if doubt else found)
    if any(use.role in ("transcription", "translation", "unknown") for use in uses):
        lines += _line("language", AUTO, _found(use.language for use in uses))
        if any(use.speaker for use in uses):
            lines += _line("speaker", AUTO, _found(use.speaker for use in uses))
    return f"\n[tiers.{_toml(name)}]\n{lines}"


def _tier_sections(findings: Findings) -> Iterator[str]:
    uses = defaultdict(list)
    for use in findings.tiers:
        if use.role != "machine" and use.basis != "recorder":
            uses[use.name].append(use)

    def importance(name: str) -> tuple[bool, bool, int]:
        main = uses[name][0].role in ("transcription", "translation")
        return not any(use.doubt for use in uses[name]), not main, -len(uses[name])

    for name in sorted(uses, key=importance)[:MOST_SECTIONS]:
        if not findings.settings.has_tier(name):
            yield _tier_section(name, uses[name])


def _file_sections(findings: Findings) -> Iterator[str]:
    unsure = {p.file: p for p in findings.pairings if p.guessed or p.medium is None}
    for name, pairing in islice(unsure.items(), MOST_SECTIONS):
        if not findings.settings.has_file(name):
            yield f"\n[files.{_toml(name)}]\n{_line('media', AUTO, _found([pairing.medium]))}"


def _orthography_section(corpus: Corpus) -> str:
    values = asdict(corpus.orthography)
    lines = (_line(key, values[key], comment) for key, comment in _ORTHOGRAPHY_HELP.items())
    profile = '# Or, in place of these, a profile of your own: profile = "orthography.tsv"\n'
    return f"\n[orthography]\n{''.join(lines)}{profile}"


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def save_guesses(path: Path, corpus: Corpus, findings: Findings) -> None:
    """Adds a section for each tier, unsure pairing and orthography that has none yet."""
    before = read_text(path) if path.exists() else ""
    text = before.rstrip("\n") + "\n"
    if not before.strip():
        roles = ", ".join(get_args(TierRole)[1:])
        text = _INTRODUCTION.format(heading=SETTINGS_HEADING, roles=roles, language=corpus.language)
    additions = ["".join(_tier_sections(findings)), "".join(_file_sections(findings))]
    if findings.settings.orthography is None and any(u.transcription for u in corpus.utterances):
        additions.insert(0, _orthography_section(corpus))
    for addition in filter(None, additions):
        # A table that the user rewrote inline cannot be added to.
        text += addition if _is_toml(text + addition) else ""
    if text.strip() != before.strip():
        write_atomically(path, text.encode())
