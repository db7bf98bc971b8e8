"""Other people's files, against the counts that independent readers gave for them."""

import csv
import re
from pathlib import Path

import pytest

from unwritten.errors import InputError
from unwritten.formats.annotations import read_documents
from unwritten.formats.lift import read_lift

FOLDER = Path(__file__).parents[3] / "shared" / "formats"
if not FOLDER.is_dir():
    pytest.skip("needs ../shared/formats", allow_module_level=True)

with (FOLDER / "SOURCES.tsv").open(encoding="utf-8") as sources:
    FACTS = {row["file"]: row["facts"] for row in csv.DictReader(sources, delimiter="\t")}


def files_with(fact):
    return [name for name, facts in FACTS.items() if fact in facts]


def counts(name):
    return {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)\b", FACTS[name])}


def tiers_of(name, role=None):
    tiers = [tier for document in read_documents(FOLDER / name) for tier in document.tiers]
    return [tier for tier in tiers if role in (None, tier.role)]


def written(tiers):
    return [a for tier in tiers for a in tier.annotations if a.text.strip()]


def translated(name):
    return sum(
        len({a.parent for a in written(t for t in document.tiers if t.role == "translation")})
        for document in read_documents(FOLDER / name)
    )


@pytest.mark.parametrize("name", files_with("nonempty="))
def test_eaf_and_textgrid(name):
    tiers, expected = tiers_of(name), counts(name)
    assert len(tiers) == expected["tiers"]
    assert len(written(tiers)) == expected["nonempty"]
    assert sum(tier.points for tier in tiers) == expected.get("point_tiers", 0)
    assert len({tier.speaker for tier in tiers} - {None}) == expected.get("participants", 0)
    assert all(a.start <= a.end for a in written(tiers))


@pytest.mark.parametrize("name", files_with("Praat refuses"))
def test_textgrids_that_praat_refuses(name):
    with pytest.raises(InputError, match="line 78"):
        read_documents(FOLDER / name)


@pytest.mark.parametrize("name", files_with("phrases="))
def test_flextext(name):
    expected = counts(name)
    if "tuwari" in name:  # Its 15 phrases are tagged <word>, and were counted as words.
        expected |= {"phrases": 15, "with_translation": 14, "words": expected["words"] - 15}
    sentences = written(tiers_of(name, "transcription"))
    punctuation = (FOLDER / name).read_text("utf-8").count('type="punct"')
    assert len(read_documents(FOLDER / name)) == expected["texts"]
    assert len(sentences) == expected["phrases"]
    assert sum(a.start is not None for a in sentences) == expected["timed"]
    assert translated(name) == expected["with_translation"]
    assert len(written(tiers_of(name, "words"))) + punctuation == expected["words"]
    assert len({tier.speaker for tier in tiers_of(name)} - {None}) == expected["speakers"]


@pytest.mark.parametrize("name", files_with("sentences="))
def test_pangloss(name):
    expected = counts(name)
    sentences = written(tiers_of(name, "transcription"))
    assert len(sentences) == expected["sentences"] == expected["timed"]
    assert f"last_end={max(a.end for a in sentences)} " in FACTS[name]
    assert translated(name) == expected["translated"]
    assert sum(len(tier.annotations) for tier in tiers_of(name, "words")) == expected["words"]
    assert str(sorted(tier.language for tier in tiers_of(name, "translation"))) in FACTS[name]


@pytest.mark.parametrize("name", files_with("entries="))
def test_lift(name):
    assert len({word.guid for word in read_lift(FOLDER / name)}) == counts(name)["entries"]


def test_toolbox():
    name = "toolbox/tuwari.txt"
    tiers = {tier.name: tier.annotations for tier in tiers_of(name)}
    assert (len(tiers["ref"]), len(tiers["ft"])) == (counts(name)["ref"], counts(name)["ft"])
    lines = re.findall(r"^\\tx (.*)", (FOLDER / name).read_text("utf-8"), re.MULTILINE)
    assert len(lines) == counts(name)["tx"]
    assert " ".join(a.text for a in tiers["tx"]).split() == " ".join(lines).split()


def test_toolbox_with_stray_bytes_is_refused_and_reads_once_they_are_gone(tmp_path):
    name = "toolbox/pear_story.txt"
    with pytest.raises(InputError, match="line 155"):
        read_documents(FOLDER / name)
    mended = tmp_path / "mended.txt"
    mended.write_bytes((FOLDER / name).read_bytes().decode(errors="ignore").encode())
    tiers = [tier for document in read_documents(mended) for tier in document.tiers]
    assert sum(len(t.annotations) for t in tiers if t.name == "ref") == counts(name)["ref"]
    # Two records have a second \ft line, which joins their first.
    assert sum(len(t.annotations) for t in tiers if t.name == "ft") == counts(name)["ft"] - 2
