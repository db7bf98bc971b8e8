import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score

from unwritten.corpus import Span
from unwritten.scoring.baselines import blind_units, blind_words
from unwritten.scoring.counts import Counts, match_times
from unwritten.scoring.units import score_units
from unwritten.scoring.words import score_words

WORDS = {"a": [Span(1.0, 1.4, "mba"), Span(1.4, 2.0, "nga"), Span(2.0, 2.4, "mba")]}


def test_without_phones_words_match_by_time():
    # reference |  mba  |    nga    |  mba  |
    # found     |  w1    |  w2 | w3 |  w1 |
    found = [Span(1, 1.43, "w1"), Span(1.43, 1.7, "w2"), Span(1.7, 2, "w3"), Span(2, 2.33, "w1")]
    scores = score_words({"a": found}, WORDS)
    assert scores.matched_by == "time"
    assert scores.boundary == Counts(3, 5, 4)
    assert scores.inner_boundary == Counts(2, 3, 2)
    assert scores.token == Counts(1, 4, 3)
    assert scores.type == Counts(1, 3, 2)
    assert scores.coverage == pytest.approx(95)
    assert scores.ned is None
    assert score_words({"a": found}, WORDS, tolerance=0.02).inner_boundary.hits == 1


@pytest.mark.parametrize("phones", [None, {"a": WORDS["a"], "b": WORDS["a"]}])
def test_the_reference_decides_which_utterances_count(phones):
    scores = score_words({**WORDS, "other": WORDS["a"]}, {**WORDS, "b": WORDS["a"]}, phones)
    assert (scores.token.precision, scores.token.recall) == (100, 50)
    assert scores.coverage == pytest.approx(50)


def test_finding_nothing_scores_nothing():
    scores = score_words({}, WORDS, WORDS)
    assert (scores.boundary.f, scores.token.precision, scores.ned) == (0, 0, None)
    assert score_units({}, WORDS).nmi == 0


times = st.lists(st.integers(0, 40), unique=True, min_size=1, max_size=12).map(sorted)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(times, times)
def test_matching_finds_the_most_pairs(found, reference):
    near = [[abs(one - other) <= 3 for other in reference] for one in found]
    best = sum(near[i][j] for i, j in zip(*linear_sum_assignment(near, True), strict=True))
    seconds = [[time / 100 for time in own] for own in (found, reference)]
    assert match_times(*seconds, 0.03).hits == best


def test_units_need_not_share_the_phones_names():
    units = {"a": [span._replace(label=f"u{span.label}") for span in WORDS["a"]]}
    scores = score_units(units, WORDS)
    assert (scores.nmi, scores.boundary) == (pytest.approx(100), Counts(4, 4, 4))


def test_a_repeated_unit_is_no_boundary_and_silence_is_a_label():
    # phones  | p | t |silence|    Units tell speech from silence (1 bit), and phones
    # units   | u | u |silence|    hold 1.5 bits: NMI = 2 · 1 / 2.5.
    phones = {"a": [Span(60, 60.5, "p"), Span(60.5, 61, "t")]}
    units = {"a": [Span(60, 60.5, "u"), Span(60.5, 61, "u")]}
    scores = score_units(units, phones, {"a": Span(60, 62)})
    assert (scores.nmi, scores.boundary) == (pytest.approx(80), Counts(1, 1, 2))


def test_blind_cuts_fill_the_speech_and_leave_no_slivers():
    speech = {"a": [Span(1.0, 1.95), Span(3.0, 3.1)]}
    words = blind_words(speech)["a"]
    assert [word[:2] for word in words] == [(1, 1.3), (1.3, 1.6), (1.6, 1.95), (3, 3.1)]
    assert len({word.label for word in words}) == 4
    assert [unit.label for unit in blind_units(speech, 2)["a"][:3]] == ["u0", "u1", "u0"]


@settings(derandomize=True)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("wxyz")), min_size=1))
def test_nmi_is_scikit_learns(frames):
    sides = list(zip(*frames, strict=True))
    units, phones = (
        {"u": [Span(n / 100, (n + 1) / 100, label) for n, label in enumerate(side)]}
        for side in sides
    )
    ours = score_units(units, phones, {"u": Span(0, len(frames) / 100)}).nmi
    assert ours == pytest.approx(100 * normalized_mutual_info_score(*sides), abs=1e-6)
