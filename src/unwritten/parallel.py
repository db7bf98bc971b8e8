"""Work side by side. The hot loops release the interpreter's lock, so threads are enough."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TypeVar

from threadpoolctl import threadpool_limits

from unwritten.progress import Advance, ignore

A = TypeVar("A")
B = TypeVar("B")

# More threads than this gain little, and each holds a whole recording in memory.
_MOST_DEFAULT_JOBS = 8


def job_count(jobs: int | None) -> int:
    """`jobs`, or by default the cores that this process may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return jobs or min(usable or 1, _MOST_DEFAULT_JOBS)


def one_thread_each() -> AbstractContextManager[object]:
    """Keeps matrix products on the thread that asks, so that sums come out in one order."""
    limits: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limits


def side_by_side(
    function: Callable[[A], B], items: Iterable[A], jobs: int | None, advance: Advance = ignore
) -> list[B]:
    """Results in the order of `items`, the same for any number of jobs."""

    def run(item: A) -> B:
        result = function(item)
        advance(1)
        return result

    pool = ThreadPoolExecutor(job_count(jobs))
    try:
        with one_thread_each():
            return list(pool.map(run, items))
    finally:
        pool.shutdown(cancel_futures=True)
