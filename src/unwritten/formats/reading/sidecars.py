"""Text files named after their audio, and the layouts of the Mboshi and Griko repositories."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from unwritten.errors import InputError
from unwritten.formats.document import Annotation, Document, DocumentTier
from unwritten.formats.reading.files import folded, is_medium
from unwritten.formats.reading.findings import Findings, Medium, Segment
from unwritten.formats.reading.languages import UNKNOWN, language_tag, wider_language
from unwritten.formats.reading.roles import read_tiers
from unwritten.formats.reading.tier_names import role_in_name
from unwritten.formats.text import read_text

_MBOSHI_ENDINGS = (".mb.cleaned", ".mb")
_GRIKO_FOLDERS = {"transcriptions": ".transcription", "translations": ".it"}
# Bashkir, Pashto and others share their codes with common kinds of file.
_NOT_LANGUAGES = frozenset({"bak", "ps", "sh", "so", "ts"})
_TIMED_LINE = re.compile(r"\s*[\d.,]+[ \t]+[\d.,]+[ \t]+\S")


def without_repeats(paths: Sequence[Path]) -> list[Path]:
    """Both repositories hold each recording twice: in `all`, and in its part of the split."""
    media = [path for path in paths if is_medium(path)]
    kept: dict[tuple[Path, str], Path] = {}
    for path in media:
        if path.parts[-3:-1] in (
            ("full_corpus_newsplit", "train"),
            ("full_corpus_newsplit", "dev"),
        ):
            kept[path.parents[1], path.name] = path
        elif path.parts[-3:-1] == ("all", "wavs") and _griko_text(path, "translations").exists():
            kept[path.parents[2], path.name] = path
    if not kept:
        return list(paths)
    repeats = {
        path
        for path in media
        if any(kept.get((folder, path.name), path) != path for folder in path.parents)
    }
    return [path for path in paths if path not in repeats]


def _griko_text(medium: Path, folder: str) -> Path:
    return medium.parents[1] / folder / f"{medium.stem}.words"


def _language(ending: str) -> str | None:
    """Of `.fr`, `.fr.txt` or `.pt-BR.txt`."""
    code = ending.removesuffix(".txt").removesuffix(".cleaned").removeprefix(".")
    known = code not in _NOT_LANGUAGES and wider_language(re.split("[-_]", code)[0])
    return language_tag(code) if known and "." not in code else None


def _readings(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a file's name as the name of a medium and an ending."""
    for mark in reversed(list(re.finditer(r"\.|[_-](?=[^._-]+\.txt$)", name))):
        yield name[: mark.start()], f".{name[mark.end() :]}"


def _is_text(ending: str, findings: Findings) -> bool:
    named = ending.endswith(".txt") and role_in_name(ending.removesuffix(".txt"))
    known = ending in (".txt", ".lab", *_MBOSHI_ENDINGS) or ending in findings.settings.tiers
    return bool(known or named or _language(ending))


def _beside(paths: Sequence[Path], findings: Findings) -> dict[Medium, dict[str, Path]]:
    """Each medium's text files, by ending."""
    owners: dict[tuple[Path, str], Medium] = {}
    texts: dict[Medium, dict[str, Path]] = defaultdict(dict)
    for path, medium in findings.media.items():
        owners[path.parent, folded(path.stem)] = owners[path.parent, folded(path.name)] = medium
        if path.parent.name == "wavs":
            for folder, ending in _GRIKO_FOLDERS.items():
                if (text := _griko_text(path, folder)).is_file():
                    texts[medium.in_use()[0]][ending] = text
    for path in paths:
        for name, ending in _readings(folded(path.name)):
            if owner := owners.get((path.parent, name)):
                if _is_text(ending, findings):
                    texts[owner.in_use()[0]][ending] = path
                break
    for medium, found in texts.items():
        if found.keys() & _MBOSHI_ENDINGS:
            medium.speaker = medium.path.stem.partition("_")[0]
            findings.languages["mdw"] += 1
            # The cleaned Mboshi is the corpus's standard; the French is best as it was typed.
            for better, worse in (_MBOSHI_ENDINGS, (".fr", ".fr.cleaned")):
                if better in found:
                    found.pop(worse, None)
    return texts


def _text(path: Path, findings: Findings) -> str:
    try:
        text = read_text(path)
    except InputError as error:
        findings.report_unreadable(path, error)
        return ""
    if _TIMED_LINE.match(text) and all(map(_TIMED_LINE.match, text.strip().splitlines())):
        findings.report(path, "skipped: it holds times. Put them in a table with start and end.")
        return ""
    return " ".join(text.split())


def _tier(ending: str, texts: Sequence[str], findings: Findings) -> DocumentTier:
    language = _language(ending)
    role = "transcription" if ending in _MBOSHI_ENDINGS else None
    if language:
        studied = language == language_tag(findings.settings.language)
        role = "transcription" if studied else "translation"
    annotations = tuple(Annotation("", text) for text in texts)
    return DocumentTier(ending, annotations, role=role, language=language)


def add_sidecars(paths: Sequence[Path], findings: Findings) -> None:
    """Gives media that have no other text what the files beside them say.

    All files with one ending are one tier, such as `.lab`, so that one line corrects its role.
    """
    texts: dict[str, dict[Medium, str]] = defaultdict(dict)
    for medium, found in _beside(paths, findings).items():
        if all(segment.is_whole and not segment.has_text for segment in medium.segments):
            for ending, path in found.items():
                texts[ending][medium] = _text(path, findings)
    for ending, said in sorted(texts.items()):
        tier = _tier(ending, list(said.values()), findings)
        document = Document(findings.files.root, "text", (tier,))
        (read,) = read_tiers(document, f"*{ending}", findings)
        for medium, text in said.items():
            if text and read.role in ("transcription", "translation"):
                medium.segments = medium.segments or [Segment(file=medium.name)]
                segment = medium.segments[0]
                if read.role == "translation":
                    segment.translations.setdefault(read.language or UNKNOWN, text)
                else:
                    segment.transcription = segment.transcription or text
