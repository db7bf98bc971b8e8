import os

from unwritten.formats.writing.output import write_atomically


def test_a_killed_run_leaves_no_draft_for_good(tmp_path):
    for name in (".unwritten-1.part", ".unwritten-2.part", "mine.part"):
        (tmp_path / name).touch()
    for name in (".unwritten-1.part", "mine.part"):
        os.utime(tmp_path / name, (0, 0))
    write_atomically(tmp_path / "a.tsv", b"")
    assert {path.name for path in tmp_path.iterdir()} == {".unwritten-2.part", "mine.part", "a.tsv"}
