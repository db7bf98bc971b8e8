"""Tables 2 to 4 of Godard et al. (2018) under today's scorer, beside blind cuts and the default."""

from collections.abc import Callable
from functools import partial
from statistics import fmean

import numpy as np
from common import fresh_project, options

import unwritten
from unwritten.corpus import Span, Tier
from unwritten.corpus.lines import Symbol
from unwritten.formats.reference import read_reference
from unwritten.parallel import side_by_side
from unwritten.project import Project
from unwritten.scoring.baselines import blind_words
from unwritten.scoring.words import score_words
from unwritten.words.segmenters import Dpseg, Run
from unwritten.words.text import Text


def dpseg_on(phones: Tier, seed: int) -> Tier:
    """A pause in the reference is a boundary, as one in the speech is for the other systems."""
    spans = [(id_, span) for id_, own in phones.items() for span in own]
    pieces, previous = [], None
    for id_, span in spans:
        if previous != (id_, span.start):
            pieces.append([])
        pieces[-1].append(Symbol(span.label, span.label, ""))
        previous = id_, span.end
    chances, words = Dpseg().segment(Text([pieces]), Run(seed)).chances, {}
    starts = np.flatnonzero(chances > 0.5).tolist()
    for first, last in zip(starts, [*starts[1:], len(spans)], strict=True):
        words.setdefault(spans[first][0], []).append(
            Span(spans[first][1].start, spans[last - 1][1].end)
        )
    return words


def main() -> None:
    parts = ["phones", "utd", "5", "30", "60", "default"]
    parser = options(__doc__, parts)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    given = parser.parse_args()
    data, work = given.data / "mboshi", given.scratch / "mboshi"
    words, phones = (read_reference(data / "reference" / f"{n}.txt") for n in ("words", "phones"))

    def discovered(seed: int, **settings: object) -> Tier:
        unwritten.discover(data / "corpus", fresh_project(work), seed=seed, audio=False, **settings)
        with Project(work) as project:
            return project.tier("words")

    def show(name: str, tiers: list[Tier]) -> None:
        scores = [score_words(tier, words, phones) for tier in tiers]
        figures = (
            f"{fmean(getattr(getattr(one, measure), rate) for one in scores):6.1f}"
            for measure in ("boundary", "token", "type")
            for rate in ("precision", "recall", "f")
        )
        print(f"{name:32}", *figures, flush=True)

    paper = partial(discovered, translation="none")
    systems: dict[str, tuple[str, Callable[[int], Tier]]] = {
        "utd": ("term discovery", partial(paper, method="utd")),
        "default": ("default", discovered),
    }
    for count in (5, 30, 60):
        pipeline = partial(paper, method="dpseg", unit_method="articulatory", units=count)
        systems[str(count)] = f"{count} articulatory units + dpseg", pipeline
    print(f"{'Precision, recall and F of':32} {'boundaries':>20} {'tokens':>20} {'types':>20}")
    for part in given.parts:
        if part == "phones":
            show(
                "reference phones + dpseg",
                side_by_side(partial(dpseg_on, phones), given.seeds, None),
            )
        else:
            name, system = systems[part]
            show(name, [system(seed) for seed in given.seeds])
    if given.parts != ["phones"]:
        with Project(work) as project:
            show("blind cuts", [blind_words(project.tier("speech"))])


if __name__ == "__main__":
    main()
