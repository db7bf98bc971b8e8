"""Edits in Praat, made with Praat itself, and in ELAN's XML. conftest.py has the words."""

import shutil
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import parselmouth
import pytest
from builders import build_project
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from parselmouth.praat import call
from pycldf import Dataset

from unwritten import InputError, export, import_edits
from unwritten.cli import main
from unwritten.corpus import Example, Span
from unwritten.corpus.corrections import Edge, Place, text_digest
from unwritten.formats.exported import Written
from unwritten.jobs.corrected import taught_by_corrections
from unwritten.jobs.correcting import correcting
from unwritten.jobs.differences import differences
from unwritten.project import Project
from unwritten.project.retiming import replay


def spans(work, tier="words", utterance="m1"):
    with Project(work) as project:
        return [span[:3] for span in project.tier(tier).get(utterance, ())]


def changes(work):
    with Project(work) as project:
        return [correction.change for correction in project.log.corrections()]


@pytest.fixture
def grid(work, tmp_path):
    export(work, "textgrid", tmp_path / "out")
    return tmp_path / "out" / "market" / "day.TextGrid"


@pytest.fixture
def elan(work, tmp_path):
    export(work, "eaf", tmp_path / "out")
    return tmp_path / "out" / "market" / "day.eaf"


@contextmanager
def in_praat(path, tier="unwritten-words"):
    """Gives a function that runs a command on the tier."""
    grid = parselmouth.read(str(path))
    names = [call(grid, "Get tier name", n + 1) for n in range(call(grid, "Get number of tiers"))]
    yield lambda command, *values: call(grid, command, names.index(tier) + 1, *values)
    grid.save_as_text_file(str(path))


def move_first_boundary(path, was, time):
    with in_praat(path) as praat:
        praat("Remove boundary at time", was)
        praat("Insert boundary", time)
        praat("Set interval text", 2, "w1")
        praat("Set interval text", 3, "w2")


@contextmanager
def in_elan(path, tier):
    """Gives each annotation's element, and the slots of its start and end."""
    tree = etree.parse(path)
    slots = {slot.get("TIME_SLOT_ID"): slot for slot in tree.iter("TIME_SLOT")}
    yield [
        (one, slots[one.get("TIME_SLOT_REF1")], slots[one.get("TIME_SLOT_REF2")])
        for one in tree.iterfind(f"TIER[@TIER_ID='{tier}']//ALIGNABLE_ANNOTATION")
    ]
    tree.write(path, encoding="UTF-8")


def test_only_what_was_edited_is_a_correction_even_after_a_rerun(work, grid, capsys):
    move_first_boundary(grid, 0.6, 0.7)
    with Project(work) as project:
        newer = {"m1": [Span(0.2, 0.6, "w1"), Span(0.6, 1.1, "w2"), Span(1.1, 1.4, "w9")]}
        made = {"recordings": project.recordings(), "method": "", "settings": {}, "seed": 0}
        project.save_tier("words", newer, **made)
    before = grid.read_bytes()
    for expected in ("1 new correction in 2 files.", "1 had been imported before"):
        with pytest.raises(SystemExit, match="0"):
            main(["import", str(work), str(grid.parents[1])])
        assert expected in capsys.readouterr().out
    assert changes(work) == [Edge("words", 0.7, 0.6)]
    assert spans(work) == [(0.2, 0.7, "w1"), (0.7, 1.1, "w2"), (1.1, 1.4, "w9")]
    assert grid.read_bytes() == before


def test_joining_dividing_and_naming_in_praat(work, grid):
    with in_praat(grid) as praat:
        praat("Remove boundary at time", 1.0)
        praat("Insert boundary", 0.4)
        praat("Set interval text", 3, "ngá")
    import_edits(work, grid)
    assert spans(work) == [(0.2, 0.4, "?"), (0.4, 0.6, "n1"), (0.6, 1.4, "?")]
    with Project(work) as project:
        boundaries, unbroken = taught_by_corrections(project, project.corpus())
    assert boundaries == {"m1": [0.4, 0.6]}
    assert unbroken == {"m1": [Span(0.4, 0.6, "ngá", 1.0), Span(0.97, 1.03)]}


def test_breaks_are_points_in_praat_and_come_back_from_both(work, grid, elan):
    with in_praat(grid, "unwritten-breaks") as praat:
        assert not praat("Is interval tier")
        praat("Set point text", 1, "2")
        praat("Insert point", 1.0, "1")
    with in_elan(elan, "unwritten-breaks") as annotations:
        annotations[1][0].getparent().getparent().remove(annotations[1][0].getparent())
    import_edits(work, [grid, elan])
    assert spans(work, "breaks") == [(0.6, 0.6, "2"), (1.0, 1.0, "1")]


def test_times_labels_and_texts_from_elan(work, elan):
    with in_elan(elan, "unwritten-words") as words:
        words[0][2].set("TIME_VALUE", "500")
        words[2][0][0].text = "w1"
    story = elan.parents[1] / "Amara_story.eaf"
    with in_elan(story, "translation_fr@Amara") as translations:
        translations[0][0][0].text = "le loup"
    with in_elan(story, "unwritten-utterances@Amara") as utterances:
        utterances[0][1].set("TIME_VALUE", "400")
    imported = import_edits(work, [elan, story])
    assert spans(work) == [(0.2, 0.5, "w1"), (0.6, 1.0, "w2"), (1.0, 1.4, "w1")]
    with Project(work) as project:
        assert project.corpus().utterances[0].translations == {"fr": "le loup"}
        assert (project.lexicon()[0].confirmed, project.overlay().conflicts) == (1, [])
    assert ["utterances come from" in problem.message for problem in imported.problems] == [True]


def test_two_copies_of_one_export_do_not_undo_each_other(work, grid, tmp_path):
    copy = shutil.copy(grid, tmp_path / "copy.TextGrid")
    move_first_boundary(grid, 0.6, 0.7)
    with in_praat(copy) as praat:
        praat("Set interval text", 4, "")
    for path in (grid, copy):
        import_edits(work, path)
    assert spans(work) == [(0.2, 0.7, "w1"), (0.7, 1.0, "w2")]
    move_first_boundary(grid, 0.7, 0.75)
    import_edits(work, grid)
    assert spans(work) == [(0.2, 0.75, "w1"), (0.75, 1.0, "w2")]


def test_a_boundary_is_moved_again_in_a_file_that_has_been_imported(work, grid):
    for was, time in pairwise([0.6, 0.85, 0.7, 0.4]):
        move_first_boundary(grid, was, time)
        assert import_edits(work, grid).corrections == {grid: 1}
        assert spans(work) == [(0.2, time, "w1"), (time, 1.0, "w2"), (1.0, 1.4, "w6")]
    with in_praat(grid) as praat:
        praat("Remove boundary at time", 0.4)
    for new in (1, 0):
        assert import_edits(work, grid).corrections == {grid: new}
        assert [span[:2] for span in spans(work)] == [(0.2, 1.0), (1.0, 1.4)]


def test_an_edited_export_may_be_replaced_once_it_is_imported(work, grid):
    move_first_boundary(grid, 0.6, 0.7)
    with pytest.raises(InputError, match="unwritten import"):
        export(work, "textgrid", grid.parents[1], force=True)
    import_edits(work, grid)
    export(work, "textgrid", grid.parents[1], force=True)
    assert import_edits(work, grid).corrections == {grid: 0}
    with in_praat(grid) as praat:
        assert praat("Get end time of interval", 2) == 0.7


def test_a_copy_of_the_users_own_file_is_on_its_own_clock(corpus, work, elan, tmp_path):
    tree = etree.parse(elan.parents[1] / "Amara_story.eaf")
    for tier in tree.xpath("TIER[not(@TIER_ID='transcription@Amara')] | HEADER/PROPERTY"):
        tier.getparent().remove(tier)
    tree.find("HEADER/MEDIA_DESCRIPTOR").set("TIME_ORIGIN", "100")
    tree.write(corpus / "Amara_story.eaf")
    (corpus / "utterances.tsv").unlink()
    work = build_project(corpus, tmp_path / "own")
    with Project(work) as project, correcting(project, "Ada", "type") as draft:
        draft.text(id_ := project.utterances()[0].id, None, "mbá")
    export(work, "eaf", tmp_path / "copy", share=True)
    (path,) = (tmp_path / "copy").glob("*story.eaf")
    with in_elan(path, "unwritten-words@speaker1") as words:
        words[0][1].set("TIME_VALUE", "550")
    with in_elan(path, "unwritten-typed-transcription@speaker1") as typed:
        typed[0][0][0].text += " ngá"
    import_edits(work, path)
    assert spans(work, "words", id_)[0] == (0.65, 1.0, "w1")
    with Project(work) as project:
        assert project.corpus().utterances[0].transcription == "mbá ngá"


def test_edits_to_speech_that_has_since_been_excluded_stay_out(work, elan):
    story = elan.parents[1] / "Amara_story.eaf"
    with in_elan(story, "unwritten-words@Amara") as words:
        words[0][0][0].text, words[-1][0][0].text = "mbá", "SECRET"
    with (work / "corpus.toml").open("a") as file:
        file.write('\n[recordings."Amara_story.wav"]\nexclude = [[3.5, 4.0]]\n')
    (problem,) = import_edits(work, story).problems
    assert ("excluded speech" in problem.message, len(changes(work))) == (True, 1)
    assert b"SECRET" not in (work / "project.sqlite").read_bytes()


def test_a_file_that_is_no_export_of_the_project_stops_all(work, corpus, grid, tmp_path):
    move_first_boundary(grid, 0.6, 0.7)
    (tmp_path / "empty").mkdir()
    for path, message in (
        (tmp_path / "none.eaf", "does not exist"),
        (tmp_path / "empty", "holds no ELAN or Praat file"),
        (corpus / "utterances.tsv", "is no ELAN or Praat file"),
        (Path(__file__).parents[1] / "formats/samples/story.eaf", "has no unwritten-stamp"),
    ):
        with pytest.raises(InputError, match=message):
            import_edits(work, [grid, path])
    assert changes(work) == []
    with pytest.raises(InputError, match="matches no export"):
        import_edits(build_project(corpus, tmp_path / "other"), grid)


_CUTS = st.sets(st.integers(1, 19), max_size=8).map(lambda cuts: [0, *sorted(cuts), 20])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(_CUTS, _CUTS, st.lists(st.sampled_from("abc-"), min_size=18, max_size=18))
def test_the_edits_found_give_the_edited_times_back(old_cuts, new_cuts, labels):
    old, new = (
        [
            Span(a / 10, b / 10, label)
            for (a, b), label in zip(pairwise(cuts), own, strict=False)
            if label != "-"
        ]
        for cuts, own in ((old_cuts, labels[:9]), (new_cuts, labels[9:]))
    )
    gone = [Written(*span[:2], text_digest(span.label)) for span in old if span not in new]
    same = [Written(*span[:2], text_digest(span.label)) for span in old if span in new]
    place = Place("", None, "", "", (0, 2), None, 0, 2)
    corrections = differences(place, "units", gone, [s for s in new if s not in old], same)
    assert [piece[:2] for piece in replay("units", old, corrections)] == [span[:2] for span in new]


def test_dictionaries_hold_what_was_accepted_and_guesses_on_request(work, tmp_path):
    with pytest.raises(InputError, match=r"no accepted entries.*--guesses"):
        export(work, "cldf", tmp_path)
    with Project(work) as project, correcting(project, "Ada", "write") as draft:
        for field, value, tag in (
            ("status", "accepted", ""),
            ("spelling", "mbwá", ""),
            ("gloss", "loup", "fr"),
        ):
            draft.decide("w1", field, value, tag)
        draft.confirm("w1", Example("m1", 0.2, 0.6))
    for name, guesses in (("sure", False), ("all", True)):
        for format in ("lift", "cldf"):
            export(work, format, tmp_path / name, guesses=guesses)
    (entry,) = etree.parse(tmp_path / "sure" / "lexicon.lift").iter("entry")
    assert entry.xpath("lexical-unit/form/@lang | .//gloss/text/text()") == ["qaa", "loup"]
    assert b"guess" not in etree.tostring(entry)
    notes = etree.parse(tmp_path / "all" / "lexicon.lift").xpath("entry/note//text/text()")
    assert [note.split()[0] for note in notes] == ["Accepted", "Machine"]

    def rows(name, table, column):
        dataset = Dataset.from_metadata(tmp_path / name / "Dictionary-metadata.json")
        assert dataset.validate()
        return [(row[column], row["Status"]) for row in dataset[table]]

    assert rows("sure", "SenseTable", "Description") == [("loup", "typed")]
    assert rows("all", "EntryTable", "Headword") == [
        ("mbwá", "accepted"),
        ("u3-u4", "machine guess"),
    ]
