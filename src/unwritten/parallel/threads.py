"""Work on one machine. The hot loops release the interpreter's lock, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from functools import cache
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


def _result(future: Future[B]) -> B:
    while not future.done():
        wait([future], timeout=0.5)  # On Windows, an endless wait is deaf to Ctrl-C.
    return future.result()


def side_by_side(
    function: Callable[[A], B], items: Iterable[A], jobs: int | None, advance: Advance = ignore
) -> list[B]:
    """Results in the order of `items`, the same for any number of jobs."""

    def run(item: A) -> B:
        result = function(item)
        advance(1)
        return result

    pool, patient = ThreadPoolExecutor(job_count(jobs)), True
    try:
        with one_thread_each():
            return [_result(future) for future in [pool.submit(run, item) for item in items]]
    except KeyboardInterrupt:
        patient = False  # An item that has begun may take minutes.
        raise
    finally:
        pool.shutdown(wait=patient, cancel_futures=True)


@cache
def _shared_pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads)


def ahead(function: Callable[[A], B], items: Iterable[A], jobs: int | None) -> Iterator[B]:
    """As `side_by_side`, for results that are too large to hold: only the next few are made.

    Callers in several threads share the `jobs` between them.
    """
    return ahead_in(_shared_pool(threads := job_count(jobs)), threads, function, items)


def ahead_in(
    pool: Executor, workers: int, function: Callable[[A], B], items: Iterable[A]
) -> Iterator[B]:
    begun = deque[Future[B]]()
    try:
        for item in items:
            begun.append(pool.submit(function, item))
            if len(begun) > 2 * workers:
                yield _result(begun.popleft())
        while begun:
            yield _result(begun.popleft())
    finally:
        for future in begun:
            future.cancel()
