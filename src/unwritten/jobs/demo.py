"""`demo`: the main job on a small bundled corpus, with a score."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from unwritten.defaults import DEFAULT_ENCODER
from unwritten.errors import InputError
from unwritten.formats.writing.output import write_files
from unwritten.jobs.discover import Discovery, discover
from unwritten.jobs.score import Scorecard, score
from unwritten.progress import Progress, silent
from unwritten.project.store import REPORT

BUNDLED_CORPUS = Path(__file__).parent.parent / "demo_corpus"


@dataclass(frozen=True, slots=True)
class Demo:
    """Where the demo put things, and how it did."""

    corpus: Path
    work: Path
    discovery: Discovery
    scorecard: Scorecard

    @property
    def report(self) -> Path:
        return self.work / REPORT


def copy_corpus(corpus: Path) -> None:
    """Copies what is not there yet. Refuses a folder that holds anything else."""
    files = {
        corpus / path.relative_to(BUNDLED_CORPUS): path.read_bytes()
        for path in sorted(BUNDLED_CORPUS.rglob("*"))
        if path.is_file()
    }
    for path in corpus.rglob("*"):
        if (
            path.is_file()
            and not path.name.startswith(".")
            and files.get(path) != path.read_bytes()
        ):
            raise InputError(
                f"{path} is not the demo's own file, and is left as it is. Give the demo a new "
                "folder: unwritten demo DIR"
            )
    write_files({path: data for path, data in files.items() if not path.exists()})


def demo(
    folder: Path | str = "unwritten-demo",
    *,
    features: Literal["encoder", "mfcc"] = "encoder",
    encoder: str = DEFAULT_ENCODER,
    seed: int = 0,
    jobs: int | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> Demo:
    """Copies the corpus to `folder/corpus`, discovers into `folder/work`, and scores that."""
    corpus, work = Path(folder) / "corpus", Path(folder) / "work"
    if work.exists() and not corpus.exists():
        raise InputError(
            f"{work} is not the demo's, and is left as it is. Give the demo a new folder: "
            "unwritten demo DIR"
        )
    copy_corpus(corpus)
    discovery = discover(
        corpus / "utterances.tsv",
        work,
        features=features,
        encoder=encoder,
        seed=seed,
        jobs=jobs,
        device=device,
        progress=progress,
    )
    reference = corpus / "reference"
    return Demo(
        corpus, work, discovery, score(work, reference / "words.txt", reference / "phones.txt")
    )
