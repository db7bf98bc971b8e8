"""Unless a test asks for `discovered`, the project is `builders`' with a few more tiers:

m1  0.2 [w1] 0.6 [w2] 1.0 [w6] 1.4          s3  3.0 [w1] 3.3 [w2] 3.6 [w5] 3.9
"""

import shutil
import threading
from contextlib import ExitStack, contextmanager

import pytest
from builders import build_project, write_corpus
from playwright.sync_api import expect, sync_playwright

from unwritten.corpus import Span
from unwritten.project import Project
from unwritten.review_page.server import listening

MORE_TIERS = {
    "breaks": {"m1": [Span(0.6, 0.6, "1"), Span(1.3, 1.3, "3")]},
    "aligned-words": {"s1": [Span(0.5, 1.0, "mbá", 0.9), Span(1.0, 1.7, "ngá", 0.2)]},
    "transcription": {"s2": [Span(1.4, 2.0, "wa", 0.4), Span(2.0, 2.6, "adi", 0.6)]},
}


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus")


@pytest.fixture
def work(corpus, tmp_path):
    with Project(build_project(corpus, tmp_path / "work")) as project:
        made = {"recordings": project.recordings(), "method": "made-up", "settings": {}, "seed": 0}
        for name, tier in MORE_TIERS.items():
            project.save_tier(name, tier, **made)
        project.set_fact("unit descriptions", {"u1": ["m n", "nasal"], "u2": ["a ɔ", "open"]})
    return tmp_path / "work"


@contextmanager
def _serving(work):
    with listening(work, 0, "Ada") as (link, server, listener):
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield link
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    """Takes a project, and gives its link."""
    with ExitStack() as servers:
        yield lambda work: servers.enter_context(_serving(work))


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=20_000)
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
    if path is None:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


# Notes each sound that reaches the loudspeaker, by its length in milliseconds.
_EAR = """
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function () {
  const { dataset } = document.documentElement;
  dataset.heard = `${dataset.heard ?? ""} ${Math.round(1000 * this.buffer.duration)}`;
  return start.call(this);
};
"""


@pytest.fixture
def visit(serve, browser):
    """Opens a link in a new tab, which may have no script error and make no outside request."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 900}), []
    context.add_init_script(_EAR)

    def open_tab(link, screen=""):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(link) or faults.append(sent.url))
        page.goto(f"{link}#{screen}")
        return page

    yield open_tab
    context.close()
    assert not faults
