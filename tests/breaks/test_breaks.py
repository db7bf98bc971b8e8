import csv
import json

import numpy as np
import parselmouth
import pytest
from builders import SHARED
from parselmouth.praat import call
from sounds import copy_sentences, sentence, write_sound, write_table

from unwritten import InputError, breaks, export, inspect, score
from unwritten.cli import main
from unwritten.formats.reference import read_reference
from unwritten.formats.textgrid import read_textgrid
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.project import Project
from unwritten.speech.audio import RATE

WORDS = BUNDLED_CORPUS / "reference" / "words.txt"


def tier(work):
    with Project(work) as project:
        return project.tier("breaks")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    return write_table(folder, copy_sentences(folder, range(40)))


def label(folder, numbers, kind):
    """ToBI marks after the demo's words: 4 after the last, and 3- after each short one."""
    words = read_reference(WORDS)
    folder.mkdir(exist_ok=True)
    for name in (f"s{number + 1:03}" for number in numbers):
        marks = [(w.end, "3-" if len(w.label) == 2 else "1") for w in words[name][:-1]]
        marks.append((words[name][-1].end, "4"))
        if kind == "brk":
            lines = "".join(f"{time:.4f} 121 {mark}\n" for time, mark in marks)
            (folder / f"{name}.brk").write_text(f"signal {name}\n#\n{lines}")
        else:
            grid = parselmouth.TextGrid(
                0, marks[-1][0] + 1, ["tones", "Breaks"], ["tones", "Breaks"]
            )
            for time, mark in marks:
                call(grid, "Insert point", 2, time, mark)
            grid.save(str(folder / f"{name}.TextGrid"))
    return folder


def test_breaks_need_no_labels_and_export_as_points(corpus, tmp_path):
    done = breaks(corpus, work := tmp_path / "work", features="mfcc")
    found = tier(work)
    assert sum(done.counts.values()) == sum(map(len, found.values()))
    assert {p.label for points in found.values() for p in points} <= {"1", "2", "3"}
    assert all(p.start == p.end and 0 <= p.confidence <= 1 for v in found.values() for p in v)
    assert sum(points[-1].label == "3" for points in found.values()) > 30
    assert score(work, WORDS).breaks.scored == 40
    export(work, "textgrid", tmp_path / "out")
    grid = read_textgrid(next((tmp_path / "out").rglob("s001*.TextGrid")))
    (marks,) = [tier for tier in grid.tiers if tier.points]
    assert [a.start for a in marks.annotations] == [point.start for point in found["s001"]]


@pytest.mark.skipif(not (SHARED / "data" / "timit").exists(), reason="needs the shared corpora")
def test_english_speakers_that_the_model_never_heard_beat_the_blind_baseline(tmp_path):
    timit = SHARED / "data" / "timit"
    breaks(timit / "corpus", tmp_path, features="mfcc")
    card = score(tmp_path, timit / "reference" / "words.txt").breaks
    assert card.result.inner.f > card.baseline.inner.f + 5


def test_one_short_clip_will_do(tmp_path):
    clip = write_sound(tmp_path / "clip.wav", sentence(0))
    assert list(breaks(clip, tmp_path / "work", method="blstm", classes=2).counts) == ["break"]


@pytest.mark.parametrize(
    ("kind", "options"), [("brk", {}), ("textgrid", {"method": "blstm", "width": 32})]
)
def test_labels_teach_levels_that_hold_on_other_utterances(corpus, tmp_path, capsys, kind, options):
    labels, work = label(tmp_path / "labels", range(30), kind), tmp_path / "work"
    assert breaks(corpus, work, learn_from=labels, features="mfcc", **options).labels == "tobi"
    with pytest.raises(SystemExit):
        main(
            [
                "score",
                str(work),
                "--breaks",
                str(label(tmp_path / "all", range(40), kind)),
                "--json",
            ]
        )
    scores = json.loads(capsys.readouterr().out)["breaks"]
    assert scores["utterances"] == {"scored": 10, "left_out": 30}
    for measure in ("binary", "2"):
        assert scores["result"][measure]["f"] > scores["baseline"][measure]["f"]
    breaks(corpus, tmp_path / "other", model=work)
    assert tier(tmp_path / "other") == tier(work)


def test_labels_may_come_with_audio_of_their_own(corpus, tmp_path):
    copy_sentences(tmp_path / "school", range(100, 108))
    label(tmp_path / "school" / "audio", range(100, 108), "brk")
    breaks(corpus, tmp_path / "work", learn_from=tmp_path / "school", features="mfcc")
    assert sorted(tier(tmp_path / "work")) == [f"s{n:03}" for n in range(1, 41)]


def test_a_long_recording_is_cut_at_level_3_into_a_corpus(tmp_path):
    # The pauses are too short to part utterances.
    sentences = [sentence(number)[RATE // 10 : -RATE // 10] for number in range(0, 24, 4)]
    story = write_sound(tmp_path / "story" / "story.wav", np.concatenate(sentences))
    done = breaks(story, tmp_path / "work", method="blstm", cut=True)
    with done.phrases.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    joins = np.cumsum([len(one) for one in sentences]) / RATE
    assert len(rows) == done.counts["3"] > 1
    assert all(np.abs(joins - float(row["end"])).min() < 0.25 for row in rows)
    assert inspect(done.phrases).utterances == len(rows)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": 4}, "Give 2 or 3"),
        ({"width": 1024}, "--method blstm and --learn-from"),
        ({"classes": 2, "cut": True}, "--cut needs levels"),
        ({"learn_from": "nowhere"}, "no such file"),
    ],
)
def test_bad_options_are_refused_before_any_work(corpus, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        breaks(corpus, tmp_path / "work", **options)
    assert not (tmp_path / "work" / "cache").exists()


def test_too_few_labels_or_labels_for_other_audio_are_refused(corpus, tmp_path):
    for numbers, message in (([0], "takes 20 at the least"), ([200], "names no recording")):
        labels = label(tmp_path / str(numbers[0]), numbers, "brk")
        with pytest.raises(InputError, match=message):
            breaks(corpus, tmp_path / "work", method="blstm", learn_from=labels)
