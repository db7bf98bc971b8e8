"""`review`: how soon the page answers, and how much a simulated reviewer's answers teach."""

import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
from common import options
from playwright.sync_api import Page, sync_playwright

import unwritten
from unwritten.corpus import Example, Span, Tier
from unwritten.formats.reference import read_reference
from unwritten.jobs.correcting import correcting
from unwritten.project import Project
from unwritten.review_page.questions import unchecked_words
from unwritten.review_page.ranking import ranked
from unwritten.scoring.words import score_words

ORDERS = {"queue": "#0d6a73", "random": "#b4611b"}

# Notes when the last key or click came, and when the page then played, saved or showed examples.
STOPWATCH = """
const lap = (name) => (window.laps[name] ??= performance.now() - window.since);
Object.assign(window, { laps: {}, since: 0 });
for (const kind of ["keydown", "click"]) {
  addEventListener(kind, (e) => Object.assign(window, { laps: {}, since: e.timeStamp }), true);
}
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function () { lap("play"); return start.call(this); };
new MutationObserver((changes) => {
  if (document.querySelector(".examples li")) requestAnimationFrame(() => lap("screen"));
  if (changes.some((c) => c.target.id === "saved" && c.target.textContent === "Saved")) lap("save");
}).observe(document, { childList: true, subtree: true });
"""


def copy_of(work: Path, name: str) -> Path:
    """Its cache is linked, not copied."""
    shutil.rmtree(copy := work.with_name(f"{work.name}-{name}"), ignore_errors=True)
    shutil.copytree(work, copy, ignore=shutil.ignore_patterns("cache"))
    if (work / "cache").exists():
        shutil.copytree(work / "cache", copy / "cache", copy_function=os.link)
    return copy


def answer(work: Path, reference: Tier, count: int, order: str, seed: int) -> set[str]:
    """Moves each word's edges to those of the reference word that it mostly covers, and confirms.

    Returns the utterances that were asked about.
    """
    with Project(work) as project, correcting(project, "simulation", "mark") as draft:
        words, *checked = unchecked_words(draft.overlay)
        words = [word for word in words if reference.get(word.at.utterance)]
        random.Random(seed).shuffle(words)
        asked = list(islice(ranked(words, *checked) if order == "queue" else words, count))
        for at in (word.at for word in asked):
            heard = Span(at.start, at.end)
            if heard.overlap(true := max(reference[at.utterance], key=heard.overlap)):
                draft.mark("words", Example(at.utterance, true.start, true.end), None)
            else:
                draft.blank("words", at)
    return {word.at.utterance for word in asked}


def found_words(work: Path) -> Tier:
    with Project(work) as project:
        return project.machine_tier("words")


def simulate(data: Path, work: Path, counts: list[int], seed: int) -> dict[str, list[float]]:
    """Token F after each count of answers. The machine learns again at each, as a person has it."""
    words = read_reference(data / "reference" / "words.txt")
    listed = data / "reference" / "phones.txt"
    phones = read_reference(listed) if listed.exists() else None
    touched, tiers = set(), {}
    for order in ORDERS:
        tiers[order] = [found_words(copy := copy_of(work, order))]
        for more in np.diff([0, *counts]).tolist():
            touched |= answer(copy, words, more, order, seed)
            unwritten.discover(data / "corpus", copy, seed=seed, audio=False)
            tiers[order].append(found_words(copy))
    untouched = {id_: spans for id_, spans in words.items() if id_ not in touched}
    print(f"{data.name}: token F on the {len(untouched):,} utterances that neither order touched")
    print(f"  {'answers':8}", *(f"{count:6}" for count in [0, *counts]))
    curves = {}
    for order in ORDERS:
        curves[order] = [score_words(tier, untouched, phones).token.f for tier in tiers[order]]
        print(f"  {order:8}", *(f"{f:6.1f}" for f in curves[order]))
    return curves


def plot(title: str, counts: list[int], curves: dict[str, list[float]]) -> str:
    values = [value for curve in curves.values() for value in curve]
    low, high = int(min(values)), int(max(values)) + 1

    def x(count: float) -> float:
        return round(50 + 380 * count / counts[-1], 1)

    def y(value: float) -> float:
        return round(240 - 200 * (value - low) / (high - low), 1)

    def text(left: float, top: float, words: object, anchor: str, colour: str = "#444") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    parts = [text(50, 22, title, "start"), text(240, 278, "corrections", "middle")]
    for value in range(low, high + 1, 1 + (high - low) // 8):
        parts.append(f'<path d="M50 {y(value)}H430" stroke="#ddd"/>')
        parts.append(text(42, y(value) + 4, value, "end"))
    parts += (text(x(count), 258, count, "middle") for count in counts)
    for order, curve in curves.items():
        points = [(x(count), y(value)) for count, value in zip(counts, curve, strict=True)]
        line, colour = " ".join(f"{a},{b}" for a, b in points), ORDERS[order]
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += (f'<circle cx="{a}" cy="{b}" r="3" fill="{colour}"/>' for a, b in points)
        parts.append(text(438, points[-1][1] + 4, order, "start", colour))
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="500" height="290" font-size="13" '
        'font-family="sans-serif">\n<rect width="500" height="290" fill="#fff"/>\n'
        + "\n".join([*parts, "</svg>\n"])
    )


@contextmanager
def opened(work: Path) -> Iterator[Page]:
    """In a new browser, from a server that has only just printed its link."""
    command = [sys.executable, "-m", "unwritten", "review", work, "--no-browser"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(STOPWATCH)
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                link = server.stdout.readline().strip()
                print(f"  link printed after {time.perf_counter() - started:.1f} s")
                page.goto(link)
                yield page
            finally:
                server.terminate()


def lap(page: Page, name: str) -> float:
    for _ in range(200):
        page.wait_for_timeout(150)
        if (milliseconds := page.evaluate("name => window.laps[name]", name)) is not None:
            return milliseconds
    raise SystemExit(f"The page never came to {name}.")


def time_page(work: Path, rounds: int) -> None:
    """Each clip is one that the page has not fetched ahead, from a file that it has not opened."""
    with opened(work) as page:
        print(f"  first screen {lap(page, 'screen'):.0f} ms")
        page.get_by_label("Order").select_option("count")
        times = {"play": [], "save": []}
        for number in range(rounds):
            page.locator(".list li").nth(1 + number).click()
            page.wait_for_timeout(700)
            page.locator(".examples li").nth(3).click()
            times["play"].append(lap(page, "play"))
            page.wait_for_timeout(300)
            page.keyboard.press("n" if number % 2 else "y")
            times["save"].append(lap(page, "save"))
    for name, values in times.items():
        middle, slow = np.percentile(values, [50, 95])
        print(f"  {name}: median {middle:.0f} ms, 95th percentile {slow:.0f} ms, of {len(values)}")


def main() -> None:
    parser = options(__doc__, ["page", "reviewer"])
    parser.add_argument("--corpus", default="mboshi")
    parser.add_argument("--counts", type=int, nargs="+", default=[100, 300, 1000])
    parser.add_argument("--rounds", type=int, default=40, help="clips and saves to time")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    data, work = given.data / given.corpus, given.scratch / given.corpus
    if not (work / "project.sqlite").exists() or "reviewer" in given.parts:
        unwritten.discover(data / "corpus", work, seed=given.seed)
    if "page" in given.parts:
        copy, reference = copy_of(work, "page"), read_reference(data / "reference" / "words.txt")
        for count in (0, 2000):
            answer(copy, reference, count, "random", given.seed)
            print(f"{given.corpus}, after {count:,} corrections")
            time_page(copy, given.rounds)
    if "reviewer" in given.parts:
        curves = simulate(data, work, given.counts, given.seed)
        title = f"Token F on untouched {given.corpus.capitalize()} utterances"
        path = given.scratch / f"reviewer-{given.corpus}.svg"
        path.write_text(plot(title, [0, *given.counts], curves), "utf-8")
        print(f"  plot: {path}")


if __name__ == "__main__":
    main()
