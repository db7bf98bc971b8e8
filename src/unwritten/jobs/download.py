"""`download`: a public corpus from its publishers' repository, with a table to run it from."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from unwritten.corpus import Span
from unwritten.errors import InputError
from unwritten.formats.github import GITHUB, Hosts, Repository
from unwritten.formats.reference import speech_only
from unwritten.formats.text import read_text
from unwritten.formats.writing.output import write_files
from unwritten.progress import Progress, silent

_FRAMES_A_SECOND = 100


@dataclass(frozen=True, slots=True)
class PublicCorpus:
    """Where a corpus is published and how it is laid out. Paths may hold `{id}` and `{folder}`."""

    repository: str
    credit: str
    terms: str
    audio_folders: tuple[str, ...]
    columns: Mapping[str, str]
    """For each column of the table, the file that holds an utterance's text."""
    speaker_starts_id: bool = False
    word_times: str | None = None
    """A file of `word start end` lines, in 10 ms frames."""


_TERMS = (
    'Its publishers make it available "for reproducible computational language documentation '
    'experiments and their evaluation". Ask them about any other use.'
)
CORPORA = {
    "mboshi": PublicCorpus(
        repository="besacier/mboshi-french-parallel-corpus",
        credit="Mboshi with French translations, by Godard et al. (LREC 2018).",
        terms=_TERMS,
        audio_folders=("full_corpus_newsplit/train", "full_corpus_newsplit/dev"),
        columns={"transcription": "{folder}/{id}.mb.cleaned", "translation_fr": "{folder}/{id}.fr"},
        speaker_starts_id=True,
    ),
    "griko": PublicCorpus(
        repository="antonisa/griko-italian-parallel-corpus",
        credit="Griko with Italian translations, by Zanon Boito, Anastasopoulos, Lekakou, "
        "Villavicencio and Besacier (SLTU 2018).",
        terms=_TERMS,
        audio_folders=("all/wavs",),
        columns={
            "transcription": "all/transcriptions/{id}.words",
            "translation_it": "all/translations/{id}.words",
        },
        word_times="all/wav2gr/{id}.words",
    ),
}


@dataclass(frozen=True, slots=True)
class Download:
    """A corpus on disk."""

    source: PublicCorpus
    table: Path
    """The corpus to give to `discover`."""
    words: Path | None
    """A reference for `score`, where the repository has word times."""
    recordings: int


def download(
    name: str, folder: Path | str, *, progress: Progress = silent, hosts: Hosts = GITHUB
) -> Download:
    """Fetches `mboshi` or `griko`. Goes on from where it stopped, and overwrites nothing."""
    if name not in CORPORA:
        raise InputError(f"There is no corpus {name!r}. Choose {' or '.join(CORPORA)}.")
    source, folder = CORPORA[name], Path(folder)
    table, words = folder / "utterances.tsv", folder / "reference" / "words.txt"
    if table.exists() and not (folder / source.audio_folders[0]).exists():
        raise InputError(f"{table} belongs to another corpus. Download into a new folder.")
    patterns = [*source.columns.values(), *filter(None, [source.word_times])]
    with Repository(source.repository, hosts) as repository:
        listed = {p: item for f in source.audio_folders for p, item in repository.files(f).items()}
        audio = [PurePosixPath(path) for path in listed if path.endswith(".wav")]
        if not audio:
            raise InputError(f"{source.repository} no longer has its audio. Ask its publishers.")
        texts = [_beside(wav, pattern) for wav in audio for pattern in patterns]
        for inner in dict.fromkeys(text.rpartition("/")[0] for text in texts):
            listed |= repository.files(inner)
        wanted = {path: listed[path] for path in (*map(str, audio), *texts) if path in listed}
        size = sum(item.size for item in wanted.values())
        repository.fetch(wanted, folder, progress(f"Downloading {size / 1e6:,.0f} MB", size))
    made = {
        table: _table(source, audio, folder),
        folder / "CREDIT.txt": [
            source.credit,
            f"https://github.com/{source.repository}",
            source.terms,
        ],
    }
    if source.word_times:
        made[words] = [
            line for wav in audio for line in _word_lines(wav, source.word_times, folder)
        ]
    write_files(
        {
            path: "\n".join([*lines, ""]).encode()
            for path, lines in made.items()
            if not path.exists()
        }
    )
    return Download(source, table, words if source.word_times else None, len(audio))


def _beside(wav: PurePosixPath, pattern: str) -> str:
    return pattern.format(id=wav.stem, folder=wav.parent)


def _text(path: Path) -> str:
    return read_text(path) if path.exists() else ""


def _table(source: PublicCorpus, audio: list[PurePosixPath], folder: Path) -> list[str]:
    rows = [["id", "audio", "speaker", *source.columns]]
    for wav in audio:
        speaker = wav.stem.partition("_")[0] if source.speaker_starts_id else ""
        texts = [_text(folder / _beside(wav, pattern)) for pattern in source.columns.values()]
        rows.append([wav.stem, str(wav), speaker, *(" ".join(text.split()) for text in texts)])
    return ["\t".join(row) for row in rows]


def _word_lines(wav: PurePosixPath, pattern: str, folder: Path) -> list[str]:
    path, spans = folder / _beside(wav, pattern), []
    for number, line in enumerate(_text(path).split("\n"), 1):
        if line.strip():
            try:
                word, start, end = line.rsplit(maxsplit=2)
                spans.append(Span(float(start), float(end), word))
            except ValueError as error:
                raise InputError(f"{path}: line {number}: mend it to `word start end`.") from error
    return [
        f"{wav.stem} {start / _FRAMES_A_SECOND:.2f} {end / _FRAMES_A_SECOND:.2f} {word}"
        for start, end, word, _ in speech_only(spans)
    ]
