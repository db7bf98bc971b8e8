from itertools import pairwise

import numpy as np
import pytest
from sounds import copy_sentences, demo_rows, sentence, write_sound, write_table

from unwritten import InputError, align, export
from unwritten.alignment.aligner import Aligner
from unwritten.cli import main
from unwritten.corpus import Span
from unwritten.formats.reference import read_reference
from unwritten.jobs import aligning
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.project import Project
from unwritten.scoring.edges import score_word_edges
from unwritten.speech.audio import RATE

WORDS = read_reference(BUNDLED_CORPUS / "reference" / "words.txt")


def aligned_words(work):
    with Project(work) as project:
        return project.tier("aligned-words")


@pytest.mark.parametrize("method", ["shared", "gmm"])
def test_words_are_placed_well_and_phones_fill_them(study, method):
    study.run(align, method=method)
    words, phones = study.tier("aligned-words"), study.tier("aligned-phones")
    assert score_word_edges(words, WORDS).within_50 > 85
    for row in study.rows:
        assert " ".join(span.label for span in words[row["id"]]) == row["transcription"]
        own = phones[row["id"]]
        assert "".join(span.label for span in own) == row["transcription"].replace(" ", "")
        assert all(a.start < a.end <= b.start for a, b in pairwise(own))
        assert sum(s.duration for s in own) == pytest.approx(
            sum(s.duration for s in words[row["id"]])
        )


def test_a_large_corpus_is_learned_from_a_sample_and_aligned_in_batches(study, monkeypatch):
    held = []

    def watched(speech, *rest):
        held.append(sum(span.duration for _, span in speech.stretches))
        return Aligner(speech, *rest)

    monkeypatch.setattr(aligning, "SECONDS_AT_ONCE", 80)
    monkeypatch.setattr(aligning, "Aligner", watched)
    study.run(align)
    assert len(held) == 3 and 80 <= held[0] <= max(held) < 90
    words = study.tier("aligned-words")
    assert [" ".join(span.label for span in spans) for spans in words.values()] == [
        row["transcription"] for row in study.rows
    ]
    assert score_word_edges(words, WORDS).within_50 > 85


def test_wrong_transcripts_are_the_most_doubtful_and_say_why(study):
    for number in (3, 30, 60):
        study.rows[number]["transcription"] = demo_rows()[number + 100]["transcription"]
    doubts = study.run(align).doubts
    assert {doubt.utterance for doubt in doubts[:3]} == {study.rows[n]["id"] for n in (3, 30, 60)}
    assert all(doubt.reasons for doubt in doubts[:3])
    assert [row["utterance"] for row in study.table("doubtful.tsv")] == [
        d.utterance for d in doubts
    ]


def test_no_imperfect_transcript_stops_the_batch_or_vanishes(study):
    rows = study.rows
    first = rows[0]["transcription"].split()
    rows[0]["transcription"] = " ".join([first[0], "xxx", *first[2:], "[laughs]"])
    rows[1]["transcription"] = "1984"
    rows[2]["transcription"] = "..."
    rows[3]["transcription"] *= 40
    rows[4]["transcription"] = rows[4]["transcription"].replace(" ", "˧˩ ", 1) + "21"
    rows[5]["audio"] = "audio/missing.opus"
    rows[6]["audio"] = write_sound(
        study.corpus / "two.wav", np.hstack([sentence(200), sentence(6)])
    ).name
    reasons = {doubt.utterance: "; ".join(doubt.reasons) for doubt in study.run(align).doubts}
    words = study.tier("aligned-words")
    assert reasons.keys() == {row["id"] for row in rows}
    assert words["s001"][1].overlap(WORDS["s001"][1]) > 0.6 * WORDS["s001"][1].duration
    assert "no letters" in reasons["s001"] and [s.label for s in words["s002"]] == ["1984"]
    assert "no words" in reasons["s003"]
    assert "too long" in reasons["s004"] and {s.confidence for s in words["s004"]} == {0}
    assert all(span.label.isalpha() for span in study.tier("aligned-phones")["s005"])
    assert [span.label for span in study.tier("aligned-tones")["s005"]] == ["˧˩", "21"]
    assert "no usable audio" in reasons["s006"] and "s006" not in words
    assert "transcript lacks" in reasons["s007"]
    assert words["s007"][0].start == pytest.approx(
        len(sentence(200)) / RATE + WORDS["s007"][0].start, abs=0.1
    )


def test_transcriptions_typed_in_review_are_aligned_and_stay_corrections(study, tmp_path):
    typed = {row["id"]: row.pop("transcription") + " [sic]" for row in study.rows[:30]}
    study.type_in_review({**typed, "s031": "", "s032": "zuzu"})
    study.rows = study.rows[:32]
    renamed = (study.corpus / study.rows[0]["audio"]).rename(study.corpus / "renamed.opus")
    study.rows[0]["audio"] = renamed.name
    (tmp_path / "words.dict").write_text("ka\tk a\n")
    done = study.run(align, dictionary=tmp_path / "words.dict")
    assert {doubt.utterance for doubt in done.doubts} == {*typed, "s032"}
    words = study.tier("aligned-words")
    assert [span.label for span in words["s032"]] == ["zuzu"]
    assert score_word_edges({id_: words[id_] for id_ in typed}, WORDS).within_50 > 70
    assert min(" ".join(typed.values()).replace("[sic]", "").split()) in done.problems[-1].message
    assert not any(map(study.registered().get, typed))


def test_rules_find_which_variant_was_spoken(study):
    # Every fourth sentence is written with a syllable that nobody says.
    for row in study.rows[::4]:
        row["transcription"] = row["transcription"].replace(" ", "sa ", 1)
    study.configure('[variants]\nsilent = "s a -> 0 / _ #"\nidle = "q -> 0"\n')
    done = study.run(align)
    padded = {row["id"]: row["transcription"].split()[0] for row in study.rows[::4]}
    table = study.table("variants.tsv")
    unsaid = [
        row["rules_applied"] == "silent"
        for row in table
        if padded.get(row["utterance"]) == row["word"]
    ]
    assert len(unsaid) == len(padded) and np.mean(unsaid) >= 0.85
    assert sum(int(row["tokens"]) for row in study.table("variant-counts.tsv")) == len(table)
    assert any("'q'" in problem.message for problem in done.problems)


def test_a_bad_rule_is_refused_by_name(study):
    study.configure('[variants]\nelision = "V / _ #"\n')
    with pytest.raises(InputError, match="elision"):
        study.run(align)


def test_a_dictionary_gives_the_phones(study, tmp_path):
    words = {word for row in study.rows for word in row["transcription"].split()} - {"fi"}
    (tmp_path / "d.txt").write_text("".join(f"{w}\t{' '.join(w.upper())}\n" for w in words))
    done = study.run(align, dictionary=tmp_path / "d.txt")
    assert "".join(span.label for span in study.tier("aligned-phones")["s001"]).startswith(
        "VIDUMUfi"
    )
    assert "1 words are not in the dictionary" in done.problems[0].message


def test_a_saved_model_aligns_a_few_new_recordings(study, tmp_path):
    rows = copy_sentences(tmp_path / "new", range(100, 104))
    rows[3]["transcription"] += " ʘ"
    new = write_table(tmp_path / "new", rows)
    with pytest.raises(InputError, match="--model"):
        align(new, tmp_path / "work", features="mfcc")
    done = align(new, tmp_path / "work", model=study.work)
    assert score_word_edges(aligned_words(tmp_path / "work"), WORDS).within_50 > 80
    assert any("not trained on: ʘ" in reason for doubt in done.doubts for reason in doubt.reasons)


def test_a_whole_transcript_aligns_to_a_long_recording_with_nothing_else(tmp_path):
    numbers = range(200)  # Long enough to be searched in a band.
    starts = np.cumsum([0, *(len(sentence(number)) for number in numbers)]) / RATE
    write_sound(tmp_path / "corpus" / "story.wav", np.hstack([sentence(n) for n in numbers]))
    lines = (demo_rows()[number]["transcription"] for number in numbers)
    (tmp_path / "corpus" / "story.lab").write_text("\n".join(lines))
    align(tmp_path / "corpus", tmp_path / "work", features="mfcc")
    truth = [
        Span(span.start + starts[number], span.end + starts[number], span.label)
        for number in numbers
        for span in WORDS[demo_rows()[number]["id"]]
    ]
    scores = score_word_edges(aligned_words(tmp_path / "work"), {"story": truth})
    assert scores.edges == 2 * len(truth) and scores.within_50 > 85


def test_an_exclusion_takes_the_model_and_tables_with_it(study, tmp_path):
    study.configure('[recordings."audio/s001.opus"]\nexclude = true')
    export(study.work, "tsv", tmp_path)
    assert not (study.work / "doubtful.tsv").exists()
    assert "s001" not in (tmp_path / "aligned-words.tsv").read_text()
    with pytest.raises(InputError, match="no model"):
        align(study.corpus, tmp_path / "other", model=study.work)


def test_a_corpus_with_no_transcriptions_is_status_2(study, capsys):
    write_table(study.corpus, [{**row, "transcription": ""} for row in study.rows])
    with pytest.raises(SystemExit, match="2"):
        main(["align", str(study.corpus), "-o", str(study.work)])
    assert "no transcribed utterance" in capsys.readouterr().err
