import csv
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sounds import demo_rows

from unwritten import InputError, segment
from unwritten.cli import main
from unwritten.corpus.lines import Letters
from unwritten.corpus.orthography import Orthography
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.scoring.text import score_text
from unwritten.words.segmenters import Attention, Dpseg

TRUTH = [row["transcription"] for row in demo_rows()]
UNSPACED = [line.replace(" ", "") for line in TRUTH]
ENGLISH = [row["translation_en"] for row in demo_rows()]
SAMPLES = Path(__file__).parent.parent / "formats" / "samples"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, lines, ending="\n"):
    Path(name).write_bytes("".join(line + ending for line in lines).encode())
    return name


def table(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def invented(count):
    """Sentences, and translations that give the same words in another order."""
    chance = random.Random(0)
    words = ["".join(chance.choices("ptkmslaiu", k=chance.randint(3, 5))) for _ in range(25)]
    sentences = [chance.sample(range(25), 4) for _ in range(count)]
    return (
        [" ".join(words[n] for n in sentence) for sentence in sentences],
        [" ".join(f"w{n}" for n in reversed(sentence)) for sentence in sentences],
        {word: f"w{n}" for n, word in enumerate(words)},
    )


@pytest.mark.parametrize("method", ["collocations", Dpseg(sweeps=200), Dpseg(sweeps=200, ngram=1)])
def test_words_are_found_and_glossed(method):
    truth, translations, meanings = invented(400)
    files = write("in.txt", truth), write("in.fr", translations)
    done = segment(files[0], "out.txt", method=method, translations=files[1:])
    assert score_text(done.lines, truth).token.f > 80
    assert Path("out.txt").read_text().splitlines() == done.lines
    for row in table("out.lexicon.tsv")[:10]:
        assert (row["language"], row["gloss"]) == ("fr", meanings[row["word"]])
        assert all(row["word"] in truth[int(n) - 1] for n in row["sentences"].split("; "))


def test_attention_aligns_each_language_and_joins_them():
    truth, translations, meanings = invented(500)
    translations[0] = ""
    files = [write(name, translations) for name in ("in.fr", "in.de")]
    method = Attention(runs=1, epochs=20, combine="confidence")
    done = segment(write("in.txt", truth), method=method, translations=files)
    assert done.alternatives.keys() == {"fr", "de", "vote", "confidence"}
    assert done.alternatives["confidence"] == done.lines and " " in done.lines[0]
    assert all(score_text(lines, truth).boundary.f > 85 for lines in done.alternatives.values())
    common = [entry for entry in done.lexicon if entry.links > 20]
    assert sum(meanings.get(entry.word) == entry.translation for entry in common[:20]) >= 16
    assert "1 of 500" in done.problems[0].message
    with pytest.raises(InputError, match="--translations"):
        segment("in.txt", method="attention")


def test_spaces_line_endings_and_jobs_change_nothing():
    plain = segment(write("a.txt", UNSPACED), jobs=1).lines
    assert segment(write("b.txt", TRUTH, "\r\n"), jobs=2).lines == plain
    assert segment(BUNDLED_CORPUS / "utterances.tsv", translation="none").lines == plain


def test_the_users_characters_and_empty_lines_stay():
    odd = ["", 'Vidumu,"FI"(ka)!', "  ", "e\u0301mbva-ndi˧˩", "...", "=1+1", ""]
    lines = segment(write("in.txt", odd + UNSPACED), "out.txt").lines
    assert [line.replace(" ", "") for line in lines] == [line.strip() for line in odd + UNSPACED]
    assert ', "FI" (ka)!' in lines[1] and "a-nd" in lines[3] and " ˧" not in lines[3]
    assert Path("out.txt").read_text("utf-8").count("\n") == len(odd + UNSPACED)
    assert not any(
        cell.startswith("=") for row in table("out.lexicon.tsv") for cell in row.values()
    )


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ab m'\u0301\u200bˈ˧2-,(\"ß\t"), st.sampled_from(["letter", "elision"]))
def test_a_line_cut_everywhere_still_has_all_its_characters(text, apostrophe):
    line = Letters(Orthography(("mb",), apostrophe=apostrophe)).line(text)
    words = line.words(range(len(line.symbols)))
    assert "".join(words) == "".join(text.split()) and all(words)


def test_no_grapheme_of_the_profile_is_cut():
    write("profile.tsv", ["Grapheme", "ak", "um", "id"])
    lines = segment(write("in.txt", UNSPACED), profile="profile.tsv").lines
    assert not any(cut in line for line in lines for cut in ("a k", "u m", "i d"))


def test_symbols_are_joined_into_words_and_can_be_taught():
    def named(word, between):
        return between.join(f"u{ord(letter) - 96}" for letter in word)

    write("in.txt", [named(line, " ") for line in UNSPACED])
    truth = [" ".join(named(word, "_") for word in line.split()) for line in TRUTH]
    write("some.txt", truth[:30])
    main_ok(["in.txt", "-o", "out.txt", "--symbols", "--joiner", "_", "--learn-from", "some.txt"])
    lines = Path("out.txt").read_text().splitlines()
    assert lines[:30] == truth[:30]
    assert score_text(*([line.replace("_", "") for line in s] for s in (lines, truth))).token.f > 80


def main_ok(arguments):
    with pytest.raises(SystemExit, match="0"):
        main(["segment", *arguments])


def test_a_word_list_helps_in_any_form():
    words = sorted({word for line in TRUTH[:40] for word in line.split()})
    entries = "".join(
        f'<entry><lexical-unit><form lang="x"><text>{word}</text></form></lexical-unit></entry>'
        for word in [*words, "-ka"]
    )
    forms = [
        write("list.txt", words),
        write("list.csv", ["My words", "Gloss;Word", *(f"thing;{word}" for word in words), ";"]),
        write("list.lift", [f"<lift>{entries}</lift>"]),
    ]
    first, *others = (segment(write("in.txt", UNSPACED[:60]), learn_from=f).lines for f in forms)
    assert others == [first, first]
    alone = score_text(segment("in.txt").lines, TRUTH[:60]).token.f
    assert score_text(first, TRUTH[:60]).token.f > max(80, alone + 5)
    with pytest.raises(InputError, match="line 1 has a tab"):
        segment("in.txt", learn_from=write("pairs.txt", ["fi\tthing"]))


def test_a_model_trained_on_spaced_text_segments_new_text():
    done = segment(write("old.txt", TRUTH[:250]), keep_spaces=True, save_model="model")
    assert done.lines == TRUTH[:250]
    lines = segment(write("new.txt", [*UNSPACED[250:], "ʘ"]), model="model").lines
    assert score_text(lines, [*TRUTH[250:], "ʘ"]).token.f > 95
    with pytest.raises(InputError, match="not a model"):
        segment("new.txt", model="old.txt")
    with pytest.raises(InputError, match="without --symbols"):
        segment("new.txt", model="model", symbols=True)


def test_links_count_words_by_spaces():
    text, french = ["Mai - tabu", "mai", "tabu"] * 3, ["Marie, l'eau", "Marie", "l'eau"] * 3
    done = segment(write("a.txt", text), keep_spaces=True, translations=[write("a.fr", french)])
    assert {(0, 0), (2, 1)} <= set(done.links["fr"][0])


def test_annotations_with_no_audio_serve():
    done = segment(SAMPLES / "story.eaf", keep_spaces=True)
    assert any(done.lines) and any(entry.translation for entry in done.lexicon)


def test_translations_must_go_line_for_line():
    write("in.txt", UNSPACED)
    with pytest.raises(InputError, match=r"319 lines.* 320"):
        segment("in.txt", translations=[write("en.txt", ENGLISH[1:])])
    done = segment("in.txt", keep_spaces=True, translations=[write("en.txt", [*ENGLISH, "", ""])])
    assert len(done.links["en"]) == 320


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["in.txt", "-o", "in.txt", "--force"], "never overwritten"),
        (["in.txt", "-o", "empty.txt"], "--force"),
        (["empty.txt", "-o", "out.txt"], "no letters"),
        (["in.txt", "-o", "out.txt", "--alpha0", "5"], "--alpha0"),
        (["in.txt", "-o", "out.txt", "--method", "dpseg", "--word-end", "1"], "--word-end"),
        (["in.txt", "-o", "out.txt", "--method", "dpseg", "--learn-from", "in.txt"], "default"),
        (["in.txt", "-o", "out.txt", "--learn-from", "empty.txt"], "no words"),
    ],
)
def test_bad_use_is_status_2_and_writes_nothing(arguments, cause, capsys):
    write("in.txt", UNSPACED), write("empty.txt", ["", "..."])
    with pytest.raises(SystemExit, match="2"):
        main(["segment", *arguments])
    assert cause in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["empty.txt", "in.txt"]


def test_scores_say_whether_edges_count():
    scores = score_text(["a bc d", ""], ["a b c d", ""])
    assert (scores.inner_boundary.f, round(scores.boundary.f)) == (80, 89)
    assert scores.token.hits == scores.type.hits == 2
