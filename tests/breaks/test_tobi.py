import pytest

from unwritten import InputError
from unwritten.corpus import Span
from unwritten.formats.tobi import level_of, likely_system, read_xwaves
from unwritten.scoring.breaks import best_blind_breaks, score_breaks

HEADER = "signal story\ntype 0\ncolor 121\nfont -misc-*-bold\nseparator ;\nnfields 1\n#\n"


@pytest.mark.parametrize(
    ("system", "marks", "levels"),
    [
        ("tobi", "0 1 1p 2 2p 3 3- 3p 4 4- 4? 6", "011222223333"),
        ("jtobi", "0 1 1+ 2 2+ 2+p 2m 2- 3 3-", "0112222233"),
    ],
)
def test_marks_map_as_in_the_paper(system, marks, levels):
    assert "".join(level_of(mark, system) for mark in marks.split()) == levels
    assert likely_system(marks.split()) == system


@pytest.mark.parametrize("mark", ["X", "H*", "", "12", "1.5", "7"])
def test_what_is_no_index_has_no_level(mark):
    assert level_of(mark, "tobi") is None


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "    0.350000  121 1\n    1.250000  121 3-\n",
        (HEADER + "\n0.35\t-1\t1\n\n1.25\t-1\t3- \n").replace("\n", "\r\n"),
        "0.35 1\n1,25 3-",
    ],
)
def test_xwaves_files_as_they_are_saved(tmp_path, text):
    (path := tmp_path / "story.brk").write_bytes(text.encode())
    assert read_xwaves(path) == [Span(0.35, 0.35, "1"), Span(1.25, 1.25, "3-")]


def test_a_bad_xwaves_line_is_named(tmp_path):
    (path := tmp_path / "story.brk").write_text(HEADER + "0.35 121 1\nsoon 121 4\n")
    with pytest.raises(InputError, match=r"story.brk: line 9"):
        read_xwaves(path)


def points(*pairs):
    return {"a": [Span(time, time, level) for time, level in pairs]}


def test_breaks_match_one_to_one_within_80_ms():
    # reference      1     2        3
    # found         1 1      1        3      the second has no partner, and the last is too late
    reference = points((1.0, "1"), (2.0, "2"), (3.0, "3"))
    scores = score_breaks(points((0.95, "1"), (1.05, "1"), (2.08, "1"), (3.09, "3")), reference)
    assert (scores.binary.hits, scores.binary.found, scores.binary.reference) == (2, 4, 3)
    assert (scores.inner.hits, scores.inner.found, scores.inner.reference) == (2, 3, 2)
    assert [counts.hits for counts in scores.levels.values()] == [1, 0, 0]


def test_the_blind_baseline_takes_the_pace_that_suits_the_reference():
    reference = points(*((step * 0.33, "1") for step in range(1, 30)), (9.9, "3"))
    blind = best_blind_breaks({"a": [Span(0, 9.9)]}, reference)
    assert blind.binary.f == blind.levels["3"].f == 100
