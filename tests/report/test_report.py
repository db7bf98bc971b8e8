import base64
import io
from dataclasses import replace

import av
import numpy as np
import pytest
from builders import build_project, write_corpus
from lxml import html
from PIL import Image

from unwritten import InputError, report
from unwritten.cli import main
from unwritten.corpus import Corpus, Entry, Gloss, Problem, Utterance
from unwritten.formats.report import page
from unwritten.formats.report.anonymity import Names
from unwritten.formats.spectrogram import spectrogram
from unwritten.project import Project

MARKUP = '"><script>alert(1)</script><img src="x">'


@pytest.fixture
def work(tmp_path):
    return build_project(write_corpus(tmp_path / "Village_corpus"), tmp_path / "work")


def parse(path):
    return html.fromstring(path.read_text("utf-8"))


def section(tree, name):
    return " ".join(tree.get_element_by_id(name).text_content().split())


def test_it_shows_the_lexicon_and_the_tiers(work):
    tree = parse(report(work))
    assert "This page contains voices" in tree.text_content()
    assert "rankings, not probabilities" in tree.text_content()
    first, second = tree.xpath("//table[@id='entries']/tbody/tr")
    assert first.xpath(".//bdi/text()") == ["chien", "=le", "dog"]
    assert "unknown" in second.text_content()
    assert "Unknown" in section(tree, "units") and "Boko Ndé" in section(tree, "units")
    picture = tree.find_class("utterance")[0]
    assert [word.text for word in picture.find_class("words")[0]] == ["w1", "w2", "w3"]
    assert [word.get("data-left") for word in picture.find_class("words")[0]][1] == "33.33"


def test_an_example_plays_its_own_stretch(work):
    clip = parse(report(work)).xpath("//table[@id='entries']//@data-clip")[0]
    with av.open(io.BytesIO(base64.b64decode(clip))) as container:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    # The recording's tone rises by 60 Hz a second from 200 Hz, and the word is at 0.5 to 0.9 s.
    assert np.abs(np.fft.rfft(samples, 16000)).argmax() == pytest.approx(242, abs=10)
    assert len(samples) / 16000 == pytest.approx(0.4, abs=0.05)


def test_the_spectrogram_has_low_tones_at_the_bottom():
    tone = np.sin(2 * np.pi * 1500 * np.arange(16000) / 16000).astype(np.float32)
    picture = np.array(Image.open(io.BytesIO(spectrogram(tone, "JPEG", 1100))))
    assert picture.mean(axis=1).argmin() / len(picture) == pytest.approx(0.75, abs=0.02)


def test_users_text_stays_text_and_nothing_is_fetched(work):
    with Project(work) as project:
        corpus = project.corpus()
        project.set_fact("corpus", replace(corpus, problems=(Problem(MARKUP, MARKUP),)))
        project.save_lexicon([Entry("w1", MARKUP, 2, 0, 0.5, (), (Gloss(MARKUP, MARKUP, 1),))])
    tree = parse(report(work))
    assert len(tree.xpath("//script")) == 1
    assert MARKUP in section(tree, "problems") and MARKUP in section(tree, "lexicon")
    assert all(link.startswith(("data:", "#")) for _, _, link, _ in tree.iterlinks())


def test_the_copy_to_share_has_no_voices_and_no_names(work, tmp_path):
    with Project(work) as project:
        corpus = project.corpus()
        problems = (Problem("Chidi.eaf", "tier tx@Dayo is empty", "utterance Ebele_1"),)
        project.set_fact("corpus", replace(corpus, problems=problems))
        settings = {"encoder": "/home/femi/model", "channels": {"Gozie": 1}, "units": 25}
        made = {"method": "m", "settings": settings, "seed": 0}
        project.save_tier("glosses", project.tier("glosses"), recordings=corpus.recordings, **made)
        project.save_lexicon([replace(project.lexicon()[0], glosses=(Gloss("fr", "boko", 1),))])
    secrets = ["amara", "boko", "ndé", "village_corpus", "chidi", "dayo", "ebele", "femi", "gozie"]
    assert all(secret in parse(report(work)).text_content().lower() for secret in secrets)
    copy = tmp_path / "copy.html"
    with pytest.raises(SystemExit, match="0"):
        main(["report", str(work), "--no-audio", "--anonymous", "-o", str(copy)])
    text = copy.read_text("utf-8").lower()
    assert not [word for word in [*secrets, ">s1<", "market", "base64,"] if word in text]
    assert not parse(copy).xpath("//@data-clip")
    assert "speaker 1" in text and "contains no audio" in text and "units&nbsp;25" in text


def test_anonymous_examples_name_no_utterance(work):
    titles = parse(report(work, anonymous=True)).xpath("//td/button/@title")
    assert set(titles) == {"Speaker 1", "Speaker 2"}


@pytest.mark.parametrize(
    ("speaker", "text", "shown"),
    [
        ("A", "Yes, a dog.", "Yes, a dog."),
        ("सीता देवी", "सीता आई", "[hidden] आई"),
        ("Ɛ́dɔ Mba", "ɛ́dɔ came", "[hidden] came"),
    ],
)
def test_only_names_are_hidden_in_any_script(tmp_path, speaker, text, shown):
    corpus = Corpus(tmp_path, (), (Utterance("u", None, speaker=speaker),))
    assert Names(corpus, anonymous=True).text(text) == shown


def test_stale_results_are_announced(work):
    assert "Out of date" not in report(work).read_text("utf-8")
    with Project(work) as project:
        project.mark_all_stale()
    assert "Out of date: speech, units, words, glosses" in report(work).read_text("utf-8")


def test_it_does_without_the_recordings_and_without_a_lexicon(work, tmp_path):
    (tmp_path / "Village_corpus").rename(tmp_path / "moved")
    with Project(work) as project:
        project.save_lexicon([])
    text = parse(report(work)).text_content()
    assert "contains no audio" in text and "No word recurs yet" in text


def test_a_large_lexicon_is_cut_short_and_says_so(work):
    with Project(work) as project:
        project.save_lexicon(Entry(f"w{n}", "u1", 2, 0, 0.5) for n in range(2500))
    tree = parse(report(work, audio=False))
    assert len(tree.xpath("//table[@id='entries']/tbody/tr")) == page.LISTED_ENTRIES
    assert "2,000 surest of 2,500" in section(tree, "lexicon")


def test_other_files_are_not_overwritten(work, tmp_path):
    notes = tmp_path / "notes.html"
    notes.write_text("mine")
    with pytest.raises(InputError, match="--force"):
        report(work, output=notes)
    assert notes.read_text() == "mine"
    with pytest.raises(InputError, match=r"ends in \.html"):
        report(work, output=work / "project.sqlite", force=True)
    assert "Lexicon" in report(work, output=notes, force=True).read_text("utf-8")
