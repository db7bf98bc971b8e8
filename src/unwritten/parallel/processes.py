"""Work in other processes, for a library that keeps the interpreter's lock, as Praat does."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator

import loky

from unwritten.parallel.threads import A, B, ahead_in, job_count


def in_processes(function: Callable[[A], B], items: Iterable[A], jobs: int | None) -> Iterator[B]:
    """As `ahead`. The work stays in this process with one job, or if it may have no children."""
    if (count := job_count(jobs)) == 1 or multiprocessing.current_process().daemon:
        return map(function, items)
    # Unlike the standard library's, these processes do not run the caller's script again.
    pool = loky.get_reusable_executor(count, initializer=_serve, initargs=(os.getpid(),))
    return ahead_in(pool, count, function, items)


def _serve(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends if that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    # On Windows the parent's id never changes, and a launcher may stand between the two.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
