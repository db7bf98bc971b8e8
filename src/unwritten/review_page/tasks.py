"""Learning again and exporting from the page, and how far they have come."""

from typing import Any

from fastapi import APIRouter, Response
from msgspec import Struct
from msgspec.structs import asdict

from unwritten.errors import InputError
from unwritten.formats.writing import FORMATS
from unwritten.project import Project
from unwritten.project.facts import DISCOVER_OPTIONS
from unwritten.review_page.session import Body, Current, as_json, decoded

router = APIRouter()


EXPORTS = "exports"


@router.get("/state")
def state(session: Current, returned: bool = False) -> Response:
    """The page asks every second or so, and so follows other tabs and commands.

    Someone who has just `returned` to it may have excluded something in the corpus's own files.
    """
    if returned:
        session.follow_corpus()
    view, background = session.view(), session.background
    return as_json(
        {
            "revision": view.revision,
            "conflicts": len(view.overlay.conflicts),
            "task": background.task,
            "search": background.search,
        }
    )


def last_options(project: Project) -> dict[str, Any]:
    """The keyword arguments that repeat the project's last run of `discover`."""
    if (recorded := project.fact(DISCOVER_OPTIONS, dict[str, Any])) is not None:
        return recorded
    # Nothing says what the report was allowed to hold, so it gets no voices and no names.
    options: dict[str, Any] = {"audio": False, "anonymous": True}
    results = {result.tier: result for result in project.results()}
    if words := results.get("words"):
        options |= {"method": words.method, "seed": words.seed}
    if units := results.get("units"):
        options["units"] = units.settings["units"]
    if glosses := results.get("glosses"):
        options["translation"] = glosses.settings["translation"]
    if {result.settings.get("features") for result in results.values()} <= {None, "mfcc", "plp"}:
        options["features"] = "mfcc"
    if len(channels := {recording.channel for recording in project.recordings()}) == 1:
        options["channel"] = channels.pop()
    return options


@router.post("/learn")
def learn(session: Current) -> Response:
    with Project(session.work) as project:
        corpus, options = project.header().path, last_options(project)
    if not corpus.exists():
        raise InputError(f"The corpus is no longer at {corpus}. Run discover on its new place.")
    session.background.start("discover", options | {"corpus": corpus, "work": session.work})
    return as_json({})


class Export(Struct):
    format: str
    guesses: bool = False
    share: bool = False
    force: bool = False


@router.post("/export")
def export(session: Current, body: Body) -> Response:
    """Always into the project folder: no request names a path."""
    request = decoded(body, Export)
    if request.format not in FORMATS:
        raise InputError(f"There is no format {request.format!r}.")
    output = session.work / EXPORTS / (request.format + "-to-share" * request.share)
    session.background.start("export", asdict(request) | {"work": session.work, "output": output})
    return as_json({})


@router.post("/stop")
def stop(session: Current) -> Response:
    session.background.stop()
    return as_json({})
