"""`corpus.toml`: the user's corrections to how a corpus is read."""

import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec

from unwritten.corpus import Span
from unwritten.corpus.characters import composed
from unwritten.corpus.orthography import Orthography
from unwritten.corpus.rules import Rule, parse_rule
from unwritten.errors import InputError
from unwritten.formats.clock import clock_seconds
from unwritten.formats.profile import read_profile
from unwritten.formats.reading.files import SETTINGS_FILE, folded
from unwritten.formats.text import read_text

AUTO = "auto"
"""Leaves a value to be guessed again on each run."""

TierRole = Literal[
    "auto", "transcription", "translation", "words", "morphemes", "phones", "gloss", "note",
    "private", "exclude",
]  # fmt: skip
MediumRole = Literal["auto", "speech", "respeaking", "oral-translation"]
LANGUAGE_TAG = r"^(auto|[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*)$"
_Language = Annotated[str, msgspec.Meta(pattern=LANGUAGE_TAG)]


class TierSetting(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    role: TierRole = "auto"
    language: _Language = AUTO
    speaker: str = AUTO


class FileSetting(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    media: str = AUTO
    offset: Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)] | None = None
    ignore: bool = False
    tiers: dict[str, TierSetting] = {}


class RecordingSetting(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    exclude: bool | tuple[tuple[float | str, float | str], ...] = False
    role: MediumRole = "auto"
    speaker: str | None = None
    channel: Annotated[int, msgspec.Meta(ge=1)] | None = None
    channel_speakers: tuple[str, ...] = ()

    def excluded_spans(self) -> list[Span]:
        """Raises ValueError for a pair that is not a start and a later end."""
        spans = []
        for pair in () if isinstance(self.exclude, bool) else self.exclude:
            start, end = (clock_seconds(str(time)) for time in pair)
            if start is None or end is None or end <= start:
                raise ValueError(f"{list(pair)} is not a start and a later end")
            spans.append(Span(start, end))
        return spans


_Hertz = Annotated[float, msgspec.Meta(ge=20, le=20_000)]


class VoiceSetting(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    pitch_floor: _Hertz | None = None
    pitch_ceiling: _Hertz | None = None
    formant_ceiling: Annotated[float, msgspec.Meta(ge=2000, le=20_000)] | None = None
    formants: Annotated[float, msgspec.Meta(ge=3, le=10)] | None = None


class _Sections(msgspec.Struct, forbid_unknown_fields=True):
    language: _Language = AUTO
    speakers: dict[str, str] = {}
    tiers: dict[str, Any] = {}
    files: dict[str, Any] = {}
    recordings: dict[str, Any] = {}
    orthography: dict[str, Any] | None = None
    classes: dict[str, tuple[str, ...]] = {}
    variants: dict[str, str] = {}
    voices: dict[str, Any] = {}


_HINTS: dict[type, str] = {
    _Sections: 'A language is a code such as "mdw", and goes above the first [section]',
    TierSetting: f'Roles are {", ".join(get_args(TierRole))}; a language is a code such as "fr"',
    VoiceSetting: "Floors and ceilings are in Hz",
    FileSetting: "An offset is in seconds",
    RecordingSetting: 'Write exclude = true or exclude = [[12.5, 20], ["1:02", "1:10.5"]]; roles '
    f"are {', '.join(get_args(MediumRole))}; channels count from 1",
}

T = TypeVar("T", bound=msgspec.Struct)


def name_key(name: str) -> str:
    """A path as a key, however the user's system spells it."""
    return folded(name).replace("\\", "/").removeprefix("./").rstrip("/")


@dataclass(frozen=True)
class Settings:
    """Names of files are paths within the corpus, as the user typed them."""

    path: Path | None = None
    language: str = AUTO
    speakers: Mapping[str, str] = field(default_factory=dict)
    tiers: Mapping[str, TierSetting] = field(default_factory=dict)
    files: Mapping[str, FileSetting] = field(default_factory=dict)
    recordings: Mapping[str, RecordingSetting] = field(default_factory=dict)
    orthography: Orthography | None = None
    variants: tuple[Rule, ...] = ()
    voices: Mapping[str, VoiceSetting] = field(default_factory=dict)

    @cached_property
    def _files(self) -> dict[str, FileSetting]:
        return {name_key(name): setting for name, setting in self.files.items()}

    @cached_property
    def _recording_names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.recordings:
            names.setdefault(name_key(name), []).append(name)
        return names

    @cached_property
    def _patterns(self) -> list[str]:
        return [key for key in self._recording_names if "*" in key or "?" in key]

    def has_file(self, name: str) -> bool:
        return name_key(name) in self._files

    def has_tier(self, name: str) -> bool:
        return composed(name) in self.tiers

    def file(self, name: str) -> FileSetting:
        return self._files.get(name_key(name)) or FileSetting()

    def tier(self, file: str, name: str) -> TierSetting:
        """What is set for the tier in this file wins over what is set for its name."""
        general = self.tiers.get(composed(name)) or TierSetting()
        in_file = {composed(key): setting for key, setting in self.file(file).tiers.items()}
        if (own := in_file.get(composed(name))) is None:
            return general
        given = {key: value for key, value in msgspec.structs.asdict(own).items() if value != AUTO}
        return msgspec.structs.replace(general, **given)

    def speaker(self, name: str | None) -> str | None:
        return name and (self.speakers.get(composed(name), name) or None)

    def sections_for(self, medium: str) -> list[str]:
        """The [recordings] sections that cover a medium: patterns, its folders, then its own."""
        key = name_key(medium)
        parts = key.split("/")
        keys = [p for p in self._patterns if fnmatchcase(key, p.replace("[", "[[]"))]
        keys += ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
        return [name for key in keys for name in self._recording_names.get(key, ())]


def _checked(path: Path, place: str, table: object, kind: type[T]) -> T:
    try:
        setting = msgspec.convert(table, kind)
        if isinstance(setting, RecordingSetting):
            setting.excluded_spans()
            if setting.channel and setting.channel_speakers:
                raise ValueError("channel and channel_speakers cannot both be set")
    except ValueError as error:
        cause = str(error).replace("`$.", "`").replace("Invalid enum value", "There is no role")
        cause = cause.replace(f"`str` matching regex {LANGUAGE_TAG!r}", "a language code")
        raise InputError(
            f"{path}: {place}: {cause}. The keys here are {', '.join(kind.__struct_fields__)}. "
            f'{_HINTS[kind]}. A name with dots or spaces goes in quotes: [recordings."a.wav"].'
        ) from error
    return setting


def _orthography(path: Path, table: dict[str, Any]) -> Orthography:
    """A profile of the user's own, where one is named, with any other keys laid over it."""
    profile = table.pop("profile", None)
    values = asdict(read_profile(path.parent / str(profile)) if profile else Orthography())
    mend = f"The keys here are profile, {', '.join(values)}"
    if unknown := table.keys() - values.keys():
        raise InputError(f"{path}: [orthography]: there is no key {min(unknown)!r}. {mend}.")
    try:
        return msgspec.convert(values | table, Orthography)
    except ValueError as error:
        raise InputError(
            f"{path}: [orthography]: {str(error).replace('`$.', '`')}. Write lists as "
            '["mb", "nd"], and apostrophe as "letter" or "elision".'
        ) from error


def _rule(path: Path, name: str, text: str, classes: Mapping[str, tuple[str, ...]]) -> Rule:
    try:
        return parse_rule(name, text, classes)
    except ValueError as error:
        raise InputError(
            f'{path}: [variants] {name!r}: {error}. Write a rule like "V -> 0 / _ # V".'
        ) from error


def read_settings(work: Path | None) -> Settings:
    """The settings in a project folder, or the defaults where it has none."""
    if work is None:
        return Settings()
    if not (path := work / SETTINGS_FILE).exists():
        return Settings(path)
    try:
        top = _checked(path, "top level", tomllib.loads(read_text(path)), _Sections)
    except (ValueError, RecursionError) as error:  # Also an endless number, or endless brackets.
        raise InputError(
            f"{path}: {error}. Mend that line: text goes in straight quotes, paths take / and "
            "not \\, and each [section] comes once."
        ) from error

    def section(title: str, kind: type[T]) -> dict[str, T]:
        return {
            composed(name): _checked(path, f'[{title}."{name}"]', table, kind)
            for name, table in getattr(top, title).items()
        }

    return Settings(
        path,
        top.language,
        {composed(name): speaker for name, speaker in top.speakers.items()},
        section("tiers", TierSetting),
        section("files", FileSetting),
        section("recordings", RecordingSetting),
        None if top.orthography is None else _orthography(path, top.orthography),
        tuple(_rule(path, name, text, top.classes) for name, text in top.variants.items()),
        section("voices", VoiceSetting),
    )


def named_project(work: Path | str | None) -> Path | None:
    """The folder of `--work`. Defaults in place of a mistyped one would exclude nothing."""
    if work and not Path(work).is_dir():
        raise InputError(
            f"{work} is no project folder. Check the name, or make one with: "
            f"unwritten inspect CORPUS -o {work}"
        )
    return Path(work) if work else None
