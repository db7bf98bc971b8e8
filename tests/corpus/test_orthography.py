import unicodedata
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unwritten.corpus.drafting import draft_orthography
from unwritten.corpus.inventory import TONE_ON_CONSONANT, take_inventory
from unwritten.corpus.orthography import (
    Orthography,
    find_words,
    normalise,
    split_graphemes,
    split_words,
)
from unwritten.errors import InputError
from unwritten.formats.profile import read_profile

IPA = Orthography()
BANTU = Orthography(multigraphs=("mb", "mbv", "ndz", "aa"), apostrophe="elision")
PROFILE = Path(__file__).parents[1] / "formats" / "samples" / "profile.tsv"
HIGH = "\u0301"

texts = st.text("mbvndzaAáÉeω\u0301\u0303\u0361 '’ʼ-.:ʰˈ˧˩21İ한\u00ad\n", max_size=24)


def letters(text, orthography):
    return " ".join(grapheme.letters for grapheme in split_graphemes(text, orthography))


def test_spellings_that_look_alike_match():
    assert normalise("Ba\u0301na\u00a0 k’a\u00ad", IPA) == normalise("bána kʼa", IPA) == "bána k'a"
    assert normalise("Ta", Orthography(case_sensitive=True)) == "Ta"


def test_graphemes_point_into_the_users_own_text():
    text = "«Mbva\u0301, l’ndzaá!»"
    assert [
        (text[g.start : g.end], g.letters, g.tone, g.form) for g in split_graphemes(text, BANTU)
    ] == [
        ("Mbv", "mbv", "", "mbv"),
        ("a\u0301", "a", HIGH, "á"),
        ("l", "l", "", "l"),
        ("ndz", "ndz", "", "ndz"),
        ("aá", "aa", HIGH, "aá"),
    ]


@pytest.mark.parametrize("tone", ["˧˩", "21", "²¹", "₂₁"])
def test_tone_letters_and_digits_are_never_a_phone(tone):
    found = [(g.letters, g.tone) for g in split_graphemes(f"an{tone}ma {tone}", IPA)]
    assert found == [("a", ""), ("n", tone), ("m", ""), ("a", ""), ("", tone)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ˈt͡ʃʰaːⁿdẽ́", "t͡ʃʰ aː ⁿd ẽ"),
        ("k’a'an", "k' a ' a n"),
        ("na:˦ said: no", "n a: s a i d n o"),
        ("šá v̩́", "š a v̩"),
        ("ʻaʻa", "ʻ a ʻ a"),
        ("한글", "한 글"),
    ],
)
def test_modifiers_stay_with_their_letter(text, expected):
    assert letters(text, IPA) == expected


def test_a_multigraph_does_not_cross_a_boundary():
    assert letters("m-b m b mb", BANTU) == "m b m b mb"


def test_apostrophes_are_letters_or_elision_marks():
    text = "l'apóa, wa’ -- b-ána=bo ' !"
    assert split_words(text, IPA) == ["l'apóa", "wa’", "b-ána=bo"]
    assert split_words(text, BANTU) == ["l'", "apóa", "wa’", "b-ána=bo"]
    assert letters("l'a kʼa", BANTU) == "l a kʼ a"


@settings(derandomize=True, deadline=None)
@given(texts, st.sampled_from([IPA, BANTU]))
def test_graphemes_are_in_order_and_miss_no_letter(text, orthography):
    covered = [n for g in split_graphemes(text, orthography) for n in range(g.start, g.end)]
    assert covered == sorted(set(covered))
    assert {n for n, character in enumerate(text) if character in "mbvndzaAáÉeω한"} <= set(covered)
    assert all(text[w.start : w.end] == w.text for w in find_words(text, orthography))


@settings(derandomize=True, deadline=None)
@given(texts, st.sampled_from([IPA, BANTU]))
def test_composed_and_decomposed_text_are_the_same(text, orthography):
    one, other = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert normalise(one, orthography) == normalise(other, orthography)
    assert letters(one, orthography) == letters(other, orthography)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(texts, max_size=6))
def test_any_draft_survives_being_saved_and_takes_an_inventory(lines):
    draft = draft_orthography(lines)
    assert msgspec.json.decode(msgspec.json.encode(draft), type=Orthography) == draft
    sounds = sum(bool(g.letters) for line in lines for g in split_graphemes(line, draft))
    assert sum(take_inventory(lines, draft).graphemes.values()) == sounds


def test_draft_finds_multigraphs_tone_and_elision():
    draft = draft_orthography(["Mbvá mbvi mbvu l' apsa", "stá sti stu m' ońa ńo ńi", "anda"])
    assert draft == Orthography(("mbv",), (), ("á",), ("n",), "elision")


def test_draft_finds_letters_that_look_like_something_else():
    draft = draft_orthography(["k'ě ša ši šu t'a", "ka7 a7a o7, a?a i?i u?u. ka?"])
    assert (draft.letters, draft.apostrophe) == (("7", "?", "š"), "letter")
    assert letters("ša7", draft) == "š a 7"


def test_inventory_counts_without_case_or_tone():
    inventory = take_inventory(["Mbá mba\u0301,", "ba˧˩"], BANTU)
    assert (inventory.tokens, inventory.types, inventory.suspects) == (3, 2, ())
    assert inventory.graphemes == {"a": 3, "mb": 2, "b": 1}
    assert inventory.tones == {"◌" + HIGH: 2, "˧˩": 1}


@pytest.mark.parametrize(
    ("word", "suspect", "reason"),
    [
        ("bḱa", "ḱ", TONE_ON_CONSONANT),
        ("bаka", "а", "looks like the commoner 'a'"),
        ("qa", "q", "rare"),
        ("ba\u200bka", "\u200b", "invisible"),
        ("b\ufffdka", "\ufffd", "left by a legacy font"),
        ("1990", "1990", "number"),
        ("\u0303ba", "\u0303", "accent with no letter"),
    ],
)
def test_inventory_names_a_suspect_and_its_place(word, suspect, reason):
    lines = ["báka"] * 400 + [f"baka {word}"]
    (found,) = take_inventory(lines, draft_orthography(lines)).suspects
    assert (found.text, found.word, found.index, found.count) == (suspect, word, 400, 1)
    assert found.reason.startswith(reason)


def test_profile_tells_letters_from_tones():
    profile = read_profile(PROFILE)
    found = [(g.letters, g.tone) for g in split_graphemes("Mbvá7é1 ńš'ka", profile)]
    assert found == [
        *[("mbv", ""), ("a", HIGH), ("7", ""), ("é", "1")],
        *[("n", HIGH), ("š", ""), ("k", ""), ("a", "")],
    ]
    assert dict(profile.ipa)["mb"] == "ᵐb"
    (unlisted,) = take_inventory(["saz"], profile).suspects
    assert (unlisted.text, unlisted.reason) == ("z", "not in the orthography profile")


def test_profile_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "profile.csv"
    rows = PROFILE.read_text("utf-8").replace("\t", ";").replace("Grapheme", '"grapheme"')
    path.write_text(f"Letters of the language;\n;\n{rows};\n", "utf-8-sig")
    assert read_profile(path) == read_profile(PROFILE)


def test_profile_without_its_heading_is_refused(tmp_path):
    path = tmp_path / "profile.tsv"
    path.write_text("a\ta\n")
    with pytest.raises(InputError, match="'Grapheme'"):
        read_profile(path)
