import pytest

from unwritten.alignment.script import Pronouncer
from unwritten.corpus.orthography import Orthography
from unwritten.corpus.rules import Phone, parse_rule
from unwritten.errors import InputError
from unwritten.formats.dictionary import read_dictionary

SPELLING = Orthography(multigraphs=("mb",))


def spoken(text, *rules):
    parsed = [parse_rule(f"r{n}", rule, {"N": ["m", "n"]}) for n, rule in enumerate(rules)]
    return [
        [" ".join(phone.sound for phone in variant.phones) for variant in word.variants]
        for word in Pronouncer(SPELLING, rules=parsed).script(text)
    ]


@pytest.mark.parametrize(
    ("text", "rules", "expected"),
    [
        ("mbá otéma ka", ["V -> 0 / _ # V"], [["mb a", "mb"], ["o t e m a"], ["k a"]]),
        ("ba mo ka", ["m o → Ø / # _ #"], [["b a"], ["m o", ""], ["k a"]]),
        ("anka", ["N > ŋ / _ {k, g}"], [["a n k a", "a ŋ k a"]]),
        ("ai", ["0 -> j / V _ V"], [["a i", "a j i"]]),
        ("baa", ["b -> 0 / # _", "a -> 0 / _ #"], [["b a a", "a a", "b a", "a"]]),
        ("ka xxx o", ["V -> 0 / _ # V"], [["k a"], [], ["o"]]),
    ],
)
def test_each_rule_may_apply_or_not(text, rules, expected):
    assert spoken(text, *rules) == expected


@pytest.mark.parametrize("rule", ["a", "a -> b / c", "a -> V", "a # -> 0", "0 -> a", "{a -> b"])
def test_a_rule_that_cannot_be_read_is_refused(rule):
    with pytest.raises(ValueError):
        parse_rule("r", rule, {})


def test_tones_are_never_phones_and_signs_have_no_sounds():
    script = Pronouncer(SPELLING).script("ma˧˩ ni21 [laughs a lot] 1984 XXX, mbá ???")
    assert [w.text for w in script] == [
        "ma˧˩",
        "ni21",
        "[laughs a lot]",
        "1984",
        "XXX",
        "mbá",
        "???",
    ]
    assert [word.variants[0].phones for word in script if word.variants] == [
        (Phone("m"), Phone("a", "˧˩")),
        (Phone("n"), Phone("i", "21")),
        (Phone("mb"), Phone("a", "\u0301")),
    ]


def test_a_profile_gives_the_sounds():
    (word,) = Pronouncer(Orthography(ipa=(("x", "k s"), ("h", "")))).script("hax")
    assert [phone.sound for phone in word.variants[0].phones] == ["a", "k", "s"]


@pytest.mark.parametrize(
    "text",
    [
        "mana\tm a˧ n a\nmana\tm a ˧ n\n",
        ";;; a comment\nMANA  m a˧ n a\nMANA(2)  m a˧ n  # short\n",
        "mana\t0.99\t0.1\t1.0\t1.0\tm a˧ n a\r\n\r\nmana\t1\tm a˧ n\r\n",
        'My words\nWord;Pronunciation\n"mana";"m a˧ n a"\n;\nmana;m a˧ n\n',
        "Gloss,IPA,Word\nchild,m a˧ n a,mana\n,m a˧ n,mana\n",
    ],
)
def test_dictionaries_as_people_save_them(tmp_path, text):
    (tmp_path / "words.dict").write_bytes(text.encode("utf-8-sig"))
    plain = (Phone("m"), Phone("a", "˧"), Phone("n"), Phone("a"))
    assert read_dictionary(tmp_path / "words.dict", SPELLING) == {"mana": [plain, plain[:3]]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no words"),
        ("a\ta\nmana\n", "line 2"),
        ("mana\tmana", "spaces"),
        ("mana\tm a n a\tchild", "other"),
        ("m a n a,mana", "other"),
    ],
)
def test_a_bad_dictionary_names_its_fault(tmp_path, text, cause):
    (tmp_path / "words.dict").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_dictionary(tmp_path / "words.dict", SPELLING)
