"""Short pieces of a recording, to listen to."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import av
import numpy as np

from unwritten.corpus import Corpus, Example, Recording, Span
from unwritten.parallel import side_by_side
from unwritten.speech.audio import RATE, Samples, UnusableAudioError, decode_spans, fingerprint

_FADE = RATE // 200
_CODECS = {"wav": "pcm_s16le", "mp3": "libmp3lame"}


def cut_clips(
    corpus: Corpus, examples: Iterable[Example], *, jobs: int | None = None
) -> Iterator[tuple[Example, Samples]]:
    """Each example's samples, recording by recording.

    Leaves out an example that touches excluded audio, or whose file has gone or has been edited
    since it was analysed.
    """
    recording_of = {utterance.id: utterance.recording for utterance in corpus.utterances}
    wanted = defaultdict(list)
    for example in dict.fromkeys(examples):
        wanted[recording_of.get(example.utterance)].append(example)
    recordings = [recording for recording in corpus.recordings if recording.id in wanted]
    for clips in side_by_side(lambda r: _clips_of(r, wanted[r.id]), recordings, jobs):
        yield from clips


def _clips_of(recording: Recording, examples: Sequence[Example]) -> list[tuple[Example, Samples]]:
    spans = {example: Span(example.start, example.end) for example in examples}
    allowed = [e for e in examples if not any(map(spans[e].overlap, recording.excluded))]
    try:
        if not allowed or recording.fingerprint not in (None, fingerprint(recording.path)):
            return []
        clips = decode_spans(recording, [spans[example] for example in allowed])
    except UnusableAudioError:
        return []
    return [(example, clip) for example, clip in zip(allowed, clips, strict=True) if clip.size]


def encode_clip(samples: Samples, format: Literal["wav", "mp3"]) -> bytes:
    """An audio file with no metadata, faded at both ends so that it does not click."""
    from_edge = np.minimum(np.arange(samples.size), np.arange(samples.size)[::-1])
    faded = np.clip(samples * np.minimum(1, from_edge / _FADE), -1, 1).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(faded[None], format="fltp", layout="mono")
    frame.sample_rate = RATE
    file = io.BytesIO()
    with av.open(file, "w", format=format, options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream(_CODECS[format], rate=RATE, layout="mono", bit_rate=32_000)
        assert isinstance(stream, av.AudioStream)
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()
