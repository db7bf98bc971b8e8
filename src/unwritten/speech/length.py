"""How much sound a file holds, found without decoding it."""

from dataclasses import dataclass
from pathlib import Path

import av

from unwritten.speech.audio import (
    HEADER_SLACK_SECONDS,
    UnusableAudioError,
    open_audio,
    read_header,
    stops_before_its_end,
)

# In these a cut can be seen from the file's size or its last page. Others must be read through.
_TRUSTED_FORMATS = ("wav", "ogg")
_MOST_BYTES_TO_READ = 500_000_000


@dataclass(frozen=True, slots=True)
class Length:
    seconds: float
    channels: int
    cut_short: bool
    """Whether the file claims to hold more."""


def _packet_seconds(container: av.container.InputContainer) -> float:
    stream, ticks = container.streams.audio[0], 0
    try:
        for packet in container.demux(stream):
            ticks += packet.duration or 0
    except av.FFmpegError:
        pass  # What came before the damage is what can be used.
    return float(ticks * (stream.time_base or 0))


def measure(path: Path) -> Length:
    """Counts packets where headers are known to lie. Raises `UnusableAudioError`."""
    with open_audio(path) as container:
        header = read_header(container)
        seconds = claimed = header.seconds or 0.0
        ends_early = stops_before_its_end(path)
        doubtful = ends_early or container.format.name not in _TRUSTED_FORMATS
        if not claimed or (doubtful and path.stat().st_size <= _MOST_BYTES_TO_READ):
            counted = _packet_seconds(container)
            # An honest header is the more exact: it leaves out the encoder's padding.
            honest = claimed and abs(counted - claimed) <= HEADER_SLACK_SECONDS
            seconds = claimed if honest else counted
    if not seconds:
        raise UnusableAudioError("holds no sound")
    cut_short = seconds < claimed - HEADER_SLACK_SECONDS or ends_early
    return Length(seconds, header.channels, cut_short)
