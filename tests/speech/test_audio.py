import numpy as np
import pytest
from scipy.signal import correlate
from sounds import heard, sentence, write_sound

from unwritten.corpus import Corpus, Example, Recording, Span, Utterance
from unwritten.speech.audio import (
    RATE,
    UnusableAudioError,
    decode,
    fingerprint,
    levelled,
    stream_spans,
)
from unwritten.speech.clips import cut_clips

SPEECH, OTHER = sentence(3)[: 2 * RATE], sentence(2)[: 2 * RATE]
FILES = [
    ("a.wav", "pcm_u8", 11_025),
    ("a.wav", "pcm_s16le", 44_100),
    ("a.wav", "pcm_s24le", 96_000),
    ("a.wav", "pcm_f32le", 48_000),
    ("a.wav", "pcm_mulaw", 8_000),
    ("a.w64", "pcm_s24le", 48_000),
    ("a.aiff", "pcm_s16be", 22_050),
    ("a.flac", "flac", 44_100),
    ("a.mp3", "libmp3lame", 44_100),
    ("a.opus", "libopus", 48_000),
    ("a.m4a", "aac", 44_100),
    ("video.mp4", "aac", 48_000),
]


def assert_sounds_like(samples, original):
    """The same sound, within a millisecond of the same time, and about as loud."""
    fit = correlate(samples, original) / (original @ original)
    assert abs(fit.argmax() - len(original) + 1) <= RATE // 1000
    assert fit.max() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("name", "codec", "rate"), FILES)
def test_every_format_gives_the_same_sound_at_the_same_time(tmp_path, name, codec, rate):
    path = write_sound(tmp_path / name, SPEECH, codec, rate, video="video" in name)
    audio = decode(Recording(name, path))
    assert audio.fault is None
    assert len(audio.samples) / RATE == pytest.approx(2, abs=0.03)
    assert_sounds_like(audio.samples, SPEECH)


@pytest.mark.parametrize(("second", "gain"), [(SPEECH, 1), (-SPEECH, 1), (0 * SPEECH, 0.5)])
def test_a_downmix_never_cancels_the_speech(tmp_path, second, gain):
    assert_sounds_like(heard(write_sound(tmp_path / "a.wav", [SPEECH, second])), gain * SPEECH)


def test_a_channel_can_be_chosen(tmp_path):
    path = write_sound(tmp_path / "a.wav", [SPEECH, OTHER])
    assert heard(path, channel=1) == pytest.approx(SPEECH, abs=1e-4)
    assert heard(path, channel=2) == pytest.approx(OTHER, abs=1e-4)
    with pytest.raises(UnusableAudioError, match="no channel 3: choose from 1 to 2"):
        heard(path, channel=3)


def test_float_samples_may_be_too_loud_or_not_numbers(tmp_path):
    samples = 40 * SPEECH
    samples[100] = np.nan
    level = levelled(heard(write_sound(tmp_path / "a.wav", samples, "pcm_f32le")))
    assert_sounds_like(level, levelled(SPEECH.copy()))


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.aiff", "pcm_s16be"), ("a.flac", "flac"), ("a.mp3", "libmp3lame"),
     ("a.opus", "libopus")],
)  # fmt: skip
def test_a_file_that_is_cut_short_is_used_as_far_as_it_decodes(tmp_path, name, codec):
    path = write_sound(tmp_path / name, np.tile(SPEECH, 4), codec, 48_000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    audio = decode(Recording(name, path))
    assert "shorter than it claims" in audio.fault
    assert 2.9 < len(audio.samples) / RATE < 4.5
    assert_sounds_like(audio.samples[: len(SPEECH)], SPEECH)


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.flac", "a.ogg", "a.mp4"])
@pytest.mark.parametrize(("data", "cause"), [(b"", "is empty"), (b"notes\n" * 99, "be decoded")])
def test_a_file_with_no_sound_is_refused_with_its_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(UnusableAudioError, match=cause):
        heard(tmp_path / name)


def test_a_tag_in_an_older_encoding_does_no_harm(tmp_path):
    path = write_sound(tmp_path / "a.wav", SPEECH)
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"\xe9avf"))
    assert b"\xe9avf" in path.read_bytes()
    assert_sounds_like(heard(path), SPEECH)


def test_excluded_spans_are_silenced(tmp_path):
    samples = heard(write_sound(tmp_path / "a.wav", SPEECH), excluded=(Span(0.5, 1), Span(1.5, 9)))
    assert not samples[8000:16000].any() and not samples[24000:].any()
    assert samples[16000:24000] == pytest.approx(SPEECH[16000:24000], abs=1e-4)


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac")])
def test_streamed_spans_may_overlap_and_keep_exclusions_silent(tmp_path, name, codec):
    path = write_sound(tmp_path / name, np.tile(SPEECH, 30), codec)
    recording = Recording(name, path, excluded=(Span(1.25, 1.5), Span(50, np.inf)))
    spans = [Span(0, 20), Span(1, 2), Span(19, 21), Span(45, 52), Span(59, 70), Span(80, 81)]
    whole = decode(recording).samples
    for span, piece in zip(spans, stream_spans(recording, spans), strict=True):
        np.testing.assert_allclose(piece, whole[span.start * RATE : span.end * RATE], atol=1e-4)


def clips(recording, *times):
    corpus = Corpus(recording.path, (recording,), (Utterance("u", recording.id),))
    cut = cut_clips(corpus, [Example("u", *pair) for pair in times])
    return {(example.start, example.end): clip for example, clip in cut}


@pytest.mark.parametrize(("name", "codec", "rate"), FILES)
def test_clips_are_the_samples_that_were_analysed(tmp_path, name, codec, rate):
    path = write_sound(tmp_path / name, [np.tile(SPEECH, 3), np.tile(OTHER, 3)], codec, rate)
    times = [(4.5, 5.125), (0, 0.5), (1.0, 1.5), (2.95, 3.5), (5.5, 9)]
    whole, cut = heard(path, channel=2), clips(Recording(name, path, 2), *times, (20, 21))
    assert list(cut) == times
    for (start, end), clip in cut.items():
        assert np.allclose(clip, whole[round(start * RATE) : round(end * RATE)], atol=1e-3)


def test_no_clip_comes_from_excluded_or_edited_audio(tmp_path):
    path = write_sound(tmp_path / "a.wav", SPEECH)
    recording = Recording("a", path, excluded=(Span(0.9, 1),), fingerprint=fingerprint(path))
    assert list(clips(recording, (0.5, 0.95), (1, 1.5))) == [(1, 1.5)]
    write_sound(path, OTHER)
    assert not clips(recording, (1, 1.5))
