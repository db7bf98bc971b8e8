"""The command as a user meets it: every format from one small project."""

import csv
import io
import subprocess
import sys
import wave
from dataclasses import replace

import pytest
from builders import SHARED, build_project, write_corpus
from lxml import etree
from pycldf import Dataset
from tde.readers.disc_reader import Disc

from unwritten import InputError, export
from unwritten.cli import main
from unwritten.corpus import Span
from unwritten.formats.read_corpus import read_corpus
from unwritten.formats.reference import read_reference
from unwritten.formats.writing import FORMATS
from unwritten.formats.writing.tsv import table_bytes
from unwritten.project import Project


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus")


@pytest.fixture
def work(corpus, tmp_path):
    return build_project(corpus, tmp_path / "work")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, dialect="excel-tab"))


def snapshot(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def save_tier(work, name, tier):
    with Project(work) as project:
        made = {"method": "made-up", "settings": {}, "seed": 0}
        project.save_tier(name, tier, recordings=project.recordings(), **made)


def test_tsv_has_every_tier_and_the_lexicon(work, out):
    save_tier(work, "breaks", {"s1": [Span(0.9, 0.9, "2")]})
    export(work, "tsv", out)
    names = {"speech", "units", "words", "glosses", "breaks", "lexicon"}
    assert {path.stem for path in out.iterdir()} == names
    assert rows(out / "breaks.tsv") == [
        ["utterance", "recording", "start", "end", "label", "confidence"],
        ["s1", "Amara_story.wav", "0.9", "0.9", "2", ""],
    ]
    assert ["m1", "market/day.wav", "0.2", "0.6", "w1", "0.75"] in rows(out / "words.tsv")
    header, first, second = rows(out / "lexicon.tsv")
    entry = dict(zip(header, first, strict=True))
    assert (entry["form"], entry["gloss_fr"], entry["gloss_en"]) == ("u1 u2", "chien", "dog")
    assert entry["other_glosses_fr"] == "'=le (0.25)"
    assert "s1@0.500-0.900" in entry["examples"]
    assert dict(zip(header, second, strict=True))["speakers"] == ""


@pytest.mark.parametrize("text", ["=1+1", "+x", "-PL", "@SUM(A1)", "\t=1", "\r=1", " =1", "'=1"])
def test_text_cannot_become_a_formula(text):
    table = io.StringIO(table_bytes([text], [[text, -1.5, "'a", "a\r=1"]]).decode(), newline="")
    escaped = "'" + text.replace("\r", "\n")
    assert list(csv.reader(table, "excel-tab")) == [[escaped], [escaped, "-1.5", "'a", "a\n=1"]]


def test_zerospeech_files_are_read_by_its_scorer_and_by_ours(work, out):
    export(work, "zerospeech", out)
    classes = Disc(str(out / "words.class")).clusters
    assert sorted(map(len, classes.values())) == [1, 1, 1, 1, 4, 4]
    assert read_reference(out / "words.txt")["s1"][0] == Span(0.5, 0.9, "w1")


def test_zerospeech_ids_lose_their_spaces_and_stay_distinct(corpus, tmp_path, out):
    table = corpus / "utterances.tsv"
    table.write_text(table.read_text("utf-8").replace("s1", "a b").replace("s2", "a_b"), "utf-8")
    exported = export(build_project(corpus, tmp_path / "work"), "zerospeech", out)
    assert set(read_reference(out / "words.txt")) == {"a_b", "a_b-2", "s3", "m1"}
    assert "'a b'" in str(exported.problems[0])


@pytest.mark.parametrize("share", [False, True])
@pytest.mark.parametrize(
    ("format", "pattern", "schema"),
    [
        ("eaf", "*.eaf", "EAFv3.0.xsd"),
        ("flextext", "*.flextext", "FlexInterlinear.xsd"),
        ("lift", "*.lift", "lift-0.13.rng"),
    ],
)
def test_new_files_validate(work, out, format, pattern, schema, share):
    path = SHARED / "formats" / "schemas" / schema
    if not path.exists():
        pytest.skip("needs ../shared/formats")
    validator = (etree.RelaxNG if path.suffix == ".rng" else etree.XMLSchema)(file=str(path))
    export(work, format, out, share=share, guesses=True)
    files = list(out.rglob(pattern))
    assert files
    for file in files:
        validator.assertValid(etree.parse(file))


def test_cldf_validates_and_links_senses_and_clips(work, out):
    export(work, "cldf", out, clips=2, guesses=True)
    dataset = Dataset.from_metadata(out / "Dictionary-metadata.json")
    assert dataset.validate()
    entry = dataset.objects("EntryTable")["w1"]
    senses = [(s["Description"], s["Rank"]) for s in dataset["SenseTable"]]
    assert (entry.cldf.headword, senses) == ("u1-u2", [("chien", 1), ("'=le", 2), ("dog", 1)])
    clips = entry.all_related("mediaReference")
    assert len(clips) == 2
    with wave.open(str(out / clips[0].cldf.downloadUrl.unsplit())) as clip:
        assert clip.getnframes() / clip.getframerate() == pytest.approx(0.4)


@pytest.mark.parametrize("format", FORMATS)
def test_exporting_again_needs_force_and_gives_the_same_files(corpus, work, out, format):
    inputs = snapshot(corpus)
    export(work, format, out, guesses=True)
    first = snapshot(out)
    with pytest.raises(InputError, match="--force"):
        export(work, format, out, guesses=True)
    export(work, format, out, force=True, guesses=True)
    assert snapshot(out) == first
    assert snapshot(corpus) == inputs


def test_nothing_is_written_if_one_file_is_in_the_way(work, out):
    out.mkdir()
    (out / "lexicon.tsv").write_text("mine")
    with pytest.raises(InputError, match=r"lexicon\.tsv already exists"):
        export(work, "tsv", out)
    assert list(snapshot(out).values()) == [b"mine"]


def test_force_never_overwrites_a_file_of_the_corpus(corpus, tmp_path):
    (corpus / "utterances.tsv").rename(corpus / "words.tsv")
    work, before = build_project(corpus, tmp_path / "work"), snapshot(corpus)
    (tmp_path / "link").symlink_to(corpus)
    for folder in (corpus, tmp_path / "link"):
        with pytest.raises(InputError, match=r"words\.tsv is one of the inputs"):
            export(work, "tsv", folder, force=True)
    assert snapshot(corpus) == before


@pytest.mark.parametrize("format", ["tsv", "zerospeech"])
def test_an_export_that_lies_in_the_corpus_is_not_the_users_work(corpus, work, format):
    before = read_corpus(corpus)
    export(work, format, corpus / "exported")
    assert read_corpus(corpus) == before
    assert export(work, format, corpus / "exported", force=True).files


@pytest.mark.parametrize("format", ["flextext", "lift", "cldf"])
def test_guesses_exported_into_the_corpus_add_nothing_to_it(corpus, work, format):
    before = read_corpus(corpus)
    export(work, format, corpus / "exported", guesses=True)
    after = read_corpus(corpus)
    assert [r.path for r in after.recordings] == [r.path for r in before.recordings]
    assert (after.utterances, after.known_words) == (before.utterances, before.known_words)


def test_the_users_own_elan_file_is_copied_and_never_overwritten(corpus, work, tmp_path, out):
    export(work, "eaf", corpus)
    (corpus / "utterances.tsv").unlink()
    work, before = build_project(corpus, tmp_path / "second"), snapshot(corpus)
    with pytest.raises(InputError, match="is one of the inputs"):
        export(work, "eaf", corpus, force=True)
    export(work, "eaf", out)
    names = etree.parse(out / "Amara_story.eaf").xpath("TIER/@TIER_ID")
    assert names.count("transcription@Amara") == 1
    assert [name for name in names if "words" in name and "Amara" in name] == [
        "unwritten-words@Amara"
    ]
    assert snapshot(corpus) == before


@pytest.mark.parametrize("format", ["eaf", "textgrid"])
def test_a_new_file_gives_back_the_users_text_and_nothing_of_the_machines(corpus, work, format):
    before = read_corpus(corpus)
    export(work, format, corpus)
    (corpus / "utterances.tsv").unlink()

    def texts(read):
        return {
            (u.start, u.end, u.speaker, u.transcription, *u.translations.items())
            for u in read.utterances
            if u.transcription or u.translations
        }

    assert texts(read_corpus(corpus)) == texts(before)


@pytest.mark.parametrize(("format", "suffix"), [("eaf", "eaf"), ("textgrid", "TextGrid")])
@pytest.mark.parametrize(("old", "new"), [("w2", "mine"), ("secreto", "retyped")])
def test_force_does_not_overwrite_an_edited_export(work, out, format, suffix, old, new):
    export(work, format, out)
    path = out / f"Amara_story.{suffix}"
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
    edited = snapshot(out)
    with pytest.raises(InputError, match=r"Amara_story.*tier '.*@Amara': has been edited"):
        export(work, format, out, force=True)
    assert snapshot(out) == edited


@pytest.mark.parametrize(("format", "name"), [("eaf", "day.eaf"), ("textgrid", "day.TextGrid")])
def test_force_overwrites_a_file_that_is_no_export(work, out, format, name):
    path = out / "market" / name
    path.parent.mkdir(parents=True)
    path.write_text("notes")
    export(work, format, out, force=True)
    assert "unwritten-words" in path.read_text("utf-8")


def test_force_clears_away_what_the_last_export_left(work, out):
    export(work, "lift", out, guesses=True)
    (out / "audio" / "mine.wav").write_bytes(b"mine")
    export(work, "lift", out, force=True, clips=0, guesses=True)
    assert {path.name for path in snapshot(out)} == {"lexicon.lift", "mine.wav"}


@pytest.mark.parametrize("format", FORMATS)
def test_share_leaves_out_names_paths_and_excluded_speech(corpus, tmp_path, out, format):
    work = tmp_path / "work"
    work.mkdir()
    (work / "corpus.toml").write_text('[recordings."Amara_story.wav"]\nexclude = [[3.4, 3.5]]\n')
    build_project(corpus, work)
    export(work, format, out, guesses=True)
    export(work, format, out, share=True, force=True, guesses=True)
    files = snapshot(out)
    written = b"".join(str(path).encode() + data for path, data in files.items()).lower()
    for secret in ("amara", "boko", "ndé", "secreto", "trésor", "market", tmp_path.name):
        assert secret.encode() not in written
    assert b"chien" in written


def test_clips_carry_none_of_the_recorders_metadata(corpus, tmp_path, out):
    path = corpus / "Amara_story.wav"
    note = b"device 4f2a91c07 at +04.26+015.28\0"
    chunk = b"INFOICMT" + len(note).to_bytes(4, "little") + note
    data = path.read_bytes()
    body = data[8:36] + b"LIST" + len(chunk).to_bytes(4, "little") + chunk + data[36:]
    path.write_bytes(b"RIFF" + len(body).to_bytes(4, "little") + body)
    work = build_project(corpus, tmp_path / "work")
    for format in FORMATS:
        export(work, format, out / format, guesses=True)
    files = snapshot(out)
    assert any(name.suffix == ".wav" for name in files)
    assert not any(b"4f2a91c07" in data or b"+015.28" in data for data in files.values())


def test_a_missing_recording_costs_only_its_clips(corpus, work, out):
    with Project(work) as project:
        first, second = project.lexicon()
        only = tuple(example for example in second.examples if example.utterance == "m1")
        project.save_lexicon([first, replace(second, examples=only)])
    (corpus / "market" / "day.wav").unlink()
    exported = export(work, "lift", out, guesses=True)
    assert len(list((out / "audio").iterdir())) == 1
    assert "utterance m1: 1 of the examples" in str(exported.problems[-1])


def test_the_command_warns_of_stale_tiers(work, out, capsys):
    save_tier(work, "units", {})
    with pytest.raises(SystemExit, match="0"):
        main(["export", str(work), "--format", "TextGrid", "-o", str(out)])
    printed = capsys.readouterr()
    assert "Wrote 2 files" in printed.out
    assert "tier words: is stale for 2 of 2" in printed.err
    assert "tier speech" not in printed.err


def test_an_unknown_format_is_bad_usage(work, out, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["export", str(work), "--format", "docx", "-o", str(out)])
    assert "Choose one of: tsv" in capsys.readouterr().err


def test_export_loads_no_heavy_library(work, out):
    script = (
        "import sys, unwritten\n"
        f"for name in {FORMATS}: unwritten.export(sys.argv[1], name, sys.argv[2], guesses=True)\n"
        "print(sorted({'torch', 'numba'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, work, out]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "[]\n"
