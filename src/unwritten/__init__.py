"""Sounds, words and a glossed lexicon from recordings of an unwritten language.

Each command is a function of the same name here. They load on first use, so that the light ones
do not wait for PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from unwritten.errors import InputError

if TYPE_CHECKING:
    from unwritten.jobs.align import align
    from unwritten.jobs.breaks import breaks
    from unwritten.jobs.demo import demo
    from unwritten.jobs.discover import discover
    from unwritten.jobs.download import download
    from unwritten.jobs.export import export
    from unwritten.jobs.fetch import fetch
    from unwritten.jobs.gloss import gloss
    from unwritten.jobs.import_edits import import_edits
    from unwritten.jobs.inspect import inspect
    from unwritten.jobs.measure import measure
    from unwritten.jobs.prepare import prepare
    from unwritten.jobs.pronounce import pronounce
    from unwritten.jobs.report import report
    from unwritten.jobs.score import score
    from unwritten.jobs.search import search
    from unwritten.jobs.segment import segment
    from unwritten.jobs.transcribe import transcribe
    from unwritten.review_page.server import review

__all__ = [
    "InputError",
    "align",
    "breaks",
    "demo",
    "discover",
    "download",
    "export",
    "fetch",
    "gloss",
    "import_edits",
    "inspect",
    "measure",
    "prepare",
    "pronounce",
    "report",
    "review",
    "score",
    "search",
    "segment",
    "transcribe",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'unwritten' has no attribute {name!r}")
    module = "review_page.server" if name == "review" else f"jobs.{name}"
    return getattr(import_module(f"unwritten.{module}"), name)
