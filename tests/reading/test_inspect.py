"""The `inspect` command."""

import csv
import json
import re
from pathlib import Path

import av
import numpy as np
import pytest
from field_folder import FRENCH, Tier, eaf, lines, wav, write
from typer.testing import CliRunner

import unwritten
from unwritten.cli import build_app
from unwritten.jobs.corpus_setup import open_corpus

REAL = Path(__file__).parents[3] / "shared" / "formats"
needs_real_files = pytest.mark.skipif(not REAL.is_dir(), reason="the real files are absent")


@pytest.fixture
def folder(tmp_path):
    wav(tmp_path / "x.wav", 3.99), wav(tmp_path / "short.wav", 2), write(tmp_path / "empty.wav")
    tx = Tier("tx", lines("wó wo\u0301 ab́a", ""), speaker="Ana")
    eaf(tmp_path / "x.eaf", tx, Tier("ft", FRENCH, parent="tx"))
    eaf(tmp_path / "short.eaf", Tier("tx", lines("wó", "aba")))
    return tmp_path


def run(*arguments):
    result = CliRunner().invoke(build_app(), ["inspect", *map(str, arguments)])
    assert result.exit_code == 0, result.exception
    return result.stdout


def test_json_has_counts_tiers_and_problems_with_places(folder):
    found = json.loads(run(folder, "--json"))
    counts = [found[key] for key in ("recordings", "utterances", "seconds", "tokens", "types")]
    assert (counts, found["speakers"]) == ([2, 4, 5.99, 5, 3], ["Ana"])
    assert [(t["file"], t["name"], t["role"], t["annotations"]) for t in found["tiers"]] == [
        ("short.eaf", "tx", "transcription", 2),
        ("x.eaf", "tx", "transcription", 1),
        ("x.eaf", "ft", "translation", 2),
    ]
    # x.eaf ends 10 ms past its audio, which is no problem.
    assert [(p["file"], p["place"], p["message"][:17]) for p in found["problems"]] == [
        ("empty.wav", "", "skipped: the file"),
        ("short.eaf", "tier 'tx' at 3.000 s", "runs past the end"),
        ("x.eaf", "tier 'tx' at 1.000 s", "tone mark on a co"),
    ]


def test_text_shows_tiers_and_pairings_and_writes_only_with_a_project(folder):
    before = sorted(folder.rglob("*"))
    text = run(folder)
    assert re.search(r"ft +translation +fr +Ana +2 +x.eaf", text)
    assert re.search(r"x.eaf +x.wav", text)
    assert sorted(folder.rglob("*")) == before
    run(folder, "-o", folder / "work")
    assert (folder / "work/corpus.toml").is_file()
    assert run(folder) == text


@pytest.mark.parametrize(("name", "codec"), [("x.mp3", "mp3"), ("x.wav", "pcm_f32le")])
def test_a_header_that_claims_too_much_is_not_believed(tmp_path, name, codec):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, (1, 64_000)).astype(np.float32)
    with av.open(str(tmp_path / name), "w") as file:
        stream = file.add_stream(codec, rate=16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(noise, format="flt", layout="mono")
        frame.sample_rate = 16_000
        file.mux([*stream.encode(frame), *stream.encode(None)])
    data = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) // 2])
    found = unwritten.inspect(tmp_path)
    assert found.seconds == pytest.approx(2, abs=0.15)
    assert "shorter than it claims" in found.problems[0].message


@needs_real_files
def test_real_files_have_the_counts_of_independent_readers():
    found = unwritten.inspect(REAL)
    with (REAL / "SOURCES.tsv").open(encoding="utf-8") as file:
        facts = {row["file"]: row["facts"] for row in csv.DictReader(file, delimiter="\t")}
    checked = 0
    for name, fact in facts.items():
        if counts := re.search(r" tiers=(\d+).* nonempty=(\d+)", fact):
            tiers = [tier.annotations for tier in found.tiers if tier.file == name]
            assert (len(tiers), sum(tiers)) == tuple(map(int, counts.groups())), name
            checked += 1
    assert checked >= 24
    assert (found.recordings, found.known_words) == (5, 153)
    assert [t.annotations for t in found.tiers if t.file.endswith(".map")] == [34]


@needs_real_files
def test_real_files_read_the_same_with_their_drafted_settings(tmp_path):
    assert open_corpus(REAL, tmp_path) == open_corpus(REAL, tmp_path)
