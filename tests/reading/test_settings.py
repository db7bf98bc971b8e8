"""corpus.toml: guesses are written, edits are followed and kept."""

import re

import pytest
from field_folder import FRENCH, LANGUAGE, Tier, eaf, ids, lines, said, wav, write

from unwritten.corpus import Span
from unwritten.errors import InputError
from unwritten.jobs.corpus_setup import open_corpus


@pytest.fixture
def folder(tmp_path):
    wav(tmp_path / "corpus/x.wav", channels=2)
    eaf(
        tmp_path / "corpus/x.eaf",
        Tier("tx", lines(*LANGUAGE), speaker="Ana"),
        Tier("ft", FRENCH, parent="tx"),
        Tier('odd "one"\n', ["ob ul", "ik ma"], parent="tx"),
    )
    return tmp_path / "corpus"


def opened(folder, settings=None, **options):
    work = folder.parent / "work"
    if settings is not None:
        write(work / "corpus.toml", settings)
    return open_corpus(folder, work, **options)


def test_the_draft_changes_nothing_and_edits_are_kept(folder):
    before = sorted(folder.iterdir())
    first = opened(folder)
    path = folder.parent / "work/corpus.toml"
    draft = path.read_text("utf-8")
    assert opened(folder) == first
    assert path.read_text("utf-8") == draft
    assert sorted(folder.iterdir()) == before

    edited = re.sub(
        r'role = "auto" .*PLEASE CHECK.*\nlanguage = "auto"',
        'role = "translation"  # Mine\nlanguage = "ln"',
        draft,
    )
    eaf(folder / "y.eaf", Tier("words", lines("a")))
    corpus = opened(folder, edited)
    assert corpus.utterances[0].translations == {"fr": FRENCH[0], "ln": "ob ul"}
    assert "odd" not in said(corpus)
    assert path.read_text("utf-8").startswith(edited)
    assert '[tiers."words"]' in path.read_text("utf-8")


def test_a_guess_is_not_forced_on_a_later_file(folder):
    eaf(folder / "a.eaf", Tier("phrase", lines(*LANGUAGE)))
    opened(folder)
    eaf(folder / "b.eaf", Tier("phrase", lines(*FRENCH)))
    assert {u.transcription for u in opened(folder).utterances} == {None, *LANGUAGE}


def test_excluded_spans_take_their_text_with_them(folder):
    corpus = opened(folder, '[recordings."X.WAV"]\nexclude = [[0.5, 2.5], ["0:03.5", "0:05"]]')
    assert corpus.recordings[0].excluded == (Span(0.5, 2.5), Span(3.5, 5))
    assert [(u.start, u.transcription, u.translations) for u in corpus.utterances] == [
        (3, None, {})
    ]


@pytest.mark.parametrize("name", ["sacred/song.wav", "sacred", "sacred/", "*/song.*"])
def test_whole_recordings_are_excluded_by_name_folder_or_pattern(folder, name):
    song = wav(folder / "sacred/song.wav")
    corpus = opened(folder, f'[recordings."{name}"]\nexclude = true')
    assert (ids(corpus), corpus.withheld) == (["x.wav"], (song,))


def test_an_exclusion_holds_by_absolute_path_and_a_misspelt_tier_is_reported(folder):
    settings = f"[recordings.'{folder / 'x.wav'}']\nexclude = true\n[tiers.secrt]\nrole = 'private'"
    corpus = opened(folder, settings)
    assert corpus.withheld == (folder / "x.wav",)
    assert '[tiers."secrt"]: no file has a tier' in said(corpus)


def test_a_tier_of_exclusions_holds_even_when_its_file_breaks(folder):
    marks = Tier("exclude", [(1, 2, "")])
    path = eaf(folder / "x.eaf", marks, media=[("x.wav", 500)])
    (recording,) = opened(folder).recordings
    assert (recording.excluded, recording.sources[0].private_tiers) == (
        (Span(1.5, 2.5),),
        ("exclude",),
    )
    write(path, "<ANNOTATION_DOCUMENT>")
    assert opened(folder).withheld == (folder / "x.wav",)


def test_a_tables_column_excludes_rows(tmp_path):
    rows = "audio,start,end,Exclude\na.wav,1,2,no\na.wav,3,4,x\nb.wav,,,yes\n"
    corpus = opened(write(tmp_path / "t.csv", rows))
    assert [(r.id, r.excluded) for r in corpus.recordings] == [("a.wav", (Span(3, 4),))]
    assert [u.start for u in corpus.utterances] == [1]


def test_a_private_tier_hides_the_tiers_under_it(folder):
    corpus = opened(folder, '[files."x.eaf"]\ntiers.tx.role = "private"')
    assert corpus.recordings[0].sources[0].private_tiers[:2] == ("tx", "ft")
    assert not any(u.transcription or u.translations for u in corpus.utterances)


@pytest.mark.parametrize("typed", ["récit", "re\u0301cit"])
@pytest.mark.parametrize("stored", ["récit", "re\u0301cit"])
def test_one_files_tier_is_private_however_its_accents_are_encoded(folder, typed, stored):
    eaf(folder / "x.eaf", Tier(stored, lines(*LANGUAGE)))
    corpus = opened(folder, f'[files."x.eaf"]\ntiers."{typed}".role = "private"')
    assert corpus.recordings[0].sources[0].private_tiers == (stored,)


def test_channels_are_chosen_or_given_to_speakers(folder):
    assert opened(folder, channel=2).recordings[0].channel == 2
    corpus = opened(folder, '[recordings."x.wav"]\nchannel_speakers = ["Ben", "Ana"]')
    assert [(r.id, r.channel) for r in corpus.recordings] == [("x.wav#1", 1), ("x.wav#2", 2)]
    assert [(u.recording, u.speaker, u.end) for u in corpus.utterances] == [
        ("x.wav#1", "Ben", None),
        ("x.wav#2", "Ana", 2),
        ("x.wav#2", "Ana", 4),
    ]


def test_pairing_speakers_and_language_are_corrected(folder):
    wav(folder / "other.wav")
    settings = 'language = "mdw"\n[files."x.eaf"]\nmedia = "other.wav"\noffset = 1\n'
    corpus = opened(folder, settings + '[speakers]\nAna = "Ana Li"')
    first = corpus.utterances[0]
    assert (corpus.language, first.recording, first.start) == ("mdw", "other.wav", 2)
    assert first.speaker == "Ana Li"


def test_an_orthography_profile_with_changes_laid_over_it(folder):
    write(folder.parent / "work/letters.tsv", "Grapheme\tIPA\nng\tŋ\na\ta\n")
    spelling = opened(folder, '[orthography]\nprofile = "letters.tsv"\napostrophe = "elision"')
    assert (spelling.orthography.multigraphs, spelling.orthography.apostrophe) == (
        ("ng",),
        "elision",
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[tiers.tx]\nrole = translation", "line 2.*quotes"),
        ('[tiers.tx]\nrole = "translaton"', r'\[tiers."tx"\].*translaton.*Roles are'),
        ('[recordings."x.wav"]\nexcluded = true', "unknown field `excluded`.*exclude, role"),
        ('[recordings."x.wav"]\nexclude = [[5, 2]]', "not a start and a later end"),
        ('[recordings."x.wav"]\nexclude = [1, 2]', r"exclude = \[\[12.5, 20\]"),
        ('[recordings."xx.wav"]\nexclude = true', "no recording has that name"),
        ('[recordings."x.eaf"]\nexclude = true', "no recording has that name"),
        ('language = "Mboshi"', "Expected a language code"),
        ("[recordings.x.wav]\nexclude = true", "goes in quotes"),
        ('[files."x.eaf"]\nmedia = "gone.wav"', "there is no gone.wav"),
        ('[orthography]\nmultigraph = ["mb"]', "no key 'multigraph'"),
        ('[orthography]\nmultigraphs = "mb"', "Write lists as"),
    ],
)
def test_a_bad_edit_is_explained_and_left_as_it_is(folder, settings, message):
    with pytest.raises(InputError, match=f"corpus.toml: .*{message}"):
        opened(folder, settings)
    assert (folder.parent / "work/corpus.toml").read_text("utf-8") == settings


def test_the_corpus_is_never_the_project(folder):
    with pytest.raises(InputError, match="only read"):
        open_corpus(folder, folder)
