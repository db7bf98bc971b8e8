"""A run that is stopped loses nothing, and the next gives what it would have given."""

import random
import sys
from functools import partial

import mishaps
import pytest

from unwritten.cli import COMMANDS

LONG = ("discover", "align", "pronounce", "transcribe", "gloss", "breaks", "measure", "search")


@pytest.mark.parametrize("command", [c for c in (*LONG, "segment", "export") if c in COMMANDS])
def test_a_killed_command_resumes_with_the_same_result(study, undisturbed, command):
    expected, moments = undisturbed(command)
    chance, later = random.Random(command), sorted(moments.keys() - {"cache"})
    study.empty_cache()
    # The main job is killed in every way, and each of the others in one way besides.
    kinds = later if command == "discover" else chance.sample(later, 1)
    for kind in ["cache"] * (moments["cache"] > 1) + kinds:
        # A second try has a little less to do than the first.
        moment = kind, chance.randint(1, max(1, moments[kind] * 3 // 4))
        assert study.run(command, moment=moment).status not in (0, 1, 2), moment
        study.assert_corrected()
    whole = {path: path.stat().st_mtime_ns for path in study.work.glob("cache/*-speech*.npy")}
    assert study.finish(command) == expected
    assert whole == {path: path.stat().st_mtime_ns for path in whole}
    assert not study.partial_files()


def test_ctrl_c_does_not_wait_for_the_recording_in_hand(study):
    before = study.results()
    study.empty_cache()
    outcome = study.run("discover", moment=("cache", 5), mishap=mishaps.press_ctrl_c)
    assert outcome.status == 130
    assert outcome.errors == "Stopped. Run the same command again to go on.\n"
    assert study.results() == before


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
@pytest.mark.parametrize("place", ["cache", "project.sqlite"])
def test_a_full_disk_is_named_and_loses_nothing(study, undisturbed, place):
    before = study.results()
    if place == "cache":
        study.empty_cache()
    outcome = study.run("align", prepare=[partial(mishaps.limit_files_to, 10_000)])
    assert outcome.status == 2 and "Traceback" not in outcome.errors
    assert str(study.work) in outcome.errors and "room" in outcome.errors
    assert study.results() == before and not study.partial_files()
    assert study.finish("align") == undisturbed("align")[0]
