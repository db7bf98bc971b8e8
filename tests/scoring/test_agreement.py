"""Our ZeroSpeech measures against the challenge's own scorer."""

import random
from collections import defaultdict
from itertools import islice, pairwise
from pathlib import Path

import pytest
from builders import SHARED
from tde.measures.boundary import Boundary
from tde.measures.coverage import Coverage
from tde.measures.grouping import Grouping
from tde.measures.ned import Ned
from tde.measures.token_type import TokenType
from tde.readers.disc_reader import Disc
from tde.readers.gold_reader import Gold

from unwritten.corpus import Span, Tier
from unwritten.formats.reference import read_reference
from unwritten.scoring.baselines import blind_words
from unwritten.scoring.units import score_units
from unwritten.scoring.words import score_words

MBOSHI = SHARED / "data" / "mboshi" / "reference"
TIMIT = SHARED / "data" / "timit" / "reference"
needs_corpora = pytest.mark.skipif(not MBOSHI.exists(), reason="needs the public corpora")


def peer_scores(found: Tier, words: Tier, phones: Tier, folder: Path) -> list[float]:
    for name, tier in (("words", words), ("phones", phones)):
        # The peer reads in the system's encoding, and only compares labels.
        lines = [f"{k} {s.start} {s.end} {s.label.encode().hex()}\n" for k in tier for s in tier[k]]
        (folder / name).write_text("".join(lines))
    classes = defaultdict(str)
    for key, spans in found.items():
        for span in spans:
            classes[span.label] += f"{key} {span.start} {span.end}\n"
    (folder / "found").write_text(
        "".join(f"Class {number}\n{lines}\n" for number, lines in enumerate(classes.values()))
    )
    gold = Gold(wrd_path=folder / "words", phn_path=folder / "phones")
    disc = Disc(folder / "found", gold)
    boundary, tokens, coverage = Boundary(gold, disc), TokenType(gold, disc), Coverage(gold, disc)
    ned, grouping = Ned(disc), Grouping(disc)
    grouping.compute_grouping()
    boundary.compute_boundary()
    tokens.compute_token_type()
    coverage.compute_coverage()
    ned.compute_ned()
    rates = [boundary.precision, boundary.recall, boundary.fscore]
    rates += [*tokens.precision, *tokens.recall, *tokens.fscore, coverage.coverage, ned.ned]
    # With no hit, the peer's F divides by zero.
    rates += [grouping.precision, grouping.recall, grouping.recall and grouping.fscore]
    return [100 * rate for rate in rates]


def assert_agreement(found: Tier, words: Tier, phones: Tier, folder: Path) -> None:
    ours = score_words(found, words, phones)
    rates = [ours.boundary.precision, ours.boundary.recall, ours.boundary.f]
    for rate in ("precision", "recall", "f"):
        rates += [getattr(ours.token, rate), getattr(ours.type, rate)]
    rates += [ours.coverage, ours.ned, ours.grouping.precision, ours.grouping.recall]
    assert [*rates, ours.grouping.f] == pytest.approx(
        peer_scores(found, words, phones, folder), abs=0.001
    )


def imperfect(words: Tier, chance: random.Random) -> Tier:
    """The reference with edges moved, dropped and added, words left out, and labels confused."""
    found = {}
    for key, spans in words.items():
        cuts = {span.start + chance.randint(-45, 45) / 1000 for span in spans}
        cuts = {cut for cut in cuts if chance.random() < 0.85}
        cuts |= {chance.uniform(0, spans[-1].end + 0.3), spans[-1].end}
        found[key] = [
            Span(start, end, f"w{chance.randrange(40)}")
            for start, end in pairwise(sorted({round(max(0, cut), 3) for cut in cuts}))
            if chance.random() < 0.9
        ]
    return found


def invented(chance: random.Random) -> tuple[Tier, Tier]:
    """With pauses, homophones, and phones on both sides of the scorer's 60 ms rule."""
    vocabulary = {f"word{n}": chance.choices("ptkai", k=chance.randint(1, 5)) for n in range(25)}
    words, phones = defaultdict(list), defaultdict(list)
    for key in map(str, range(40)):
        now = 0
        for word in chance.choices(list(vocabulary), k=chance.randint(1, 8)):
            start = now = now + chance.choice([0, 0, 0, 20, 300])
            for phone in vocabulary[word]:
                length = chance.choice([10, 30, 45, 59, 60, 61, 90, 200])
                phones[key].append(Span(now / 1000, (now + length) / 1000, phone))
                now += length
            words[key].append(Span(start / 1000, now / 1000, word))
    return words, phones


@pytest.mark.parametrize("seed", range(12))
def test_generated_cases(seed, tmp_path):
    chance = random.Random(seed)
    words, phones = invented(chance)
    found = dict(islice(imperfect(words, chance).items(), 37))
    assert_agreement(found, words, phones, tmp_path)


def test_found_words_that_overlap_each_other(tmp_path):
    chance = random.Random(0)
    words, phones = invented(chance)
    one, other = imperfect(words, chance), imperfect(words, chance)
    found = {key: sorted({s[:2]: s for s in (*one[key], *other[key])}.values()) for key in words}
    assert_agreement(found, words, phones, tmp_path)


@pytest.fixture(scope="module")
def mboshi():
    return [read_reference(MBOSHI / f"{name}.txt") for name in ("words", "phones", "beer_units")]


@needs_corpora
@pytest.mark.parametrize("kind", ["imperfect", "blind", "reference"])
def test_mboshi(kind, mboshi, tmp_path):
    words, phones = ({key: tier[key] for key in list(mboshi[0])[::30]} for tier in mboshi[:2])
    speech = {key: [Span(spans[0].start, spans[-1].end)] for key, spans in words.items()}
    blind = {k: [s._replace(label=s.label[-2:]) for s in v] for k, v in blind_words(speech).items()}
    found = {"imperfect": imperfect(words, random.Random(0)), "blind": blind, "reference": words}
    assert_agreement(found[kind], words, phones, tmp_path)


@needs_corpora
def test_timit_whose_words_overlap(tmp_path):
    words, phones = (read_reference(TIMIT / f"{name}.txt") for name in ("words", "phones"))
    assert not {"h#", "pau", "epi"} & {span.label for spans in phones.values() for span in spans}
    assert_agreement(imperfect(words, random.Random(0)), words, phones, tmp_path)


@needs_corpora
def test_the_figures_for_beers_units(mboshi):
    scores = score_units(mboshi[2], mboshi[1])
    assert (scores.nmi, scores.boundary.f) == pytest.approx((31.9, 46.0), abs=0.2)
