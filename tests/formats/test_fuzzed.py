"""What scripts/fuzz_readers.py has found."""

from pathlib import Path

import pytest
from field_folder import said, wav, write

from unwritten import InputError
from unwritten.formats.read_corpus import read_corpus
from unwritten.formats.reading.settings import read_settings

SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize("value", ["9" * 5000, "[" * 3000], ids=["number", "brackets"])
def test_an_endless_value_in_the_settings_is_refused(tmp_path, value):
    write(tmp_path / "corpus.toml", f"language = {value}")
    with pytest.raises(InputError, match=r"corpus\.toml"):
        read_settings(tmp_path)


def test_three_tiers_that_tie_for_the_transcription_are_all_left_open(tmp_path):
    wav(tmp_path / "story.wav")
    cue = "00:01.000 --> 00:02.500\nbána bo\n<v B>sωndω\n<v C>wó adí\n"
    write(tmp_path / "story.vtt", f"WEBVTT\nLanguage: mdw\n\n{cue}")
    assert "is the transcription" in said(read_corpus(tmp_path))


def test_a_textgrid_with_an_infinite_time_is_refused(tmp_path):
    text = (SAMPLES / "story.TextGrid").read_text("utf-8")
    wav(tmp_path / "story.wav")
    path = write(tmp_path / "story.TextGrid", text.replace("1.25", "1e999", 1))
    with pytest.raises(InputError, match="is not a time"):
        read_corpus(path)


def test_endlessly_nested_recorder_metadata_is_listed_as_a_problem(tmp_path):
    wav(tmp_path / "story.wav")
    write(tmp_path / "story-metadata.json", '{"a": ' + "[" * 100_000)
    assert "story-metadata.json" in said(read_corpus(tmp_path))
