"""In `builders`' project each utterance has three words. Those of m1 and s3:

m1  0.2 [w1] 0.6 [w2] 1.0 [w6] 1.4          s3  3.0 [w1] 3.3 [w2] 3.6 [w5] 3.9
"""

import shutil
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from builders import TABLE, build_project, write_corpus, write_wav
from hypothesis import given, settings
from hypothesis import strategies as st

from unwritten import InputError, score
from unwritten.corpus import Entry, Example, Span
from unwritten.corpus.corrections import Blank, Correction, Edge, Mark, Place
from unwritten.formats.exported import WrittenUtterance
from unwritten.jobs.corpus_setup import open_corpus
from unwritten.jobs.corrected import taught_by_corrections, with_corrected_text
from unwritten.jobs.correcting import correcting
from unwritten.jobs.sync import open_project, register
from unwritten.project import Project
from unwritten.project.retiming import replay, respelled
from unwritten.project.store import DATABASE, SCHEMA_VERSION

FIRST, SECOND = Example("m1", 0.2, 0.6), Example("m1", 0.6, 1.0)


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus")


@pytest.fixture
def work(corpus, tmp_path):
    return build_project(corpus, tmp_path / "work")


@contextmanager
def drafting(work):
    with Project(work) as project, correcting(project, "Ada", "test") as draft:
        yield draft


def words(work, utterance="m1", tier="words"):
    with open_project(work) as project:
        return [span[:3] for span in project.tier(tier).get(utterance, ())]


def typed(project):
    own = replace(project.corpus(), utterances=project.utterances())
    corrected = with_corrected_text(project, own).utterances
    return {u.id: u.transcription for u in corrected if u not in own.utterances}


def lexicon(work):
    with open_project(work) as project:
        return {entry.id: entry for entry in project.lexicon()}


def recluster(work, label):
    """Another method's words: `label` takes the utterance's id and the span."""
    with Project(work) as project:
        tier = {
            id_: [span._replace(label=label(id_, span)) for span in spans]
            for id_, spans in project.machine_tier("words").items()
        }
        made = {"recordings": project.recordings(), "method": "other", "settings": {}, "seed": 0}
        project.save_tier("words", tier, **made)
        labels = {span.label for spans in tier.values() for span in spans}
        project.save_lexicon(Entry(id_, "u1", 2, 0, 0.5) for id_ in sorted(labels))


def test_boundaries_are_added_moved_and_removed_and_the_machines_stay(work):
    with drafting(work) as draft:
        draft.edge("words", "m1", 0.65, 0.6)
        draft.edge("words", "m1", 1.2, None)
        draft.edge("words", "s3", None, 3.6)
    assert words(work) == [(0.2, 0.65, "w1"), (0.65, 1.0, "w2"), (1.0, 1.2, "?"), (1.2, 1.4, "?")]
    assert words(work, "s3") == [(3.0, 3.3, "w1"), (3.3, 3.9, "?")]
    assert words(work, tier="glosses") == [(0.2, 0.65, "chien")]
    assert lexicon(work)["w2"].count == 3
    with Project(work) as project:
        assert [span.end for span in project.machine_tier("words")["m1"]] == [0.6, 1.0, 1.4]


@pytest.mark.parametrize(
    ("time", "edges"),
    [(0.65, [0.2, 0.5, 0.65, 0.7, 1.0]), (0.8, [0.2, 0.5, 0.8, 0.809091, 1.0]),
     (0.4, [0.2, 0.390909, 0.4, 0.7, 1.0])],
)  # fmt: skip
def test_phones_and_tones_follow_the_edge_of_an_aligned_word(work, time, edges):
    phones = [Span(0.2, 0.5, "m"), Span(0.5, 0.6, "a"), Span(0.6, 0.7, "n"), Span(0.7, 1.0, "i")]
    words_ = [Span(0.2, 0.6, "má"), Span(0.6, 1.0, "ní")]
    with Project(work) as project:
        made = {"recordings": project.recordings(), "method": "", "settings": {}, "seed": 0}
        for name, spans in {"words": words_, "phones": phones, "tones": phones[1::2]}.items():
            project.save_tier(f"aligned-{name}", {"m1": spans}, **made)
    with drafting(work) as draft:
        draft.edge("aligned-words", "m1", time, 0.6)
    moved = list(zip(edges, edges[1:], "mani", strict=False))
    assert words(work, tier="aligned-phones") == moved
    assert words(work, tier="aligned-tones") == moved[1::2]


def test_a_new_entry_never_takes_an_id_that_was_typed(work):
    with drafting(work) as draft:
        draft.name(FIRST, "n1")
    with drafting(work) as draft:
        assert draft.name(SECOND, "ngá") == "n2"


def test_typed_text_is_not_crowded_into_one_word_once_its_draft_is_gone(work):
    with Project(work) as project:
        made = {"recordings": project.recordings(), "method": "", "settings": {}, "seed": 0}
        project.save_tier("transcription", {}, **made)
    with drafting(work) as draft:
        draft.mark("transcription", FIRST, "ngá")
        draft.text("m1", None, "ngá mbá wa")
    assert words(work, tier="transcription") == [(0.2, 0.6, "ngá")]


def test_an_orthography_is_drafted_from_typed_text_where_the_corpus_has_none(corpus, tmp_path):
    untranscribed = TABLE.replace("mbá ngá, l'obia!", "").replace("secreto", "")
    (corpus / "utterances.tsv").write_text(untranscribed, "utf-8")
    work = build_project(corpus, tmp_path / "work")
    assert open_corpus(corpus, work).orthography.multigraphs == ()
    with drafting(work) as draft:
        draft.text("m1", None, "mbá mbo mbi")
    assert open_corpus(corpus, work).orthography.multigraphs == ("mb",)


def test_a_correction_holds_over_quite_other_words(work):
    with drafting(work) as draft:
        draft.confirm("w2", SECOND)
    with Project(work) as project:
        other = {"m1": [Span(0.2, 0.57, "w8"), Span(0.57, 0.8, "w9"), Span(0.8, 1.4, "w10")]}
        made = {"recordings": project.recordings(), "method": "other", "settings": {}, "seed": 0}
        project.save_tier("words", other, **made)
    assert words(work) == [(0.2, 0.6, "w8"), (0.6, 1.0, "w2"), (1.0, 1.4, "?")]


def test_an_action_is_undone_and_redone_as_a_whole(work):
    before = words(work), lexicon(work)
    with drafting(work) as draft:
        draft.deny("w1", FIRST)
        draft.decide("w2", "spelling", "ngá")
    after = words(work), lexicon(work)
    assert (after[0][0], after[1]["w1"].count, after[1]["w2"].written) == (
        (0.2, 0.6, "?"),
        3,
        "ngá",
    )
    for undone, expected in ((True, before), (False, after)):
        with Project(work) as project:
            project.log.set_undone(draft.action, undone)
        assert (words(work), lexicon(work)) == expected


def test_a_decision_follows_its_confirmed_examples_and_not_its_id(work):
    with drafting(work) as draft:
        draft.confirm("w1", FIRST)
        draft.decide("w1", "status", "accepted")
        draft.decide("w1", "gloss", "loup", "fr")
    recluster(work, lambda id_, span: {"w1": "w40", "w2": "w1"}.get(span.label, span.label))
    assert [label for *_, label in words(work, "s3")] == ["w1", "w1b", "w5"]
    entries = lexicon(work)
    assert (entries["w1"].status, entries["w1"].count, entries["w1"].confirmed) == (
        "accepted",
        4,
        1,
    )
    assert (entries["w1b"].status, entries["w1b"].glosses) == ("guess", ())
    assert words(work, "s3", "glosses") == [(3.0, 3.3, "loup")]


def test_an_accepted_entry_outlasts_a_run_that_scatters_it(work):
    with drafting(work) as draft:
        draft.decide("w1", "status", "accepted")
        draft.decide("w2", "status", "rejected")
    recluster(work, lambda id_, span: f"x{id_}" if span.label == "w1" else f"y{span.label}")
    entries = lexicon(work)
    assert (entries["w1"].status, len(entries["w1"].examples)) == ("accepted", 4)
    assert not {"w2", "yw2"} & entries.keys()


def test_merging_and_splitting_hold_through_reclustering(work):
    with drafting(work) as draft:
        draft.decide("w2", "spelling", "ngá")
        draft.merge("w2", "w1")
    with drafting(work) as draft:
        new = draft.split("w1", [FIRST])
    for _ in range(2):
        entries = lexicon(work)
        assert (entries["w1"].count, entries["w1"].written, entries[new].count) == (7, "ngá", 1)
        assert [label for *_, label in words(work)[:2]] == [new, "w1"]
        recluster(work, lambda id_, span: f"{span.label}0")


def test_a_merge_is_undone_whatever_was_decided_after_it(work):
    with drafting(work) as merge:
        merge.merge("w2", "w1")
    with drafting(work) as draft:
        draft.confirm("w1", SECOND)
        draft.decide("w1", "status", "accepted")
    with Project(work) as project:
        project.log.set_undone(merge.action, True)
    states = {id_: (entry.status, entry.count) for id_, entry in lexicon(work).items()}
    assert states == {"w1": ("accepted", 5), "w2": ("guess", 3)}


def test_saving_a_corrected_lexicon_does_not_make_it_the_machines(work):
    with drafting(work) as draft:
        draft.decide("w1", "gloss", "loup", "fr")
    with Project(work) as project:
        project.save_lexicon(project.lexicon())
        project.log.set_undone(draft.action, True)
        assert project.lexicon()[0].glosses[0].text == "chien"


def test_corrections_outlast_the_cache_a_removal_and_a_move(work, corpus, tmp_path):
    with drafting(work) as draft:
        draft.edge("words", "m1", 0.7, 0.6)
        draft.text("m1", None, "ngá")
    expected = words(work)
    shutil.rmtree(work / "cache")
    with Project(work) as project:
        project.remove_recordings(["market/day.wav"])
    assert words(work) == []
    moved = corpus.rename(tmp_path / "moved")
    (moved / "market").rename(moved / "fair")
    (moved / "utterances.tsv").write_text(TABLE.replace("m1\tmarket", "f1\tfair"), "utf-8")
    work = build_project(moved, work.rename(tmp_path / "work2"))
    assert words(work, "f1") == expected
    with Project(work) as project:
        assert typed(project) == {"f1": "ngá"}
        assert not project.overlay().conflicts


def conflicts(work):
    with Project(work) as project:
        return project.overlay().conflicts


def test_corrections_in_a_split_utterance_become_conflicts(work, corpus):
    with drafting(work) as draft:
        draft.edge("words", "m1", 1.1, None)
        draft.text("m1", None, "ngá mbá")
    halves = "m1\tmarket/day.wav\t0.2\t0.8\t\t\t\nm2\tmarket/day.wav\t0.8\t1.4"
    (corpus / "utterances.tsv").write_text(TABLE.replace("m1\tmarket/day.wav\t0.2\t1.4", halves))
    build_project(corpus, work)
    assert [conflict.cause for conflict in conflicts(work)] == ["recut", "recut"]
    assert (conflicts(work)[0].utterance.id, words(work, "m2")[1][1]) == ("m2", 1.1)
    with drafting(work) as draft:
        draft.settle(draft.overlay.conflicts, keep=True)
    assert (conflicts(work), words(work, "m2")[1][1]) == ([], 1.1)
    with Project(work) as project:
        assert list(typed(project).values()) == ["ngá mbá"]


def test_an_edited_recording_or_text_is_a_conflict(work, corpus):
    with drafting(work) as draft:
        draft.edge("words", "m1", 0.7, 0.6)
        draft.text("s3", "fr", "le secret")
    write_wav(corpus / "market" / "day.wav", 2.5)
    (corpus / "utterances.tsv").write_text(TABLE.replace("le trésor", "un trésor"), "utf-8")
    build_project(corpus, work)
    assert [c.cause for c in conflicts(work)] == ["new sound", "new text"]
    assert words(work)[0][1] == 0.6
    with drafting(work) as draft:
        draft.settle(draft.overlay.conflicts[:1], keep=True)
        draft.settle(draft.overlay.conflicts[1:], keep=False)
    assert (conflicts(work), words(work)[0][1]) == ([], 0.7)
    with Project(work) as project:
        assert project.corpus().utterances[2].translations["fr"] == "un trésor caché"


@pytest.mark.parametrize("state", ["present", "removed", "renamed"])
def test_an_exclusion_purges_what_was_said_of_that_speech(work, corpus, state):
    with drafting(work) as draft:
        draft.text("m1", None, "SECRETWORD")
        draft.edge("words", "s3", 3.35, 3.3)
    with drafting(work) as undone:
        undone.decide(undone.split("w1", [FIRST]), "spelling", "SECRETNAME")
    name = "market/day.wav"
    with Project(work) as project:
        project.log.set_undone(undone.action, True)
        project.remove_recordings([name] if state == "removed" else [])
    if state == "renamed":
        (corpus / name).rename(corpus / (name := "market/night.wav"))
        (corpus / "utterances.tsv").write_text(TABLE.replace("day", "night"), "utf-8")
    with (work / "corpus.toml").open("a") as file:
        file.write(f'\n[recordings."{name}"]\nexclude = [[0.1, 0.5]]\n')
    assert words(work, "s3")[0][1] == 3.35
    assert b"SECRET" not in (work / DATABASE).read_bytes()


def test_a_full_disk_saves_nothing_and_says_so(work):
    with drafting(work) as draft:
        draft.text("m1", None, "ngá")
    with Project(work) as project:
        project._db.execute("PRAGMA max_page_count = 1")
        with (
            pytest.raises(InputError, match="Free some space"),
            correcting(project, "", "") as draft,
        ):
            draft.text("m1", None, "mbá " * 20_000)
        assert typed(project) == {"m1": "ngá"}


def test_what_corrections_teach(work):
    with drafting(work) as draft:
        draft.confirm("w1", FIRST)
        draft.decide("w1", "spelling", "mbwá")
        draft.edge("words", "m1", 0.65, 0.6)
        draft.edge("words", "m1", None, 1.0)
        draft.edge("words", "s3", 3.45, None)
        draft.edge("words", "s3", None, 3.45)
        draft.deny("w2", Example("s1", 0.9, 1.3))
    with Project(work) as project:
        corpus = project.corpus()
        recut = tuple(replace(u, id=u.id.upper()) for u in corpus.utterances)
        boundaries, unbroken = taught_by_corrections(project, replace(corpus, utterances=recut))
    assert boundaries == {"M1": [0.2, 0.65]}
    assert unbroken["M1"] == [Span(0.2, 0.65, "mbwá", 1.0), Span(0.97, 1.03)]
    assert unbroken.keys() == {"M1", "S3"}


def test_registering_again_keeps_typed_text_apart(work):
    with drafting(work) as draft:
        draft.text("s1", "fr", "")
    with Project(work) as project:
        register(project, replace(project.corpus(), utterances=project.utterances()))
        assert project.corpus().utterances[0].translations == {}
        assert project.utterances()[0].translations == {"fr": "le chien d'Amara"}


def test_score_leaves_out_what_was_corrected_or_learned_from(work, tmp_path):
    reference = tmp_path / "words.txt"
    reference.write_text("m1 0.2 0.7 a\ns1 0.5 0.9 a\ns3 3.0 3.3 a\n")
    with drafting(work) as draft:
        draft.edge("words", "m1", 0.7, 0.6)
        draft.project.set_fact("learned from", ["s1", "s2"])
    card = score(work, reference)
    assert (card.scored, card.corrected, card.learned_from, card.not_in_reference) == (1, 1, 1, 1)
    with drafting(work) as draft:
        draft.text("s3", None, "a")
    with pytest.raises(InputError, match="corrected or learned from"):
        score(work, reference)


@pytest.mark.parametrize("at", [("m9", 0.2, 0.3), ("m1", 5, 6), ("m1", 1, 0.5), ("m1", 1, 1)])
def test_a_bad_place_is_refused(work, at):
    with pytest.raises(InputError), drafting(work) as draft:
        draft.mark("words", Example(*at), None)


def test_typed_words_take_the_drafts_times():
    draft = [Span(0, 1, "a"), Span(1, 2, "b"), Span(2, 3, "c")]
    assert [s[:3] for s in respelled(draft, "a x y c")] == [
        (0, 1, "a"), (1, 1.5, "x"), (1.5, 2, "y"), (2, 3, "c"),
    ]  # fmt: skip
    assert [s.label for s in respelled(draft, "z a c d")] == ["z", "a", "c", "d"]


TIMES = st.integers(0, 300).map(lambda n: n / 100)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("amrpb"), TIMES, TIMES), max_size=12))
def test_any_edits_leave_spans_in_order_and_the_last_word_standing(edits):
    corrections = []
    for kind, a, b in [*edits, ("p", 1.0, 1.3)]:
        change = {
            "a": Edge("words", a, None),
            "m": Edge("words", a, b),
            "r": Edge("words", None, a),
            "p": Mark("words", "x"),
            "b": Blank("words"),
        }[kind]
        times = (a, a) if kind in "ar" else sorted((a, b))
        if kind != "p" or a != b:
            corrections.append(Correction(Place("", None, "", "", (0, 3), None, *times), change))
    pieces = replay("words", [Span(n / 2, n / 2 + 0.5, f"w{n}") for n in (0, 1, 2, 4)], corrections)
    edges = [edge for piece in pieces for edge in piece[:2]]
    assert edges == sorted(edges) and all(piece.start < piece.end for piece in pieces)
    assert (1.0, 1.3, "x") in [piece[:3] for piece in pieces]


def restored(version, folder):
    write_corpus(folder / "corpus")
    (work := folder / "work").mkdir()
    dump = Path(__file__).with_name(f"version{version}.sql").read_text("utf-8")
    with closing(sqlite3.connect(work / DATABASE)) as database:
        database.executescript(dump.replace("ROOT", folder.as_posix()))
    return work


def test_a_version_1_project_opens_and_takes_corrections(tmp_path):
    work = restored(1, tmp_path)
    with drafting(work) as draft:
        draft.edge("words", "m1", 0.7, 0.6)
    assert (words(work)[0], lexicon(work)["w1"].glosses[0].text) == ((0.2, 0.7, "w1"), "chien")
    with closing(sqlite3.connect(work / DATABASE)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (SCHEMA_VERSION,)


def test_a_version_1_project_that_cannot_be_written_is_still_read(tmp_path, monkeypatch):
    work, connect = restored(1, tmp_path), sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **how: connect(f"file:{path}?mode=ro", uri=True, **how)
    )
    assert words(work)[0] == (0.2, 0.6, "w1")
    with pytest.raises(InputError, match="can be written"), drafting(work) as draft:
        draft.edge("words", "m1", 0.7, 0.6)


def test_a_version_2_project_has_its_corrections_and_exports(tmp_path):
    work = restored(2, tmp_path)
    assert (words(work)[1], words(work, "s1")[0]) == ((0.6, 1.0, "?"), (0.5, 0.95, "w1"))
    assert words(work, "s3", "units")[:2] == [(3.0, 3.15, "u9"), (3.3, 3.45, "u3")]
    entry = lexicon(work)["w1"]
    assert (entry.status, entry.written, entry.confirmed) == ("accepted", "mbwá", 1)
    with Project(work) as project:
        assert typed(project) == {"s2": "ngá"}
        (stamp,) = project._db.execute("SELECT min(stamp) FROM exported").fetchone()
        written = WrittenUtterance.from_bytes(project.log.exported(stamp)[0][1])
    assert "unwritten-words" in {tier.kind for tier in written.tiers.values()}
