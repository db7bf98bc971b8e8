"""Tier roles, pairing with media, and what recorders leave behind."""

import json

import pytest
from field_folder import FRENCH, LANGUAGE, Tier, eaf, ids, lines, said, wav, write

from unwritten.corpus import Rendition, Source, Span, Utterance
from unwritten.formats.read_corpus import read_corpus, read_in_detail

TX = Tier("tx", lines(*LANGUAGE))
SUBTITLES = "1\n00:00:01,000 --> 00:00:02,000\n{}\n"


def roles(path):
    return [tier.role for tier in read_in_detail(path).findings.tiers]


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("A_Transcription-txt-mdw", "transcription"),
        ("tx@FT", "transcription"),
        ("A_phrase-gls-en", "translation"),
        ("Traducción libre", "translation"),
        ("Français", "translation"),
        ("A_word-gls-en", "gloss"),
        ("Translation notes", "note"),
        ("NotesUnpub", "private"),
        ("Do not use", "exclude"),
        ("unwritten-transcription@Ana", "machine"),
        ("FT", "unknown"),
    ],
)
def test_roles_from_names(tmp_path, name, role):
    assert roles(eaf(tmp_path / "x.eaf", Tier(name, lines("aba")))) == [role]


def test_a_translation_beside_its_transcription_under_references(tmp_path):
    wav(tmp_path / "x.wav")
    eaf(
        tmp_path / "x.eaf",
        Tier("ref@A", lines("1", "2")),
        Tier("ft@A", [FRENCH[0], "<p:>"], parent="ref@A"),
        Tier("tx@A", [LANGUAGE[0], "<p:>"], parent="ref@A"),
    )
    corpus = read_corpus(tmp_path)
    assert corpus.utterances == (
        Utterance("x_0001000", "x.wav", 1, 2, "A", LANGUAGE[0], {"fr": FRENCH[0]}),
    )
    assert corpus.recordings[0].fill_gaps


@pytest.mark.parametrize("names", [("one", "two"), ("text", "phrase"), ("Utterance 1", "speech")])
@pytest.mark.parametrize("french_first", [True, False])
def test_a_translation_is_never_taken_for_the_language(tmp_path, names, french_first):
    texts = (FRENCH, LANGUAGE) if french_first else (LANGUAGE, FRENCH)
    tiers = (Tier(name, lines(*text)) for name, text in zip(names, texts, strict=True))
    corpus = read_corpus(eaf(tmp_path / "x.eaf", *tiers))
    assert [u.translations for u in corpus.utterances] == [{"fr": text} for text in FRENCH]
    assert {u.transcription for u in corpus.utterances} <= {None, *LANGUAGE}
    assert "corpus.toml: [tiers." in said(corpus)


def test_a_short_translation_takes_the_language_of_its_namesakes(tmp_path):
    eaf(tmp_path / "long.eaf", Tier("ft@A", lines(*FRENCH)))
    eaf(tmp_path / "short.eaf", Tier("ft@B", lines("oui")))
    assert [[*u.translations] for u in read_corpus(tmp_path).utterances] == [["fr"]] * 3


def test_a_true_ambiguity_gives_times_but_no_text(tmp_path):
    wav(tmp_path / "x.wav")
    eaf(tmp_path / "x.eaf", Tier("text 1", lines(*LANGUAGE)), Tier("text 2", lines("ob ul", "ik")))
    corpus = read_corpus(tmp_path)
    assert [(u.start, u.transcription) for u in corpus.utterances] == [(1, None), (3, None)]
    assert "either it or 'text 2' is the transcription" in said(corpus)


def test_machine_tiers_give_no_utterance(tmp_path):
    wav(tmp_path / "x.wav"), eaf(tmp_path / "x.eaf", Tier("unwritten-words", lines("w1", "w2")))
    assert read_corpus(tmp_path).utterances == (Utterance("x", "x.wav"),)


def test_units_that_come_back_from_flex_are_not_the_users_words(tmp_path):
    phrase = '<item type="txt" lang="qaa-x-units">u1 u2</item><item type="gls" lang="fr">oui</item>'
    for tag in ("phrase", "phrases", "paragraph", "paragraphs", "interlinear-text", "document"):
        phrase = f"<{tag}>{phrase}</{tag}>"
    write(tmp_path / "x.flextext", phrase)
    entry = '<entry><lexical-unit><form lang="{}"><text>{}</text></form></lexical-unit></entry>'
    entries = entry.format("qaa-x-units", "u1") + entry.format("mdw", "-wó")
    write(tmp_path / "x.lift", f"<lift>{entries}</lift>")
    corpus = read_corpus(tmp_path)
    assert [(u.transcription, u.translations) for u in corpus.utterances] == [(None, {"fr": "oui"})]
    assert [word.form for word in corpus.known_words] == ["-wó"]


def test_overlaps_and_speakers_that_look_alike(tmp_path):
    # Ana Li   |-1-|   |-2-|
    # ana li             |--3--|
    wav(tmp_path / "x.wav")
    first = Tier("tx@1", lines(*LANGUAGE), speaker="Ana Li")
    eaf(tmp_path / "x.eaf", first, Tier("tx@2", [(3.5, 5, "ee")], speaker="ana  li"))
    corpus = read_corpus(tmp_path)
    assert [u.overlapped for u in corpus.utterances] == [False, True, True]
    assert "'Ana Li' and 'ana  li' differ only in case or spacing" in said(corpus)


def test_several_files_for_one_recording_give_each_utterance_once(tmp_path):
    wav(tmp_path / "x.wav"), eaf(tmp_path / "x.eaf", TX), eaf(tmp_path / "x-final.eaf", TX)
    write(tmp_path / "x.fr.srt", SUBTITLES.format("oui"))
    write(tmp_path / "list.csv", "file,speaker\nx.wav,Ana\n")
    assert [
        (u.speaker, u.transcription, u.translations) for u in read_corpus(tmp_path).utterances
    ] == [
        ("Ana", LANGUAGE[0], {"fr": "oui"}),
        ("Ana", LANGUAGE[1], {}),
    ]


def test_subtitles_in_no_known_language_are_not_guessed(tmp_path):
    assert roles(write(tmp_path / "x.srt", SUBTITLES.format(" ".join(LANGUAGE * 5)))) == ["unknown"]


@pytest.mark.parametrize(
    ("file", "link", "medium"),
    [
        ("x.eaf", "file:///C:/Users/me/my%20story.wav", "my story.wav"),
        ("x.eaf", "file:///Volumes/trip/e\u0301te\u0301.wav", "media/été.WAV"),
        ("elan/x.eaf", "D:\\trip\\audio\\y.wav", "audio/y.wav"),
        ("x.eaf", "file://server/share/y.wav", "y.mp4"),
        ("x.eaf", "file:///gone/old-name.wav", "x.wav"),
        ("S1-ELAN.eaf", "file:///gone/old-name.wav", "S1-Tr1.WAV"),
    ],
)
def test_a_medium_is_found_nearby_and_keeps_its_offset(tmp_path, file, link, medium):
    wav(tmp_path / medium)
    path = eaf(tmp_path / file, TX, media=[(link, 1500)])
    for corpus in (read_corpus(tmp_path), read_corpus(path)):
        (recording,) = corpus.recordings
        assert (recording.path, recording.sources) == (
            tmp_path / medium,
            (Source(path, "eaf", 1.5),),
        )
        assert [(u.start, u.end) for u in corpus.utterances] == [(2.5, 3.5), (4.5, 5.5)]


def test_sound_wins_over_video_each_with_its_own_offset(tmp_path):
    wav(tmp_path / "camera.mp4"), wav(tmp_path / "mic.wav")
    eaf(tmp_path / "c" / "x.eaf", TX, media=[("camera.mp4", 9000), ("mic.wav", 1000)])
    write(tmp_path / "w/corpus.toml", '[recordings."camera.mp4"]\nexclude = [[13, 14]]')
    corpus = read_corpus(tmp_path, tmp_path / "w")
    assert (ids(corpus), corpus.utterances[0].start) == (["mic.wav"], 2)
    assert corpus.recordings[0].excluded == (Span(5, 6),)
    assert corpus.withheld == (tmp_path / "camera.mp4",)


def test_another_sessions_medium_is_never_taken(tmp_path):
    for name in ("a/audio", "b/audio", "story-1"):
        eaf(tmp_path / f"{name}.eaf", TX, media=[f"file:///C:/{name.split('/')[-1]}.wav"])
    wav(tmp_path / "a/audio.wav"), wav(tmp_path / "story-2.wav")
    pairings = read_in_detail(tmp_path).findings.pairings
    assert {p.file: p.medium for p in pairings} == {
        "a/audio.eaf": "a/audio.wav",
        "b/audio.eaf": None,
        "story-1.eaf": None,
    }


def test_namesakes_are_told_apart_by_folder_or_reported(tmp_path):
    wav(tmp_path / "2019/y.wav"), wav(tmp_path / "2020/y.wav")
    eaf(tmp_path / "sure.eaf", TX, media=["file:///C:/2020/y.wav"])
    eaf(tmp_path / "unsure.eaf", TX, media=["file:///C:/y.wav"])
    reading = read_in_detail(tmp_path)
    assert [p.medium for p in reading.findings.pairings] == ["2020/y.wav", None]
    assert "could be any of 2019/y.wav, 2020/y.wav" in said(reading.corpus)


def test_copies_count_once_but_other_lengths_are_other_recordings(tmp_path):
    for name, seconds in {"x.wav": 2, "x.mp3": 2, "x.mov": 3, "y.wav": 2, "y.flac": 4}.items():
        wav(tmp_path / name, seconds)
    assert [u.id for u in read_corpus(tmp_path).utterances] == ["x", "y.flac", "y.wav"]


def test_one_damaged_file_does_not_stop_a_folder(tmp_path):
    wav(tmp_path / "x.wav"), wav(tmp_path / "y.wav"), eaf(tmp_path / "y.eaf", TX)
    write(tmp_path / "x.eaf", "<ANNOTATION_DOCUMENT>\n<TIER>")
    corpus = read_corpus(tmp_path)
    assert len(corpus.utterances) == 3
    assert [(p.file, p.place) for p in corpus.problems] == [("x.eaf", "line 2")]


def test_a_saymore_project(tmp_path):
    session = tmp_path / "Sessions" / "S"
    parts = "S_Source.wav_Annotations"
    kept = ["S_Source.wav", f"{parts}/1_to_2_Careful.wav"]
    withheld = [
        "S_Source.wav.oralAnnotations.wav",
        f"{parts}/1_to_2_Translation.wav",
        f"{parts}/3_to_4,0_Careful.wav",
        "../../People/Ana/Ana_Consent.wav",
    ]
    for name in kept + withheld:
        wav(session / name)
    eaf(
        session / "S_Source.wav.annotations.eaf",
        Tier("Transcription", lines(LANGUAGE[0], "%ignore%")),
        Tier("Phrase Free Translation", FRENCH[:1], parent="Transcription"),
        media=["renamed.wav"],
    )
    write(session / "S.session", "<Session><participants>Ana</participants></Session>")
    code = "<VernacularISO3CodeAndName>etr: Edolo</VernacularISO3CodeAndName>"
    write(tmp_path / "P.sprj", f"<Project>{code}</Project>")
    corpus = read_corpus(tmp_path)
    assert [(r.path, r.role) for r in corpus.recordings] == [
        (session / kept[0], "speech"),
        (session / kept[1], "respeaking"),
    ]
    assert set(corpus.withheld) == {(session / name).resolve() for name in withheld}
    assert [(u.speaker, u.translations) for u in corpus.utterances] == [
        ("Ana", {"fr": FRENCH[0]}),
        (None, {"fr": FRENCH[0]}),
    ]
    assert corpus.language == "etr"
    source, medium = (f"Sessions/S/{name}" for name in (kept[0], withheld[1]))
    assert Rendition("oral-translation", medium, None, source, Span(1, 2)) in corpus.renditions


def test_a_lig_aikuma_folder(tmp_path):
    languages = {"1_lin": "lin", "2_lin_rspk": "lin", "3_fra_trsl": "fra", "4_fra_rspk": "fra"}
    for stem, language in languages.items():
        wav(tmp_path / f"{stem}.wav")
        source = "" if stem == "1_lin" else "1_lin"
        record = {"recording_lang": language, "speaker_name": f"S{stem[0]}", "suffix": source}
        record |= {"sampleRate": 8000, "androidID": "053c", "location": [4.321, 15.3]}
        write(tmp_path / f"{stem}-metadata.json", json.dumps(record))
        if source:
            write(tmp_path / f"{stem}.map", "0,8000:0,16000\r\n8000,16000:16000,40000\r\n")
    write(tmp_path / "w/corpus.toml", '[recordings."1_lin.wav"]\nexclude = [[0.2, 0.4]]')
    corpus = read_corpus(tmp_path, tmp_path / "w")
    assert [(u.recording, u.start, u.end, u.speaker) for u in corpus.utterances] == [
        ("1_lin.wav", 0, None, "S1"),
        ("2_lin_rspk.wav", 2, 5, "S2"),
    ]
    assert [path.name for path in corpus.withheld] == ["3_fra_trsl.wav", "4_fra_rspk.wav"]
    link = Rendition("oral-translation", "3_fra_trsl.wav", Span(2, 5), "1_lin.wav", Span(1, 2))
    assert link in corpus.renditions
    assert corpus.language == "ln"
    assert "053c" not in repr(corpus).replace(str(tmp_path), "")
    assert "4.321" not in repr(corpus)
