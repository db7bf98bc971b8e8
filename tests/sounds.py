"""Speech from the demo corpus, in whatever files a test needs."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import av
import numpy as np

from unwritten.corpus import Recording
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.speech.audio import RATE, decode


@cache
def demo_rows() -> list[dict[str, str]]:
    with (BUNDLED_CORPUS / "utterances.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def heard(path: Path, **settings) -> np.ndarray:
    return decode(Recording(path.name, path, **settings)).samples


def sentence(number: int) -> np.ndarray:
    """With about a quarter of a second of quiet at each end."""
    return heard(BUNDLED_CORPUS / demo_rows()[number]["audio"])


def write_sound(
    path: Path, samples: np.ndarray, codec: str = "pcm_s16le", rate: int = RATE, video: bool = False
) -> Path:
    """`samples` are at `RATE`, with a row for each channel if there are two."""
    samples = np.ascontiguousarray(np.atleast_2d(samples), np.float32)
    layout = "mono" if len(samples) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout=layout)
    frame.sample_rate, frame.pts = RATE, 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        picture = container.add_stream("mpeg4", rate=1, width=16, height=16) if video else None
        # At a constant bit rate, PyAV's MP3 encoder overruns its buffer on some stereo.
        options = {"abr": "1", "b": "128k"} if codec == "libmp3lame" else {}
        stream = container.add_stream(codec, rate=rate, layout=layout, options=options)
        if picture:
            black = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
            container.mux([*picture.encode(black), *picture.encode(None)])
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def write_table(folder: Path, rows: Sequence[Mapping[str, object]]) -> Path:
    with (folder / "utterances.tsv").open("w", encoding="utf-8", newline="") as file:
        columns = list(dict.fromkeys(name for row in rows for name in row))
        writer = csv.DictWriter(file, columns, delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)
    return folder


def copy_sentences(folder: Path, numbers: Iterable[int]) -> list[dict[str, str]]:
    """Copies the audio, and returns its rows for `write_table`."""
    rows = [dict(demo_rows()[number]) for number in numbers]
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    for row in rows:
        (folder / row["audio"]).write_bytes((BUNDLED_CORPUS / row["audio"]).read_bytes())
    return rows
