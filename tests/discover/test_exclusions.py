import shutil

import pytest
from sounds import copy_sentences, sentence, write_sound, write_table

from unwritten import InputError, export, report, score
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.project import Project
from unwritten.speech.audio import fingerprint

SECRET = "audio/s004.opus"
LATER = {
    "export": lambda work: export(work, "tsv", work / "out"),
    "report": lambda work: report(work, output=work / "out.html"),
    "score": lambda work: score(work, BUNDLED_CORPUS / "reference" / "words.txt"),
}


def exclude(study, what="true", name=SECRET):
    study.configure(f'[recordings."{name}"]\nexclude = {what}')


def assert_purged(study):
    tiers, lexicon = study.results()
    assert tiers["words"] and lexicon
    assert not any("s004" in tier for tier in tiers.values())
    assert "s004" not in {example.utterance for entry in lexicon for example in entry.examples}
    assert not study.cached(fingerprint(BUNDLED_CORPUS / SECRET))
    assert (
        study.rows[3]["translation_en"].encode() not in (study.work / "project.sqlite").read_bytes()
    )


@pytest.mark.parametrize("command", LATER)
@pytest.mark.parametrize("what", ["true", "[[1, 1.5]]"])
def test_whatever_is_run_next_purges_a_new_exclusion(study, command, what):
    LATER[command](study.work)
    shutil.rmtree(study.work / "out", ignore_errors=True)
    (study.work / "out.html").unlink(missing_ok=True)
    with Project(study.work) as project:
        project.save_model("units", b"weights")
    exclude(study, what)
    LATER[command](study.work)
    assert_purged(study)
    assert not (study.work / "report.html").exists() and not study.cached("projection")
    with Project(study.work) as project:
        assert project.model("units") is None
        assert all(result.stale == result.recordings for result in project.results())
        assert not project.tier("glosses") and not any(e.glosses for e in project.lexicon())


def test_a_new_run_hears_all_but_the_excluded_span(study):
    before = set(study.cached(fingerprint(study.corpus / SECRET)))
    exclude(study, "[[1, 1.5]]")
    assert study.discover().encoded == 1
    assert before.isdisjoint(study.cached())
    with Project(study.work) as project:
        ids = [u.id for u in project.utterances() if u.recording == SECRET]
        words = [word for id_ in ids for word in project.tier("words").get(id_, ())]
    assert words and all(word.end <= 1 or word.start >= 1.5 for word in words)


def test_an_exclusion_reaches_a_corpus_that_has_moved(study):
    moved = study.corpus.rename(study.corpus.with_name("moved"))
    exclude(study)
    with pytest.raises(InputError, match="Run discover on its new place"):
        LATER["export"](study.work)
    study.discover(moved)
    assert_purged(study)


def test_an_exclusion_reaches_a_corpus_that_was_not_the_last_one_run(study):
    other = study.corpus.with_name("other")
    study.discover(write_table(other, copy_sentences(other, range(24, 44))))
    study.rows[3]["exclude"] = "yes"
    write_table(study.corpus, study.rows)
    LATER["export"](study.work)
    assert_purged(study)


@pytest.mark.parametrize("what", ["true", "[[1, 1.5]]"])
def test_an_exclusion_reaches_what_an_unfinished_run_encoded(study, what):
    shutil.rmtree(study.work)
    small = write_table(study.corpus, study.rows[2:4]) / "utterances.tsv"
    with pytest.raises(InputError, match="too little"):
        study.discover(small)
    secret, other = (fingerprint(study.corpus / row["audio"]) for row in study.rows[3:1:-1])
    assert study.cached(secret)
    exclude(study, what)
    with pytest.raises(InputError, match="no results yet"):
        LATER["export"](study.work)
    assert study.cached(other) and not study.cached(secret)


def test_features_of_a_file_go_when_it_is_edited(study):
    before = fingerprint(study.corpus / SECRET)
    write_sound(study.corpus / SECRET, sentence(3)[:20_000], "libopus")
    assert study.discover().encoded == 1
    assert not study.cached(before)
