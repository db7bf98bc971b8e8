"""Runs one job for `background`: its order comes on standard input, and its news goes out."""

import json
import os
import sys
import threading
from typing import Any

from unwritten.errors import InputError
from unwritten.progress import Advance, Progress


def _run(job: str, options: dict[str, Any], progress: Progress) -> tuple[str, list[str]]:
    if job == "export":
        from unwritten.jobs.export import export

        exported = export(**options, progress=progress)
        count = len(exported.files)
        message = f"Wrote {count:,} file{'s' * (count != 1)} to {options['output']}"
        return message, list(map(str, exported.problems))
    from unwritten.jobs.discover import discover

    found = discover(**options, progress=progress)
    message = f"Learned again: {found.words:,} words, and {len(found.lexicon):,} entries."
    return message, list(map(str, found.problems))


def _end_with_the_server() -> None:
    """Standard input closes when the server ends, however it ends."""
    while os.read(0, 1):
        pass
    os._exit(1)


def main() -> None:
    job, options = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    # Whatever a library prints goes to the terminal, and not into the news.
    news, lock = os.fdopen(os.dup(1), "w"), threading.Lock()
    os.dup2(2, 1)

    def tell(*values: object) -> None:
        with lock:
            print(json.dumps(values), file=news, flush=True)

    def progress(description: str, total: float) -> Advance:
        tell("stage", description, float(total))
        return lambda amount: tell("advance", float(amount))

    if hasattr(os, "nice"):
        os.nice(5)  # The page comes first.
    try:
        tell("done", *_run(job, options, progress))
    except (InputError, OSError) as error:
        tell("failed", str(error), [])


if __name__ == "__main__":
    main()
