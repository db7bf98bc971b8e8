import os

import pytest
from lxml import etree

from unwritten.errors import InputError
from unwritten.formats.text import MAX_BYTES, read_text
from unwritten.formats.textgrid import open_textgrid
from unwritten.formats.xml import parse_xml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(tmp_path, encoding, ending):
    path = tmp_path / "a.txt"
    path.write_bytes(f"sωndω{ending}bána{ending}".encode(encoding))
    assert read_text(path) == "sωndω\nbána\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("one\r\ntwo\r\nbána".encode("cp1252"), "line 3: byte 0xE1"),
        ("\ufeffsωndω\n".encode() + b"\xa0", "line 2: byte 0xA0"),
        ("no mark".encode("utf-16-le"), "line 1: has a zero byte"),
    ],
)
def test_text_that_would_be_garbled_is_refused_with_its_line(tmp_path, data, message):
    path = tmp_path / "a.txt"
    path.write_bytes(data)
    with pytest.raises(InputError, match=f"a.txt: {message}.*UTF-8"):
        read_text(path)


@pytest.mark.parametrize("read", [read_text, parse_xml, open_textgrid])
def test_missing_and_oversized_files_are_refused(tmp_path, read):
    path = tmp_path / "huge"
    with pytest.raises(InputError, match="huge: cannot be read"):
        read(path)
    path.touch()
    os.truncate(path, MAX_BYTES + 1)
    with pytest.raises(InputError, match="up to 256 MiB"):
        read(path)


def test_xml_keeps_comments_and_unknown_content(tmp_path):
    source = b'<!--top--><a odd="1">\n  <!--in--><?keep it?><b><![CDATA[<x>]]></b></a>'
    path = tmp_path / "a.xml"
    path.write_bytes(source)
    assert etree.tostring(parse_xml(path)) == source


@pytest.mark.parametrize(
    "doctype",
    ['[<!ENTITY e "inner">]', '[<!ENTITY e SYSTEM "other.txt">]', 'SYSTEM "other.dtd"'],
)
def test_xml_entities_are_never_expanded(tmp_path, monkeypatch, doctype):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.txt").write_text("outside")
    (tmp_path / "other.dtd").write_text('<!ENTITY e "outside">')
    path = tmp_path / "a.xml"
    path.write_text(f"<!DOCTYPE a {doctype}>\n<a>&e;</a>")
    with pytest.raises(InputError, match="line 2: uses XML entities"):
        parse_xml(path)


def test_broken_or_foreign_xml_is_refused_with_its_line(tmp_path):
    path = tmp_path / "a.xml"
    path.write_text("<a>\n<b>this & that</b></a>")
    with pytest.raises(InputError, match="line 2: is not well-formed"):
        parse_xml(path)
    path.write_text("<html/>")
    with pytest.raises(InputError, match="<html> where <lift> should be"):
        parse_xml(path, "lift")
