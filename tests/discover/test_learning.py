"""`--learn-from`, corrections, `--model`, and corpora too large to learn from whole."""

import pytest
from sounds import copy_sentences, demo_rows, heard, write_sound, write_table

from unwritten import InputError, discover, export, score
from unwritten.corpus import Example
from unwritten.formats.reference import read_reference
from unwritten.jobs import discovering
from unwritten.jobs.correcting import correcting
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.project import Project
from unwritten.scoring.words import score_words
from unwritten.speech.audio import RATE
from unwritten.words import from_speech

WORDS = BUNDLED_CORPUS / "reference" / "words.txt"
TRUE = read_reference(WORDS)
FORMS = {word.label for words in TRUE.values() for word in words}


def token_f(study, numbers=range(24)):
    ids = [demo_rows()[number]["id"] for number in numbers]
    return score_words(study.results()[0]["words"], {id_: TRUE[id_] for id_ in ids}).token.f


def test_transcribed_speech_teaches_boundaries_spellings_and_confidences(
    study, tmp_path, monkeypatch
):
    monkeypatch.setattr(from_speech, "ENOUGH_BOUNDARIES", 200)
    before = token_f(study, range(4, 24))
    school = write_table(tmp_path, copy_sentences(tmp_path, [*range(4), *range(100, 150)]))
    found = study.discover(learn_from=school)
    tiers, _ = study.results()
    assert token_f(study, range(4, 24)) > before + 20
    assert (found.recordings, len(tiers["words"])) == (24, 24)
    assert [w.label for w in tiers["spellings"]["s001"]] == study.rows[0]["transcription"].split()
    assert sum(entry.spelling in FORMS for entry in found.lexicon) > 0.7 * len(found.lexicon)
    assert all(0 < point.confidence <= 1 for point in tiers["word-boundaries"]["s010"])
    assert score(study.work, WORDS).learned_from == 4


def test_word_times_stand_as_they_are_given(study, tmp_path):
    lines = [line for line in WORDS.read_text().splitlines() if line < "s006"]
    (tmp_path / "times.txt").write_text("\n".join(lines))
    study.discover(learn_from=tmp_path / "times.txt")
    words = study.results()[0]["spellings"]["s002"]
    assert [w.label for w in words] == [w.label for w in TRUE["s002"]]
    assert [w.start for w in words[1:]] == pytest.approx(
        [w.start for w in TRUE["s002"][1:]], abs=0.003
    )
    assert score(study.work, WORDS).learned_from == 5


def test_clips_of_words_lend_their_spellings(study, tmp_path):
    rows = []
    for row in demo_rows()[200:204]:
        samples = heard(BUNDLED_CORPUS / row["audio"])
        for word in (word for word in TRUE[row["id"]] if len(word.label) > 2):
            name = f"{len(rows)}.wav"
            write_sound(tmp_path / name, samples[round(word.start * RATE) : round(word.end * RATE)])
            rows.append({"audio": name, "speaker": row["speaker"], "transcription": word.label})
    spelled = [
        e for e in study.discover(learn_from=write_table(tmp_path, rows)).lexicon if e.spelling
    ]
    assert spelled
    assert {entry.spelling for entry in spelled} <= {row["transcription"] for row in rows}


def test_too_little_to_align_is_refused(study, tmp_path):
    with pytest.raises(InputError, match="30 s at the least"):
        study.discover(learn_from=write_table(tmp_path, copy_sentences(tmp_path, range(3))))


def test_an_excluded_recording_teaches_nothing_under_another_name(study, tmp_path):
    study.configure("".join(f'[recordings."audio/s00{n}.opus"]\nexclude = true\n' for n in (1, 2)))
    rows = copy_sentences(tmp_path, range(2))
    for row in rows:
        row["audio"] = (tmp_path / row["audio"]).rename(tmp_path / f"copy {row['id']}.opus").name
    with pytest.raises(InputError, match="no usable audio"):
        study.discover(learn_from=write_table(tmp_path, rows))


def test_corrections_teach_the_rest(study):
    before = token_f(study, range(16, 24))
    with Project(study.work) as project, correcting(project, "tester", "mark") as draft:
        for row in study.rows[:16]:
            for word in TRUE[row["id"]]:
                draft.mark("words", Example(row["id"], word.start, word.end), None)
    study.discover()
    assert token_f(study, range(16, 24)) > before


def test_a_trained_project_applies_to_new_recordings(study, tmp_path):
    before, lexicon = study.results()
    new = write_table(tmp_path, copy_sentences(tmp_path, range(24, 28)))
    study.discover(new, model=study.work)
    after, grown = study.results()
    assert {(e.id, e.glosses) for e in lexicon} <= {(e.id, e.glosses) for e in grown}
    assert {id_: after["words"][id_] for id_ in before["words"]} == before["words"]
    labels = {word.label for n in range(25, 29) for word in after["words"][f"s0{n}"]}
    assert labels & {entry.id for entry in lexicon}
    with pytest.raises(InputError, match="holds no model from discover"):
        study.discover(method="collocations")
        discover(new, tmp_path / "other", features="mfcc", model=study.work)


def test_a_large_corpus_is_learned_from_in_part_and_covered_whole(study, monkeypatch):
    monkeypatch.setattr(discovering, "LEARNING_SECONDS", 35)
    study.discover(unit_method="articulatory", units=12)
    tiers, _ = study.results()
    assert tiers["words"].keys() == tiers["units"].keys() == tiers["speech"].keys()
    assert len({unit.label for units in tiers["units"].values() for unit in units}) == 12
    card = score(study.work, WORDS, WORDS.with_name("phones.txt"))
    assert card.result.words.boundary.f > card.baseline.words.boundary.f
    assert card.result.units.boundary.f > card.baseline.units.boundary.f


def test_units_are_described_and_the_guess_is_marked(study, found, tmp_path):
    with Project(study.work) as project:
        described = project.fact("unit descriptions", dict[str, list[str]]).values()
    assert any(features.startswith("nasal, voiced") for _, features in described)
    assert any(
        "i" in symbols and features.startswith("vowel, close, front")
        for symbols, features in described
    )
    assert "Sounds (a guess)" in found.report.read_text("utf-8")
    export(study.work, "tsv", tmp_path)
    header, first = (tmp_path / "lexicon.tsv").read_text("utf-8").splitlines()[:2]
    assert (header.split("\t")[-1], first.split("\t")[-1]) == ("guessed_ipa", found.lexicon[0].ipa)
