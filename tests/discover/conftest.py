import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from sounds import copy_sentences, write_table

from unwritten import discover
from unwritten.project import Project


@dataclass
class Study:
    """About a minute of the demo corpus, and a project on it."""

    corpus: Path
    work: Path
    rows: list[dict[str, str]]

    def discover(self, corpus=None, **options):
        return discover(corpus or self.corpus, self.work, features="mfcc", **options)

    def results(self):
        with Project(self.work) as project:
            return {name: project.tier(name) for name in project.tier_names()}, project.lexicon()

    def configure(self, text):
        with (self.work / "corpus.toml").open("a", encoding="utf-8") as file:
            file.write(f"\n{text}\n")

    def cached(self, prefix=""):
        return sorted(path.name for path in (self.work / "cache").glob(f"{prefix}*"))


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    folder, saved = (tmp_path_factory.mktemp(name) for name in ("study", "saved"))
    study = Study(folder / "corpus", folder / "work", copy_sentences(folder / "corpus", range(24)))
    write_table(study.corpus, study.rows)
    found = study.discover(jobs=2)
    shutil.copytree(folder, saved, dirs_exist_ok=True)
    return study, saved, found


@pytest.fixture
def study(first_run):
    """As the first run left it. A project holds its corpus's path, so the place stays the same."""
    study, saved, _ = first_run
    shutil.rmtree(study.work.parent)
    shutil.copytree(saved, study.work.parent)
    return Study(study.corpus, study.work, [dict(row) for row in study.rows])


@pytest.fixture
def found(first_run):
    return first_run[2]
