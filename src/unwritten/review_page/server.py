"""`review`: serves the page on this computer's loopback address."""

import gc
import mimetypes
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from unwritten.errors import InputError
from unwritten.jobs.correcting import user_name
from unwritten.review_page import changes, entries, media, questions, searching, tasks, utterances
from unwritten.review_page.guard import Guard
from unwritten.review_page.session import Session

_LOOPBACK = "127.0.0.1"


def build_app(session: Session, token: str, port: int) -> Guard:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise.
    # Told to by the environment, FastAPI would send each request's address to a collector.
    app = FastAPI(
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.session = session
    for part in (entries, utterances, questions, searching, changes, media, tasks):
        app.include_router(part.router, prefix=f"/{token}/api")
    app.mount(f"/{token}", StaticFiles(directory=Path(__file__).with_name("static"), html=True))

    @app.exception_handler(InputError)
    @app.exception_handler(OSError)
    def refuse(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"message": str(error), "now": getattr(error, "now", None)}, 400)

    return Guard(app, token, port)


@contextmanager
def listening(
    work: Path | str, port: int, who: str | None
) -> Iterator[tuple[str, uvicorn.Server, socket.socket]]:
    """The link, a server that has yet to be run, and the socket to run it on."""
    with closing(Session(Path(work), who or user_name())) as session:
        try:
            listener = socket.create_server((_LOOPBACK, port))
        except (OSError, OverflowError) as error:
            raise InputError(
                f"Port {port} cannot be used ({error}). Give another --port."
            ) from error
        # Otherwise each small answer waits 40 ms for the browser to acknowledge its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        config = uvicorn.Config(
            build_app(session, token, port),
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        with listener:
            yield f"http://{_LOOPBACK}:{port}/{token}/", uvicorn.Server(config), listener


def review(
    work: Path | str,
    *,
    port: int = 0,
    who: str | None = None,
    ready: Callable[[str], object] = print,
) -> None:
    """Serves the page for the project at `work` until Ctrl+C. Raises `InputError`.

    `ready` is given the link, which holds a token that is new at each start. `port` is by default
    any that is free. `who` is saved with each correction, and is by default the login name.
    """
    with listening(work, port, who) as (link, server, listener), suppress(KeyboardInterrupt):
        gc.freeze()  # Searching all of a large project for garbage would delay a clip.
        try:
            ready(link)
            server.run([listener])
        finally:
            gc.unfreeze()
