import json
from pathlib import Path

import pytest

from unwritten import InputError, score
from unwritten.cli import main
from unwritten.corpus import Corpus, Recording, Source, Span, Utterance
from unwritten.project import Project
from unwritten.scoring.counts import Counts

# long story.wav   0  1  2  3  4  5  6  7  8  9
# utterances          |_0001|     |_0002|  |_0003
# words found         |w1|w2|     |w1|w2|
STORY = [(1, 2, "mba"), (2, 3, "nga"), (5, 6, "mba"), (6, 7, "nga")]


@pytest.fixture
def work(tmp_path):
    sources = (Source(tmp_path / "paired.eaf", "eaf", offset=1.0),)
    recordings = (
        Recording("day/long story.wav", tmp_path / "day/long story.wav", sources=sources),
        Recording("a/x.wav", tmp_path / "a/x.wav"),
        Recording("b/x.wav", tmp_path / "b/x.wav"),
    )
    utterances = tuple(
        Utterance(f"story_000{number}", recordings[0].id, start, end)
        for number, (start, end) in enumerate([(1, 3), (5, 7), (8, 9)], 1)
    )
    words = {
        u.id: [Span(u.start, u.start + 1, "w1"), Span(u.start + 1, u.end, "w2")]
        for u in utterances[:2]
    }
    speech = {u.id: [Span(u.start, u.end, "speech")] for u in utterances[:2]}
    with Project(tmp_path / "work", create=True) as project:
        project.save_corpus(Corpus(tmp_path, recordings, utterances))
        for name, tier in {"speech": speech, "units": words, "words": words}.items():
            project.save_tier(name, tier, recordings=recordings, method="m", settings={}, seed=0)
    return tmp_path / "work"


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def times(work, key, spans=STORY, name="ref.txt"):
    return write(work.parent / name, "".join(f"{key} {a} {b} {word}\n" for a, b, word in spans))


def eaf(path, *, tier="words", medium="long%20story.wav", origin=0, shift=0):
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{(n - shift) * 1000}"/>' for n in range(1, 9)
    )
    annotations = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{a}" TIME_SLOT_REF1="t{a}" '
        f'TIME_SLOT_REF2="t{b}"><ANNOTATION_VALUE>{word}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
        for a, b, word in STORY
    )
    return write(
        path,
        f'<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/old/{medium}" '
        f'TIME_ORIGIN="{origin}"/></HEADER><TIME_ORDER>{slots}</TIME_ORDER>'
        f'<TIER TIER_ID="{tier}">{annotations}</TIER></ANNOTATION_DOCUMENT>',
    )


def textgrid(path):
    intervals = "".join(f'{a}\n{b}\n"{word}"\n' for a, b, word in [(0, 1, "sil"), *STORY])
    tiers = "".join(f'"IntervalTier"\n"{n}"\n0\n9\n5\n{intervals}' for n in ("words", "phones"))
    head = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n9\n<exists>\n2\n'
    return write(path, head + tiers)


@pytest.mark.parametrize("key", ["day/long story.wav", "day/long story", "long_story"])
def test_a_reference_for_a_whole_recording_is_scored_by_utterance(work, key):
    reference = times(work, key)
    card = score(work, reference, reference)
    assert card.result.words.token == Counts(4, 4, 4)
    assert card.result.words.inner_boundary == Counts(2, 2, 2)
    assert card.result.units.nmi == pytest.approx(100)
    assert (card.scored, card.missed, card.not_in_reference) == (2, 0, 1)


def test_words_where_nothing_was_found_are_misses(work):
    reference = times(work, "long story", [*STORY, (3.5, 4, "gap"), (8, 9, "unheard")])
    card = score(work, reference, reference)
    assert card.result.words.token == Counts(4, 4, 6)
    assert (card.scored, card.missed) == (4, 2)


def test_a_word_across_a_cut_keeps_its_phones(work):
    words = times(work, "long story", [(1, 2, "mba"), (2, 3.5, "ngala")])
    phones = times(work, "long story", [(1, 2, "m"), (2, 3, "n"), (3, 3.5, "l")], "phones.txt")
    assert score(work, words, phones).result.words.token == Counts(1, 2, 2)


def test_only_what_the_reference_covers_is_scored(work):
    card = score(work, write(work.parent / "r.txt", "story_0002 5 6 a\nstory_0002 6 7 b\nz 0 1 a"))
    assert card.result.words.token == Counts(2, 2, 2)
    assert card.baseline.words.token.found == 7
    assert (card.not_in_reference, card.not_in_project) == (2, ("z",))
    assert "'z'" in card.problems[0].message


def test_elan_offsets_apply(work):
    linked = eaf(work.parent / "notes.eaf", origin=1000, shift=1)
    paired = eaf(work.parent / "paired.eaf", medium="lost.wav", shift=1)
    for reference in (linked, paired):
        assert score(work, reference).result.words.token == Counts(4, 4, 4)


def test_tiers_are_chosen_by_name_and_never_guessed(work):
    reference = eaf(work.parent / "notes.eaf", tier="mots@A")
    with pytest.raises(InputError, match=r"notes\.eaf: .*--words-tier \('mots@A'\)"):
        score(work, reference)
    assert score(work, reference, words_tier="mots@*").result.words.token.f == 100


def test_a_folder_of_praat_files_with_a_broken_one(work):
    folder = textgrid(work.parent / "checked" / "long story.TextGrid").parent
    write(folder / "broken.TextGrid", "nothing")
    card = score(work, folder, folder)
    assert (card.result.words.matched_by, card.result.words.token.f) == ("phones", 100)
    assert "broken.TextGrid" in str(card.problems[0])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("nobody 0 1 a", "none of its names .*story_0001"),
        ("x 0 1 a", "may be a/x.wav or b/x.wav"),
        ("story_0002 0 1 a", "seconds from the start of the recording"),
        ("story_0002 5000 6000 a", "seconds from the start of the recording"),
    ],
)
def test_a_reference_that_does_not_fit_is_refused(work, line, message):
    with pytest.raises(InputError, match=message):
        score(work, write(work.parent / "r.txt", line))


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as exit_:
        main(["score", *map(str, arguments)])
    return exit_.value.code, capsys.readouterr()


def test_the_command_labels_its_figures_and_shows_the_baseline(work, capsys):
    reference = times(work, "long story")
    status, printed = run(capsys, work, "--words", reference)
    assert status == 0
    assert "time tolerance, within 30 ms" in printed.out and "Blind baseline" in printed.out
    _, printed = run(capsys, work, "--words", reference, "--phones", reference, "--json")
    data = json.loads(printed.out)
    assert data["matched_by"] == "phones"
    assert data["result"]["token"] == {"precision": 100, "recall": 100, "f": 100}
    assert data["baseline"]["token"]["f"] < 50
    status, printed = run(capsys, work, "--words", work / "absent.txt")
    assert status == 2 and "absent.txt" in printed.err


def test_unknown_names_are_listed_where_only_breaks_are_scored(work):
    with Project(work) as project:
        corpus = project.corpus()
    with Project(other := work.with_name("other"), create=True) as project:
        project.save_corpus(corpus)
        points = {"story_0001": [Span(2, 2, "1")]}
        made = {"recordings": corpus.recordings, "method": "m", "settings": {}, "seed": 0}
        project.save_tier("breaks", points, **made)
    card = score(other, write(work.parent / "ref.txt", "story_0001 1 2 mba\nlost 1 2 nga\n"))
    assert card.breaks.result.binary == Counts(1, 1, 1)
    assert card.not_in_project == ("lost",) and "'lost'" in str(card.problems[0])
