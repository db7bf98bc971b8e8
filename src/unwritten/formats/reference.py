"""ZeroSpeech-style reference times: `utterance start end label` on each line."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from unwritten.corpus import Span, Tier
from unwritten.errors import InputError
from unwritten.formats.text import read_text

# Short labels such as `sp` and `pau` can be real words, so their case must match too.
SILENCE = frozenset(
    ["", "SIL", "sil", "<sil>", "<SIL>", "!SIL", "sp", "h#", "pau", "epi", "<eps>", "<p:>", "<p>"]
)

_TIME = r"(\d*[.,]?\d+(?:[eE][-+]?\d+)?)"
_LINE = re.compile(rf"(.+)\s+{_TIME}\s+{_TIME}\s+(\S.*)")


def speech_only(spans: Iterable[Span]) -> list[Span]:
    """In time order, without silences and points, and with each label spelled one way."""
    tidy = (s._replace(label=unicodedata.normalize("NFC", s.label.strip())) for s in spans)
    return sorted({span for span in tidy if span.label not in SILENCE and span.end > span.start})


def read_reference(path: Path | str) -> Tier:
    """Spans by the first column, without silences."""
    path = Path(path)
    tier: dict[str, list[Span]] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            if not (match := _LINE.fullmatch(line.strip())):
                raise InputError(f"{path}: line {number}: write `utterance start end label`.")
            key, start, end, label = match.groups()
            tier.setdefault(key.strip(), []).append(Span(float(start), float(end), label))
    return {key: speech_only(spans) for key, spans in tier.items()}
