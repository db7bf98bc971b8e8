"""Feeds the readers damaged copies of small valid files, and keeps those that show a bug.

    python scripts/fuzz_readers.py FOUND --seconds 120 --seed 0

A reader may refuse a file with `InputError`. It may not raise anything else, crash, hang, or give
a corpus that a project could not store. Each kind of failure leaves one corpus in `FOUND`.
"""

import argparse
import math
import random
import re
import shutil
import sys
import tempfile
import time
import traceback
import warnings
import wave
from itertools import count
from multiprocessing import TimeoutError, get_context
from pathlib import Path

import msgspec

import unwritten
from unwritten.alignment.script import Pronouncer
from unwritten.corpus.orthography import Orthography
from unwritten.formats.dictionary import read_dictionary
from unwritten.formats.profile import read_profile
from unwritten.formats.read_corpus import read_corpus
from unwritten.formats.reading.settings import read_settings
from unwritten.formats.reference import read_reference
from unwritten.formats.sentences import read_lessons

PATIENCE_SECONDS = 10
TABLE = """\
id,audio,start,end,speaker,transcription,translation_fr
s1,story.wav,0.5,1.7,A,"mbá ngá, l'obia!",le chien
s2,story.wav,0:01.4,2.6,B,kyéma [rit] yá,"il dit ""non"" "
"""
SETTINGS = """\
language = "mdw"
[tiers."transcription"]
role = "transcription"
speaker = "A"
[files."story.srt"]
media = "story.wav"
offset = 0.5
[recordings."story.wav"]
exclude = [[2.5, 3], ["0:04", "0:04.5"]]
channel = 1
[speakers]
"a" = "A"
[orthography]
multigraphs = ["mb", "ng"]
letters = ["7"]
tone_marks = ["á"]
tone_bearers = ["m"]
apostrophe = "elision"
[classes]
HIGH = ["i", "u"]
[variants]
elision = "V -> 0 / _ # V"
glide = "HIGH -> j / C _ {a, o}"
[voices."A"]
pitch_floor = 60
"""
SAMPLES = Path(__file__).parents[1] / "tests" / "formats" / "samples"
SEEDS = {path.name: path.read_bytes() for path in sorted(SAMPLES.iterdir())} | {
    name: text.encode()
    for name, text in {
        "table.csv": TABLE,
        "table.tsv": TABLE.replace(",", "\t"),
        "work/corpus.toml": SETTINGS,
        "story.lab": "0 5000000 mbá\n5000000 12000000 ngá\n",
        "story_rspk.map": "0,8000:0,16000\r\n8000,16000:16000,40000\r\n",
        "story_rspk-metadata.json": '{"suffix": "story", "sampleRate": 8000, "speaker_name": "A"}',
        "reference": "u1 0.10 0.50 mbá\nu 2\t0,5\t1\tsil\nu3;0:01;0:02.5;a b\n",
        "dictionary": "word\tipa\nmbana\t0.5 mb a˥ n a\nngasi(2)\tŋ a1 s i # note\n",
        "lessons": "mbá ngá\nl'obia\t3\n",
    }.items()
}
# Files that are read only beside another.
COMPANIONS = {
    "work/corpus.toml": ("table.csv", "story.srt"),
    "story_rspk-metadata.json": ("story_rspk.map",),
}
READERS = {
    "reference": read_reference,
    "dictionary": lambda path: read_dictionary(path, Orthography()),
    "profile.tsv": lambda path: Pronouncer(read_profile(path)).script("mbá ngá l'obia"),
    "lessons": read_lessons,
}
NUMBERS = ("", "-1", "0", "nan", "inf", "-inf", "1e999", "1e308", "9" * 30, "9" * 5000, "²", "٣")
SIGNS = (*"\"'\\<>[]{}(),;:=#_*^$/.|-\t\n\r \0\u0301\u2028\ufeff\x85ß", "-->", "->", "..", "%00")


def mutated(data: bytes, chance: random.Random) -> bytes:
    """Changes words, numbers and lines, which gets further into a parser than noise does."""
    for _ in range(chance.choice((1, 2, 3, 6))):
        pattern = chance.choice((rb"\d+(?:\.\d+)?", rb'(?<==")[^"]*', rb"[\w.]+", rb".*\n", rb"."))
        if not (places := list(re.finditer(pattern, data))):
            continue
        place = chance.choice(places)
        odd, sign = chance.choice(NUMBERS).encode(), chance.choice(SIGNS).encode()
        other, own = chance.choice(places)[0], place[0]
        new = chance.choice((b"", odd, odd, sign, own + sign, other, other, own * 2, sign * 3000))
        data = data[: place.start()] + new + data[place.end() :]
    return data[: chance.randrange(len(data) + 1)] if chance.random() < 0.05 else data


def write_case(folder: Path, name: str, data: bytes) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "work").mkdir(parents=True)
    for medium in ("story.wav", *(["story_rspk.wav"] if "rspk" in name else [])):
        with wave.open(str(folder / medium), "wb") as file:
            file.setparams((1, 2, 1000, 0, "NONE", ""))
            file.writeframes(b"\1\0" * 6000)
    for companion in COMPANIONS.get(name, ()):
        (folder / companion).write_bytes(SEEDS[companion])
    (folder / name).write_bytes(data)


def read_everything(folder: Path) -> None:
    corpus = read_corpus(folder, folder / "work")
    msgspec.json.encode(corpus, enc_hook=str)
    assert len({u.id for u in corpus.utterances}) == len(corpus.utterances), "ids repeat"
    reader = Pronouncer(corpus.orthography, rules=read_settings(folder / "work").variants)
    for u in corpus.utterances:
        assert 0 <= u.start < math.inf, "a start is no time"
        assert u.end is None or u.start <= u.end < math.inf, "an end is no time"
        reader.script(u.transcription or "")
    unwritten.inspect(folder, folder / "work")
    try:
        read_settings(folder / "work")
    except unwritten.InputError as error:
        raise AssertionError("the corpus.toml that was written cannot be read") from error


def failure(folder: Path, name: str) -> str | None:
    """What went wrong and where, the same for every file that shows one bug."""
    warnings.simplefilter("error", RuntimeWarning)
    try:
        READERS[name](folder / name) if name in READERS else read_everything(folder)
    except unwritten.InputError:
        pass
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        place = ([frame for frame in frames if "unwritten" in frame.filename] or frames)[-1]
        return f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("found", type=Path, help="for the corpora that show a bug")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    # In a process of its own, since Praat or libxml2 may crash it.
    pool, seen, deadline = get_context("spawn").Pool(1), set(), time.monotonic() + given.seconds
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "corpus")
        for number in count():
            if time.monotonic() > deadline:
                break
            chance = random.Random(f"{given.seed} {number}")
            name = chance.choice([*SEEDS, "work/corpus.toml"])
            write_case(folder, name, mutated(SEEDS[name], chance))
            try:
                cause = pool.apply_async(failure, (folder, name)).get(PATIENCE_SECONDS)
            except TimeoutError:
                pool.terminate()
                pool, cause = get_context("spawn").Pool(1), f"crashes or hangs on {name}"
            if cause and cause not in seen:
                seen.add(cause)
                kept = shutil.copytree(folder, given.found / f"{given.seed}-{number}")
                print(f"{cause}: {kept / name}", flush=True)
    pool.terminate()
    print(f"{number:,} files, {len(seen)} kinds of failure")
    sys.exit(bool(seen))


if __name__ == "__main__":
    main()
