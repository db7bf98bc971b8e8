import shutil
import subprocess
import sys
from importlib import import_module
from itertools import pairwise

import numpy as np
import pytest
from sounds import copy_sentences, sentence, write_sound, write_table

from unwritten import InputError, discover, export, score
from unwritten.cli import main
from unwritten.formats.writing import FORMATS
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.project import Project
from unwritten.speech.audio import RATE

WORDS = BUNDLED_CORPUS / "reference" / "words.txt"


def test_units_and_words_tile_the_speech(study, found):
    tiers, lexicon = study.results()
    assert list(tiers) == ["speech", "units", "words", "glosses"]
    assert (found.recordings, found.encoded, found.problems) == (24, 24, ())
    for name in ("units", "words"):
        for id_, speech in tiers["speech"].items():
            spans = tiers[name][id_]
            assert all(a.start < a.end <= b.start for a, b in pairwise(spans))
            assert all(0 <= span.confidence <= 1 for span in spans)
            assert sum(s.duration for s in spans) == pytest.approx(sum(s.duration for s in speech))
    places = {(id_, *word[:3]) for id_, words in tiers["words"].items() for word in words}
    for entry in lexicon:
        assert entry.count == sum(place[3] == entry.id for place in places) > 1
        assert {(e.utterance, e.start, e.end, entry.id) for e in entry.examples} <= places
    assert "voices" in found.report.read_text("utf-8")


def test_each_result_records_what_it_was_made_from(study):
    with Project(study.work) as project:
        results = project.results()
    assert [result.inputs for result in results] == [(), *((r.id,) for r in results[:-1])]
    assert {(r.recordings, r.stale, r.seed) for r in results} == {(24, 0, 0)}
    assert results[1].settings["features"] == "mfcc"
    assert study.cached(f"projection-{results[1].settings['projection']}")


def test_words_beat_the_blind_baseline(study):
    card = score(study.work, WORDS, WORDS.with_name("phones.txt"))
    assert card.result.words.boundary.f > card.baseline.words.boundary.f
    assert card.result.units.nmi > card.baseline.units.nmi


@pytest.mark.parametrize("method", ["collocations", "dpseg", "attention"])
def test_a_text_segmenter_cuts_between_units(study, method):
    study.discover(method=method)
    tiers, _ = study.results()
    starts = {
        name: {(id_, span.start) for id_, spans in tiers[name].items() for span in spans}
        for name in ("speech", "words", "units")
    }
    assert starts["speech"] < starts["words"] < starts["units"]
    with Project(study.work) as project:
        assert [r.method for r in project.results() if r.tier == "words"] == [method]


def test_the_seed_alone_settles_the_result_whatever_the_jobs_or_transcriptions(study):
    before = study.results()
    shutil.rmtree(study.work)
    write_table(study.corpus, [row | {"transcription": ""} for row in study.rows])
    study.discover(jobs=1)
    assert study.results() == before


def test_a_second_run_encodes_nothing_and_changes_nothing(study):
    before = study.results()
    assert study.discover().encoded == 0
    assert study.results() == before
    kinds = {np.load(study.work / "cache" / name).dtype.name for name in study.cached("[0-9a-f]")}
    assert kinds == {"float16", "uint8"}  # Features, and where the speech is.


def test_only_a_new_recording_or_a_damaged_cache_file_is_encoded(study):
    write_table(study.corpus, study.rows + copy_sentences(study.corpus, [24]))
    assert study.discover().encoded == 1
    features = max((study.work / "cache").glob("[0-9a-f]*"), key=lambda path: path.stat().st_size)
    features.write_bytes(features.read_bytes()[:999])
    assert study.discover().encoded == 1


def test_a_run_on_some_recordings_leaves_the_others_alone(study):
    before, _ = study.results()
    table = write_table(study.corpus, study.rows[:-1]) / "utterances.tsv"
    study.discover(table, seed=1)
    after, _ = study.results()
    assert after["units"]["s024"] == before["units"]["s024"]
    assert after["words"]["s024"] == before["words"]["s024"]
    assert after["units"]["s001"] != before["units"]["s001"]


@pytest.mark.parametrize("options", [{"seed": 1}, {"units": 12}])
def test_ids_last_through_reclustering(study, options):
    before, lexicon = study.results()
    assert study.discover(**options).units <= options.get("units", 99)
    after, new_lexicon = study.results()
    lasting = {entry.id for entry in lexicon} & {entry.id for entry in new_lexicon}
    assert len(lasting) > len(lexicon) / 2
    same_place = {
        old.label
        for id_, words in before["words"].items()
        for old in words
        if any(new.label == old.label and new.overlap(old) for new in after["words"][id_])
    }
    assert lasting <= same_place


def languages(found):
    return {gloss.language for entry in found.lexicon for gloss in entry.glosses}


def test_glosses_come_in_each_language_that_some_utterances_have(study):
    for row in study.rows[::2]:
        row["translation_fr"] = "le chien dort"
    study.rows[1]["translation_en"] = ""
    write_table(study.corpus, study.rows)
    assert languages(study.discover()) == {"en", "fr"}
    assert languages(study.discover(translation="French")) == {"fr"}
    with pytest.raises(InputError, match=r"no translations into 'de'.*one of: en, fr, none"):
        study.discover(translation="en,de")


def test_bare_audio_gives_a_lexicon_and_bad_files_are_listed(study):
    folder = study.corpus / "audio"
    (folder / "empty.wav").touch()
    (folder / "notes.mp3").write_text("not sound" * 50)
    write_sound(folder / "silent.wav", np.zeros(RATE))
    write_sound(folder / "hum.wav", 0.3 * np.sin(np.arange(2 * RATE) / 50))
    cut = write_sound(folder / "cut.wav", sentence(30))
    cut.write_bytes(cut.read_bytes()[: 3 * RATE])
    shutil.rmtree(study.work)
    found = study.discover(folder)
    assert (found.recordings, found.speakers, languages(found)) == (25, (), set())
    assert found.lexicon
    causes = {"empty.wav": "empty", "notes.mp3": "decoded", "silent.wav": "silent"}
    causes |= {"hum.wav": "no speech", "cut.wav": "shorter than it claims"}
    assert {p.file for p in found.problems if causes[p.file] in p.message} == causes.keys()


def test_channels_can_be_speakers(study):
    left, right = sentence(3)[: 2 * RATE], sentence(2)[: 2 * RATE]
    write_sound(study.corpus / "talk.wav", [np.pad(left, (0, 32000)), np.pad(right, (32000, 0))])
    study.configure('[recordings."talk.wav"]\nchannel_speakers = ["Left", "Right"]')
    assert {"Left", "Right"} <= set(study.discover().speakers)
    words = study.results()[0]["words"]
    assert words["talk#1"][-1].end < 2.1 and words["talk#2"][0].start > 1.9


def test_overlapped_speech_gets_words_but_teaches_nothing(study):
    row = {"audio": "both.wav", "start": 0.6, "end": 1.6, "translation_en": "zebra"}
    write_table(study.corpus, study.rows + [row | {"id": who, "speaker": who} for who in "AB"])
    runs = []
    for other in (2, 4):
        voices = sentence(3)[: 2 * RATE] + sentence(other)[: 2 * RATE]
        write_sound(study.corpus / "both.wav", voices / 2)
        found = study.discover()
        tiers, _ = study.results()
        assert tiers["words"]["A"] and tiers["units"]["B"]
        assert not [g for entry in found.lexicon for g in entry.glosses if g.text == "zebra"]
        assert not [e for entry in found.lexicon for e in entry.examples if e.utterance in "AB"]
        # The first is decoded straight after the overlap, which may sway its opening frames.
        runs.append([tiers["units"][row["id"]] for row in study.rows[1:]])
    assert runs[0] == runs[1]


def test_no_usable_audio_is_status_2(tmp_path, capsys):
    write_sound(tmp_path / "corpus" / "a.wav", np.zeros(RATE))
    with pytest.raises(SystemExit, match="2"):
        main(["discover", str(tmp_path / "corpus"), "-o", str(tmp_path / "w"), "--features=mfcc"])
    message = capsys.readouterr().err
    assert "no usable audio" in message and "a.wav: skipped: is silent" in message


def test_a_small_corpus_is_told_how_much_is_needed(tmp_path):
    copy_sentences(tmp_path / "corpus", range(2))
    with pytest.raises(InputError, match=r"has \d s of speech .* \d+ s is the least"):
        discover(tmp_path / "corpus", tmp_path / "work", features="mfcc")


def test_exports_that_are_copied_into_the_corpus_change_nothing(study, tmp_path):
    before = study.results()
    for format in set(FORMATS) - {"mfa-dictionary"}:
        assert export(study.work, format, tmp_path / format, guesses=True).files
    for format in ("flextext", "lift", "cldf", "tsv", "zerospeech"):
        shutil.copytree(tmp_path / format, study.corpus / format)
    found = study.discover()
    assert (found.recordings, found.utterances) == (24, 24)
    assert study.results() == before


def test_light_commands_do_not_import_torch(study, tmp_path):
    commands = [
        ["--help"],
        ["inspect", str(study.corpus)],
        ["export", str(study.work), "--format", "lift", "--guesses", "-o", str(tmp_path)],
        ["score", str(study.work), "--words", str(WORDS)],
    ]
    script = f"""
import sys
from unwritten.cli import build_app
for command in {commands!r}:
    assert not build_app()(command, standalone_mode=False)
    assert "torch" not in sys.modules, command
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_ids_that_another_run_takes_meanwhile_are_not_given_out_again(study, monkeypatch):
    module, taken = import_module("unwritten.jobs.discover"), set()
    assemble = module.assemble

    def overtaken(*parts):
        made = assemble(*parts)
        monkeypatch.setattr(module, "assemble", assemble)
        study.discover(seed=2)
        taken.update(span.label for spans in study.results()[0]["words"].values() for span in spans)
        assert f"w{made.numbers[0]}" in taken
        return made

    monkeypatch.setattr(module, "assemble", overtaken)
    study.discover(seed=1)
    own = {span.label for spans in study.results()[0]["words"].values() for span in spans}
    assert own - taken and min(int(id_[1:]) for id_ in own - taken) > max(int(i[1:]) for i in taken)
