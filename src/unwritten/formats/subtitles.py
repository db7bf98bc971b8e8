"""SubRip (SRT) and WebVTT subtitles."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from unwritten.errors import InputError
from unwritten.formats.clock import clock_seconds
from unwritten.formats.document import Document
from unwritten.formats.interlinear import Field, TierBuilder
from unwritten.formats.text import read_text

_TIMING = re.compile(r"\s*(\S+?)\s*-->\s*(\S+).*")
_LOOKS_LIKE_TIMING = re.compile(r"\s*\d+:\d+\S*\s*[-–—]+>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]([^<>]*)>")
# Only the formats' own markup goes: <laughs> or an infix in angle brackets is the user's text.
_MARKUP = re.compile(
    r"</?(?:[biucv]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<\d+:[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE
)
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")


def read_subtitles(path: Path) -> Document:
    """One tier for each voice. Its role is left open: subtitles are as often translations."""
    text = read_text(path)
    is_vtt = path.suffix.lower() == ".vtt" or text.lstrip().startswith("WEBVTT")
    header = re.search(r"^Language: *(\S+)", text.partition("-->")[0], re.MULTILINE)
    field = Field("subtitles", language=header[1] if header else None)
    builder = TierBuilder()
    for start, end, payload in _cues(path, text.split("\n"), is_vtt):
        pieces = ["", *_VOICE.split(payload)]
        said: dict[str, list[str]] = {}
        for voice, piece in zip(pieces[::2], pieces[1::2], strict=True):
            plain = _MARKUP.sub("", piece)
            if words := (html.unescape(plain) if is_vtt else plain).split():
                said.setdefault(html.unescape(voice).strip(), []).extend(words)
        for voice, words in (said or {"": []}).items():
            builder.sentence(field, " ".join(words), start, end, voice)
    if not builder.tiers() and not _NOT_A_CUE.match(text.lstrip()):
        raise InputError(
            f"{path}: has no line of times such as 00:00:01,000 --> 00:00:02,500. "
            "Save it again as SRT or WebVTT."
        )
    return Document(path, "vtt" if is_vtt else "srt", builder.tiers())


def _cues(path: Path, lines: list[str], is_vtt: bool) -> Iterator[tuple[float, float, str]]:
    # Cues are found by their times, since files edited by hand lose and gain blank lines.
    starts = [n for n, line in enumerate(lines) if "-->" in line or _LOOKS_LIKE_TIMING.match(line)]
    for first, following in zip(starts, [*starts[1:], len(lines)], strict=False):
        timing = _TIMING.fullmatch(lines[first])
        start, end = map(clock_seconds, timing.groups()) if timing else (None, None)
        if start is None or end is None or end < start:
            raise InputError(
                f"{path}: line {first + 1}: {lines[first].strip()[:80]!r} is not a start and a "
                "later end. Write it as 00:00:01,000 --> 00:00:02,500."
            )
        body = [line.strip() for line in lines[first + 1 : following]]
        if following < len(lines) and body:
            named = is_vtt and len(body) > 1 and not body[-2]
            if named or body[-1].isdigit():  # The next cue's name or number.
                body.pop()
            elif not is_vtt and len(body) > 2 and body[-2].isdigit() and not body[-3]:
                del body[-2]
        blocks = "\n".join(body).split("\n\n")
        kept = (
            b for n, b in enumerate(blocks) if not (is_vtt and n and _NOT_A_CUE.match(b.strip()))
        )
        yield start, end, " ".join(kept)
