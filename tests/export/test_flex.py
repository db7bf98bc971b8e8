"""LIFT and flextext, as FLEx needs them, and the names that they are written with."""

from dataclasses import replace
from uuid import UUID

import pytest
from builders import build_project, export_contents, save, write_corpus
from lxml import etree

from unwritten import export
from unwritten.corpus import Corpus, Entry, Gloss, KnownWord, Recording, Span, Utterance
from unwritten.corpus.rules import Phone
from unwritten.formats.writing import cldf, flextext, lift
from unwritten.formats.writing.names import units_tag, valid_tag
from unwritten.formats.writing.pseudonyms import Pseudonyms
from unwritten.formats.writing.share import for_sharing
from unwritten.project import Project

GUID = "0a18bb95-0eb2-422e-bf7e-c1fd90274670"
DOG = Gloss("fr", "chien", 0.5)


def test_guids_last_through_a_rerun_that_changes_form_and_gloss(tmp_path):
    corpus = write_corpus(tmp_path / "corpus")

    def guids(work, name):
        export(work, "lift", tmp_path / name, guesses=True)
        export(work, "flextext", tmp_path / name)
        lexicon = etree.parse(tmp_path / name / "lexicon.lift")
        texts = etree.parse(tmp_path / name / "texts.flextext")
        found = lexicon.xpath("entry/@guid | entry/sense/@id") + texts.xpath("//@guid")
        assert len(set(found)) == len(found)
        return set(map(UUID, found))

    first = guids(work := build_project(corpus, tmp_path / "work"), "first")
    with Project(build_project(corpus, work)) as project:
        one, two = project.lexicon()
        changed = replace(one, form="u9", confidence=0.1, glosses=(Gloss("fr", "chat", 0.9),))
        project.save_lexicon([changed, two])
    assert guids(work, "second") == first
    assert guids(build_project(corpus, tmp_path / "other"), "third").isdisjoint(first)


def test_lift_has_a_marked_guess_with_its_clip(tmp_path):
    export(
        build_project(write_corpus(tmp_path / "corpus"), tmp_path / "work"),
        "lift",
        tmp_path,
        guesses=True,
    )
    entry = etree.parse(tmp_path / "lexicon.lift").find("entry")
    assert entry.xpath("lexical-unit/form[@lang='qaa-x-units']/text/text()") == ["u1-u2"]
    glosses = {gloss.get("lang"): gloss.findtext("text") for gloss in entry.iter("gloss")}
    assert glosses == {"fr": "chien", "en": "dog"}
    assert entry.xpath("sense/trait[@name='status']/@value") == ["Tentative"]
    assert (tmp_path / "audio" / entry.find("pronunciation/media").get("href")).is_file()


def lift_entries(tmp_path, entry, *known):
    corpus = Corpus(tmp_path, (), (), known_words=known)
    (data,) = lift.render(export_contents(corpus, tmp_path, lexicon=(entry,))).files.values()
    return etree.fromstring(data).findall("entry")


@pytest.mark.parametrize("form", ["mbwá", "m b w a\u0301", "mvwa"])
def test_a_known_word_keeps_its_guid_and_gains_only_what_is_new(tmp_path, form):
    known = KnownWord("Mbwá", GUID, ("mvwa",), glosses=(Gloss("fr", "loup", 1),), language="mdw")
    entry = Entry("w1", form, 3, 1, 0.5, glosses=(DOG,))
    (element,) = lift_entries(tmp_path, entry, known)
    assert element.get("guid") == GUID
    assert element.xpath("lexical-unit/form[@lang='mdw']/text/text()") == ["Mbwá"]
    assert element.xpath("sense/gloss/text/text()") == ["chien"]
    assert element.find("note") is None
    homograph = replace(known, guid=str(UUID(int=5)), glosses=(DOG,))
    assert lift_entries(tmp_path, entry, known, homograph) == []


def test_an_affix_is_not_the_word_that_sounds_like_it(tmp_path):
    affix = KnownWord("ka", GUID, morph_type="suffix")
    (element,) = lift_entries(tmp_path, Entry("w1", "k a", 3, 1, 0.5), affix)
    assert element.get("guid") != GUID


def test_an_entry_that_came_back_from_flex_is_left_as_the_user_made_it(tmp_path):
    entry = Entry("w1", "u1 u2", 3, 1, 0.5, glosses=(DOG,))
    (element,) = lift_entries(tmp_path, entry)
    respelled = KnownWord("mbwá", element.get("guid").upper(), glosses=(Gloss("fr", "loup", 1),))
    assert lift_entries(tmp_path, entry, respelled) == []


def test_flextext_has_times_speakers_media_and_marked_guesses(tmp_path):
    recording = Recording("a b.wav", tmp_path / "a b.wav", speaker="Boko")
    utterances = (
        Utterance("late", recording.id, 2.0, 3.2, translations={"und": "a\x0bdog"}),
        Utterance("early", recording.id, 0.5, 1.7, "Amara", "«l'obia», n-gá!"),
    )
    contents = export_contents(Corpus(tmp_path, (recording,), utterances, language="mdw"), tmp_path)
    tree = etree.parse(save(flextext.render(contents), tmp_path)[0])
    early, late = tree.iter("phrase")
    (medium,) = tree.iter("media")
    assert medium.get("location") == f"file://{recording.path}"
    names = ("begin-time-offset", "end-time-offset", "speaker", "media-file")
    assert [early.get(name) for name in names] == ["500", "1700", "Amara", medium.get("guid")]
    assert early.xpath("words/word/item/text()") == ["«", "l'obia", "»,", "n-gá", "!"]
    assert early.xpath("words/word/item[@type='txt']/text()") == ["l'obia", "n-gá"]
    assert early.xpath("item[@analysisStatus='guess']/@type") == ["note"]
    assert late.get("speaker") == "Boko"
    guesses = late.xpath("words/word/item[@analysisStatus='guess']/text()")
    assert guesses == ["u1-u2", "chien", "dog", "u3-u4", "u5-u6"]
    assert late.findtext("item[@type='gls']") == "a dog"
    assert set(tree.xpath("//language/@lang")) == set(tree.xpath("//item/@lang"))
    assert tree.xpath("//language[@vernacular='true']/@lang") == ["mdw", "mdw-x-units"]


@pytest.mark.parametrize(
    ("language", "tag", "units"),
    [
        ("und", "und", "qaa-x-units"),
        ("pt_br", "pt-BR", "pt-x-units"),
        ("con-Latn-EC-x-dureno", "con-Latn-EC-x-dureno", "con-x-units"),
        ("cn", "qaa-x-cn", "qaa-x-units"),
        ("Tok Pisin", "qaa-x-tok-pisin", "qaa-x-units"),
        ("fra", "fr", "fr-x-units"),
        ("中文", "qaa-x-e4b8ade6-9687", "qaa-x-units"),
    ],
)
def test_language_tags_are_valid(tmp_path, language, tag, units):
    assert (valid_tag(language), units_tag(language)) == (tag, units)
    entry = Entry("w1", "u1", 2, 0, 0.5, glosses=(Gloss(language, "x", 0.5),))
    contents = export_contents(Corpus(tmp_path, (), (), language=language), tmp_path)
    save(cldf.render(replace(contents, lexicon=(entry,))), tmp_path)
    assert tag in (tmp_path / "senses.csv").read_text("utf-8")


def test_pseudonyms_find_names_however_they_are_written_and_spare_words():
    names = Pseudonyms(["José Lana", None, "A", "josé  lana ", "Old Man", "7"])
    assert names.speaker("JOSE\u0301 LANA") == "speaker1"
    assert names.file(r"C:\José\LGLana_jose\u0301story_7_A.wav".replace(r"\u0301", "\u0301")) == (
        "LGspeaker1_speaker1story_7_speaker2.wav"
    )
    assert names.name("Transcription") == "Transcription"
    assert names.text("José saw a man, /ta:/ or /a/") == "speaker1 saw a man, /ta:/ or /a/"
    assert names.text("from /Users/jl/My Files/x.wav") == "from x.wav"


def test_a_draft_is_one_note(tmp_path):
    recording = Recording("a.wav", tmp_path / "a.wav")
    corpus = Corpus(tmp_path, (recording,), (Utterance("u", recording.id, 0, 2),))
    tiers = {"transcription": {"u": [Span(0, 1, "mba"), Span(1, 2, "nga")]}}
    tree = etree.parse(save(flextext.render(export_contents(corpus, tmp_path, tiers)), tmp_path)[0])
    assert tree.xpath("//item[@type='note']/text()") == ["Machine draft: mba nga"]


def test_sharing_hides_a_name_that_the_machine_has_put_in_lower_case(tmp_path):
    recording = Recording("a.wav", tmp_path / "a.wav", speaker="José Lana")
    corpus = Corpus(tmp_path, (recording,), (Utterance("u", recording.id, 0, 2),))
    entry = Entry("w1", "u1", 2, 0, 0.5, glosses=(Gloss("fr", "josé", 0.5), DOG), spelling="lana")
    tiers = {"keywords": {"u": [Span(0, 1, "lana")]}}
    sounds = {"josé": [(Phone("u1"),)], "mba": [(Phone("u2"),)]}
    shared = for_sharing(
        export_contents(corpus, tmp_path, tiers, lexicon=(entry,), pronunciations=sounds)
    )
    (entry,) = shared.lexicon
    assert [gloss.text for gloss in entry.glosses] == ["speaker1", "chien"]
    assert entry.spelling == shared.tiers["keywords"]["u"][0].label == "speaker1"
    assert list(shared.pronunciations) == ["mba"]
