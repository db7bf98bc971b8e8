"""What an ELAN or Praat export held, kept so that edits can be told from the machine's guesses."""

import zlib
from typing import NamedTuple

import msgspec

from unwritten.corpus import Span
from unwritten.corpus.corrections import text_digest


class Written(NamedTuple):
    """An annotation, in the file's own time."""

    start: float
    end: float
    digest: int


class WrittenTier(msgspec.Struct, array_like=True):
    kind: str
    """The tier's name without a speaker or a number."""
    spans: list[Written]


class WrittenUtterance(msgspec.Struct, array_like=True):
    offset: float
    """Time in the recording = time in the file + offset."""
    tiers: dict[str, WrittenTier]
    """By name: every tier of the utterance's speaker, also where it had nothing."""

    def to_bytes(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 1)

    @classmethod
    def from_bytes(cls, data: bytes) -> "WrittenUtterance":
        return msgspec.msgpack.decode(zlib.decompress(data), type=cls)


def key(span: Span | Written) -> tuple[int, int, int]:
    """Equal for an annotation that nobody has touched."""
    digest = span.digest if isinstance(span, Written) else text_digest(span.label)
    return round(span.start * 1000), round(span.end * 1000), digest
