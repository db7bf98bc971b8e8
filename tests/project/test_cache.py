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
    assert isinstance(loaded.base, np.memmap)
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
