import csv
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from sounds import copy_sentences, write_table

from unwritten import align
from unwritten.jobs.correcting import correcting
from unwritten.project import Project


@dataclass
class Study:
    """Three minutes of the demo corpus, and a project in which they have been aligned."""

    corpus: Path
    work: Path
    rows: list[dict[str, str]]

    def run(self, job, **options):
        return job(write_table(self.corpus, self.rows), self.work, features="mfcc", **options)

    def tier(self, name):
        with Project(self.work) as project:
            return project.tier(name)

    def table(self, name):
        with (self.work / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    def type_in_review(self, transcriptions):
        with Project(self.work) as project, correcting(project, "Ada", "text") as draft:
            for utterance, text in transcriptions.items():
                draft.text(utterance, None, text)

    def registered(self):
        with Project(self.work) as project:
            return {u.id: u.transcription for u in project.utterances()}

    def configure(self, text):
        with (self.work / "corpus.toml").open("a", encoding="utf-8") as file:
            file.write(f"\n{text}\n")


@pytest.fixture(scope="session")
def aligned_once(tmp_path_factory):
    folder, saved = (tmp_path_factory.mktemp(name) for name in ("transcribed", "saved"))
    study = Study(folder / "corpus", folder / "work", copy_sentences(folder / "corpus", range(80)))
    study.run(align)
    shutil.copytree(folder, saved, dirs_exist_ok=True)
    return study, saved


@pytest.fixture
def study(aligned_once):
    study, saved = aligned_once
    shutil.rmtree(study.work.parent)
    shutil.copytree(saved, study.work.parent)
    return Study(study.corpus, study.work, [dict(row) for row in study.rows])
