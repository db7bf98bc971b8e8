import csv

import pytest

from unwritten import InputError, demo
from unwritten.formats.reference import read_reference
from unwritten.jobs.demo import BUNDLED_CORPUS, copy_corpus
from unwritten.speech.audio import probe


def test_the_bundled_corpus_is_small_labelled_and_consistent():
    assert sum(path.stat().st_size for path in BUNDLED_CORPUS.rglob("*.*")) <= 3_000_000
    assert "invented language" in (BUNDLED_CORPUS / "README.md").read_text("utf-8")
    words = read_reference(BUNDLED_CORPUS / "reference" / "words.txt")
    phones = read_reference(BUNDLED_CORPUS / "reference" / "phones.txt")
    with (BUNDLED_CORPUS / "utterances.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [row["id"] for row in rows] == list(words) == list(phones)
    for row in rows:
        spans = words[row["id"]]
        assert [word.label for word in spans] == row["transcription"].split()
        assert [word.start for word in spans[1:]] == [word.end for word in spans[:-1]]
        assert spans[-1].end < probe(BUNDLED_CORPUS / row["audio"]).seconds


def test_copying_again_restores_what_is_missing(tmp_path):
    copy_corpus(tmp_path)
    (tmp_path / "audio" / "s001.opus").unlink()
    copy_corpus(tmp_path)
    assert (tmp_path / "audio" / "s001.opus").is_file()


@pytest.mark.parametrize(
    "name", ["corpus/utterances.tsv", "corpus/mine.wav", "work/project.sqlite"]
)
def test_a_users_files_are_left_alone(tmp_path, name):
    mine = tmp_path / name
    mine.parent.mkdir()
    mine.write_text("mine")
    with pytest.raises(InputError, match="new folder"):
        demo(tmp_path)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == "mine"
