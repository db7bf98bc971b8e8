"""Trains a finder of words: on the samplers' votes, on a person's lessons, or on both.

A network is too simple to learn the samplers' mistakes, and keeps what boundaries have in common.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional as F

from unwritten.corpus import Span
from unwritten.kernels.blstm import CROP_FRAMES, Blstm, Weights, teach
from unwritten.kernels.networks import seeded
from unwritten.parallel import side_by_side
from unwritten.progress import Advance, Progress
from unwritten.prosody.listener import Impressions
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Mask, Stretches
from unwritten.words.finder import (
    CURVE,
    FIRST_LETTER,
    LEAN,
    PLACE,
    Boundaries,
    Finder,
    inputs,
    leaned,
    log_odds,
    strongest,
)
from unwritten.words.lessons import UNKNOWN, Lessons, Targets, make_targets
from unwritten.words.speller import Speller
from unwritten.words.votes import as_curve, sampler_votes, trust_in_listener, word_count

ENOUGH_BOUNDARIES = 500
"""With this many in whole utterances, lessons teach more than the samplers can."""

_NETWORKS, _CROPS, _RATE = 2, 16, 4e-3
_BOUNDARIES_OF_HALF_TRUST = 50
_HALF_AGREED, _SURE_PEAK, _SHARE_HELD_OUT, _FINISHING_SHARE = 0.45, 0.3, 0.15, 0.25
# A bell of height 1 around a boundary falls to these 30 ms and 13 ms from it. The aligner's own
# edges err by some 20 ms, which leaves a boundary only the rest of the 30.
_RIGHT_BY_A_PERSON, _RIGHT_BY_THE_ALIGNER = 0.11, 0.7


@dataclass(frozen=True)
class _School:
    """All that the networks learn from."""

    speech: Stretches
    frames: Frames
    targets: Targets
    votes: Frames | None
    seed: int
    jobs: int | None
    device: str

    @property
    def trust_in_votes(self) -> float:
        """Each lesson is to outweigh the many votes on speech that sounds like it."""
        return 1 / (1 + self.targets.boundaries / _BOUNDARIES_OF_HALF_TRUST)

    def fresh(self, width: int) -> list[Blstm]:
        outputs = FIRST_LETTER + len(self.targets.letters) + 1 + max(0, self.targets.word.max())
        with seeded(self.seed, 1):
            return [
                Blstm(self.frames.shape[1], width, outputs).to(self.device)
                for _ in range(_NETWORKS)
            ]

    def _loss(self, known: Mask, logits: Tensor, rows: Indices, inside: Tensor) -> Tensor:
        rows, logits, targets = rows[inside.cpu().numpy()], logits[inside], self.targets
        taught, words = known[rows], FIRST_LETTER + len(targets.letters)

        def tensor(values: np.ndarray) -> Tensor:
            return torch.from_numpy(values).to(logits.device)

        def wrong(columns: slice, labels: Indices) -> Tensor:
            own = tensor(np.where(taught, labels[rows], UNKNOWN))
            return F.cross_entropy(logits[:, columns], own, ignore_index=UNKNOWN, reduction="sum")

        curve, weight = targets.curve[rows], taught.astype(np.float32)
        if self.votes is not None:
            curve = np.where(taught[:, None], curve, self.votes[rows])
            weight = np.where(taught, 1, self.trust_in_votes).astype(np.float32)
        total = 2 * F.binary_cross_entropy_with_logits(
            logits[:, CURVE], tensor(curve), tensor(weight[:, None]), reduction="sum"
        )
        if taught.any():
            # Knowing letters and words is not the aim, but keeps few lessons from being memorised.
            placed = tensor(taught & targets.place[rows].any(axis=1))
            total += 0.1 * (logits[:, PLACE] - tensor(targets.place[rows]))[placed].abs().sum()
            total += 0.2 * wrong(slice(words, None), targets.word)
            if targets.letters:
                total += 0.5 * wrong(slice(FIRST_LETTER, words), targets.letter)
        return total / max(1.0, float(weight.sum()))

    def train(
        self,
        networks: Sequence[Blstm],
        known: Mask,
        among: Indices,
        advance: Advance,
        *,
        steps: float,
        dropout: float,
        rate: float = _RATE,
    ) -> tuple[Weights, ...]:
        def run(number: int) -> Weights:
            torch.set_num_threads(1)
            return teach(
                networks[number],
                self.frames,
                self.speech.offsets,
                partial(self._loss, known),
                steps=round(steps),
                crops=_CROPS,
                seed=(self.seed, number, len(among)),
                rate=rate,
                dropout=dropout,
                among=among,
                advance=lambda amount: advance(amount / len(networks)),
            )

        return tuple(side_by_side(run, range(len(networks)), self.jobs))


def learn_finder(
    speech: Stretches,
    heard: Impressions,
    lessons: Lessons,
    languages: Sequence[str],
    *,
    seed: int,
    jobs: int | None,
    device: str,
    progress: Progress,
) -> tuple[Finder, Boundaries]:
    """Also gives the words of `speech`, for which the votes count too."""
    targets, scale = make_targets(speech, lessons), float(speech.frames[::10].std())
    school = _School(speech, inputs(speech, heard, scale), targets, None, seed, jobs, device)
    speller = _speller(targets, lessons.spelled.values())
    whole = np.bincount(speech.owner, targets.known) > 0.8 * np.diff(speech.offsets)
    share = targets.curve[whole[speech.owner]].sum() / max(1, targets.curve.sum())
    if targets.boundaries * share >= ENOUGH_BOUNDARIES:
        finder = Finder((), scale, None if speller else _SURE_PEAK, speller)
        finder = _from_lessons(school, finder, lessons, progress("Learning words", 1))
        return finder, finder.find(speech, heard, jobs, device)
    advance = progress("Finding word boundaries", 2)
    votes = sampler_votes(speech, heard, languages, seed=seed, jobs=jobs, advance=advance)
    voted = as_curve(speech, votes)
    # Where the samplers agree is worth learning, and where they scatter is mostly noise.
    school = replace(school, votes=voted**2 / (voted**2 + _HALF_AGREED**2))
    finder = Finder(
        _from_votes(school, advance), scale, 0.0, speller, lean=LEAN * school.trust_in_votes
    )
    logits = finder.logits(school.frames, speech.offsets, jobs, device)
    curve, count = expit(logits[:, CURVE]), word_count(speech, heard, votes)
    alone = leaned(curve, heard, finder.lean)
    least = alone.ravel()[strongest(speech, alone, count)].min(initial=1)
    # With little speech the network learns little, and the listener is the best guide.
    trust = trust_in_listener(speech)
    curve += school.trust_in_votes * ((0.2 + trust) * voted + trust**2 * heard.breaks)
    curve = leaned(curve, heard, finder.lean)
    found = finder.read(speech, logits, curve, strongest(speech, curve, count), jobs)
    return replace(finder, least=float(least)), found


def _speller(targets: Targets, sentences: Iterable[Sequence[Span]]) -> Speller | None:
    lettered = targets.letter[targets.letter >= 0]
    return Speller.of(targets.letters, lettered, sentences) if len(lettered) else None


def _from_votes(school: _School, advance: Advance) -> tuple[Weights, ...]:
    known, trusted = school.targets.known, np.flatnonzero(school.speech.trusted)
    # Up to half of the windows are around a lesson.
    taught = np.flatnonzero(known)
    among = np.concatenate(
        [trusted, np.repeat(taught, min(30, len(trusted) // max(1, len(taught))))]
    )
    steps = min(900, 10 + len(trusted) / CROP_FRAMES + school.targets.boundaries)
    return school.train(school.fresh(64), known, among, advance, steps=steps, dropout=0.2)


def _from_lessons(school: _School, finder: Finder, lessons: Lessons, advance: Advance) -> Finder:
    """Trains without some stretches, calibrates on those, and then finishes on all."""
    speech, known = school.speech, school.targets.known
    size = np.log(known.sum())
    steps, dropout, width = (
        float(np.interp(size, np.log([4_000, 20_000, 300_000]), values))
        for values in ((250, 800, 2200), (0.4, 0.35, 0.15), (64, 64, 96))
    )
    chosen = np.random.default_rng(school.seed).permutation(np.unique(speech.owner[known]))
    held_out = np.isin(speech.owner, chosen[: min(400, int(_SHARE_HELD_OUT * len(chosen)))])
    networks, first = school.fresh(16 * round(width / 16)), known & ~held_out
    part = 1 / (1 + _FINISHING_SHARE)
    early = school.train(
        networks,
        first,
        np.flatnonzero(first),
        lambda a: advance(a * part),
        steps=steps,
        dropout=dropout,
    )
    calibration = _calibration(school, replace(finder, networks=early), lessons, held_out)
    final = school.train(
        networks,
        known,
        np.flatnonzero(known),
        lambda amount: advance(amount * (1 - part)),
        steps=steps * _FINISHING_SHARE,
        dropout=dropout,
        rate=_RATE / 2,
    )
    return replace(finder, networks=final, calibration=calibration)


def _calibration(
    school: _School, finder: Finder, lessons: Lessons, held_out: Mask
) -> tuple[float, float] | None:
    """From how `finder` does on frames that neither its networks nor its speller have seen."""
    tested, targets = school.speech.only(np.unique(school.speech.owner[held_out])), school.targets
    unseen = {utterance.id for utterance, _ in tested.stretches}
    sentences = (words for id_, words in lessons.spelled.items() if id_ not in unseen)
    finder = replace(finder, speller=_speller(targets, sentences))
    logits = finder.logits(school.frames[held_out], tested.offsets, school.jobs, school.device)
    found = finder.choose(tested, logits, curve := expit(logits[:, CURVE]), school.jobs)
    inner = (tested.since_start[found.starts] > 0) & targets.known[held_out][found.starts]
    places = np.rint(2 * (found.starts + found.shifts))[inner].astype(int)
    least = _RIGHT_BY_A_PERSON if lessons.measured else _RIGHT_BY_THE_ALIGNER
    right = targets.curve[held_out].ravel()[places] > least
    if not 0 < right.sum() < len(right):
        return None
    fitted = LogisticRegression().fit(log_odds(curve.ravel()[places, None]), right)
    return float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
