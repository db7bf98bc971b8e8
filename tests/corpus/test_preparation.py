import wave
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import unwritten
from unwritten.cli import main
from unwritten.corpus import Utterance
from unwritten.corpus.orthography import Orthography
from unwritten.corpus.preparation import choose_dev, clean_transcription, tokenise_translation
from unwritten.formats.read_corpus import read_corpus


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    with wave.open(str(folder / "talk.wav"), "wb") as audio:
        audio.setparams((1, 2, 8000, 0, "NONE", ""))
        audio.writeframes(bytes(2 * 8000 * 20))
    rows = ["id\taudio\tstart\tend\tspeaker\ttranscription\ttranslation_fr"]
    for n in range(20):
        word = "bḱa" if n == 7 else "ka" * (n + 1)
        cells = (
            f"u{n}",
            "talk.wav",
            n,
            n + 0.5,
            "AB"[n % 2],
            f"Wa\u0301 l' {word}.",
            f"L'eau, {n}",
        )
        rows.append("\t".join(map(str, cells)))
    (folder / "utterances.tsv").write_text("\n".join(rows), "utf-8")
    return folder


def test_cleaning_removes_elision_marks_but_not_letters():
    assert (
        clean_transcription("Wa\u0301  l’apóa!", Orthography(apostrophe="elision")) == "wá l apóa"
    )
    assert clean_transcription("K’a, b-ána", Orthography()) == "k'a b-ána"


def test_translations_are_tokenised_by_their_language():
    assert tokenise_translation("L’eau, dit-il.", "fr", escape=True) == "l&apos; eau , dit-il ."
    assert tokenise_translation("It's here.", "en-GB") == "it 's here ."


def test_split_takes_the_share_from_each_speaker():
    speakers = ["A"] * 200 + ["B"] * 50 + [None] * 10
    utterances = [Utterance(str(n), None, speaker=s) for n, s in enumerate(speakers)]
    dev = choose_dev(utterances, Orthography(), share=0.1, seed=0)
    assert Counter(speakers[int(id_)] for id_ in dev) == {"A": 20, "B": 5, None: 1}
    assert dev == choose_dev(utterances[::-1], Orthography(), share=0.1, seed=0)
    assert dev != choose_dev(utterances, Orthography(), share=0.1, seed=1)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from("AB"), *[st.integers(0, 30)] * 2), max_size=40))
def test_split_shares_no_sentence_however_it_was_typed(rows):
    utterances = [
        Utterance(
            str(n),
            None,
            speaker=speaker,
            transcription=f"Bá na{said}." if n % 2 else f"ba\u0301na{said}",
            translations={"fr": f"Eau {meant} !" if n % 3 else f"eau {meant}"},
        )
        for n, (speaker, said, meant) in enumerate(rows)
    ]
    dev = choose_dev(utterances, Orthography(), share=0.3, seed=0)
    for column in (1, 2):
        held_out = {row[column] for n, row in enumerate(rows) if str(n) in dev}
        assert held_out.isdisjoint(row[column] for n, row in enumerate(rows) if str(n) not in dev)


def test_prepared_tables_read_back_as_corpora(corpus, tmp_path):
    prepared = unwritten.prepare(corpus, tmp_path / "out")
    assert sorted(utterance.speaker for utterance in prepared.dev) == ["A", "B"]
    first = next(u for u in prepared.train + prepared.dev if u.id == "u0")
    assert (first.transcription, first.translations) == ("wá l ka", {"fr": "l' eau , 0"})
    for name, part in (("train", prepared.train), ("dev", prepared.dev)):
        back = read_corpus(tmp_path / "out" / f"{name}.tsv")
        assert [recording.path for recording in back.recordings] == [corpus / "talk.wav"]
        assert [
            (u.id, u.start, u.end, u.speaker, u.transcription, u.translations)
            for u in back.utterances
        ] == [(u.id, u.start, u.end, u.speaker, u.transcription, u.translations) for u in part]
        lines = (tmp_path / "out" / "text" / f"{name}.fr.txt").read_text("utf-8").splitlines()
        assert lines == [utterance.translations["fr"] for utterance in part]


def test_the_orthography_in_corpus_toml_is_followed(corpus, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "corpus.toml").write_text('[orthography]\napostrophe = "letter"\n')
    prepared = unwritten.prepare(corpus, tmp_path / "out", work=tmp_path / "work")
    assert all(utterance.transcription.startswith("wá l' ") for utterance in prepared.train)


@pytest.mark.parametrize("job", [unwritten.prepare, unwritten.segment])
def test_a_mistyped_project_is_refused_since_its_exclusions_would_be_lost(corpus, tmp_path, job):
    with pytest.raises(unwritten.InputError, match="is no project folder"):
        job(corpus, tmp_path / "out", work=tmp_path / "wrok")


def test_the_command_reports_tone_on_a_consonant(corpus, tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["prepare", str(corpus), "-o", str(tmp_path / "out")])
    output = capsys.readouterr()
    assert "dev: 2 utterances" in output.out
    assert "utterance u7: tone mark on a consonant: 'ḱ'" in output.err


def test_nothing_is_overwritten_unasked_and_the_corpus_is_only_read(corpus, tmp_path):
    first = unwritten.prepare(corpus, tmp_path / "out")
    with pytest.raises(unwritten.InputError, match="--force"):
        unwritten.prepare(corpus, tmp_path / "out")
    assert unwritten.prepare(corpus, tmp_path / "out", force=True) == first
    with pytest.raises(unwritten.InputError, match="only read"):
        unwritten.prepare(corpus, corpus / "out")
    with pytest.raises(unwritten.InputError, match="--dev-share"):
        unwritten.prepare(corpus, tmp_path / "other", dev_share=10)
