"""Long work, in a process of its own, so that playing and saving never wait for it."""

import json
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from unwritten.errors import InputError
from unwritten.progress import Advance, Progress


@dataclass
class Task:
    number: int
    job: str
    state: Literal["running", "done", "failed", "stopped"] = "running"
    stage: str = "Starting"
    done: float = 0.0
    total: float = 0.0
    message: str = ""
    problems: list[str] = field(default_factory=list)

    def open_stage(self, description: str, total: float) -> Advance:
        self.stage, self.done, self.total = description, 0.0, total
        return self.advance

    def advance(self, amount: float) -> None:
        self.done += amount


class Background:
    """One task at a time."""

    def __init__(self) -> None:
        self.task: Task | None = None
        """The latest."""
        self.search: Task | None = None
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()

    def start(self, job: Literal["discover", "export"], options: Mapping[str, object]) -> None:
        with self._lock:
            if self.task and self.task.state == "running":
                raise InputError("Something else is still running. Wait for it, or stop it.")
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
            )
            self.task = Task(self.task.number + 1 if self.task else 1, job)
            order = json.dumps([job, options], default=str)
            threading.Thread(
                target=_watch, args=(self._process, order, self.task), daemon=True
            ).start()

    def stop(self) -> None:
        """A job saves in one transaction at its end, so stopping it loses only its own work."""
        with self._lock:
            if self._process and self.task and self.task.state == "running":
                self.task.state, self.task.message = "stopped", "Stopped."
                self._process.terminate()
                self._process.wait()

    @contextmanager
    def watching_search(self) -> Iterator[Progress]:
        self.search = Task(0, "search", stage="Searching")
        try:
            yield self.search.open_stage
        finally:
            self.search = None


def _watch(process: subprocess.Popen[str], order: str, task: Task) -> None:
    assert process.stdin and process.stdout
    outcome: list[Any] = ["failed", "It ended unexpectedly. The terminal has the cause.", []]
    with process:
        print(order, file=process.stdin, flush=True)
        for kind, *values in map(json.loads, process.stdout):
            if kind == "stage":
                task.open_stage(*values)
            elif kind == "advance":
                task.advance(*values)
            else:
                outcome = [kind, *values]
    if task.state == "running":
        task.state, task.message, task.problems = outcome
