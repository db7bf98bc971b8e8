"""Each flow of the page, in Chromium. conftest.py has the project's words."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from builders import TABLE, build_project, write_wav
from lxml import etree
from playwright.sync_api import expect
from sounds import copy_sentences, write_table

from unwritten import discover, search
from unwritten.corpus import Example, Span
from unwritten.formats.reference import read_reference
from unwritten.jobs.correcting import correcting
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.project import Project
from unwritten.speech.audio import fingerprint


def spans(work, tier, utterance):
    with Project(work) as project:
        return [span[:3] for span in project.tier(tier).get(utterance, ())]


def overlay(work):
    with Project(work) as project:
        return project.overlay()


def press(page, label):
    page.get_by_role("button", name=label, exact=True).first.click()


def saving(page):
    return page.expect_response(re.compile("api/(corrections|undo)"))


def heard(page, *milliseconds):
    """Waits until these are the last sounds that were played."""
    ending = re.compile("".join(f" {length}" for length in milliseconds) + "$")
    expect(page.locator("html")).to_have_attribute("data-heard", ending)


def lane(page, tier):
    return page.locator(f'.lane[data-tier="{tier}"] .span')


def point(page, tier, time):
    """Where a time is on a tier, or with no tier on the sound, while all of m1 is in view."""
    speech, row = page.evaluate(
        "selectors => selectors.map(one => document.querySelector(one).getBoundingClientRect())",
        ['[data-tier="speech"] .span', f'[data-tier="{tier}"]' if tier else "canvas"],
    )
    return speech["x"] + speech["width"] * (time - 0.2) / 1.2, row["y"] + row["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def test_the_lexicon_is_sorted_filtered_heard_and_judged(work, serve, visit):
    page = visit(serve(work))
    rows, examples = page.locator(".list li"), page.locator(".examples li")
    expect(rows).to_have_text([re.compile(r"\[ma\]chien4×"), re.compile("u3 u4")])
    press(page, "Play all")
    heard(page, 400, 400, 300)
    page.keyboard.press("Escape")
    examples.nth(0).click()
    page.keyboard.press("y")
    page.keyboard.press("n")
    expect(examples).to_have_class([re.compile(c) for c in ("confirmed", "gone", "current", "^ $")])
    spelling = "<img src=x> كَلْب'; --"
    page.get_by_label("Spelling", exact=True).fill(spelling)
    page.keyboard.press("Enter")
    expect(page.locator(".entry h2 .word")).to_have_text(spelling)
    page.get_by_label("Gloss (fr)").fill("כלב")
    expect(page.get_by_label("Gloss (fr)")).to_have_css("direction", "rtl")
    page.keyboard.press("Enter")
    page.keyboard.press("a")
    expect(page.locator(".entry h2")).to_contain_text("u3 u4")
    page.keyboard.press("r")
    expect(page.locator(".tally")).to_have_text("1 entry · 1 accepted")
    page.get_by_label("Show").select_option("rejected")
    expect(rows).to_have_text([re.compile("u3 u4")])
    press(page, "Reject")
    page.get_by_label("Show").select_option("")
    page.get_by_label("Order").select_option("count")
    expect(rows).to_have_text([re.compile("4×"), re.compile("3×")])
    page.get_by_label("Filter by spelling").fill("DOG")
    expect(rows).to_have_text([re.compile("כלב")])
    entry = overlay(work).lexicon["w1"]
    assert (entry.status, entry.written, entry.count, entry.confirmed) == (
        "accepted",
        spelling,
        3,
        1,
    )


def test_entries_are_merged_and_split_and_history_undoes_it(work, serve, visit):
    page = visit(serve(work))
    page.get_by_label("Your name").fill("Boko")
    page.get_by_label("Find an entry to merge with").fill("w2")
    press(page, "Merge")
    expect(page.locator(".examples li")).to_have_count(8)
    for row in (0, 1):
        page.get_by_label("Pick for a split").nth(row).check()
    press(page, "Split off 2 examples")
    expect(page.locator(".entry .head")).to_contain_text("n1 · heard 2 times")
    assert {id_: entry.count for id_, entry in overlay(work).lexicon.items()} == {"n1": 2, "w1": 6}
    page.get_by_role("link", name="History").click()
    merge = page.locator(".history li").last
    expect(merge).to_contain_text(re.compile(r"Merged w2 into w1Boko · .*20\d\d"))
    merge.get_by_role("button", name="Undo").click()
    expect(merge).to_have_class("undone")
    assert overlay(work).lexicon["w2"].count == 4
    page.keyboard.press("Control+z")
    expect(page.locator(".history .undone")).to_have_count(2)
    page.keyboard.press("Control+z")
    expect(page.locator("#notice")).to_contain_text("Nothing to undo")


def test_boundaries_and_texts_are_corrected_with_the_mouse(work, serve, visit):
    page = visit(serve(work), "utterances?id=m1")
    expect(page.locator("canvas")).to_have_attribute("data-drawn", "true")
    expect(page.locator(".names div")).to_have_text(
        ["words", "glosses", "breaks", "units", "speech"]
    )
    page.mouse.click(*point(page, "words", 0.8))
    heard(page, 400)
    drag(page, point(page, None, 1.0), point(page, None, 0.9))
    expect(page.locator(".times")).to_contain_text("0.60–0.90")
    drag(page, point(page, None, 0.3), point(page, None, 0.5))
    expect(page.locator(".times")).to_contain_text("0.30–0.50")
    with saving(page):
        drag(page, point(page, "words", 0.6), point(page, "words", 0.7))
    assert spans(work, "words", "m1")[0] == (0.2, pytest.approx(0.7, abs=0.005), "w1")
    page.mouse.dblclick(*point(page, "words", 1.2))
    expect(lane(page, "words")).to_have_count(4)
    page.mouse.click(*point(page, "words", 1.0))
    page.keyboard.press("Delete")
    expect(lane(page, "words")).to_have_count(3)
    page.keyboard.press("Control+z")
    expect(lane(page, "words")).to_have_count(4)
    with saving(page):
        drag(page, point(page, "breaks", 1.3), point(page, "breaks", 1.0))
    page.get_by_label("Label").fill("2")
    page.keyboard.press("Enter")
    expect(lane(page, "breaks")).to_have_text(["1", "2"])
    assert spans(work, "breaks", "m1")[1][0] == pytest.approx(1.0, abs=0.005)
    page.get_by_label("Translation (fr)").fill("au <b>marché</b>")
    page.keyboard.press("Enter")
    expect(page.locator(".list .current")).to_contain_text("au <b>marché</b>")


def test_an_hour_long_utterance_is_fetched_a_window_at_a_time(tmp_path, serve, visit):
    path = write_wav(tmp_path / "corpus" / "long.wav", 1)
    work = build_project(path.parent, tmp_path / "work")
    with path.open("r+b") as file:  # The rest is silence.
        for offset, size in ((4, 115_200_036), (40, 115_200_000)):
            file.seek(offset)
            file.write(size.to_bytes(4, "little"))
        file.truncate(115_200_044)
    with Project(work) as project:
        recording = replace(project.recordings()[0], duration=3600, fingerprint=fingerprint(path))
        utterance = replace(project.utterances()[0], end=3600)
        project.save_corpus(
            replace(project.header(), recordings=[recording], utterances=[utterance])
        )
        words = {utterance.id: [Span(n / 2, n / 2 + 0.5, f"w{n}") for n in range(7200)]}
        made = {"recordings": project.recordings(), "method": "", "settings": {}, "seed": 0}
        project.save_tier("words", words, **made)
    page = visit(serve(work), "utterances")
    page.get_by_label("Place in the utterance").fill("3000")
    lane(page, "words").get_by_text("w6004").click()
    heard(page, 500)
    expect(page.locator("canvas")).to_have_attribute("data-drawn", "true")
    assert lane(page, "words").count() < 100


def test_the_queue_is_worked_with_the_keyboard_alone(work, serve, visit):
    with closing(sqlite3.connect(work / "project.sqlite")) as db, db:
        db.execute("UPDATE spans SET confidence = 0.01 WHERE utterance = 'm1' AND label = 'w2'")
    page = visit(serve(work))
    expect(page.locator(".examples li")).to_have_count(4)
    page.keyboard.press("2")
    question = page.locator(".queue h2")
    expect(question).to_have_text("Is this one whole word?")
    heard(page, 400)
    for key in "ffa":
        page.keyboard.press(key)
    heard(page, 460)
    page.keyboard.press("Enter")
    expect(question).to_have_text("Is this word in the right place?")
    page.keyboard.press("p")
    expect(question).to_have_text("Is this one whole word?")
    page.keyboard.press("Enter")
    expect(question).to_have_text("Is this word in the right place?")
    assert spans(work, "words", "m1")[1] == (0.58, 1.04, "w2")
    page.keyboard.press("Shift+S")
    page.keyboard.press("Enter")
    expect(question).to_have_text("Is this draft right?")
    assert spans(work, "aligned-words", "s1") == [(0.5, 1.1, "mbá"), (1.1, 1.7, "ngá")]
    page.keyboard.press("t")
    page.keyboard.type("í")
    page.keyboard.press("Enter")
    expect(page.locator(".answered")).to_have_text("3 answers")
    assert spans(work, "transcription", "s2") == [(1.4, 2.0, "wa"), (2.0, 2.6, "adií")]
    page.keyboard.press("p")
    expect(page.get_by_label("Transcription")).to_have_value("wa adií")
    expect(question).to_have_text("Is this draft right?")
    page.keyboard.press("Enter")
    expect(page.locator(".answered")).to_have_text("3 answers")
    page.keyboard.press("Control+z")
    expect(question).to_have_text("Is this draft right?")
    expect(page.get_by_label("Transcription")).to_have_value("wa adi")
    page.keyboard.press("n")
    expect(question).to_have_text("Is this one whole word?")


def test_a_conflict_comes_first_in_the_queue(work, corpus, serve, visit):
    with Project(work) as project, correcting(project, "Ada", "type") as draft:
        draft.text("m1", None, "ngá mbá")
    (corpus / "utterances.tsv").write_text(TABLE.replace("0.2\t1.4", "0.2\t0.8"), "utf-8")
    page = visit(serve(build_project(corpus, work)), "queue")
    expect(page.locator(".conflicts")).to_have_text("Transcribed: “ngá mbá”")
    expect(page.locator(".conflicts bdi bdi")).to_have_text("ngá mbá")
    expect(page.locator(".badge")).to_have_text("1")
    page.keyboard.press("Enter")
    expect(page.locator(".badge")).to_be_hidden()
    assert overlay(work).utterance("m1").transcription == "ngá mbá"


def test_a_speaker_answers_with_nothing_to_read(work, serve, visit):
    page = visit(serve(work), "speaker")
    heard(page, 400, 400)
    assert page.locator("body").inner_text().strip() == ""
    for answers, label in enumerate(("The same word", "Another word"), 1):
        press(page, label)
        expect(page.locator(".dots .done")).to_have_count(answers)
    entries = overlay(work).lexicon
    assert (entries["w1"].confirmed, entries["w2"].count) == (2, 3)
    press(page, "Undo")
    expect(page.locator(".dots .done")).to_have_count(1)
    assert overlay(work).lexicon["w2"].count == 4


def test_units_have_examples_and_guessed_ipa(work, serve, visit):
    page = visit(serve(work), "units")
    expect(page.locator(".unit")).to_have_count(6)
    expect(page.locator(".unit").first.locator(".guess")).to_have_text(["≈ m", "or nnasal"])
    press(page, "Play all of u1")
    heard(page, 200, 200)


def test_two_tabs_lose_nothing(work, serve, visit):
    link = serve(work)
    first, second = visit(link), visit(link)
    second.get_by_label("Spelling", exact=True).fill("mbwa")
    first.get_by_label("Spelling", exact=True).fill("mbwá")
    first.keyboard.press("Enter")
    expect(second.locator(".entry h2 .word")).to_have_text("mbwá")
    second.get_by_label("Spelling", exact=True).press("Enter")
    expect(second.get_by_role("alert")).to_contain_text("meanwhile changed this to “mbwá”")
    second.get_by_label("Spelling", exact=True).press("Enter")
    expect(first.get_by_label("Spelling", exact=True)).to_have_value("mbwa")
    assert len({one.change.value for one in overlay(work).corrections}) == 2


def test_a_text_is_saved_after_a_refusal_and_during_a_slow_save(work, serve, visit):
    page = visit(serve(work))
    spelling, headword = page.get_by_label("Spelling", exact=True), page.locator(".entry h2 .word")
    spelling.fill("a" * 1001)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    spelling.press("Escape")
    spelling.fill("mbwá")
    spelling.blur()
    expect(headword).to_have_text("mbwá")
    with Project(work) as project, project.transaction():
        for text in ("mb", "mbo"):
            spelling.fill(text)
            page.keyboard.press("Enter")
    expect(headword).to_have_text("mbo")


@pytest.mark.parametrize(("screen", "key"), [("lexicon", "a"), ("speaker", "ArrowLeft")])
def test_a_key_that_is_held_down_answers_once(work, serve, visit, screen, key):
    page = visit(serve(work), screen)
    expect(page.locator(".entry h2, .answers")).to_be_visible()
    page.keyboard.down(key)
    expect(page.locator(".list .accepted, .dots .done")).to_have_count(1)
    page.keyboard.down(key)
    page.keyboard.up(key)
    page.keyboard.press("Control+z")
    expect(page.locator("#notice")).to_have_text("Undone")
    assert overlay(work) is None


def test_a_correction_outlasts_a_server_that_is_killed_at_once(work, serve, visit):
    command = [sys.executable, "-m", "unwritten", "review", work, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = visit(server.stdout.readline().strip())
            with saving(page):
                press(page, "Accept")
        finally:
            server.kill()
    page.get_by_label("Spelling", exact=True).fill("mbwá")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Not saved")
    expect(page.get_by_label("Spelling", exact=True)).to_have_value("mbwá")
    expect(visit(serve(work)).locator(".tally")).to_contain_text("1 accepted")


def test_a_dictionary_is_exported_once_something_is_accepted(work, serve, visit):
    page = visit(serve(work), "tasks")
    page.get_by_label("Format").select_option("lift")
    press(page, "Export")
    expect(page.locator("#task")).to_contain_text("has no accepted entries")
    with Project(work) as project, correcting(project, "Ada", "status") as draft:
        draft.decide("w2", "status", "accepted")
    press(page, "Export")
    expect(page.locator("#task")).to_contain_text("Wrote 2 files")
    assert len(etree.parse(work / "exports/lift/lexicon.lift").findall("entry")) == 1


@pytest.fixture(scope="module")
def discovered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("discovered")
    corpus = write_table(folder / "corpus", copy_sentences(folder / "corpus", range(24)))
    return discover(corpus, folder / "work", features="mfcc", seed=3, units=20).work


def test_confirmed_hits_join_an_entry_and_sharpen_the_search(discovered, serve, visit):
    word = read_reference(BUNDLED_CORPUS / "reference" / "words.txt")["s001"][0]
    clip = Example("s001", word.start, word.end)
    before = search(discovered, clip=[clip]).hits
    page = visit(serve(discovered), f"utterances?id=s001&start={word.start}&end={word.end}")
    press(page, "Search")
    hits = page.locator(".examples li")
    hits.nth(2).get_by_label("Reject example").click()
    hits.nth(1).get_by_label("Confirm").click()
    expect(page.locator(".search h3")).to_contain_text("2 confirmed examples")
    press(page, "Search again")
    expect(page.locator(".examples .confirmed")).to_have_count(2)
    after = search(discovered, clip=[clip])
    assert (after.entry, [hit.score for hit in after.hits[:2]]) == ("n1", [1, 1])
    assert [hit.score for hit in after.hits[2:5]] != [hit.score for hit in before[3:6]]
    assert search(discovered, entry="n1", top=2).hits == after.hits[:2]
    dismissed = Span(*before[2][2:4])
    assert all(
        2 * dismissed.overlap(Span(*hit[2:4])) <= dismissed.duration
        for hit in after.hits
        if hit.utterance == before[2].utterance
    )
    page.locator(".search h3 a").click()
    for label, text in (("Spelling", word.label), ("Gloss (en)", "young woman")):
        page.get_by_label(label, exact=True).fill(text)
        with saving(page):
            page.keyboard.press("Enter")
    page.get_by_role("link", name="Search").click()
    for kind, text in (("text", word.label), ("translation", "Young woman")):
        page.get_by_label("Search by").select_option(kind)
        page.get_by_label("Word", exact=True).fill(text)
        with page.expect_response(re.compile("api/search")):
            page.keyboard.press("Enter")
        expect(page.locator(".examples .confirmed")).to_have_count(2)


def test_learning_again_keeps_corrections_made_before_and_meanwhile(discovered, serve, visit):
    with Project(discovered) as project:
        (old,) = (result for result in project.results() if result.tier == "words")
    page = visit(serve(discovered), "tasks")
    press(page, "Learn again")
    expect(page.locator("#task progress")).to_be_visible()
    page.get_by_role("link", name="Lexicon").click()
    page.locator(".list li").nth(1).click()
    expect(page.locator("html")).to_have_attribute("data-heard", re.compile(r"\d"))
    page.keyboard.press("y")
    with saving(page):
        page.keyboard.press("a")
    expect(page.locator("#task")).to_contain_text("Learned again", timeout=240_000)
    expect(page.locator(".tally")).to_contain_text("1 accepted")
    (entry,) = (e for e in overlay(discovered).lexicon.values() if e.status == "accepted")
    with Project(discovered) as project:
        results = {result.tier: result for result in project.results()}
    assert entry.confirmed and results["words"].id > old.id
    assert (results["words"].seed, results["units"].settings["units"]) == (3, 20)
