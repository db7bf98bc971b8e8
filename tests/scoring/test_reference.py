import pytest

from unwritten.corpus import Span
from unwritten.errors import InputError
from unwritten.formats.reference import read_reference


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "ref.txt").write_bytes(text.encode(encoding))
    return read_reference(tmp_path / "ref.txt")


@pytest.mark.parametrize(
    "text",
    [
        "a 0.5 1.0 mbá\na 1.0 1.25 7\n",
        "\ufeffa 1.0 1.25 7\r\n\r\na  .5  1  mba\u0301 ",
        "# my times\nutterance\tstart\tend\tlabel\na\t0,5\t1\tmbá\t\na\t1\t1,25\t7\n\t\t\t\n",
        'id,start,end,word\n"a",0.5,1,"mbá"\na,1,1.25,7\n',
        "a;0,5;1;mbá\na;1;1,25;7\n",
        "a 0:00.5 0:01 mbá\na 1,0 1,25 7\na 1,0 1,25 7\n",
        "a 0 0.5 h#\na 0.5 1 mbá\na 1 1 point\na 1 1.25 7\na 1.25 2 SIL\na 2 3\na 3 4 pau\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_ways_of_writing_the_same_times(tmp_path, text, encoding):
    text = text.removeprefix("\ufeff") if encoding == "utf-16" else text
    assert read(tmp_path, text, encoding) == {"a": [Span(0.5, 1, "mbá"), Span(1, 1.25, "7")]}


def test_names_and_labels_may_hold_spaces_and_commas(tmp_path):
    tier = read(tmp_path, "story 1 2.5 2.7 ice cream\nb 0,5 1,5 well, yes, no\n")
    assert tier == {
        "story 1": [Span(2.5, 2.7, "ice cream")],
        "b": [Span(0.5, 1.5, "well, yes, no")],
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a 2.0 1.0 x", "ends at 1, before it starts at 2"),
        ("a nan 1.0 x", "'nan' and '1.0' are not two times"),
        ("a -1.0 1.0 x", "are not two times"),
        ("a 1.0", "a column is missing"),
        ("a\t1\t2\tx\t0.9", "more than four columns"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    with pytest.raises(InputError, match=rf"ref\.txt: line 2: .*{cause}.*utterance start end"):
        read(tmp_path, f"a 0.1 0.2 x\n{line}\n")


def test_a_reference_of_silence_is_refused(tmp_path):
    with pytest.raises(InputError, match="nothing but silence"):
        read(tmp_path, "a 0 1 SIL\n")
