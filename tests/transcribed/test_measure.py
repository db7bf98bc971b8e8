import numpy as np
import pytest
from scipy.signal import lfilter

from unwritten import InputError, measure
from unwritten.corpus import Example, Utterance
from unwritten.jobs.correcting import correcting
from unwritten.jobs.measure import _described
from unwritten.project import Project
from unwritten.speech.acoustics import Sound, Voice, pitch_and_formants


def test_a_made_vowel_is_measured_as_it_was_made():
    rate, formants = 44_100, (600, 1400, 2500, 3500, 4500)
    wave = lfilter([1], [1, -0.99], np.arange(rate) % 350 == 0)
    for hertz in formants:
        radius = np.exp(-np.pi * 80 / rate)
        wave = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hertz / rate), radius**2], wave)
    sound = Sound(np.float32((wave - wave.mean()) / wave.max()), rate, 100.0)
    (found,) = pitch_and_formants(sound, Voice(formant_ceiling=5000), [100.5])
    assert found == pytest.approx([126, *formants[:3]], rel=0.06)


def test_each_phone_gets_a_row_with_its_speakers_settings(study):
    study.configure("[voices.voice1]\npitch_floor = 55\n[voices.nobody]\nformants = 4")
    done = measure(study.work, points=[50])
    rows = study.table("measurements.tsv")
    assert len(rows) == done.rows == sum(map(len, study.tier("aligned-phones").values()))
    described = [rows[1][key] for key in ("speaker", "word", "previous", "phone", "next")]
    assert described == ["voice1", "vidumu", "v", "i", "d"]
    assert {row["pitch_floor"] for row in rows if row["speaker"] == "voice1"} == {"55.0"}
    assert len({voice.pitch_ceiling for voice in done.voices.values()}) == 4
    assert ["nobody" in problem.place for problem in done.problems] == [True]

    def typical(phone, column):
        return np.median([float(r[column]) for r in rows if r["phone"] == phone and r[column]])

    assert typical("a", "f1_50") > 1.5 * typical("i", "f1_50")
    assert typical("i", "f2_50") > 1.5 * typical("u", "f2_50")


def test_changed_audio_is_not_measured_and_inputs_are_never_overwritten(study):
    audio = study.corpus / "audio"
    (audio / "s001.opus").write_bytes((audio / "s002.opus").read_bytes())
    with pytest.raises(InputError, match="inputs"):
        measure(study.work, output=study.corpus / "utterances.tsv", force=True)
    assert "changed" in measure(study.work).problems[0].message
    assert study.table("measurements.tsv")[0]["utterance"] == "s002"


def test_points_must_lie_within_the_phone(study):
    with pytest.raises(InputError, match="0 to 100"):
        measure(study.work, points=[150])


def test_the_phones_of_an_erased_word_are_given_to_no_other(study):
    first, *others = study.tier("aligned-words")["s001"]
    with Project(study.work) as project, correcting(project, "Ada", "erase") as draft:
        draft.blank("aligned-words", Example("s001", first.start, first.end))
    tiers = [study.tier(f"aligned-{name}") for name in ("words", "phones", "tones")]
    named = [row[3] for row in _described(Utterance("s001", None), *tiers)]
    assert named == [None] * len(first.label) + [w.label for w in others for _ in w.label]
