"""`fetch`: gets all that the commands need, so that they work with no network."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from unwritten.corpus import Recording
from unwritten.defaults import DEFAULT_ENCODER, DEFAULT_WHISPER
from unwritten.formats.writing.tsv import table_bytes
from unwritten.jobs.align import align
from unwritten.jobs.breaks import breaks
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.jobs.discover import discover
from unwritten.jobs.gloss import gloss
from unwritten.jobs.listening import choose_extractor
from unwritten.jobs.pronounce import pronounce
from unwritten.jobs.search import search
from unwritten.jobs.segment import segment
from unwritten.progress import Progress, silent
from unwritten.speech.audio import decode
from unwritten.speech.encoder import torch_device
from unwritten.words.segmenters import Dpseg

_SENTENCES, _SWEEPS, _UNITS = 30, 10, 10


@dataclass(frozen=True, slots=True)
class Fetched:
    models: tuple[str, ...]
    """Each is on this machine, and has been tried."""


def fetch(
    *,
    features: Literal["encoder", "mfcc"] = "encoder",
    encoder: str = DEFAULT_ENCODER,
    draft_translations: bool = False,
    whisper: str = DEFAULT_WHISPER,
    jobs: int | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> Fetched:
    """Downloads the encoder, and with `draft_translations` the Whisper that drafts them.

    Then runs enough commands on a little of the demo corpus to compile every kernel, which also
    shows that they work here. Raises `InputError` if a model cannot be had.
    """
    with (BUNDLED_CORPUS / "utterances.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))[:_SENTENCES]
    rows = [row | {"audio": str(BUNDLED_CORPUS / row["audio"])} for row in rows]
    clip, models = Path(rows[0]["audio"]), []
    if features == "encoder":
        advance = progress(f"Fetching {encoder}", 1)
        choose_extractor(features, encoder, device)
        models.append(encoder)
        advance(1)
    if draft_translations:
        from unwritten.speech.recogniser import write_down  # Loads PyTorch.

        samples, advance = decode(Recording("", clip)).samples, progress(f"Fetching {whisper}", 1)
        write_down([samples], whisper, None, torch_device(device), advance)
        models.append(whisper)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        table, work = Path(folder, "utterances.tsv"), Path(folder, "work")
        table.write_bytes(table_bytes(list(rows[0]), (list(row.values()) for row in rows)))
        on_audio: list[Callable[..., object]] = [
            partial(discover, method="utd"),
            partial(discover, method=Dpseg(sweeps=_SWEEPS)),
            discover,
            align,
            partial(pronounce, units=_UNITS),
            gloss,
            breaks,
        ]
        rehearsals: list[Callable[[], object]] = [
            partial(job, table, work, features=features, encoder=encoder, jobs=jobs, device=device)
            for job in on_audio
        ]
        # Twice, since kernels are compiled apart for an index that is read from the cache.
        rehearsals += 2 * [
            partial(search, work, clip=clip, features=features, encoder=encoder, device=device)
        ]
        rehearsals.append(partial(segment, table, jobs=jobs))
        rehearsals.append(partial(segment, table, method=Dpseg(sweeps=_SWEEPS, ngram=1)))
        advance = progress("Compiling, and trying the commands", len(rehearsals))
        for rehearse in rehearsals:
            rehearse()
            advance(1)
    return Fetched(tuple(models))
