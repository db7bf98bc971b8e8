"""Audio and video files as samples."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from unwritten.corpus import Recording, Span
from unwritten.errors import InputError

RATE = 16_000
"""Samples a second that every model hears."""

MAX_HOURS = 12
"""The longest recording. Decoded, an hour takes 230 MB of memory."""

Samples = NDArray[np.float32]

# Playlists and the like can name other files or addresses; a recording is only ever itself.
_LOCAL_ONLY = {"protocol_whitelist": "file"}
# FFmpeg would search a WAV's samples for other codecs, which takes longer than reading a clip.
_PLAIN_WAV = {"max_probe_packets": "1"}
# Headers of compressed files are estimates, and are often off by a few frames.
HEADER_SLACK_SECONDS = 0.5
_BLOCK_SAMPLES = 2**18
_SEEKS_EXACTLY = ("wav", "w64", "aiff")
_UNKNOWN_WAV_SIZE = 0x7FFF_F000
_LARGEST_OGG_PAGE = 65_307
_OGG_END_OF_STREAM = 4
_PEAK, _SILENT_PEAK = 0.6, 1e-4


class UnusableAudioError(InputError):
    """A file gives no sound. The message is the cause, without the file's name."""


@dataclass(frozen=True, slots=True)
class Header:
    """What a file says of itself. The length may be missing or untrue."""

    seconds: float | None
    rate: int
    channels: int


@dataclass(frozen=True, slots=True)
class Audio:
    """One channel, with excluded spans silenced."""

    samples: Samples
    fault: str | None = None
    """Set where the file is damaged or cut short, and was used as far as it decodes."""


@contextmanager
def _naming_the_cause() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise UnusableAudioError("the file is missing") from error
    except (av.FFmpegError, OSError) as error:
        raise UnusableAudioError(f"cannot be decoded ({error.strerror})") from error


def fingerprint(path: Path) -> str:
    """A hash of a file's content. Raises `UnusableAudioError`."""
    with _naming_the_cause(), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def open_audio(path: Path) -> av.container.InputContainer:
    with _naming_the_cause():
        if path.stat().st_size == 0:
            raise UnusableAudioError("the file is empty")
        options = _LOCAL_ONLY | (_PLAIN_WAV if path.suffix.lower() == ".wav" else {})
        container = av.open(str(path.absolute()), options=options)
    if not container.streams.audio or container.streams.audio[0].codec_context is None:
        container.close()
        raise UnusableAudioError("has no sound track that can be decoded")
    return container


def read_header(container: av.container.InputContainer) -> Header:
    stream = container.streams.audio[0]
    seconds = container.duration / av.time_base if container.duration else None
    if stream.duration and stream.time_base:
        seconds = float(stream.duration * stream.time_base)
    return Header(seconds, stream.codec_context.rate, stream.codec_context.channels)


def probe(path: Path) -> Header:
    """Reads a file's header alone. Raises `UnusableAudioError`."""
    with open_audio(path) as container:
        return read_header(container)


def stops_before_its_end(path: Path) -> bool:
    """Whether a WAV or Ogg file stops before its own end. FFmpeg passes over both in silence."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(8)
        if head.startswith(b"RIFF"):
            promised = int.from_bytes(head[4:], "little")
            return size < promised < _UNKNOWN_WAV_SIZE
        if head.startswith(b"OggS"):
            file.seek(max(0, size - _LARGEST_OGG_PAGE))
            last_page = file.read().rpartition(b"OggS")[2]
            return len(last_page) < 2 or not last_page[1] & _OGG_END_OF_STREAM
    return False


class _Mixer:
    """Averages channels, turning over any that is in antiphase, so that speech cannot cancel."""

    def __init__(self) -> None:
        self._signs: dict[int, int] = {}

    def __call__(self, channels: Samples) -> Samples:
        mix = channels[0].copy()
        for index, channel in enumerate(channels[1:]):
            agreement = float(mix @ channel)
            # Unrelated channels keep their sign: flipping at random would click.
            if agreement**2 > 0.04 * float(mix @ mix) * float(channel @ channel):
                self._signs[index] = 1 if agreement > 0 else -1
            mix += self._signs.get(index, 1) * channel
        mix /= len(channels)
        return np.asarray(mix)


class _Reader:
    """Blocks of shape (channels, samples) at `rate`, and a count of packets that were damaged."""

    def __init__(
        self, container: av.container.InputContainer, block_samples: int, rate: int = RATE
    ) -> None:
        self._container, self._block_samples, self._rate = container, block_samples, rate
        self.damaged = 0

    def _frames(self) -> Iterator[av.AudioFrame | float]:
        """Decoded frames, and seconds of silence for what is missing, so that times hold."""
        stream = self._container.streams.audio[0]
        if stream.start_time and stream.time_base:
            # A video's sound may begin after its picture, and annotations count from the picture.
            first = (self._container.start_time or 0) / av.time_base
            if (late := float(stream.start_time * stream.time_base) - first) > 0.001:
                yield late
        try:
            for packet in self._container.demux(stream):
                try:
                    yield from packet.decode()  # type: ignore[misc,unused-ignore]
                except av.FFmpegError:
                    self.damaged += 1
                    yield float((packet.duration or 0) * (packet.time_base or 0))
        except av.FFmpegError:
            self.damaged += 1

    def __iter__(self) -> Iterator[Samples]:
        # Joined files can change rate or layout midway, and a resampler takes one shape only.
        for shape, frames in groupby(self._frames(), key=_shape):
            # Resampling packet by packet would take longer than decoding does.
            resampler, block = av.AudioResampler("fltp", rate=self._rate), av.AudioFifo()
            for frame in frames:
                if isinstance(frame, float):
                    yield np.zeros((1, round(frame * self._rate)), np.float32)
                    continue
                frame.pts = None
                block.write(frame)
                if block.samples >= self._block_samples:
                    yield from map(_planes, resampler.resample(block.read()))
            if block.samples:
                yield from map(_planes, resampler.resample(block.read()))
            if shape:
                yield from map(_planes, resampler.resample(None))


def _shape(frame: av.AudioFrame | float) -> tuple[object, ...]:
    if isinstance(frame, float):
        return ()
    return frame.sample_rate, frame.format.name, frame.layout.name


def _planes(frame: av.AudioFrame) -> Samples:
    return np.nan_to_num(np.asarray(frame.to_ndarray(), np.float32), posinf=0, neginf=0)


def levelled(samples: Samples) -> Samples:
    """Scales in place so that models hear every recording about as loud. Refuses silence."""
    seconds = np.array_split(samples, max(1, len(samples) // RATE))
    peaks = np.array([np.ptp(second) / 2 for second in seconds])
    if peaks.max() < _SILENT_PEAK:
        raise UnusableAudioError("is silent")
    # Not the very highest, which may be a knock on the microphone.
    samples *= _PEAK / np.percentile(peaks[peaks >= _SILENT_PEAK], 95, method="higher")
    return samples


def _mono(reader: _Reader, channel: int | None, header: Header) -> Iterator[Samples]:
    if channel and not 1 <= channel <= header.channels:
        raise UnusableAudioError(f"has no channel {channel}: choose from 1 to {header.channels}")
    mix = _Mixer()
    for block in reader:
        yield mix(block[channel - 1][None] if channel and len(block) > 1 else block)


def _silenced(samples: Samples, origin: int, excluded: Sequence[Span], rate: int) -> Samples:
    """In place. `origin` is the number of the first sample in its recording."""
    for span in excluded:
        last = ceil(min(span.end * rate - origin, samples.size))
        samples[max(0, floor(span.start * rate) - origin) : max(0, last)] = 0
    return samples


def stream_spans(
    recording: Recording, spans: Iterable[Span], rate: int = RATE
) -> Iterator[Samples]:
    """Pieces of what `decode` gives, for spans in order of their start. Holds only the next."""
    with open_audio(recording.path) as container:
        header, stream = read_header(container), container.streams.audio[0]
        is_pcm = stream.codec_context.name.startswith("pcm_")
        seeks = is_pcm and container.format.name in _SEEKS_EXACTLY

        def read() -> Iterator[Samples]:
            reader = _Reader(container, header.rate if seeks else _BLOCK_SAMPLES, rate)
            return _mono(reader, recording.channel, header)

        blocks, held, origin = read(), np.zeros(0, np.float32), 0
        for span in spans:
            first, last = max(0, round(span.start * rate)), round(span.end * rate)
            # A whole second is a whole sample at both rates. The resampler needs a run-up.
            second = max(0, first - rate // 10) // rate
            if seeks and second * rate > origin + len(held):
                with _naming_the_cause():
                    container.seek(second * header.rate, stream=stream)
                blocks, held, origin = read(), held[:0], second * rate
            while origin + len(held) < last and (block := next(blocks, None)) is not None:
                passed = min(first - origin, len(held))
                held, origin = np.concatenate([held[passed:], block]), origin + passed
            piece = held[first - origin : max(first, last) - origin].copy()
            yield _silenced(piece, first, recording.excluded, rate)


def decode_spans(recording: Recording, spans: Sequence[Span]) -> list[Samples]:
    """Short pieces, in any order."""
    ordered = sorted({Span(*span[:2]) for span in spans})
    pieces = dict(zip(ordered, stream_spans(recording, ordered), strict=True))
    return [pieces[Span(*span[:2])] for span in spans]


def decode(recording: Recording) -> Audio:
    """Reads a whole recording. Raises `UnusableAudioError`."""
    with open_audio(recording.path) as container:
        header = read_header(container)
        reader, pcm = _Reader(container, _BLOCK_SAMPLES), bytearray()
        for block in _mono(reader, recording.channel, header):
            pcm += block.data  # Grows in place, where a list of blocks would double memory.
            if len(pcm) > MAX_HOURS * 3600 * RATE * 4:
                raise UnusableAudioError(f"is over the limit of {MAX_HOURS} hours: split it")
    samples = np.frombuffer(pcm, np.float32)
    if not samples.size:
        raise UnusableAudioError("holds no sound that can be decoded")
    _silenced(samples, 0, recording.excluded, RATE)
    seconds, fault = samples.size / RATE, None
    if (
        stops_before_its_end(recording.path)
        or seconds < (header.seconds or 0) - HEADER_SLACK_SECONDS
    ):
        fault = f"is shorter than it claims to be; used the {seconds:.2f} s that decode"
    elif reader.damaged:
        fault = f"is damaged in {reader.damaged} places; used the {seconds:.2f} s around them"
    return Audio(samples, fault)
