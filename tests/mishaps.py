"""Runs commands in processes of their own, in which something goes wrong on cue."""

import _thread
import multiprocessing
import os
import signal
import sqlite3
import sys
import threading
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from unwritten import cli
from unwritten.cli import shared

BRIEF_PASSES = 1
"""For tests that compare drafts, and need no good ones."""

_PROCESSES = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
if sys.platform == "linux":  # Loading the libraries once spares seconds a command.
    _PROCESSES.set_forkserver_preload(
        ["torch._dynamo", *(f"unwritten.jobs.{name}" for name in cli.COMMANDS)]
    )


class Outcome(NamedTuple):
    status: int
    output: str
    errors: str
    moments: Counter
    """How many of each kind it went through, if it came to its end."""


def kill():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


def press_ctrl_c():
    """In the middle of an item that would never end."""
    _thread.interrupt_main()
    threading.Event().wait()


def _watch(note):
    """A moment is a `step` of progress, a write of `sql`, or a whole `cache` or other `file` that
    is about to get its name."""

    def on_event(event, arguments):
        if event == "os.rename" and str(arguments[0]).endswith(".part"):
            note("cache" if Path(arguments[0]).parent.name == "cache" else "file")

    def connect(*arguments, plain=sqlite3.connect, **options):
        db = plain(*arguments, **options)
        db.set_trace_callback(lambda sql: sql.startswith(("INSERT", "COMMIT")) and note("sql"))
        return db

    sys.addaudithook(on_event)
    sqlite3.connect = connect
    shared.silent = lambda description, total: lambda amount: note("step")


def _child(arguments, folder, moment, mishap, prepare):
    for stream, name in ((1, "output"), (2, "errors")):
        os.dup2(os.open(folder / name, os.O_WRONLY | os.O_CREAT), stream)
    seen, lock = Counter(), threading.Lock()

    def note(kind):
        with lock:
            seen[kind] += 1
            is_now = (kind, seen[kind]) == moment
        if is_now:
            mishap()

    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for step in prepare:
        step()
    _watch(note)
    try:
        cli.main(arguments)
    finally:
        (folder / "moments").write_text(" ".join(seen.elements()))


def run(*arguments, moment=None, mishap=kill, prepare=()):
    """`mishap` happens at `moment`, which is a kind and a number. `prepare` is called first."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        child = partial(_child, [*map(str, arguments)], folder, moment, mishap, prepare)
        (process := _PROCESSES.Process(target=child)).start()
        process.join(120)
        process.kill()
        output, errors, moments = (
            path.read_text("utf-8") if (path := folder / name).exists() else ""
            for name in ("output", "errors", "moments")
        )
    return Outcome(process.exitcode, output, errors, Counter(moments.split()))


def limit_files_to(size):
    """As on a full disk, the system then refuses a write partway."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def learn_briefly():
    from unwritten.transcription import transcriber

    transcriber._MOST_PASSES = BRIEF_PASSES


def refuse_as_windows_does():
    """No file that is open or mapped can be replaced or deleted, and there are no links."""

    def on_event(event, arguments):
        if event == "os.symlink":
            raise OSError("a privilege is not held")
        if event in ("os.rename", "os.remove"):
            held = Path("/proc/self/maps").read_text("utf-8")
            held += "".join(f"{os.path.realpath(fd)}\n" for fd in Path("/proc/self/fd").iterdir())
            for path in arguments[: 2 if event == "os.rename" else 1]:
                if f"{os.path.realpath(path)}\n" in held:
                    print(f"in use: {path}", file=sys.stderr)
                    raise PermissionError(13, "the file is in use", str(path))

    sys.addaudithook(on_event)
