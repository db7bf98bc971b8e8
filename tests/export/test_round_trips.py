"""ELAN and Praat files come back unharmed, as speach and Praat read them."""

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import parselmouth
import pytest
from builders import SHARED, export_contents, save
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from lxml import etree
from parselmouth.praat import call
from speach import elan

from unwritten import InputError
from unwritten.corpus import Corpus, Recording, Source, Span, Utterance
from unwritten.formats.annotations import read_documents
from unwritten.formats.writing import eaf, textgrid
from unwritten.formats.writing.share import for_sharing
from unwritten.formats.writing.stamp import refuse_edited_files

WRITERS = {"eaf": eaf, "textgrid": textgrid}
REAL = SHARED / "formats"
REFUSED_BY_PRAAT = {"ipa_utf8_bom.TextGrid", "utf8_bom_empty_name.TextGrid"}

EAF = """\
<?xml version="1.0" encoding="UTF-8"?>
<!-- typed by Carla -->
<ANNOTATION_DOCUMENT AUTHOR="Carla" DATE="2020-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0">
 <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">
  <MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/Users/carla/Amara.wav" MIME_TYPE="audio/x-wav"/>
  <LINKED_FILE_DESCRIPTOR LINK_URL="village.gpx" MIME_TYPE="text/xml"/>
  <PROPERTY NAME="lastUsedAnnotationId">2</PROPERTY>
  <PROPERTY NAME="place">village</PROPERTY>
 </HEADER>
 <TIME_ORDER>
  <TIME_SLOT TIME_SLOT_ID="ts1" TIME_VALUE="0500"/><TIME_SLOT TIME_SLOT_ID="ts2"/>
  <TIME_SLOT TIME_SLOT_ID="ts3" TIME_VALUE="1500"/><TIME_SLOT TIME_SLOT_ID="ts4" TIME_VALUE="2000"/>
  <TIME_SLOT TIME_SLOT_ID="ts9" TIME_VALUE="3000"/>
 </TIME_ORDER>
 <TIER TIER_ID="tx@Amara" LINGUISTIC_TYPE_REF="tx" PARTICIPANT="Amara"
  ANNOTATOR="Carla" X="village">
  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts3">
   <ANNOTATION_VALUE>mba&#769; Boko</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a7" TIME_SLOT_REF1="ts4" TIME_SLOT_REF2="ts9">
   <ANNOTATION_VALUE>secreto</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
 </TIER>
 <TIER TIER_ID="words" LINGUISTIC_TYPE_REF="parts" PARENT_REF="tx@Amara">
  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a2" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts2">
   <ANNOTATION_VALUE>mba</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a3" TIME_SLOT_REF1="ts2" TIME_SLOT_REF2="ts3">
   <ANNOTATION_VALUE>boko</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
 </TIER>
 <TIER TIER_ID="ft" LINGUISTIC_TYPE_REF="ft" PARENT_REF="tx@Amara">
  <ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a4" ANNOTATION_REF="a7">
   <ANNOTATION_VALUE>treasure</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
 </TIER>
 <TIER TIER_ID="gossip" LINGUISTIC_TYPE_REF="kinds" PARTICIPANT="Boko">
  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a5" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts3">
   <ANNOTATION_VALUE>feud</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
 </TIER>
 <TIER TIER_ID="about" LINGUISTIC_TYPE_REF="ft" PARENT_REF="gossip">
  <ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a6" ANNOTATION_REF="a5">
   <ANNOTATION_VALUE>feud over land</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
 </TIER>
 <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="tx" TIME_ALIGNABLE="true"/>
 <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="parts" CONSTRAINTS="Time_Subdivision" TIME_ALIGNABLE="true"/>
 <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="ft" CONSTRAINTS="Symbolic_Association"/>
 <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="kinds" CONTROLLED_VOCABULARY_REF="cv" TIME_ALIGNABLE="true"/>
 <CONTROLLED_VOCABULARY CV_ID="cv"><CV_ENTRY>feud</CV_ENTRY></CONTROLLED_VOCABULARY>
 <REF_LINK_SET LINK_SET_ID="set">
  <CROSS_REF_LINK REF_LINK_ID="link" REF1="a1" REF2="a7">treasure</CROSS_REF_LINK>
 </REF_LINK_SET>
 <FUTURE where="village">unknown <b>to all</b></FUTURE>
</ANNOTATION_DOCUMENT>
"""


@pytest.fixture(params=WRITERS)
def own_file(request, tmp_path):
    if request.param == "eaf":
        (path := tmp_path / "Amara.eaf").write_text(EAF, "utf-8")
        return path
    grid = parselmouth.TextGrid(0, 4, ["tx@Amara", "gossip", "tones@Boko"], ["tones@Boko"])
    for time in (0.5, 1.5, 2, 3):
        call(grid, "Insert boundary", 1, time)
    call(grid, "Set interval text", 1, 2, 'mba\u0301 "Boko"\nagain')
    call(grid, "Set interval text", 1, 4, "secreto")
    call(grid, "Set interval text", 2, 1, "feud")
    call(grid, "Insert point", 3, 1.0, "H")
    call(grid, "Insert point", 3, 2.5, "treasure")
    grid.save(str(path := tmp_path / "Amara.TextGrid"))
    return path


def format_of(path):
    return path.suffix[1:].lower()


def corpus_for(path, offset=0.0, excluded=(), private=()):
    source = Source(path, format_of(path), offset, private)
    recording = Recording("r", path.with_suffix(".wav"), sources=(source,), excluded=excluded)
    utterances = (
        Utterance("one", "r", offset + 0.5, offset + 1.1, "Amara"),
        Utterance("two", "r", offset + 0.8, offset + 1.4),
    )
    return Corpus(path.parent, (recording,), utterances)


def exported(path, folder, tiers=None, share=False, **details):
    contents = export_contents(corpus_for(path, **details), folder, tiers)
    rendered = WRITERS[format_of(path)].render(for_sharing(contents) if share else contents)
    (copy,) = save(rendered, folder)
    return copy


def as_speach_reads(path):
    document = elan.read_eaf(path)
    return [
        (
            (tier.ID, tier.participant, tier.parent_ref, tier.linguistic_type.ID),
            [(a.ID, a.from_ts and a.from_ts.sec, a.to_ts and a.to_ts.sec, a.text) for a in tier],
        )
        for tier in document.tiers()
    ]


def as_praat_reads(path):
    grid = parselmouth.read(str(path))
    tiers = []
    for n in range(1, call(grid, "Get number of tiers") + 1):
        if call(grid, "Is interval tier", n):
            item, queries = "interval", ["start time", "end time", "label"]
        else:
            item, queries = "point", ["time", "time", "label"]
        items = [
            (i, *(call(grid, f"Get {query} of {item}", n, i) for query in queries))
            for i in range(1, call(grid, f"Get number of {item}s", n) + 1)
        ]
        extent = call(grid, "Extract one tier", n)
        head = (
            call(grid, "Get tier name", n),
            item,
            extent.xmin,
            extent.xmax,
            grid.xmin,
            grid.xmax,
        )
        tiers.append((head, items))
    return tiers


def as_peer_reads(path):
    return _as_peer_reads(path, path.read_bytes())


@cache
def _as_peer_reads(path, content):
    """Asking Praat for each interval is slow."""
    return as_speach_reads(path) if format_of(path) == "eaf" else as_praat_reads(path)


def labelled(path):
    """Each tier's (start, end, text), without the empty intervals."""
    return {head[0]: [i[1:] for i in items if i[3]] for head, items in as_peer_reads(path)}


def elements(path):
    """Every node with its attributes and text, but for the counter of annotation ids."""
    return [
        (node.tag, dict(node.items()), node.text if len(node) == 0 else (node.text or "").strip())
        for node in etree.parse(path).xpath("//* | //comment()")
        if node.get("NAME") != "lastUsedAnnotationId"
    ]


def assert_unharmed(original, copy):
    before, after = as_peer_reads(original), as_peer_reads(copy)
    assert after[: len(before)] == before
    assert all(head[0].startswith("unwritten-") for head, _ in after[len(before) :])
    if format_of(original) == "eaf":
        remaining = iter(elements(copy))
        assert [node for node in elements(original) if node not in remaining] == []


def real_files():
    files = sorted([*REAL.rglob("*.eaf"), *REAL.rglob("*.TextGrid")])
    return [pytest.param(p, id=p.name) for p in files if p.name not in REFUSED_BY_PRAAT]


@pytest.mark.parametrize("original", real_files())
def test_a_real_file_loses_nothing_and_stays_as_valid_as_it_was(original, tmp_path):
    copy = exported(original, tmp_path / "first")
    assert_unharmed(original, copy)
    assert labelled(copy)["unwritten-words@Amara"][0] == (0.5, 0.7, "w1")
    second = exported(copy, tmp_path / "second")
    assert labelled(second) == labelled(copy)
    shared = exported(original, tmp_path / "shared", share=True, excluded=(Span(2, 3),))
    assert len(as_peer_reads(shared)) == len(as_peer_reads(copy))
    assert not re.search(r"file:|/linguist/|tuananh", shared.read_text("utf-8"))
    if format_of(original) == "eaf":
        schema = etree.XMLSchema(file=str(REAL / "schemas" / "EAFv3.0.xsd"))
        if schema.validate(etree.parse(original)):
            for path in (copy, shared, second):
                schema.assertValid(etree.parse(path))


def test_a_copy_keeps_everything_and_gains_tiers_for_each_speaker(own_file, tmp_path):
    copy = exported(own_file, tmp_path / "out", offset=9.596)
    assert_unharmed(own_file, copy)
    tiers = labelled(copy)
    assert tiers["unwritten-utterances@Amara"] == [(0.5, 1.1, "one")]
    assert tiers["unwritten-words"] == [(0.8, 1.0, "w1"), (1.0, 1.2, "w2"), (1.2, 1.4, "w4")]


def test_elan_can_go_on_numbering_and_placing_slots(tmp_path):
    (original := tmp_path / "a.eaf").write_text(EAF, "utf-8")
    tree = etree.parse(exported(original, tmp_path / "out"))
    ids = tree.xpath("//@ANNOTATION_ID | //@TIME_SLOT_ID")
    assert len(ids) == len(set(ids))
    highest = max(int(id_[1:]) for id_ in tree.xpath("//@ANNOTATION_ID"))
    assert tree.findtext("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']") == str(highest)
    times = list(map(int, tree.xpath("//@TIME_VALUE")))
    assert times == sorted(times)
    (kind,) = set(tree.xpath("TIER[starts-with(@TIER_ID, 'unwritten-')]/@LINGUISTIC_TYPE_REF"))
    linguistic_type = tree.find(f"LINGUISTIC_TYPE[@LINGUISTIC_TYPE_ID='{kind}']")
    assert linguistic_type.get("TIME_ALIGNABLE") == "true"
    assert linguistic_type.get("CONSTRAINTS") is None


def test_what_lies_before_the_files_own_time_is_reported(own_file, tmp_path):
    corpus = corpus_for(own_file, offset=10.0)
    tiers = {"words": {"one": [Span(8, 9, "early"), Span(9.5, 10.5, "across")]}}
    rendered = WRITERS[format_of(own_file)].render(export_contents(corpus, tmp_path, tiers))
    (copy,) = save(rendered, tmp_path / "out")
    (document,) = read_documents(copy)
    (words,) = (tier for tier in document.tiers if tier.name == "unwritten-words@Amara")
    assert [(a.start, a.end, a.text) for a in words.annotations if a.text] == [(0, 0.5, "across")]
    assert "1 of the machine's annotations" in rendered.problems[0].message


def test_channels_of_one_medium_share_a_file(tmp_path):
    medium = tmp_path / "talk.wav"
    recordings = tuple(
        Recording(f"talk.wav#{n}", medium, n, name) for n, name in [(1, "A"), (2, "B")]
    )
    utterances = tuple(Utterance(r.id, r.id, 0.0, 1.2) for r in recordings)
    contents = export_contents(Corpus(tmp_path, recordings, utterances), tmp_path / "out")
    (path,) = save(eaf.render(contents), tmp_path / "out")
    assert {"unwritten-words@A", "unwritten-words@B"} <= set(labelled(path))
    assert etree.parse(path).xpath("//@RELATIVE_MEDIA_URL") == ["../talk.wav"]


def test_media_of_one_name_get_a_file_each(tmp_path):
    names = ["a/x.wav", "b/x.wav", "b/X.mp3", "../x.wav", "x.y.wav"]
    recordings = tuple(Recording(name, tmp_path / name, duration=1.0) for name in names)
    contents = export_contents(Corpus(tmp_path, recordings, ()), tmp_path / "out")
    assert list(textgrid.render(contents).files) == [
        Path(f"{stem}.TextGrid") for stem in ["a/x", "b/x", "b/X-2", "x", "x.y"]
    ]


def test_exporting_again_replaces_the_machine_tiers(own_file, tmp_path):
    first = exported(own_file, tmp_path / "first")
    first.write_text(first.read_text("utf-8").replace("secreto", "retyped"), "utf-8")
    tiers = {"words": {"one": [Span(0.6, 0.9, "w9")]}}
    second = exported(first, tmp_path / "second", tiers)
    fresh = exported(own_file, tmp_path / "fresh", tiers)
    assert list(labelled(second)) == list(labelled(fresh))
    assert labelled(second)["unwritten-words@Amara"] == [(0.6, 0.9, "w9")]
    assert labelled(second)["tx@Amara"][1][2] == "retyped"
    assert second.read_bytes().count(b"<TIME_SLOT") == fresh.read_bytes().count(b"<TIME_SLOT")


@pytest.mark.parametrize(
    "edit", [(r"\bw2\b", "mine"), (r'(?<="70)0(?=")|(?<= 0\.7)\b', "1")], ids=["label", "time"]
)
def test_an_edited_machine_tier_is_refused_until_it_is_renamed(own_file, tmp_path, edit):
    copy = exported(own_file, tmp_path / "first", {"words": {"one": [Span(0.5, 0.7, "w2")]}})
    copy.write_text(text := re.sub(*edit, copy.read_text("utf-8")), "utf-8")
    with pytest.raises(InputError, match="tier 'unwritten-words@Amara': has been edited"):
        exported(copy, tmp_path / "second")
    copy.write_text(text.replace("unwritten-words@", "checked@"), "utf-8")
    kept = labelled(exported(copy, tmp_path / "second"))
    assert kept["checked@Amara"] == labelled(copy)["checked@Amara"]
    assert len(kept["unwritten-words@Amara"]) == 3


def test_merely_saving_a_file_is_no_edit(own_file, tmp_path):
    copy = exported(own_file, tmp_path / "out")
    before = copy.read_bytes()
    if format_of(copy) == "eaf":
        copy.write_bytes(re.sub(rb'"ts(\d+)"', rb'"ts10\1"', before).replace(b'"0500"', b'"500"'))
    else:
        parselmouth.read(str(copy)).save_as_short_text_file(str(copy))
    assert copy.read_bytes() != before
    refuse_edited_files([copy], WRITERS[format_of(copy)].read_stamp, ())
    assert labelled(exported(copy, tmp_path / "again")) == labelled(copy)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('PARENT_REF="gossip"', 'PARENT_REF="unwritten-words"', "is the parent of your tier"),
        ('REF2="a7"', 'REF2="a9"', "has annotations that you have linked to"),
    ],
)
def test_a_machine_tier_that_the_user_builds_on_is_not_replaced(tmp_path, old, new, cause):
    (original := tmp_path / "a.eaf").write_text(EAF, "utf-8")
    copy = exported(original, tmp_path / "first")
    copy.write_text(copy.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=cause):
        exported(copy, tmp_path / "second")


def test_a_shared_copy_holds_nothing_private(own_file, tmp_path):
    returned = exported(own_file, tmp_path / "first")
    details = {"offset": 5.0, "excluded": (Span(7.4, 7.6),), "private": ("gossip",)}
    copy = exported(returned, tmp_path / "out", share=True, **details)
    text = (copy.name + copy.read_text("utf-8")).lower()
    for secret in ("amara", "boko", "carla", "village", "secreto", "treasure", "feud", "gossip"):
        assert secret not in text
    ((start, end, kept),) = labelled(copy)["tx@speaker1"]
    assert (start, end) == (0.5, 1.5)
    assert kept.replace('"', "").startswith("mba\u0301 speaker2")
    assert not re.search(r'"[23]000"|= [23]\.0 ', text)


LABELS = st.text(st.sampled_from("aɓ é\u0301\"'<&>\n!=\\ש𐐀"), min_size=1, max_size=6).filter(
    lambda label: label == label.strip()
)
SPANS = st.lists(st.tuples(st.integers(1, 40), st.integers(0, 10), LABELS), min_size=1, max_size=5)


@pytest.mark.parametrize("format", WRITERS)
@seed(0)
@settings(max_examples=15, deadline=None, database=None)
@given(
    spoken=st.lists(
        st.tuples(st.sampled_from([None, "A", 'B "b"']), LABELS, SPANS), min_size=1, max_size=3
    ),
    offset=st.integers(0, 100_000).map(lambda milliseconds: milliseconds / 1000),
)
def test_any_spans_survive_a_new_file_and_a_copy_of_it(tmp_path_factory, format, spoken, offset):
    """Spans may overlap, be points, and hold any text; the copy's recording has an offset."""
    folder = tmp_path_factory.mktemp(format)

    def write(recording, shift, name):
        utterances, words = [], {}
        for n, (speaker, text, spans) in enumerate(spoken):
            utterances.append(Utterance(str(n), "r", shift + 0.1, shift + 5, speaker, text))
            words[str(n)] = [Span(shift + a / 10, shift + (a + b) / 10, c) for a, b, c in spans]
        corpus = Corpus(folder, (recording,), tuple(utterances))
        rendered = WRITERS[format].render(export_contents(corpus, folder, {"words": words}))
        assert rendered.problems == []
        return save(rendered, folder / name)[0]

    recording = Recording("r", folder / "r.wav", duration=6.0)
    new = write(recording, 0.0, "new")
    copy = write(replace(recording, sources=(Source(new, format, offset),)), offset, "copy")
    tiers = labelled(new)
    assert labelled(copy) == tiers
    for spans in tiers.values():
        assert all(one[1] <= other[0] for one, other in pairwise(spans))

    def found(kind):
        named = ((name.partition("@")[2], tiers[name]) for name in tiers if name.startswith(kind))
        return sorted((speaker, *span) for speaker, spans in named for span in spans)

    point = 0.02 if format == "eaf" else 0
    assert found("transcription") == sorted((who or "", 0.1, 5, text) for who, text, _ in spoken)
    assert found("unwritten-words") == sorted(
        (who or "", a / 10, round(a / 10 + (b / 10 or point), 3), label)
        for who, _, spans in spoken
        for a, b, label in spans
    )
