"""Things happen to the files between two commands, or during one."""

import random
import shutil
import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import mishaps
import pytest
from sounds import heard, write_sound

from unwritten import InputError, discover, export, inspect, measure, search
from unwritten.cli import main
from unwritten.project import Project


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def private(study, tmp_path):
    """With a corpus of its own, which the project knows to be in that place."""
    own = shutil.copytree(study.corpus, tmp_path / "corpus")
    with closing(sqlite3.connect(study.work / "project.sqlite")) as db, db:
        for table in ("facts", "recordings"):
            places = (str(path).replace("\\", "\\\\") for path in (study.corpus, own))
            db.execute(f"UPDATE {table} SET data = replace(data, ?, ?)", tuple(places))
    study.corpus = own
    return study


def test_damaged_cache_files_are_made_again(study, undisturbed):
    clip, chance = f"{study.corpus / 'audio' / 's001.opus'}@0.4-1.0", random.Random(0)
    hits = search(study.work, clip=clip).hits
    for number, path in enumerate(sorted(study.work.glob("cache/*"))):
        data = bytearray(path.read_bytes())
        if number % 3:  # The file keeps its length, so only its contents can tell.
            data[chance.randrange(len(data))] ^= 0x55
        path.write_bytes(data if number % 3 else data[: chance.randrange(len(data) - 4)])
    assert search(study.work, clip=clip).hits == hits
    discover(study.corpus, study.work, features="mfcc")
    assert study.results() | {"output": ""} == undisturbed("discover")[0]
    study.assert_corrected()


def test_a_read_only_corpus_is_only_read(private, undisturbed, tmp_path):
    before = contents(private.corpus)
    modes = {path: path.stat().st_mode for path in (private.corpus, *before)}
    for path, mode in modes.items():
        path.chmod(mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    try:
        assert private.finish("align") == undisturbed("align")[0]
        assert export(private.work, "eaf", tmp_path / "eaf").files
        assert contents(private.corpus) == before
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def test_a_corpus_and_a_project_that_have_moved_are_found_again(private, undisturbed, tmp_path):
    (disk := tmp_path / "other disk").mkdir()
    private.corpus = private.corpus.rename(disk / "corpus")
    private.work = private.work.rename(disk / "work")
    private.assert_corrected()
    assert export(private.work, "tsv", tmp_path / "tsv").files
    with pytest.raises(InputError, match="has moved, run: unwritten inspect"):
        measure(private.work)
    inspect(private.corpus, private.work)
    measure(private.work)
    assert private.results() | {"output": ""} == undisturbed("measure")[0]
    assert discover(private.corpus, private.work, features="mfcc").encoded == 0
    private.assert_corrected()


def test_an_edited_recording_is_heard_again_and_a_removed_one_keeps_its_results(private):
    named = {correction.place.recording for correction in private.corrections}
    edited, removed = [
        p for p in sorted(private.corpus.glob("audio/*")) if f"audio/{p.name}" not in named
    ][:2]
    before = private.results()["units"]
    write_sound(edited, heard(edited)[8000:], "libopus")
    removed.unlink()
    skipped = {problem.file for problem in measure(private.work).problems}
    assert skipped == {f"audio/{path.name}" for path in (edited, removed)}
    found = discover(private.corpus, private.work, features="mfcc")
    assert found.encoded == 1 and removed.name in str(found.problems)
    after = private.results()["units"]
    assert after[removed.stem] == before[removed.stem]
    assert after[edited.stem][-1].end == pytest.approx(before[edited.stem][-1].end - 0.5, abs=0.1)
    private.assert_corrected()


def test_corrections_outlast_the_editing_and_the_return_of_their_recording(private):
    path = private.corpus / private.corrections[-1].place.recording
    data = path.read_bytes()
    write_sound(path, heard(path)[8000:], "libopus")
    discover(private.corpus, private.work, features="mfcc")
    with Project(private.work) as project:
        assert project.log.corrections() == private.corrections
    path.write_bytes(data)
    discover(private.corpus, private.work, features="mfcc")
    private.assert_corrected()


def test_two_commands_at_once_give_what_each_gives_alone(study, undisturbed):
    commands = ("discover", "align")
    expected = [undisturbed(command)[0] for command in commands]
    study.empty_cache()
    with ThreadPoolExecutor(2) as pool:
        assert [outcome[:3] for outcome in pool.map(study.run, commands)] == [(0, "", "")] * 2
    found = study.results()
    for alone, names in zip(expected, (("words", "lexicon"), ("aligned-phones",)), strict=True):
        assert [found[name] for name in names] == [alone[name] for name in names]
    study.assert_corrected()


@pytest.mark.parametrize("command", ["inspect", "discover", "align", "measure", "search", "export"])
def test_a_project_from_a_newer_version_is_refused_untouched(study, capsys, command):
    with closing(sqlite3.connect(study.work / "project.sqlite")) as db:
        db.execute("PRAGMA user_version = 999")
    (study.work / "corpus.toml").write_text('[new.section]\nof = "a later version"', "utf-8")
    before = contents(study.work)
    with pytest.raises(SystemExit, match="2"):
        main(study.arguments(command)[: 4 if command == "inspect" else None])
    assert "Upgrade unwritten" in capsys.readouterr().err
    assert contents(study.work) == before


@pytest.mark.skipif(sys.platform != "linux", reason="looks at /proc")
def test_no_file_is_replaced_or_deleted_while_it_is_open(private):
    def finish(command):
        outcome = private.run(command, prepare=[mishaps.refuse_as_windows_does])
        assert outcome.status == 0 and "in use" not in outcome.errors, outcome.errors

    finish("search")
    # A new recording extends the index, and an exclusion purges it.
    shutil.copy(private.corpus / "audio" / "s005.opus", private.corpus / "audio" / "new.opus")
    finish("search")
    with (private.work / "corpus.toml").open("a", encoding="utf-8") as file:
        file.write('\n[recordings."audio/s030.opus"]\nexclude = [[0.5, 1]]\n')
    for command in ("search", "discover", "export"):
        finish(command)
