"""Finds the medium that a file names, on a computer other than the one it was made on."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from unwritten.formats.reading.files import MEDIA_RANK, Files, absolute, folded, is_medium
from unwritten.formats.reading.languages import wider_language

_MOST_NAMESAKES = 100
# Endings that tell a session's files apart, as in X-ELAN.eaf and X-Tr1.WAV. A bare number is not
# one: story-1 and story-2 are different sessions.
_KIND_OF_FILE = re.compile(
    r"elan|eaf|praat|flex|toolbox|textgrid|annot\w*|transc\w*|transl\w*|subtitles?|subs|text|final"
    r"|edited|checked|corrected|aligned|v\d+|tr\d|trlr|trmic|track\d|ch\d|lr|ms|mix|mono|stereo"
    r"|audio|standardaudio|video|sound|source|rec|orig\w*|master|\d+k(?:hz)?|wav|mp3|mp4"
)


def session_name(stem: str) -> str:
    """A stem without the endings that only say which of a session's files it is."""
    parts = re.split(r"[-_. ]+", folded(stem))
    while len(parts) > 1 and _KIND_OF_FILE.fullmatch(parts[-1]):
        parts.pop()
    return "-".join(parts)


def split_language(stem: str) -> tuple[str, str | None]:
    """`story.fr` as subtitles are named, into `story` and `fr`."""
    name, dot, code = stem.rpartition(".")
    language = wider_language(code.partition("-")[0]) if dot else None
    return (name, language) if language else (stem, None)


def spellings(url: str) -> list[str]:
    """A link as paths with forward slashes. Some programs escape spaces in it and some do not."""
    path = re.sub(r"^file:(//(localhost)?(?=/))?", "", url.strip().replace("\\", "/"), flags=re.I)
    path = re.sub(r"^/+(?=[A-Za-z]:/)", "", path).replace("\0", "")
    return list(dict.fromkeys((path, unquote(path).replace("\0", ""))))


def exact(url: str, folder: Path) -> Path | None:
    """The file at the very place that a link names. Network addresses are never tried."""
    local = (path for path in spellings(url) if not path.startswith("//") and "://" not in path)
    return next(filter(os.path.isfile, (absolute(folder / path) for path in local)), None)


def best_first(paths: Iterable[Path]) -> list[Path]:
    """Sound before video, and lossless before lossy."""
    return sorted(paths, key=lambda path: MEDIA_RANK.get(path.suffix.lower(), len(MEDIA_RANK)))


def _shared_tail(path: Path, link: PurePosixPath) -> int:
    pairs = zip(reversed(path.parts[:-1]), reversed(link.parts[:-1]), strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if folded(a) != folded(b)), len(link.parts))


class MediaFinder:
    """Looks media up by name, nearest first, in a time that does not grow with their number."""

    def __init__(self, files: Files, media: Callable[[], Sequence[Path]]) -> None:
        self._root = files.root
        self._media = media

    def _folders(self, path: Path) -> Iterator[str]:
        """From a file's own folder up to the corpus's."""
        text, root = str(path), str(self._root)
        while len(text) > len(root):
            yield (text := os.path.dirname(text))  # noqa: PTH120

    def _index(self, key: Callable[[str], str]) -> dict[tuple[str, str], list[Path]]:
        index = defaultdict(list)
        for path in self._media():
            name = key(path.stem)
            for depth, folder in enumerate(self._folders(path)):
                index[folder, name].append(path)
                if depth == 0:
                    index[f"{folder}\0beside", name].append(path)
        return dict(index)

    @cached_property
    def _by_stem(self) -> dict[tuple[str, str], list[Path]]:
        return self._index(folded)

    @cached_property
    def _by_session(self) -> dict[tuple[str, str], list[Path]]:
        return self._index(session_name)

    def _nearest(
        self, index: dict[tuple[str, str], list[Path]], name: str, near: Path
    ) -> list[Path]:
        places = (f"{near.parent}\0beside", *self._folders(near))
        found = next((index[place, name] for place in places if (place, name) in index), [])
        return found[:_MOST_NAMESAKES]

    def with_stem(self, stem: str, near: Path) -> list[Path]:
        """The media of that stem that lie nearest to a file."""
        return best_first(self._nearest(self._by_stem, folded(stem), near))

    def of_session(self, stem: str, near: Path) -> list[Path]:
        """The nearest media whose names differ from the stem only in an ending such as `-Tr1`."""
        return best_first(self._nearest(self._by_session, session_name(stem), near))

    def moved(self, url: str, near: Path) -> list[Path]:
        """Where the medium of a dead link may lie now, perhaps converted to another format."""
        for link in map(PurePosixPath, spellings(url)):
            found = self.with_stem(link.stem if is_medium(link) else link.name, near)
            found = [path for path in found if folded(path.name) == folded(link.name)] or found
            if found:
                tails = [_shared_tail(path, link) for path in found]
                return [path for path, tail in zip(found, tails, strict=True) if tail == max(tails)]
            # A project folder that was moved whole, of which the user named one file or part.
            tail = "/".join(link.parts[-2:]).lstrip("/")
            if is_medium(link) and (path := exact(tail, near.parent.parent)):
                return [path]
        return []


def is_one_recording(paths: Sequence[Path]) -> bool:
    """Whether files found under one name are in one folder, and so copies and not namesakes."""
    return len({path.parent for path in paths}) == 1
