"""Work on many machines, through a Dask scheduler. With none, the same calls use threads."""

import logging
import pickle
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module, metadata
from itertools import islice
from pathlib import Path
from typing import Any

from unwritten.errors import InputError
from unwritten.parallel.threads import A, B, one_thread_each, side_by_side
from unwritten.progress import Advance, Progress, ignore, silent

# A scheduler spends about a millisecond on a task, so short items travel in batches.
_MOST_TASKS, _LARGEST_BATCH, _TASKS_A_THREAD = 1000, 64, 4
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1TB"}
_AGAIN = "Then run the command again: it resumes."

_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def cluster(scheduler: str | None, progress: Progress = silent) -> Iterator[None]:
    """Inside, `spread` works on the cluster at this address, or in this scheduler file."""
    if not scheduler:
        yield
        return
    try:
        distributed, config = import_module("distributed"), import_module("dask.config")
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask. Install unwritten with the extra `cluster`: "
            'pip install ".[cluster]"'
        ) from error
    is_file = scheduler.endswith(".json")
    if is_file and not Path(scheduler).is_file():  # Dask would wait for it without end.
        raise InputError(f"{scheduler} is missing. Start: dask scheduler --scheduler-file FILE")
    try:
        place = {"scheduler_file" if is_file else "address": scheduler}
        client = distributed.Client(**place, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Give --scheduler the address "
            "that `dask scheduler` printed, such as tcp://HOST:8786."
        ) from error
    with client, config.set(_SETTINGS):
        if not client.nthreads():
            advance = progress(f"Waiting for a worker to join {scheduler}", 1)
            client.wait_for_workers(1)
            advance(1)
        token = _client.set(client)
        try:
            yield
        finally:
            _client.reset(token)


def spread(
    function: Callable[[A], B],
    items: Sequence[A],
    jobs: int | None,
    advance: Advance = ignore,
    amounts: Sequence[float] | None = None,
) -> list[B]:
    """As `side_by_side`, and inside `cluster` on its workers. An item advances by its `amounts`.

    The function, the items and the results must pickle: use a `partial` of a module's function
    for what all items share, which is sent once. An item may be run twice if a worker is lost,
    and must write nothing but the cache.
    """
    amounts = amounts or [1] * len(items)
    if (client := _client.get()) is None:

        def run(number: int) -> B:
            result = function(items[number])
            advance(amounts[number])
            return result

        return side_by_side(run, range(len(items)), jobs)
    results: dict[int, B] = {}
    for numbers, done in _on_workers(client, function, items):
        results.update(zip(numbers, done, strict=True))
        advance(sum(amounts[number] for number in numbers))
    return [results[number] for number in range(len(items))]


def check_in_reach(*paths: Path) -> None:
    """For files that the command has seen: a worker that lacks one must not skip it as gone."""
    for path in paths:
        if not path.exists():
            raise InputError(
                f"{path} was there when the run began, and {platform.node()} cannot find it. If "
                f"that is a worker, mount its folder there under the same path. {_AGAIN}"
            )


def _on_workers(
    client: Any, function: Callable[[A], B], items: Sequence[A]
) -> Iterator[tuple[range, list[B]]]:
    """Batches as they finish. Few are under way, since the scheduler holds each in memory."""
    distributed, version = import_module("distributed"), _version()
    size = min(_LARGEST_BATCH, 1 + len(items) // _MOST_TASKS)
    batches = (range(n, min(n + size, len(items))) for n in range(0, len(items), size))
    under_way: dict[object, range] = {}
    finishing = distributed.as_completed(loop=client.loop)
    # A task and not scattered data, which would be gone with the worker that held it.
    shared = client.submit(_unpacked, pickle.dumps(function), version, pure=False)

    def top_up() -> None:
        room = _TASKS_A_THREAD * max(1, sum(client.nthreads().values())) - len(under_way)
        for numbers in islice(batches, max(0, room)):
            # As bytes, since Dask would search plain arguments for its own kind, and rebuild them.
            batch = pickle.dumps([items[number] for number in numbers])
            future = client.submit(_run, shared, batch, version, pure=False)
            under_way[future] = numbers
            finishing.add(future)

    try:
        top_up()
        for finished in finishing.batches():
            for future in finished:
                yield under_way.pop(future), pickle.loads(future.result())
            top_up()
    except distributed.KilledWorker as error:
        raise InputError(
            "One piece of work ended every worker that took it up, most likely for lack of "
            f"memory. Give each worker more. {_AGAIN}"
        ) from error
    except (CancelledError, distributed.comm.CommClosedError) as error:
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # Its own traceback.
        raise InputError(f"The Dask scheduler has gone. Start a new one. {_AGAIN}") from error


@cache
def _version() -> str:
    return metadata.version("unwritten")


def _unpacked(data: bytes, version: str) -> Any:
    if (own := _version()) != version:
        raise InputError(
            f"The worker on {platform.node()} has unwritten {own}, and this command is {version}. "
            f"Install the same on every machine. {_AGAIN}"
        )
    return pickle.loads(data)


def _run(function: Callable[[Any], object], batch: bytes, version: str) -> bytes:
    items = _unpacked(batch, version)
    one_thread_each()  # For good: the worker's other threads would undo each other's limits.
    return pickle.dumps([function(item) for item in items])
