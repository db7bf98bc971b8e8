"""Shows that `inspect` takes time linear in the number of files.

    python benchmarks/inspect_scaling.py [--files 5000 50000]

Each corpus is generated in a temporary folder. Times are CPU seconds, and include measuring
every recording and drafting corpus.toml.
"""

import argparse
import io
import tempfile
import time
import wave
from collections.abc import Callable
from pathlib import Path

from unwritten.jobs.inspect import inspect

ELAN = """<ANNOTATION_DOCUMENT>
<HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/trip/{medium}"/></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="s" TIME_VALUE="0"/>
<TIME_SLOT TIME_SLOT_ID="e" TIME_VALUE="100"/></TIME_ORDER>
<TIER TIER_ID="tx@{speaker}"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a" TIME_SLOT_REF1="s" TIME_SLOT_REF2="e">
<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="ft@{speaker}" PARENT_REF="tx@{speaker}"><ANNOTATION>
<REF_ANNOTATION ANNOTATION_ID="b" ANNOTATION_REF="a">
<ANNOTATION_VALUE>the dog is in the house</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>"""


def _sound() -> bytes:
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(b"\1\0" * 800)
    return data.getvalue()


SOUND = _sound()


def _write(path: Path, data: bytes | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())


def _text(number: int) -> str:
    """Every recording has a word of its own."""
    return "mbá " + "".join(f"{'bdklmnpstw'[int(digit)]}a" for digit in str(number))


def _elan(number: int, medium: str) -> str:
    return ELAN.format(medium=medium, speaker=f"S{number}", text=_text(number))


def text_beside_audio(root: Path, files: int) -> int:
    for number in range(files // 2):
        _write(root / f"{number}.wav", SOUND)
        _write(root / f"{number}.lab", _text(number))
    return files // 2


def one_table(root: Path, files: int) -> int:
    for number in range(files):
        _write(root / "audio" / f"{number}.wav", SOUND)
    rows = (f"audio/{number}.wav\t{_text(number)}\n" for number in range(files))
    _write(root / "table.tsv", "audio\ttranscription\n" + "".join(rows))
    return files


def elan_with_dead_links(root: Path, files: int) -> int:
    for number in range(files // 2):
        _write(root / "audio" / f"S{number}-Tr1.WAV", SOUND)
        _write(root / "elan" / f"S{number}-ELAN.eaf", _elan(number, f"old{number}.wav"))
    return files // 2


def same_names_in_every_folder(root: Path, files: int) -> int:
    for number in range(files // 2):
        _write(root / str(number) / "session.wav", SOUND)
        _write(root / str(number) / "session.eaf", _elan(number, "session.wav"))
    return files // 2


def cpu_seconds(layout: Callable[[Path, int], int], files: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        corpus, work = Path(folder, "corpus"), Path(folder, "work")
        recordings = layout(corpus, files)
        started = time.process_time()
        found = inspect(corpus, work)
        seconds = time.process_time() - started
    if not found.recordings == found.transcribed == found.utterances == recordings:
        raise SystemExit(f"{layout.__name__}: not all {recordings} recordings were understood")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--files", type=int, nargs=2, default=(5_000, 50_000))
    few, many = parser.parse_args().files
    print(f"| Layout | {few:,} files | {many:,} files | Time for each file, large ÷ small |")
    print("|---|---|---|---|")
    for layout in (text_beside_audio, one_table, elan_with_dead_links, same_names_in_every_folder):
        cpu_seconds(layout, 10)  # Loads what is loaded on first use.
        small, large = cpu_seconds(layout, few), cpu_seconds(layout, many)
        name, ratio = layout.__name__.replace("_", " "), (large / many) / (small / few)
        print(f"| {name} | {small:.1f} s | {large:.1f} s | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
