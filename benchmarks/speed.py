"""Time and peak memory of every command, Python function and page request, cold and warm.

    python benchmarks/speed.py DATA SCRATCH --parts 20-minutes 4-hours --commands discover search

| Column | Is |
|---|---|
| cold | the command with an empty cache, or for one that takes WORK its first run |
| warm | the same command again |
| cores | CPU time over the time that passed, when cold |
| function, again | two calls in one process that has imported it, with the cache filled |

`--once` gives the first column alone, and keeps the project and its cache from command to command
and from run to run: for large inputs, where encoding each time would take hours. Delete
SCRATCH/speed-*/work to start afresh.

`features` is the first stage of every job alone: from audio files to the cache. `download` and
`fetch` are left out, since they time the network. A request is cold in a server just started.
"""

import json
import shutil
import subprocess
import sys
import time
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import requests
from common import options, run_python
from speed_inputs import PARTS, build

import unwritten
from unwritten.cli import COMMANDS
from unwritten.formats.writing import FORMATS
from unwritten.project import Project

ENCODING = ("discover", "breaks", "align", "pronounce", "transcribe", "gloss")
OTHERS = ("report", "measure", "search", "score", "export", "import", "review")
ALL = ("help", "demo", "inspect", "prepare", "segment", "features", *ENCODING, *OTHERS)
NEEDS = {"measure": "align", "export mfa-dictionary": "pronounce", "search --text": "align"}
"""Anything else that takes WORK needs `discover`."""


class Call(NamedTuple):
    """One job, as a command and as a function."""

    label: str
    arguments: list
    keywords: dict


def features(corpus: str, work: str, features: str) -> None:
    from unwritten.defaults import DEFAULT_ENCODER
    from unwritten.jobs.corpus_setup import open_corpus
    from unwritten.jobs.listening import choose_extractor, listen
    from unwritten.progress import silent
    from unwritten.project.cache import Cache

    extractor = choose_extractor(features, DEFAULT_ENCODER, "auto")
    given = open_corpus(Path(corpus), Path(work))
    listen(given, Cache(Path(work)), [extractor], jobs=None, progress=silent)


def call_function(name: str, keywords: str, times: str) -> None:
    """In a process of its own. Prints the seconds that each call takes."""
    function = features if name == "features" else getattr(unwritten, name)
    for _ in range(int(times)):
        started = time.perf_counter()
        function(**json.loads(keywords))
        print(time.perf_counter() - started)


class Bench:
    def __init__(self, folder: Path, kind: str, once: bool) -> None:
        self.folder, self.kind, self.once = folder, kind, once
        self.table, self.work, self.out = (folder / n for n in ("utterances.tsv", "work", "out"))
        for old in () if once else (self.work, self.out):
            shutil.rmtree(old, ignore_errors=True)
        self.done = self.work / "timed"
        with (folder / "words.txt").open(encoding="utf-8") as file:
            words = (line.split() for line in file)
            self.word = next(word for word in words if float(word[2]) - float(word[1]) > 0.35)

    def calls(self, name: str) -> list[Call]:
        table, work, out, kind = self.table, self.work, self.out / name, self.kind
        on_corpus, writing = {"corpus": table, "work": work}, {"output": out, "force": True}
        if name in (*ENCODING, "features"):
            arguments = [table, "-o", work, "--features", kind]
            return [Call(name, arguments, on_corpus | {"features": kind})]
        if name == "search":
            queries = {"clip": "{}@{}-{}".format(*self.word), "text": self.word[3]}
            return [
                Call(f"search --{key}", [work, f"--{key}", query], {"work": work, key: query})
                for key, query in (queries | {"translation": "est"}).items()
            ]
        if name == "export":
            writing |= {"work": work, "guesses": True}
            return [
                Call(
                    f"export {format}",
                    [work, "--format", format, "-o", out / format, "--force", "--guesses"],
                    writing | {"format": format, "output": out / format},
                )
                for format in FORMATS
            ]
        words, text, edited = self.folder / "words.txt", out / "a.txt", self.out / "export" / "eaf"
        arguments, keywords = {
            "help": ([], {}),
            "demo": ([out, "--features", kind], {"folder": out, "features": kind}),
            "inspect": ([table], {"corpus": table}),
            "prepare": ([table, "-o", out, "--force"], writing | {"corpus": table}),
            "segment": (
                [table, "-o", text, "--force"],
                writing | {"source": table, "output": text},
            ),
            "score": ([work, "--words", words], {"work": work, "words": words}),
            "import": ([work, edited], {"work": work, "files": edited}),
        }.get(name, ([work], {"work": work}))
        return [Call(name, arguments, keywords)]

    def run(self, call: Call) -> tuple:
        name = call.label.split()[0]
        self.done.mkdir(parents=True, exist_ok=True)
        (self.done / call.label).touch()
        if name == "features":
            return self.run_function(call, 1)
        quiet = ["--quiet"] * (name not in ("help", "score"))
        command = "--help" if name == "help" else name
        return run_python("-m", "unwritten", command, *call.arguments, *quiet)

    def run_function(self, call: Call, times: int) -> tuple:
        name = call.label.split()[0].replace("import", "import_edits")
        return run_python(__file__, "--call", name, json.dumps(call.keywords, default=str), times)

    def prepare_for(self, label: str) -> None:
        needs = [NEEDS.get(label, "discover")] if label.split()[0] in OTHERS else []
        for need in [*needs, *["export eaf"] * (label == "import")]:
            if not (self.done / need).exists():
                self.run(next(c for c in self.calls(need.split()[0]) if c.label == need))

    def show(self, name: str) -> None:
        for call in self.calls(name):
            self.prepare_for(call.label)
            if name in (*ENCODING, "features") and not self.once:
                shutil.rmtree(self.work / "cache", ignore_errors=True)
            cold, busy, _ = self.run(call)
            cells = [*cold, busy / cold.seconds, *(() if self.once else self.run(call)[0])]
            if not self.once and name != "help":
                cost, _, output = self.run_function(call, 2)
                cells += [*map(float, output.split()), cost.gigabytes]
            show_row(call.label, cells)
            if name in ("features", "discover"):
                size = sum(path.stat().st_size for path in (self.work / "cache").iterdir())
                print(f"  its cache takes {size / 1e6 / self.hours():,.0f} MB an hour")

    def hours(self) -> float:
        return float((self.folder / "hours").read_text("utf-8"))

    def show_requests(self) -> None:
        self.prepare_for("review")
        command = [sys.executable, "-m", "unwritten", "review", str(self.work), "--no-browser"]
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                time_requests(server.stdout.readline().strip(), self.work, self.word, started)
                status = Path(f"/proc/{server.pid}/status").read_text("utf-8")
                peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9
                print(f"  the server's peak was {peak:.2f} GB")
            finally:
                server.terminate()


def time_requests(link: str, work: Path, word: list[str], started: float) -> None:
    """Leaves out those that only start or stop a command in the background."""
    session = requests.Session()
    session.trust_env = False
    session.get(link).raise_for_status()
    show_row("review, to its first page", [time.perf_counter() - started])
    at = {"utterance": word[0], "start": float(word[1]), "end": float(word[2])}

    def timed(path: str, post: bool = False, **values: object) -> requests.Response:
        seconds = []
        for _ in range(2):
            begun, url = time.perf_counter(), f"{link}api/{path}"
            answer = session.post(url, json=values) if post else session.get(url, params=values)
            answer.raise_for_status()
            seconds.append(time.perf_counter() - begun)
        show_row(f"  {'POST' if post else 'GET'} {path}", [seconds[0], None, None, seconds[1]])
        return answer

    with Project(work) as project:
        entry = project.machine_lexicon()[0].id
    for path in ("project", "state", "entries", "units", "utterances", "queue", "pairs", "history"):
        timed(path)
    timed("entry", id=entry)
    timed("utterance", id=word[0])
    for path in ("audio", "spectrogram", "pitch"):
        timed(path, **at)
    timed("search", True, clip=at)
    step = {"do": "confirm", "entry": entry, "at": at}
    action = timed("corrections", True, steps=[step], who="benchmark").json()["action"]
    timed("undo", True, action=action, undone=True)


def show_row(label: str, cells: list) -> None:
    texts = (
        cell if isinstance(cell, str) else "" if cell is None else f"{cell:.3f}" for cell in cells
    )
    print(f"{label:<26}" + "".join(f"{text:>11}" for text in texts), flush=True)


def main() -> None:
    known = [name for name in ALL if name in (*COMMANDS, "help", "features")]
    parser = options(__doc__.splitlines()[0], PARTS)
    parser.add_argument("--commands", nargs="*", choices=known, default=known)
    parser.add_argument("--features", choices=("encoder", "mfcc"), default="encoder")
    parser.add_argument("--once", action="store_true", help="each command once, in one project")
    parser.add_argument("--scale", type=float, default=1, help="of each input, for a quick trial")
    given = parser.parse_args()
    for part in given.parts:
        folder = given.scratch.absolute() / f"speed-{part}-{given.scale:g}"
        if not (folder / "utterances.tsv").exists():
            # Apart, since a child's peak memory is never reported below that of its parent.
            with get_context("spawn").Pool(1) as pool:
                pool.apply(build, (given.data, part, given.scale, folder))
        bench = Bench(folder, given.features, given.once)
        print(f"\n{part}: {bench.hours():.2f} hours")
        show_row("", ["cold s", "GB", "cores", "warm s", "GB", "function s", "again s", "GB"])
        for name in (name for name in known if name in given.commands):
            bench.show_requests() if name == "review" else bench.show(name)


if __name__ == "__main__":
    call_function(*sys.argv[2:]) if sys.argv[1:2] == ["--call"] else main()
