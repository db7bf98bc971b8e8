"""Short pieces of a recording, to listen to."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

import av
import numpy as np

from unwritten.corpus import Corpus, Example, Span
from unwritten.speech.audio import RATE, Samples, UnusableAudioError, decode, fingerprint

_FADE = RATE // 200
_CODECS = {"wav": "pcm_s16le", "mp3": "libmp3lame"}


def cut_clips(corpus: Corpus, examples: Iterable[Example]) -> Iterator[tuple[Example, Samples]]:
    """Each example's samples, recording by recording.

    Leaves out an example that touches excluded audio, or whose file has gone or has been edited
    since it was analysed.
    """
    recording_of = {utterance.id: utterance.recording for utterance in corpus.utterances}
    wanted = defaultdict(list)
    for example in dict.fromkeys(examples):
        wanted[recording_of.get(example.utterance)].append(example)
    for recording in corpus.recordings:
        if recording.id not in wanted:
            continue
        try:
            if recording.fingerprint not in (None, fingerprint(recording.path)):
                continue
            samples = decode(recording).samples
        except UnusableAudioError:
            continue
        for example in wanted[recording.id]:
            clip = samples[max(0, round(example.start * RATE)) : round(example.end * RATE)]
            span = Span(example.start, example.end)
            if clip.size and not any(span.overlap(hole) for hole in recording.excluded):
                yield example, clip.copy()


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
