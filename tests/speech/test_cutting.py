from pathlib import Path

from unwritten.corpus import Recording, Span, Utterance
from unwritten.speech.cutting import cut_utterances

WHOLE = Utterance("story", "story.wav", speaker="A")


def cut(given, speech, taken=(), duration=100.0, **settings):
    recording = Recording("story.wav", Path("story.wav"), duration=duration, **settings)
    return cut_utterances(recording, given, [Span(*pair) for pair in speech], set(taken))


def times(utterances):
    return [(u.start, u.end) for u in utterances]


def test_a_long_recording_is_cut_at_long_pauses_under_new_ids():
    pieces = cut([WHOLE], [(1, 3), (3.2, 5), (7, 9), (99, 100)], taken=["story_0002"])
    assert times(pieces) == [(0.9, 5.1), (6.9, 9.1), (98.9, 100)]
    assert [u.id for u in pieces] == ["story_0001", "story_0003", "story_0004"]
    assert {u.speaker for u in pieces} == {"A"}


def test_speech_with_only_short_pauses_is_cut_at_the_longest():
    pieces = cut([WHOLE], [(0, 12), (12.1, 25), (25.4, 37), (37.1, 50)])
    assert times(pieces) == [(0, 25.1), (25.3, 50.1)]


def test_a_short_or_translated_recording_stays_one_utterance():
    assert times(cut([WHOLE], [(1, 2), (5, 6)], duration=8.0)) == [(0, 8)]
    translated = Utterance("story", "story.wav", translations={"en": "a story"})
    assert times(cut([translated], [(1, 2), (50, 60)])) == [(0, 100)]


def test_the_users_utterances_are_kept_within_the_sound():
    given = [Utterance("a", "story.wav", 90, 100.004), Utterance("b", "story.wav", 101, 102)]
    assert times(cut(given, [(1, 2), (90, 99)])) == [(90, 100)]


def test_gaps_are_filled_but_not_with_scraps_or_excluded_speech():
    given, speech = [Utterance("a", "story.wav", 1, 2)], [(0.9, 2.2), (5, 6), (8, 9)]
    pieces = cut(given, speech, fill_gaps=True, excluded=(Span(7, 10),))
    assert times(pieces) == [(1, 2), (4.9, 6.1)]
