"""Times neither drift nor stop."""

import wave

import numpy as np
import pytest
from scipy.signal import resample_poly
from sounds import demo_rows, sentence, write_sound

from unwritten import discover
from unwritten.formats.reference import read_reference
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.project import Project
from unwritten.speech.audio import RATE

WORDS = read_reference(BUNDLED_CORPUS / "reference" / "words.txt")


def unbroken(sentences):
    """Sentences end to end without their pauses, to a whole number of seconds."""
    parts = []
    for number in range(sentences):
        words = WORDS[demo_rows()[number]["id"]]
        parts.append(sentence(number)[round(words[0].start * RATE) : round(words[-1].end * RATE)])
    return (samples := np.concatenate(parts))[: len(samples) // RATE * RATE]


def run(path):
    discover(path, path.parent / "work", features="mfcc")
    with Project(path.parent / "work") as project:
        assert max(u.end - u.start for u in project.utterances()) < 30.5
        return [
            [span for spans in project.tier(name).values() for span in spans]
            for name in ("units", "words")
        ]


def assert_repeats(units, starts, seconds):
    """The same sound gets the same units, which fit better than if they were a frame off."""
    edges, labels = [unit.start for unit in units], np.array([unit.label for unit in units])

    def heard_from(start):
        return labels[np.searchsorted(edges, start + np.arange(0.505, seconds - 0.5, 0.01)) - 1]

    for start in starts[1:]:
        same = [
            np.mean(heard_from(start + off) == heard_from(starts[0])) for off in (0, -0.02, 0.02)
        ]
        assert same[0] == max(same) > 0.8


def test_95_seconds_of_unbroken_speech(tmp_path):
    piece = unbroken(14)[: 19 * RATE]
    units, words = run(write_sound(tmp_path / "story.wav", np.tile(piece, 5)))
    assert_repeats(units, range(0, 95, 19), 19)
    assert words[-1].end == pytest.approx(95, abs=0.15)
    assert sum(word.duration for word in words) > 93
    assert max(word.duration for word in words) < 3


def test_an_hour_at_44_khz(tmp_path):
    piece, starts = unbroken(10)[: 14 * RATE], (2, 1800, 3585)
    data = (128 + 127 * resample_poly(piece, 441, 160).clip(-1, 1)).round().astype(np.uint8)
    with wave.open(str(tmp_path / "hour.wav"), "wb") as file:
        file.setparams((1, 1, 44_100, 0, "NONE", ""))
        for start in (*starts, 3600):
            file.writeframes(b"\x80" * (start * 44_100 - file.tell()))
            file.writeframes(data.tobytes() if start in starts else b"")
    units, words = run(tmp_path / "hour.wav")
    (tmp_path / "hour.wav").unlink()
    assert_repeats(units, starts, 14)
    for start in starts:
        near = [word for word in words if abs(word.start - start) < 100]
        assert near[0].start == pytest.approx(start, abs=0.05)
        assert near[-1].end == pytest.approx(start + 14, abs=0.5)  # It ends within a word.
