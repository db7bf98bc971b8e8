import json
import subprocess
import sys

import numpy as np
import pytest
from sounds import copy_sentences, heard, sentence, write_sound, write_table

from unwritten import InputError, align, search
from unwritten.cli import main
from unwritten.corpus import Span
from unwritten.formats.reference import read_reference
from unwritten.jobs import indexing
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.speech.audio import RATE

WORDS = read_reference(BUNDLED_CORPUS / "reference" / "words.txt")
GIRL = WORDS["s001"][0]
CLIP = f"s001@{GIRL.start}-{GIRL.end}"


def said(hits):
    return [max(WORDS[hit.utterance], key=Span(hit.start, hit.end).overlap).label for hit in hits]


def test_every_kind_of_query_finds_the_word(study, tmp_path):
    cut = write_sound(
        tmp_path / "a@b.wav", sentence(0)[round(GIRL.start * RATE) : round(GIRL.end * RATE)]
    )
    span = f"{study.corpus / 'audio/s001.opus'}@{GIRL.start}-{GIRL.end}"
    for query in (
        {"clip": span},
        {"clip": cut},
        {"clip": [cut, CLIP]},
        {"text": GIRL.label.upper()},
        {"translation": "Girl"},
    ):
        hits = search(study.work, top=2, **query).hits
        assert said(hits) == [GIRL.label] * 2, query
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_spelling_that_nobody_has_transcribed_is_found(study):
    written = {word for row in study.rows for word in row["transcription"].split()}
    unseen = {s.label for row in study.rows for s in WORDS[row["id"]] if len(s.label) > 4} - written
    found = [word in said(search(study.work, text=word, top=3).hits) for word in sorted(unseen)]
    assert len(found) >= 3 and np.mean(found) > 0.6


def test_after_align_alone_untranscribed_recordings_are_searched_too(study, tmp_path):
    align(study.corpus, tmp_path, features="mfcc")
    (study.corpus / "empty.wav").touch()
    found = search(tmp_path, text=GIRL.label, top=10)
    assert GIRL.label in said(hit for hit in found.hits if hit.utterance > "s040")
    assert [problem.file for problem in found.problems] == ["empty.wav"]


def test_hits_come_as_json_an_elan_tier_and_clips(study, tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["search", str(study.work), "--clip", CLIP, "--json", "--top", "3"])
    first, *rest = json.loads(capsys.readouterr().out)
    assert list(first) == ["utterance", "recording", "start", "end", "score"] and len(rest) == 2
    assert (first["utterance"], first["start"]) == ("s001", pytest.approx(GIRL.start, abs=0.03))
    search(study.work, clip=CLIP, top=3, output=tmp_path, format="clips")
    assert len(heard(tmp_path / "0001.wav")) / RATE == pytest.approx(GIRL.duration, abs=0.05)
    files = search(study.work, text=GIRL.label, top=3, output=tmp_path, format="eaf").files
    assert len(files) == 3 and f">{GIRL.label}<" in files[0].read_text()
    with pytest.raises(InputError, match="--force"):
        search(study.work, clip=CLIP, output=tmp_path)


def test_the_index_persists_grows_and_forgets(study, monkeypatch):
    before, calls, hear = search(study.work, clip=CLIP).hits, [], indexing._hear
    monkeypatch.setattr(
        indexing, "_hear", lambda part, *rest: calls.append(part) or hear(part, *rest)
    )
    assert search(study.work, clip=CLIP).hits == before and not calls
    write_table(study.corpus, study.rows + copy_sentences(study.corpus, [200]))
    assert search(study.work, clip="s201", top=1).hits[0].utterance == "s201"
    assert [len(part.recordings) for part in calls] == [1]
    with (study.work / "corpus.toml").open("a") as file:
        file.write(f'\n[recordings."{before[1].recording}"]\nexclude = true\n')
    assert before[1].utterance not in {hit.utterance for hit in search(study.work, clip=CLIP).hits}
    with pytest.raises(InputError, match="excluded"):
        search(study.work, clip=study.corpus / before[1].recording)


def test_a_search_of_a_ready_index_does_not_wait_for_pytorch(study):
    search(study.work, clip=CLIP)
    code = "import sys, unwritten; unwritten.search(sys.argv[1], clip=sys.argv[2])"
    code += "; print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code, study.work, CLIP], capture_output=True, check=True
    )
    assert not {b"torch", b"faiss", b"sklearn"} & set(run.stdout.split())


def test_a_query_that_cannot_work_says_why(study, tmp_path):
    silence = write_sound(tmp_path / "silence.wav", np.zeros(RATE))
    hiss = write_sound(tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.002, RATE))
    for cause, query in [
        ("silent", {"clip": silence}),
        ("silent", {"clip": hiss}),
        ("silent", {"clip": "s001@0-0.15"}),
        ("too short", {"clip": "s001@1-1.04"}),
        ("outside its recording", {"clip": "s001@1-60"}),
        ("outside its recording", {"clip": f"{silence}@5-6"}),
        ("give seconds", {"clip": "s001@2-1"}),
        ("is no file", {"clip": "nothing.wav"}),
        ("No translation has", {"translation": "giraffe"}),
        ("one word", {"translation": "the girl"}),
        ("letter 'ʘ'", {"text": "ʘa"}),
        ("no letters", {"text": "..."}),
        ("one of", {"text": "a", "translation": "a"}),
    ]:
        with pytest.raises(InputError, match=cause):
            search(study.work, **query)
