import shutil
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import mishaps
import pytest
from sounds import copy_sentences, write_table

from unwritten import align, discover
from unwritten.jobs.correcting import correcting
from unwritten.project import Project


@dataclass
class Study:
    """A corpus, and a project with results and corrections. The names are awkward on purpose."""

    corpus: Path
    work: Path
    corrections: list = field(default_factory=list)

    def arguments(self, command):
        clip = self.corpus / "audio" / "s001.opus"
        on_corpus = [self.corpus, "-o", self.work, "--features", "mfcc"]
        own = {
            "measure": [self.work],
            "search": [self.work, "--clip", f"{clip}@0.4-1.0", "--json"],
            "export": [self.work, "--format", "tsv", "-o", self.work / "out", "--force"],
            "segment": [self.corpus, "-o", self.work / "out" / "words.txt", "--force"],
            "pronounce": [*on_corpus, "--units", 20, "--jobs", 1],
            "transcribe": [*on_corpus, "--jobs", 1],
        }
        return [command, *map(str, own.get(command, on_corpus)), "--quiet"]

    def run(self, command, *, prepare=(), **mishap):
        prepare = [mishaps.learn_briefly, *prepare] if command == "transcribe" else prepare
        return mishaps.run(*self.arguments(command), prepare=prepare, **mishap)

    def finish(self, command, **options):
        """All that a command leaves and prints."""
        outcome = self.run(command, **options)
        assert outcome.status == 0, outcome.errors
        return self.results() | {"output": outcome.output}

    def results(self):
        with Project(self.work) as project:
            found = {name: project.tier(name) for name in project.tier_names()}
            found |= {"lexicon": project.lexicon(), "corrections": project.log.corrections()}
        tables = sorted([*self.work.rglob("*.tsv"), *self.work.rglob("*.txt")])
        return found | {path.name: path.read_bytes() for path in tables}

    def assert_corrected(self):
        with Project(self.work) as project:
            assert project.log.corrections() == self.corrections
            assert "a dog barks" in [
                u.translations["en"] for u in project.corpus().utterances if u.id == "s002"
            ]
            assert [e.status for e in project.lexicon() if e.written == "ŋgɔ́"] == ["accepted"]

    def copy(self, work):
        shutil.copytree(self.work, work)
        return Study(self.corpus, work, self.corrections)

    def empty_cache(self):
        shutil.rmtree(self.work / "cache")

    def partial_files(self):
        return list((self.work / "cache").glob("*.part"))


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    study = Study(folder / "поле 田野 [2019] 100%", folder / "mon projet é")
    rows = copy_sentences(study.corpus, range(34))
    write_table(study.corpus, [*rows[:-2], *(row | {"transcription": ""} for row in rows[-2:])])
    for job in (discover, align):
        job(study.corpus, study.work, features="mfcc")
    with Project(study.work) as project:
        with correcting(project, "tester", "test") as draft:
            entry = project.lexicon()[0]
            draft.confirm(entry.id, entry.examples[0])
            draft.decide(entry.id, "status", "accepted")
            draft.decide(entry.id, "spelling", "ŋgɔ́")
            draft.text(rows[1]["id"], "en", "a dog barks")
        study.corrections = project.log.corrections()
    study.assert_corrected()
    return study


@pytest.fixture
def study(original, tmp_path):
    """A copy of the project. The corpus is shared, and must not be changed."""
    return original.copy(tmp_path / "проект 2")


@pytest.fixture(scope="session")
def undisturbed(original, tmp_path_factory):
    """For a command that starts with no cache: its results, and its moments."""

    @cache
    def of(command):
        study = original.copy(tmp_path_factory.mktemp(command) / "work")
        study.empty_cache()
        outcome = study.run(command)
        assert outcome.status == 0, outcome.errors
        return study.results() | {"output": outcome.output}, outcome.moments

    return of
