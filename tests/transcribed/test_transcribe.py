import numpy as np
import pytest
from sounds import copy_sentences, write_table

from unwritten import InputError, export, transcribe
from unwritten.corpus import KnownWord, Span
from unwritten.corpus.orthography import Orthography
from unwritten.formats.read_corpus import read_corpus
from unwritten.formats.reference import read_reference
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.lexicon.candidates import new_words
from unwritten.scoring.characters import error_rates
from unwritten.scoring.edges import score_word_edges
from unwritten.transcription import transcriber
from unwritten.transcription.decoding import language_graph, read_characters


def test_drafts_are_good_timed_and_never_taken_for_the_users_own(study, tmp_path, monkeypatch):
    monkeypatch.setattr(transcriber, "_MOST_PASSES", 30)  # Synthetic speech is soon learned.
    truth = {row["id"]: row.pop("transcription") for row in study.rows[70:]}
    typed = {row["id"]: row.pop("transcription") for row in study.rows[65:70]}
    study.type_in_review({id_: f"{text}." for id_, text in typed.items()})
    done = study.run(transcribe)
    assert not any(map(study.registered().get, typed))
    assert done.drafts.keys() == truth.keys() == study.tier("transcription").keys()
    errors = error_rates([(done.drafts[id_], text) for id_, text in truth.items()], Orthography())
    assert errors.characters < 25 and done.held_out.characters < 35 and done.held_out.tones is None
    words = read_reference(BUNDLED_CORPUS / "reference" / "words.txt")
    assert score_word_edges(study.tier("transcription"), words).median < 30
    assert study.table("candidates.tsv")[0]["word"] == done.candidates[0].word
    assert "data:audio/mpeg" in (study.work / "candidates.html").read_text("utf-8")

    new = write_table(
        tmp_path / "new",
        [{"audio": row["audio"]} for row in copy_sentences(tmp_path / "new", [70])],
    )
    applied = transcribe(new, tmp_path / "work", model=study.work, features="mfcc")
    assert error_rates([(applied.drafts["s071"], truth["s071"])], Orthography()).characters < 50

    for format in ("tsv", "eaf", "textgrid", "flextext"):
        export(study.work, format, study.corpus / format)
    written = {u.transcription for u in read_corpus(study.corpus).utterances} - {None}
    assert written == {row["transcription"] for row in study.rows[:65]}


def test_too_few_transcriptions_are_told_how_many_it_takes(study):
    for row in study.rows[5:]:
        row["transcription"] = ""
    with pytest.raises(InputError, match="60 s"):
        study.run(transcribe)


def heard(*labels):
    """Blank, space, a, b: each sure, or a pair of which the first is a little likelier."""
    chances = np.full((len(labels), 4), 1e-6)
    for frame, label in enumerate(labels):
        chances[frame, label] = 1 if isinstance(label, int) else (0.55, 0.45)
    return np.log(chances).astype(np.float32)


def test_a_letter_doubles_only_across_a_blank_and_doubt_follows_the_language():
    graph = language_graph([[2, 2, 3], [2, 2, 3, 1, 2, 2, 3]], 3)
    assert read_characters(graph, heard(2, 2, 2, 3))[0].tolist() == [2, 3]
    assert read_characters(graph, heard(0, 2, 0, 2, 3, 0))[0].tolist() == [2, 2, 3]
    assert read_characters(graph, heard(2, 0, 2, 0, [2, 3]))[0].tolist() == [2, 2, 3]


def test_tone_errors_are_counted_apart():
    rates = error_rates([("Mbá ndi, ka", "mba ndí ko")], Orthography())
    assert (rates.characters, rates.without_tones, rates.tones, rates.words) == (30, 10, 100, 100)
    assert error_rates([("ma˧ ni˩", "ma˧ ni˥")], Orthography()).tones == 50


def test_candidates_are_the_words_that_the_dictionary_lacks():
    typed = {"u1": [Span(0, 1, "Mba", 0.9), Span(1, 2, "ka", 0.9), Span(2, 3, "ndo", 0.9)]}
    drafted = {"u2": [Span(0, 1, "ka", 0.5), Span(1, 2, "sure", 0.9), Span(2, 3, "iffy", 0.4)]}
    known = [
        KnownWord("mba"),
        KnownWord("ka", morph_type="suffix"),
        KnownWord("x", variants=("ndo",)),
    ]
    found = new_words(typed, drafted, known, Orthography())
    assert [(c.word, c.transcribed, c.drafted) for c in found] == [
        ("ka", 1, 1),
        ("sure", 0, 1),
        ("iffy", 0, 1),
    ]
    assert [example.utterance for example in found[0].examples] == ["u1", "u2"]
