"""Montreal Forced Aligner as a peer: `mfa train` on a corpus's own audio, a letter a phone.

Install it with `micromamba create -p DIR -c conda-forge montreal-forced-aligner`.
"""

import json
import os
import subprocess
import tempfile
import time
import unicodedata
from pathlib import Path

import parselmouth
import regex
from parselmouth.praat import call

from unwritten.corpus import Corpus, Span
from unwritten.speech.audio import decode
from unwritten.speech.clips import encode_clip


def _words(transcription: str) -> list[str]:
    return regex.findall(
        r"\p{L}[\p{L}\p{M}']*", unicodedata.normalize("NFC", transcription.lower())
    )


def _letters(word: str) -> list[str]:
    return regex.findall(r"\p{L}", unicodedata.normalize("NFD", word))


def _tier(grid: parselmouth.Data, number: int) -> list[Span]:
    spans = (
        Span(
            call(grid, "Get start time of interval", number, index),
            call(grid, "Get end time of interval", number, index),
            call(grid, "Get label of interval", number, index),
        )
        for index in range(1, call(grid, "Get number of intervals", number) + 1)
    )
    return [span for span in spans if span.label]


def train_and_align(corpus: Corpus, installation: Path, result: Path, jobs: int) -> dict:
    """Words, phones and seconds taken. A run takes long, so `result` keeps it for next time."""
    if not result.exists():
        with tempfile.TemporaryDirectory() as scratch:
            result.parent.mkdir(parents=True, exist_ok=True)
            result.write_text(json.dumps(_run(corpus, installation, Path(scratch), jobs)))
    run = json.loads(result.read_text())
    for name in ("words", "phones"):
        run[name] = {id_: [Span(*span) for span in spans] for id_, spans in run[name].items()}
    return run


def _run(corpus: Corpus, installation: Path, scratch: Path, jobs: int) -> dict:
    recordings = {recording.id: recording for recording in corpus.recordings}
    vocabulary = set()
    for number, utterance in enumerate(corpus.utterances):
        stem = scratch / "corpus" / (utterance.speaker or "unknown") / str(number)
        stem.parent.mkdir(parents=True, exist_ok=True)
        samples = decode(recordings[utterance.recording]).samples
        stem.with_suffix(".wav").write_bytes(encode_clip(samples, "wav"))
        words = _words(utterance.transcription)
        stem.with_suffix(".lab").write_text(" ".join(words), "utf-8")
        vocabulary.update(words)
    lines = (f"{word}\t{' '.join(_letters(word))}\n" for word in sorted(vocabulary))
    (scratch / "letters.dict").write_text("".join(lines), "utf-8")
    environment = os.environ | {
        "PATH": f"{installation / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "MFA_ROOT_DIR": str(scratch / "mfa"),
    }
    command = [installation / "bin" / "mfa", "train", "corpus", "letters.dict", "model.zip"]
    command += ["--output_directory", "aligned", "--num_jobs", str(jobs)]
    if len({utterance.speaker for utterance in corpus.utterances}) == 1:
        command.append("--single_speaker")  # Otherwise it would work on one core.
    started = time.perf_counter()
    subprocess.run(command, cwd=scratch, env=environment, check=True)
    run = {"seconds": time.perf_counter() - started, "words": {}, "phones": {}}
    for path in (scratch / "aligned").rglob("*.TextGrid"):
        grid, id_ = parselmouth.read(str(path)), corpus.utterances[int(path.stem)].id
        run["words"][id_], run["phones"][id_] = _tier(grid, 1), _tier(grid, 2)
    return run
