"""`download` and `demo` start from no project, and are stopped like any other command."""

import random
import shutil
import sys
from functools import partial

import mishaps
import pytest
from download.test_download import github  # noqa: F401 (a fixture)
from faults.stand_ins import bundle, download_from
from sounds import copy_sentences, write_table

from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.project import Project


def files(folder):
    """But for the hidden draft that a killed run may leave."""
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("[!.]*")
        if path.is_file()
    }


@pytest.fixture
def download(github):  # noqa: F811
    def run(folder, *prepare, **mishap):
        steps = [partial(download_from, github.hosts), *prepare]
        return mishaps.run("download", "griko", folder, "--quiet", prepare=steps, **mishap)

    return run


def test_a_killed_download_resumes_with_the_same_files(download, tmp_path):
    whole = download(tmp_path / "whole")
    assert whole.status == 0, whole.errors
    expected, count = files(tmp_path / "whole"), whole.moments["file"]
    # The last three files are made from the others: the table, the credit and the reference.
    for first in (1, random.Random(0).randint(2, count - 3), count - 1):
        folder = tmp_path / f"поле {first}"
        for number in (first, 2):
            assert download(folder, moment=("file", number)).status not in (0, 1, 2)
            assert files(folder).items() < expected.items()
        lacking = len(expected) - len(files(folder))
        assert download(folder).moments["file"] == lacking
        assert files(folder) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_a_download_onto_a_full_disk_keeps_no_part_of_a_file(download, github, tmp_path):  # noqa: F811
    outcome = download(tmp_path, partial(mishaps.limit_files_to, 10_000))
    assert outcome.status == 2 and "Make room" in outcome.errors
    assert not list(tmp_path.rglob("*.wav")) and not list(tmp_path.rglob("*.part"))
    assert download(tmp_path).status == 0
    assert (tmp_path / "all/wavs/1.wav").read_bytes() == github.files["all/wavs/1.wav"]


def test_a_killed_demo_resumes_with_the_same_result(tmp_path):
    small = tmp_path / "bundled"
    write_table(small, copy_sentences(small, range(20)))
    shutil.copytree(BUNDLED_CORPUS / "reference", small / "reference")

    def run(folder, **mishap):
        arguments = ("demo", folder, "--features", "mfcc", "--quiet")
        return mishaps.run(*arguments, prepare=[partial(bundle, small)], **mishap)

    def results(folder):
        with Project(folder / "work") as project:
            tiers = {name: project.tier(name) for name in project.tier_names()}
            lexicon = project.lexicon()
        assert tiers["words"] and lexicon
        return tiers, lexicon, files(folder / "corpus")

    whole, folder = run(tmp_path / "whole"), tmp_path / "поле 田野"
    assert whole.status == 0, whole.errors
    chance, copied = random.Random(0), len(files(small))
    for moment in (
        ("file", chance.randint(1, copied)),
        ("cache", chance.randint(1, whole.moments["cache"])),
        ("sql", whole.moments["sql"] * 3 // 4),
    ):
        assert run(folder, moment=moment).status not in (0, 1, 2), moment
    assert run(folder).status == 0
    assert results(folder) == results(tmp_path / "whole")
    assert (folder / "work" / "report.html").is_file()
