"""A field laptop: a console that is not UTF-8, little patience, and no network."""

import json
import os
import shutil
import subprocess
import sys

import huggingface_hub as hub
import pytest
from speech.test_encoder import write_whisper

from unwritten import InputError
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.jobs.fetch import fetch
from unwritten.speech import recogniser
from unwritten.speech.encoder import Encoder
from unwritten.terms import discovery
from unwritten.words import dpseg

STRICT = """
import warnings
warnings.filterwarnings("error", category=EncodingWarning, module="unwritten")
from unwritten.cli import main
main()
"""


def command(*arguments, console="utf-8"):
    """What it prints, and the packages that it loads. It may not rely on the system's encoding."""
    done = subprocess.run(
        [
            sys.executable,
            "-X",
            "warn_default_encoding",
            "-X",
            "importtime",
            "-c",
            STRICT,
            *map(str, arguments),
        ],
        env=os.environ | {"PYTHONIOENCODING": console},
        capture_output=True,
        encoding=console,
    )
    lines = done.stderr.splitlines()
    assert done.returncode == 0, lines[-5:]
    return done.stdout, {line.rpartition("|")[2].strip() for line in lines}


def test_help_loads_no_large_library():
    output, loaded = command("--help")
    assert "discover" in output and "typer" in loaded
    assert not loaded & {"torch", "numpy", "av", "lxml", "distributed"}


def test_light_commands_need_neither_pytorch_nor_a_utf8_console(study, tmp_path):
    words = BUNDLED_CORPUS / "reference" / "words.txt"
    for arguments in (
        ("inspect", study.corpus, "-o", study.work),
        ("export", study.work, "--format", "eaf", "-o", tmp_path / "выход"),
        ("score", study.work, "--words", words),
    ):
        output, loaded = command(*arguments, console="cp437")
        assert output and f"unwritten.jobs.{arguments[0]}" in loaded
        assert not loaded & {"torch", "sklearn"}


def test_json_keeps_every_letter_on_an_ascii_console(tmp_path):
    shutil.copy(BUNDLED_CORPUS / "audio" / "s001.opus", tmp_path)
    (tmp_path / "table.csv").write_text("audio,speaker\ns001.opus,Ndé 田𐐷\n", "utf-8")
    output, _ = command("inspect", tmp_path, "--json", console="ascii")
    assert json.loads(output)["speakers"] == ["Ndé 田𐐷"]


def test_after_fetch_the_encoder_needs_no_network(tmp_path, monkeypatch):
    remote, held, online = write_whisper(tmp_path / "remote"), {}, [False]

    def download(name, file):
        if not online[0]:
            raise ConnectionError
        return held.setdefault(file, str(remote / file))

    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda name, file: held.get(file))
    monkeypatch.setattr(hub, "hf_hub_download", download)
    with pytest.raises(InputError, match="could not be downloaded"):
        fetch(encoder="some/whisper")
    online[0] = True
    tried = []
    monkeypatch.setattr(recogniser, "write_down", lambda clips, model, *_: tried.append(model))
    done = fetch(encoder="some/whisper", draft_translations=True, whisper="large/whisper", jobs=1)
    assert done.models == ("some/whisper", *tried) == ("some/whisper", "large/whisper")
    # Those that no default method uses.
    kernels = discovery._segmental_dtw, dpseg._bigram_sweep, dpseg._unigram_sweep
    assert all(kernel.signatures for kernel in kernels)
    online[0] = False
    assert Encoder("some/whisper").name == Encoder(str(remote)).name
