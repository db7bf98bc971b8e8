from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unwritten.corpus import Gloss
from unwritten.errors import InputError
from unwritten.formats.annotations import annotation_format, read_documents
from unwritten.formats.document import MediaLink, unique_names
from unwritten.formats.lift import read_lift
from unwritten.formats.textgrid import open_textgrid

SAMPLES = Path(__file__).parent / "samples"
FORMATS = {
    "story.eaf": "eaf",
    "story.TextGrid": "textgrid",
    "story.flextext": "flextext",
    "story.xml": "pangloss",
    "story.txt": "toolbox",
    "story.srt": "srt",
    "story.vtt": "vtt",
}


def sample(name):
    return (SAMPLES / name).read_text("utf-8")


def edited(folder, name, *changes):
    text = sample(name)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / name).write_text(text, "utf-8")
    return folder / name


def tiers(path, text=0):
    return {tier.name: tier for tier in read_documents(path)[text].tiers}


def spans(tier):
    return [(a.start, a.end, a.text) for a in tier.annotations]


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_is_known_by_its_content_where_its_suffix_does_not_tell(tmp_path, name):
    for suffix in (Path(name).suffix.upper(), ".txt", ".xml"):
        path = tmp_path / f"l'été{suffix}"
        path.write_text(sample(name), "utf-8")
        assert annotation_format(path) == FORMATS[name]
        assert tiers(path) == tiers(SAMPLES / name)


@pytest.mark.parametrize(
    "text",
    ["bána bo\n", "", "<Session><title/></Session>", "\\_sh v3.0 400 MDF\n\\lx bo\n\\ge these"],
)
def test_other_files_are_no_annotations(tmp_path, text):
    path = tmp_path / "a.txt"
    path.write_text(text, "utf-8")
    assert annotation_format(path) is None


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(tmp_path, name, encoding):
    text = sample(name).replace("\n", "\r\n")
    if encoding == "utf-16":
        text = text.replace("UTF-8", "UTF-16").replace("utf-8", "UTF-16")
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert tiers(tmp_path / name) == tiers(SAMPLES / name)


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_cut_short_reads_or_is_refused_by_name(tmp_path, name):
    data = (SAMPLES / name).read_bytes()
    path = tmp_path / name
    refusals = []
    for length in range(0, len(data), len(data) // 25):
        path.write_bytes(data[:length])
        try:
            read_documents(path)
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert all(refusal.startswith(str(path)) for refusal in refusals)


def test_eaf_media_have_their_own_time_origins():
    (document,) = read_documents(SAMPLES / "story.eaf")
    assert document.media == (
        MediaLink(("file:///C:/field/story.mp4",), 2.5),
        MediaLink(("./story.wav", "file:///C:/field/story.wav"), 0.0),
    )
    assert document.problems == ()


def test_eaf_slots_with_no_time_are_spaced_evenly_and_marked():
    words = tiers(SAMPLES / "story.eaf")["words"]
    assert spans(words) == [(1, 2, "bána"), (2, 3, "bo"), (3, 4, "sωndω")]
    assert {(a.parent, a.exact) for a in words.annotations} == {("a1", False)}


def test_eaf_referring_tiers_inherit_times_and_speaker_down_a_chain():
    found = tiers(SAMPLES / "story.eaf")
    assert list(found) == ["gloss", "text", "words", "morphemes", "free"]
    assert spans(found["morphemes"]) == [(1, 2, "b-"), (1, 2, "ána")]
    assert spans(found["gloss"]) == [(1, 2, "child")]
    assert (found["gloss"].parent, found["gloss"].speaker) == ("morphemes", "A")
    assert spans(found["free"]) == [(1, 4, "ces enfants & le singe")]
    assert found["free"].annotations[0].exact
    assert (found["text"].language, found["free"].language) == (None, "fra")


@pytest.mark.parametrize(
    ("old", "new", "tier", "message"),
    [
        ('ANNOTATION_REF="a1"', 'ANNOTATION_REF="gone"', "free", "refers to 'gone'"),
        ('"ts1" TIME_SLOT_REF2="ts4"', '"ts4" TIME_SLOT_REF2="ts1"', "text", "ends before"),
        ('"ts1" TIME_SLOT_REF2="ts4"', '"ts1" TIME_SLOT_REF2="gone"', "text", "has no time"),
    ],
)
def test_eaf_faults_cost_an_annotation_only_its_times(tmp_path, old, new, tier, message):
    path = edited(tmp_path, "story.eaf", (old, new))
    (problem,) = read_documents(path)[0].problems
    assert message in problem.message and tier in problem.place
    ((start, end, text),) = spans(tiers(path)[tier])
    assert start is None and end is None and text


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("story.eaf", '"1000"', '"1,000"', 'line 9: TIME_VALUE="1,000" is not a time'),
        ("story.eaf", 'TIER_ID="text"', 'TIER_ID="text" PARENT_REF="free"', "its own ancestor"),
        ("story.TextGrid", "3\n2\n0", "3\n3\n0", r"line \d+"),
        ("story.TextGrid", "<exists>", "<absent>", "has no tiers"),
        ("story.xml", 'end="2.5"', 'end="nan"', "line 9"),
        ("story.txt", "63.25", "soon", "line 8"),
        ("story.srt", "01:02,500 -->", "01:02,500 ->", "line 7"),
        ("story.srt", "00:01:04,000", "00:00:04,000", "line 7"),
    ],
)
def test_faults_that_cannot_be_read_past_name_their_place(tmp_path, name, old, new, message):
    with pytest.raises(InputError, match=message):
        read_documents(edited(tmp_path, name, (old, new)))


def test_textgrid_keeps_quotes_newlines_points_and_namesakes():
    found = tiers(SAMPLES / "story.TextGrid")
    assert {name: spans(tier) for name, tier in found.items()} == {
        "words (1)": [(0, 1.25, 'bána "bo"\nsωndω'), (1.25, 3, "")],
        "words (2)": [(0, 3, "12")],
        "tier (3)": [(0.5, 0.5, "H*")],
    }
    assert [tier.points for tier in found.values()] == [False, False, True]


@pytest.mark.parametrize("form", ["text", "binary", "chronological text"])
def test_textgrid_reads_the_same_in_each_of_praats_forms(tmp_path, form):
    from parselmouth.praat import call

    path = tmp_path / "a.TextGrid"
    call(open_textgrid(SAMPLES / "story.TextGrid"), f"Save as {form} file", str(path))
    assert tiers(path) == tiers(SAMPLES / "story.TextGrid")
    assert read_documents(path)[0].problems == ()


def test_textgrid_point_with_an_undefined_time_keeps_its_label(tmp_path):
    path = edited(tmp_path, "story.TextGrid", ("0.5", "--undefined--"))
    assert spans(tiers(path)["tier (3)"]) == [(None, None, "H*")]


def test_textgrid_in_a_legacy_encoding_is_read_with_a_warning(tmp_path):
    path = tmp_path / "a.TextGrid"
    path.write_bytes(sample("story.TextGrid").encode("latin-1", "ignore"))
    (problem,) = read_documents(path)[0].problems
    assert "line 15" in problem.message


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text('a"\n <exists>!1ω𝄞\\', max_size=12), st.floats(1e-6, 2.99))
def test_textgrid_gives_back_any_label_and_time_that_praat_saved(tmp_path_factory, label, time):
    from parselmouth.praat import call

    grid = call("Create TextGrid", 0, 3, "words", "")
    call(grid, "Insert boundary", 1, time)
    call(grid, "Set interval text", 1, 2, label)
    path = tmp_path_factory.getbasetemp() / "label.TextGrid"
    grid.save_as_binary_file(str(path))
    assert spans(tiers(path)["words"]) == [(0, time, ""), (time, 3, label)]


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["a", "", " ", "a (1)", "a (2)", "tier (2)", "b"])))
def test_tier_names_become_unique_and_good_ones_stay(names):
    unique = unique_names(names)
    assert len(set(unique)) == len(names)
    assert all(name in unique for name in names if name.strip() and names.count(name) == 1)


def test_flextext_builds_sentences_from_words():
    document = read_documents(SAMPLES / "story.flextext")[0]
    assert document.title == "Children"
    assert [link.urls for link in document.media] == [("story.wav",), ("story.mp4",)]
    assert [(t.role, t.language, t.speaker, spans(t)) for t in document.tiers] == [
        ("transcription", "mdw", "A", [(1, 4, "Bána (bo).")]),
        ("translation", "en", "A", [(1, 4, "These children.")]),
        ("words", "mdw", "A", [(1, 4, "Bána"), (1, 4, "bo")]),
        ("morphemes", "mdw", "A", [(1, 4, "b-"), (1, 4, "ána")]),
        ("gloss", "en", "A", [(1, 4, "child")]),
    ]


def test_flextext_with_word_in_place_of_phrase():
    found = tiers(SAMPLES / "story.flextext", 1)
    sentence, translation = found["phrase-txt-mdw"], found["phrase-gls-fr"]
    assert spans(sentence) == [(None, None, "Sωndω!")]
    assert translation.parent == sentence.name
    assert translation.annotations[0].parent == sentence.annotations[0].id


@pytest.mark.parametrize("namespace", ["", ' xmlns="http://crdo.risc.fr/schemas/annotation"'])
def test_pangloss_with_and_without_its_namespace(tmp_path, namespace):
    path = edited(tmp_path, "story.xml", ("<TEXT ", f"<TEXT{namespace} "))
    found = tiers(path)
    assert spans(found["S-FORM-phono@A"]) == [(1, 2.5, "ba˥na˩ bo˩"), (None, None, "mo˩-ro˩ wo˥")]
    assert spans(found["W-TRANSL-fr@A"]) == [(1, 1.5, "enfants")]
    assert [tier.role for tier in found.values()] == [
        *("transcription", "note", "translation", "words", "gloss", "morphemes")
    ]
    assert read_documents(path)[0].media == (MediaLink(("story.wav",)),)


def test_pangloss_word_list(tmp_path):
    path = tmp_path / "list.xml"
    path.write_text("<WORDLIST><W><FORM>bo</FORM><TRANSL>these</TRANSL></W></WORDLIST>")
    found = [(tier.role, tier.annotations[0].text) for tier in tiers(path).values()]
    assert found == [("transcription", "bo"), ("translation", "these")]


def test_toolbox_joins_wrapped_blocks_and_lines():
    found = tiers(SAMPLES / "story.txt")
    assert spans(found["tx@A"]) == [(61.5, 63.25, "bána bo báatúsá")]
    assert spans(found["ft@A"]) == [(61.5, 63.25, "These children are picking.")]
    assert [tier.role for tier in found.values()] == [
        "transcription",
        "note",
        "gloss",
        "translation",
    ]


def test_toolbox_has_a_document_for_each_text():
    first, second = read_documents(SAMPLES / "story.txt")
    assert (first.title, second.title) == ("Children", "Monkey")
    assert second.media == (MediaLink(("monkey tale.wav",)),)
    assert spans(second.tiers[0]) == [(0.5, 2, "sωndω")]
    assert (second.tiers[-1].name, second.tiers[-1].role) == ("xx", None)


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\n\n\n"])
def test_srt_drops_its_markup_and_keeps_the_users(tmp_path, gap):
    (tier,) = tiers(edited(tmp_path, "story.srt", ("\n\n", gap))).values()
    assert spans(tier) == [(1, 2.5, "Bána bo <laughs>"), (62.5, 64, "12")]


def test_vtt_has_a_tier_for_each_voice():
    found = tiers(SAMPLES / "story.vtt").values()
    assert {tier.speaker: spans(tier) for tier in found} == {
        "A": [(1, 2.5, "Bána & bo")],
        "B": [(1, 2.5, "sωndω")],
        None: [(62.5, 64, "wó adí")],
    }
    assert {(tier.language, tier.role) for tier in found} == {("mdw", None)}


def test_lift_gives_forms_variants_and_morph_types():
    child, prefix, monkey = read_lift(SAMPLES / "words.lift")
    assert (child.form, child.variants, child.language) == ("ána", ("mwána", "ana"), "mdw")
    assert child.guid == "00000000-0000-4000-8000-000000000001"
    assert [(word.morph_type, word.is_bound) for word in (child, prefix, monkey)] == [
        ("bound root", True),
        ("prefix", True),
        ("stem", False),
    ]
    assert child.glosses + monkey.glosses == (Gloss("en", "child", 1), Gloss("fr", "un singe", 1))
