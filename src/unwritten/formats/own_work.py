"""The marks on exports for FLEx, by which they are known again if they turn up in a corpus."""

import hashlib
import re

PRODUCER = "unwritten"
"""Marks a LIFT or flextext file as the machine's work."""

UNITS_SUBTAG = "x-units"
"""Ends the language tag of text that is spelled with discovered units."""

_CLIP = re.compile(r"clip-[0-9a-f]{16}\.wav")


def is_in_units(language: str | None) -> bool:
    return (language or "").endswith(UNITS_SUBTAG)


def clip_name(data: bytes) -> str:
    """FLEx keeps the clips of all imports in one folder, so another sound needs another name."""
    return f"clip-{hashlib.sha256(data).hexdigest()[:16]}.wav"


def is_clip(name: str) -> bool:
    return bool(_CLIP.fullmatch(name))
