import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from builders import build_project, write_corpus

from unwritten import InputError
from unwritten.corpus import Span
from unwritten.jobs import sync
from unwritten.project import Project
from unwritten.project.store import DATABASE, SCHEMA_VERSION

MADE = {"method": "again", "settings": {"units": 9}, "seed": 7}


@pytest.fixture
def work(tmp_path):
    return build_project(write_corpus(tmp_path / "corpus"), tmp_path / "work")


def market(project):
    return [recording for recording in project.recordings() if "market" in recording.id]


def test_a_result_replaces_what_it_covers_and_makes_its_dependants_stale(work):
    with Project(work) as project:
        before, speech = project.tier("units"), project.results()[0]
        new = {"m1": [Span(0.2, 1.4, "u9", 0.5)]}
        project.save_tier("units", new, recordings=market(project), inputs=[speech.id], **MADE)
        assert project.tier("units") == before | new
        *older, last = project.results()
    assert (last.method, last.settings, last.seed, last.inputs) == (*MADE.values(), (speech.id,))
    assert [(result.tier, result.recordings, result.stale) for result in (*older, last)] == [
        ("speech", 2, 0), ("units", 1, 0), ("words", 2, 1), ("glosses", 2, 1), ("units", 1, 0),
    ]  # fmt: skip


def test_changed_utterances_make_their_recordings_tiers_stale(work):
    with Project(work) as project:
        corpus = project.corpus()
        project.save_corpus(corpus)
        assert {result.stale for result in project.results()} == {0}
        project.save_corpus(replace(corpus, utterances=corpus.utterances[1:]))
        assert {result.stale for result in project.results()} == {1}
        assert set(project.tier("words")) == {"s2", "s3", "m1"}


def test_an_interrupted_run_saves_nothing(work):
    with Project(work) as project:
        before = project.tier("words")
        with pytest.raises(KeyboardInterrupt), project.transaction():
            project.save_tier("words", {}, recordings=market(project), **MADE)
            raise KeyboardInterrupt
        assert project.tier("words") == before


def test_a_newer_schema_is_refused_and_left_untouched(work):
    with closing(sqlite3.connect(work / DATABASE)) as database:
        database.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    before = (work / DATABASE).read_bytes()
    with pytest.raises(InputError, match="Upgrade unwritten"):
        Project(work, create=True)
    assert (work / DATABASE).read_bytes() == before


def test_a_missing_or_damaged_database_is_named(tmp_path):
    with pytest.raises(InputError, match="is not a project"):
        Project(tmp_path)
    (tmp_path / DATABASE).write_text("not a database" * 20)
    with pytest.raises(InputError, match="cannot be opened"):
        Project(tmp_path)


def test_the_corpus_is_read_again_only_after_a_change(work, tmp_path, monkeypatch):
    reads, read = [], sync.read_corpus
    monkeypatch.setattr(sync, "read_corpus", lambda *given: reads.append(1) or read(*given))

    def recordings():
        with sync.open_project(work) as project:
            return len(project.recordings())

    assert (recordings(), recordings(), len(reads)) == (2, 2, 1)
    (tmp_path / "corpus" / "more.tsv").write_text("audio\texclude\nmarket/day.wav\tyes\n")
    assert (recordings(), recordings(), len(reads)) == (1, 1, 2)
