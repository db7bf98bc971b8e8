"""The default segmenter: several samplers of words and collocations, and a tagger of their votes.

A first round of samplers votes. A tagger learns from the votes what the edges of words look like,
and from the user's lessons where the votes go wrong. It then guides a second round.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from unwritten.parallel import side_by_side
from unwritten.progress import Advance
from unwritten.words.association import association
from unwritten.words.sampler import Level, Prior, boundary_posteriors
from unwritten.words.sequences import ONCE, substring_ids
from unwritten.words.tagger import (
    NARROW,
    WIDE,
    Odds,
    context_features,
    fit_tagger,
    log_odds,
    window_features,
)
from unwritten.words.text import Chances, Piece, Strings, Text

LONGEST_WORD = 16

Factors = NDArray[np.float32]
"""By position and length, what a word's probability is multiplied by."""


class Voter(NamedTuple):
    prior: Prior
    tones: bool
    """Tones help to tell words apart, and hide that two tokens are one word."""
    levels: int = 1
    """How many levels vote. Where there are many, the lowest is often of morphs."""


_WORDS, _PAIRS = Level(LONGEST_WORD, 100, 0.7), Level(24, 100, 0.8)
_DEEP = Prior((_WORDS, Level(20, 100, 0.8), Level(32, 100, 0.8)), 3)
_DIRICHLET = Prior((Level(LONGEST_WORD, 3000), Level(20, 10_000), Level(32, 10_000)), 3)
SHALLOW = Prior((_WORDS, _PAIRS), 3)
_FIRST_ROUND = (
    Voter(_DEEP, False, 2),
    Voter(_DEEP, True, 2),
    Voter(_DIRICHLET, False),
    Voter(SHALLOW, False),
)
_SECOND_ROUND = (
    Voter(_DIRICHLET, False),
    Voter(_DIRICHLET, True),
    Voter(SHALLOW, True),
    Voter(SHALLOW, False),
)

# Exponents of the tagger's odds, and logarithms of the other factors.
_TRUST_IN_VOTES, TRUST_IN_LESSONS, _TRANSLATED, _LISTED = 0.3, 0.7, 4.0, 1.5
_SITES_OF_HALF_TRUST, _BY_CHANCE = 300, 2


def guided(odds: Odds, strings: Strings, trust: float) -> Factors:
    # The sampler has its own prior against boundaries, so the tagger's is taken out.
    factors = np.exp(trust * np.clip(odds + 0.6, -8, 8) * strings.inner).astype(np.float32)
    return np.repeat(factors[:, None], LONGEST_WORD + 1, axis=1)


class _Study:
    """Each different piece once, since a sentence that was recorded twice is no new evidence."""

    def __init__(self, text: Text) -> None:
        taught = {tuple(chain(*words)): words for words in text.lessons if len(words) > 1}
        listed = dict.fromkeys(tuple(words[0]) for words in text.lessons if len(words) == 1)
        self.number = {
            piece: number
            for number, piece in enumerate(dict.fromkeys([*map(tuple, text.pieces()), *taught]))
        }
        # Listed words follow the text as pieces of their own, which are counted and never cut.
        self.strings = Strings([*self.number, *listed])
        offsets, count = self.strings.offsets, len(self.number)
        self.is_text = np.arange(len(offsets) - 1) < count
        self.is_taught = np.zeros(len(offsets) - 1, bool)
        self.is_taught[[self.number[piece] for piece in taught]] = True
        self.listed = np.column_stack([offsets[count:-1], np.diff(offsets[count:])])
        self.taught = np.array(
            [
                place
                for piece, words in taught.items()
                for place in _places(offsets[self.number[piece]], words)
            ],
            np.int64,
        ).reshape(-1, 2)

    def sites(self, pieces: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.repeat(pieces, np.diff(self.strings.offsets)) & self.strings.inner

    def known(self, words: NDArray[np.int64]) -> Factors:
        """Favours each string that is one of `words`, the more so the longer it is."""
        ids, lengths = self.ids, np.arange(LONGEST_WORD + 1, dtype=np.float32)
        own = ids[tuple(words[words[:, 1] <= LONGEST_WORD].T)]
        favour = np.exp(_LISTED * np.maximum(0, lengths - _BY_CHANCE))
        return np.where(np.isin(ids[:-1], own[own != ONCE]), favour, 1)

    @cached_property
    def ids(self) -> NDArray[np.int32]:
        return substring_ids(self.strings.sequences(tones=False), LONGEST_WORD, 0)

    def translated(self, text: Text) -> Factors:
        total = np.zeros(self.ids.shape, np.float32)
        for translations in text.translations.values():
            said: Mapping[int, list[str]] = defaultdict(list)
            for sentence, words in zip(text.sentences, translations, strict=True):
                for piece in sentence:
                    said[self.number[tuple(piece)]].extend(words)
            own = [said[number] for number in range(len(self.is_text))]
            total += association(self.ids, self.strings.offsets, own) / len(text.translations)
        return np.asarray(np.exp(_TRANSLATED * total[:-1]))


def _places(start: int, words: Sequence[Piece]) -> list[tuple[int, int]]:
    sizes = [len(word) for word in words]
    return list(zip(accumulate(sizes, initial=start), sizes, strict=False))


def _corrected(study: _Study, votes: Chances, truth: Chances) -> Odds:
    """Starts from the votes, so that even a few lessons do no harm."""
    strings, base = study.strings, np.asarray(0.6 * logit(votes.clip(0.02, 0.98)))
    graded = np.rint(2 * votes).astype(np.uint64) + np.uint64(1)
    windows = [(0, 1), (1, 1), (0, 2), (1, 2)]
    features = np.hstack(
        [
            context_features(strings, WIDE),
            *(
                window_features(codes + graded, strings.offsets, windows)
                for codes in (np.uint64(0), strings.letters, strings.kind)
            ),
        ]
    )
    where = study.sites(study.is_taught)
    weights = fit_tagger(features, truth, where, base=base, passes=10, rate=0.15)
    return np.asarray(base + log_odds(weights, features))


def find_words(
    text: Text, *, sweeps: int, seed: int, jobs: int | None, advance: Advance
) -> Chances:
    """Advances by 1 in all."""
    study = _Study(text)
    strings, narrow = study.strings, context_features(study.strings, NARROW)

    def vote(
        voters: Sequence[Voter],
        factors: Factors,
        given: NDArray[np.int64],
        learn: NDArray[np.bool_],
    ) -> Chances:
        def run(number: int) -> Chances:
            prior, tones, levels = voters[number]
            posteriors = boundary_posteriors(
                strings.sequences(tones=tones),
                prior,
                sweeps=sweeps,
                seed=(seed, number, voters is _SECOND_ROUND),
                weights=factors,
                learn=learn,
                given=given,
            )
            return np.asarray(posteriors[:levels].mean(axis=0))

        ballots = side_by_side(run, range(len(voters)), jobs, lambda _: advance(0.5 / len(voters)))
        return np.asarray(np.mean(ballots, axis=0))

    def tagged(votes: Chances) -> Odds:
        return log_odds(fit_tagger(narrow, votes, study.sites(study.is_text)), narrow)

    # The first round does not see the lessons, so that they can show where it errs.
    known = study.known(study.listed)
    first = vote(_FIRST_ROUND, known, study.listed, study.is_text)
    truth, lessons = np.zeros(len(first)), study.sites(study.is_taught)
    truth[study.taught[:, 0]] = 1
    odds = tagged(first)
    if lessons.any():
        odds = _corrected(study, (first + expit(odds)) / 2, truth)
    share = lessons.sum() / (lessons.sum() + _SITES_OF_HALF_TRUST)
    trust = _TRUST_IN_VOTES + share * (TRUST_IN_LESSONS - _TRUST_IN_VOTES)
    given = np.vstack([study.listed, study.taught])
    factors = guided(odds, strings, trust) * known * study.translated(text)
    second = vote(_SECOND_ROUND, factors, given, study.is_text & ~study.is_taught)
    if lessons.any():
        chances = np.where(lessons, truth, (second + expit(odds)) / 2)
    else:
        chances = (first + second) / 2
        chances = (2 * chances + expit(tagged(chances))) / 3
    pieces = np.split(np.where(strings.inner, chances, 1), strings.offsets[1:-1])
    return np.concatenate([pieces[study.number[tuple(piece)]] for piece in text.pieces()])
