import mmap
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from unwritten.corpus import Recording, Span
from unwritten.project.cache import Cache, audio_key

ROWS = np.arange(12, dtype=np.float16).reshape(6, 2)


def test_blocks_come_back_as_one_mapped_array(tmp_path):
    Cache(tmp_path).save("a", [ROWS[:2], ROWS[2:]], 6)
    loaded = Cache(tmp_path).load("a")
    assert isinstance(loaded.base, mmap.mmap)
    assert loaded.dtype == np.float16 and np.array_equal(loaded, ROWS)


@pytest.mark.parametrize("kept", [0, 5, 40, -3])
def test_a_damaged_file_is_made_again(tmp_path, kept):
    (cache := Cache(tmp_path)).save("a", [ROWS], 6)
    path = tmp_path / "cache" / "a.npy"
    path.write_bytes(path.read_bytes()[:kept])
    assert cache.load("a") is None
    cache.kept("a", lambda: ROWS + 1)
    assert np.array_equal(cache.load("a"), ROWS + 1)


def test_an_interrupted_write_leaves_nothing(tmp_path):
    def blocks():
        yield ROWS
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Cache(tmp_path).save("a", blocks(), 12)
    assert not list((tmp_path / "cache").iterdir())


def test_the_key_follows_the_sound_and_not_the_name():
    one = Recording("a.wav", Path("a.wav"), fingerprint="1")
    assert audio_key(replace(one, id="b.wav", path=Path("b.wav"), speaker="B")) == audio_key(one)
    for change in ({"fingerprint": "2"}, {"channel": 1}, {"excluded": (Span(1, 2),)}):
        assert audio_key(replace(one, **change)) != audio_key(one)


def test_a_change_to_any_byte_is_noticed(tmp_path):
    Cache(tmp_path).save("a", [ROWS], 6)
    data = (path := tmp_path / "cache" / "a.npy").read_bytes()
    for place in range(len(data)):
        path.write_bytes(data[:place] + bytes([data[place] ^ 0x0F]) + data[place + 1 :])
        assert Cache(tmp_path).load("a") is None, place


def test_a_file_with_no_checksum_is_still_used(tmp_path):
    (tmp_path / "cache").mkdir()
    np.save(tmp_path / "cache" / "a.npy", ROWS)
    assert np.array_equal(Cache(tmp_path).load("a"), ROWS)


def test_sweeping_spares_what_another_command_is_still_writing(tmp_path):
    (cache := Cache(tmp_path)).save("done", [ROWS], 6)
    for name in ("done", "abandoned", "busy"):
        (cache.folder / f"{name}.123.part").touch()
    os.utime(cache.folder / "abandoned.123.part", (0, 0))
    cache.sweep()
    assert {path.name for path in cache.folder.iterdir()} == {"done.npy", "busy.123.part"}


def test_a_write_that_another_command_overtakes_does_no_harm(tmp_path):
    def blocks():
        yield ROWS[:2]
        Cache(tmp_path).save("a", [ROWS], 6)
        Cache(tmp_path).sweep()
        yield ROWS[2:]

    Cache(tmp_path).save("a", blocks(), 6)
    assert np.array_equal(Cache(tmp_path).load("a"), ROWS)
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["a.npy"]
