"""What was exported is not mistaken for the user's work when it comes back."""

import pytest
from builders import export_contents, save
from hypothesis import given, settings
from hypothesis import strategies as st

from unwritten.corpus import Corpus, KnownWord, Recording, Utterance
from unwritten.formats.flextext import read_flextext
from unwritten.formats.formulas import as_typed, inert
from unwritten.formats.lift import read_lift
from unwritten.formats.table import read_tables
from unwritten.formats.writing import flextext, lift
from unwritten.formats.writing.tsv import table_bytes


@pytest.fixture
def contents(tmp_path):
    recordings = tuple(Recording(name, tmp_path / name) for name in ("a.wav", "b.wav"))
    utterances = (
        Utterance("typed", "a.wav", 0, 1, transcription="mbá"),
        Utterance("translated", "a.wav", 1, 2, translations={"fr": "oui"}),
        Utterance("bare", "a.wav", 2, 3),
        Utterance("alone", "b.wav", 0, 1),
    )
    known = (KnownWord("u1u2", "0-0", language="mdw"),)
    return export_contents(Corpus(tmp_path, recordings, utterances, known_words=known), tmp_path)


def test_a_flextext_export_gives_back_only_what_the_user_wrote(contents, tmp_path):
    (document,) = read_flextext(save(flextext.render(contents), tmp_path)[0])
    annotations = [annotation for tier in document.tiers for annotation in tier.annotations]
    assert {annotation.text for annotation in annotations} - {""} == {"mbá", "oui"}
    assert {annotation.start for annotation in annotations} == {0, 1}


def test_a_lift_export_is_no_dictionary_until_flex_has_saved_it(contents, tmp_path):
    (path,) = save(lift.render(contents), tmp_path)
    assert read_lift(path) == []
    path.write_text(path.read_text("utf-8").replace('"unwritten"', '"SIL.FLEx"'), "utf-8")
    assert [word.form for word in read_lift(path)] == ["u1u2"]


@settings(derandomize=True, deadline=None)
@given(st.text("'=-@ a"))
def test_guarding_against_formulas_can_be_undone(text):
    assert as_typed(inert(text)) == text


def test_a_table_gives_back_affixes_and_apostrophes_as_typed(tmp_path):
    rows = [["-a.wav", "=ka"], ["b.wav", "'a'a"], ["c.wav", "'-mi"]]
    (tmp_path / "a.tsv").write_bytes(table_bytes(["audio", "transcription"], rows))
    assert [cells for _, cells in read_tables(tmp_path / "a.tsv")[0].rows] == rows
