import numpy as np
import pytest

from unwritten import InputError, align, export, pronounce
from unwritten.alignment.tying import Context, grow_tree
from unwritten.corpus.orthography import Orthography
from unwritten.formats.dictionary import read_dictionary


def test_a_tree_asks_what_matters_and_places_unseen_contexts():
    contexts = [Context("c", 0, left, right) for left in "aiu" for right in "aeiou"]
    means = np.float32([[4 * (context.right in "ei"), 0] for context in contexts])
    tree = grow_tree(contexts, 50 * means, np.full(15, 50), 2, least_frames=10)
    leaf = {right: tree.leaf(Context("c", 0, "z", right)) for right in "aeioy"}
    assert leaf["e"] == leaf["i"] != leaf["a"] == leaf["o"] == leaf["y"]
    assert tree.leaf(Context("q", 0)) is None


def test_an_opaque_spelling_is_seen_through(study, tmp_path):
    for row in study.rows:  # k is written c before a, and q elsewhere.
        row["transcription"] = row["transcription"].replace("ka", "ca").replace("k", "q")
    (tmp_path / "more.txt").write_text("cacaqi\nʘʘ\n")
    study.type_in_review({"s001": study.rows[0]["transcription"] + " qiqica"})
    study.rows[0]["transcription"] = "mimimi"
    done = study.run(pronounce, units=12, words=tmp_path / "more.txt")
    assert "qiqica" in done.dictionary and "mimimi" not in done.dictionary
    assert study.registered()["s001"] == "mimimi"
    unseen = [phone.sound for phone in done.dictionary["cacaqi"][0]]
    assert len(done.units) == 12 and len(done.dictionary["cacaqi"]) > 1
    assert {r["heard"] for r in study.table("pronunciations.tsv") if r["word"] == "cacaqi"} == {
        "no"
    }
    assert len(unseen) == 6 and unseen[0] == unseen[4] and unseen[1] != unseen[5]
    assert "ʘʘ" in done.problems[0].message
    page = (study.work / "derived-units.html").read_text("utf-8")
    assert page.count("data:audio/mpeg") >= len(done.units) and "contains voices" in page

    export(study.work, "mfa-dictionary", tmp_path)
    assert read_dictionary(tmp_path / "pronunciations.dict", Orthography()) == done.dictionary
    study.run(align, dictionary="derived")
    used = {span.label for spans in study.tier("aligned-phones").values() for span in spans}
    assert used <= {unit.name for unit in done.units}


def test_a_large_corpus_is_learned_from_a_sample_and_heard_in_batches(study, monkeypatch):
    at_once = study.run(pronounce, units=12)
    covered = study.tier("derived-units").keys()
    monkeypatch.setattr("unwritten.jobs.aligning.SECONDS_AT_ONCE", 80)
    done, tier = study.run(pronounce, units=12), study.tier("derived-units")
    assert len(tier) > 0.9 * len(covered) and list(tier) == sorted(tier)
    assert done.dictionary.keys() == at_once.dictionary.keys() and done.unheard <= 2
    assert sum(unit.tokens for unit in done.units) == sum(map(len, tier.values()))
    pure = [sum(u.graphemes[0][1] for u in one.units if u.tokens) for one in (done, at_once)]
    assert pure[0] > 0.9 * pure[1]


def test_there_is_no_dictionary_before_pronounce(study, tmp_path):
    with pytest.raises(InputError, match="unwritten pronounce"):
        export(study.work, "mfa-dictionary", tmp_path)
    with pytest.raises(InputError, match="unwritten pronounce"):
        study.run(align, dictionary="derived")
