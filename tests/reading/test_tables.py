"""Tables, plain folders and text files beside audio."""

import csv
import datetime
import io
import subprocess
import sys
from dataclasses import replace

import openpyxl
import pytest
from field_folder import FRENCH, ids, said, wav, write
from hypothesis import given, settings
from hypothesis import strategies as st

from unwritten.corpus import Utterance
from unwritten.errors import InputError
from unwritten.formats import table
from unwritten.formats.read_corpus import read_corpus

EXPECTED = Utterance("u1", "a.wav", 1.5, 62.25, "Ana", "wó adí", {"fr": "oui, là"})
HEADER = "id,audio,start,end,speaker,transcription,translation_fr"


@pytest.mark.parametrize(
    "text",
    [
        f'{HEADER}\nu1,a.wav,1.5,62.25,Ana,wó adí,"oui, là"\n',
        f"\ufeffsep=;\r\n{HEADER.replace(',', ';')}\r\nu1;a.wav;1,5;62,25;Ana;wó adí;oui, là\r\n",
        f'Audio\n\n,,\n{HEADER.upper()},,\n\n u1 , A.WAV ,0:01.5,1:02.25,Ana,wó adí,"oui, là",,\n',
        "ID\tAudio file\tStart (ms)\tEnd (ms)\tSpeaker\tTranscript\tFrench\n"
        "u1\tC:\\field\\a.wav\t1500\t62,250\tAna\twó  adí\toui, là",
        "Translation (fra)|audio|id|begin|end|speaker|transcription\n"
        "oui, là|a|u1|１.５|00:01:02,250|Ana|wó adí",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    wav(tmp_path / "a.wav")
    path = write(tmp_path / "table.csv", text)
    for corpus in (read_corpus(path), read_corpus(tmp_path)):
        assert (corpus.utterances, corpus.problems) == ((EXPECTED,), ())


def test_a_workbook_has_numbers_times_titles_and_other_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Texts")
    time = datetime.time(0, 1, 2, 250_000)
    for row in (
        ["Trip"],
        [],
        HEADER.split(","),
        [7, "a.wav", 1.5, time, "Ana", "wó adí", "oui, là"],
    ):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read_corpus(tmp_path / "t.xlsx").utterances == (replace(EXPECTED, id="7"),)


def test_a_workbook_past_the_limit_or_damaged_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Save it again as XLSX"):
        read_corpus(write(tmp_path / "bad.xlsx", "not a zip"))
    openpyxl.Workbook().save(tmp_path / "t.xlsx")
    monkeypatch.setattr(table, "MAX_UNPACKED_BYTES", 10)
    with pytest.raises(InputError, match="the limit for a workbook"):
        read_corpus(tmp_path / "t.xlsx")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text("aé \"',;|\n", max_size=8), min_size=1, max_size=4), st.sampled_from("\t,;")
)
def test_any_text_that_a_spreadsheet_writes_comes_back(tmp_path_factory, texts, separator):
    saved = io.StringIO()
    rows = [(f"{n}.wav", text) for n, text in enumerate(texts)]
    csv.writer(saved, delimiter=separator).writerows([("audio", "transcription"), *rows])
    corpus = read_corpus(write(tmp_path_factory.mktemp("t") / "t.csv", saved.getvalue()))
    assert [u.transcription or "" for u in corpus.utterances] == [
        " ".join(t.split()) for t in texts
    ]


def test_an_unquoted_tsv_keeps_its_quotation_marks_and_its_rows(tmp_path):
    path = write(tmp_path / "t.tsv", 'audio\ttranslation\na.wav\t"Come\nb.wav\there"\n')
    assert [u.translations["und"] for u in read_corpus(path).utterances] == ['"Come', 'here"']


def test_bad_rows_are_listed_with_their_place_and_the_rest_is_read(tmp_path):
    rows = "id,audio,start,end\nx,a.wav,0,1\ny,a.wav,soon,2\nz,a.wav,3,2\nw,,1,2\nx,a.wav,5,6\n"
    corpus = read_corpus(write(tmp_path / "t.csv", rows + "v,a.wav,7,8,9\n"))
    assert [u.id for u in corpus.utterances] == ["x", "x-2"]
    assert sorted(p.place for p in corpus.problems) == [f"row {n}" for n in range(3, 8)]
    assert "'soon' is not a time" in said(corpus)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,transcription\n1,a\n", "column 'audio'"),
        ("audio,start\n", "no rows"),
        ("audio,start\na.wav,soon\n", "row 2: start 'soon'"),
        ("audio,translation_fr,Translation (French)\na.wav,a,b\n", "both give the translation"),
        ('audio,transcription\na.wav,"open\nb.wav,x\n', "row 2: .* quotation mark"),
    ],
)
def test_an_unreadable_table_stops_alone_and_is_listed_in_a_folder(tmp_path, text, message):
    wav(tmp_path / "a.wav")
    with pytest.raises(InputError, match=message):
        read_corpus(write(tmp_path / "t.csv", text))
    corpus = read_corpus(tmp_path)
    assert (ids(corpus), [p.file for p in corpus.problems]) == (["a.wav"], ["t.csv"])


def test_a_missing_recording_does_not_take_its_namesake(tmp_path):
    wav(tmp_path / "b" / "1.wav")
    write(tmp_path / "t.csv", "audio,transcription\na/1.wav,one\nb/1.wav,two\n")
    found = {u.id: (u.recording, u.transcription) for u in read_corpus(tmp_path).utterances}
    assert found == {"a/1": ("a/1.wav", "one"), "b/1": ("b/1.wav", "two")}


def test_a_folder_has_audio_that_its_table_leaves_out(tmp_path):
    wav(tmp_path / "a.wav"), wav(tmp_path / "b.wav")
    write(tmp_path / "budget.csv", "item,cost\nbatteries,4\n")
    path = write(tmp_path / "t.csv", "audio,speaker\na.wav,Ana\n")
    corpus = read_corpus(tmp_path)
    assert (ids(corpus), [p.file for p in corpus.problems]) == (["a.wav", "b.wav"], ["b.wav"])
    assert ids(read_corpus(path)) == ["a.wav"]


def test_a_plain_folder_without_hidden_files_projects_and_loops(tmp_path):
    for name in ("10.wav", "2.WAV", "a/x.wav", "b/x.wav", "._2.WAV", "old/clip.wav", "new/c.wav"):
        wav(tmp_path / name)
    write(tmp_path / "old" / "project.sqlite")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    corpus = read_corpus(tmp_path, tmp_path / "new")
    assert [u.id for u in corpus.utterances] == ["2", "10", "a/x", "b/x"]
    assert {(u.start, u.end, u.speaker) for u in corpus.utterances} == {(0, None, None)}


def test_text_files_beside_audio(tmp_path):
    wav(tmp_path / "x.wav")
    for ending, text in {".lab": "wó adí\n", ".fr": "oui", "_eng.txt": "yes", ".bak": "-"}.items():
        write(tmp_path / f"x{ending}", text)
    expected = Utterance(
        "x", "x.wav", transcription="wó adí", translations={"fr": "oui", "en": "yes"}
    )
    assert read_corpus(tmp_path).utterances == read_corpus(tmp_path / "x.wav").utterances
    assert read_corpus(tmp_path).utterances == (expected,)


def test_french_in_a_txt_file_is_not_taken_for_the_language(tmp_path):
    wav(tmp_path / "x.wav"), write(tmp_path / "x.txt", FRENCH[0])
    corpus = read_corpus(tmp_path)
    assert corpus.utterances == (Utterance("x", "x.wav", translations={"fr": FRENCH[0]}),)
    assert '[tiers.".txt"]' in said(corpus)


def test_a_mboshi_clone(tmp_path):
    for part in ("all", "train"):
        folder = tmp_path / "full_corpus_newsplit" / part
        wav(folder / "abiayi_1.wav")
        texts = {"mb": "Wó, adí", "mb.cleaned": "wó adí", "fr": "Oui.", "fr.cleaned": "oui ."}
        for ending, text in texts.items():
            write(folder / f"abiayi_1.{ending}", text)
    corpus = read_corpus(tmp_path)
    medium = "full_corpus_newsplit/train/abiayi_1.wav"
    assert corpus.utterances == (
        Utterance("abiayi_1", medium, 0, None, "abiayi", "wó adí", {"fr": "Oui."}),
    )
    assert (corpus.language, corpus.problems) == ("mdw", ())


def test_a_griko_clone(tmp_path):
    wav(tmp_path / "all/wavs/1.wav"), wav(tmp_path / "dev/wavs/1.wav")
    write(tmp_path / "all/transcriptions/1.words", "e jinèka\n")
    write(tmp_path / "all/translations/1.words", "la donna\n")
    write(tmp_path / "all/wav2gr/1.words", "e 1 20\n")
    assert read_corpus(tmp_path).utterances == (
        Utterance("1", "all/wavs/1.wav", 0, None, None, "e jinèka", {"it": "la donna"}),
    )


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="holds no audio"):
        read_corpus(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        read_corpus(tmp_path / "typo")


def test_reading_loads_no_heavy_library():
    code = "import sys, unwritten.jobs.inspect; print({'torch', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
