"""Where words start in speech, by the votes of samplers that each read another string of units."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from unwritten.lexicon.links import translation_words
from unwritten.parallel import side_by_side
from unwritten.progress import Advance, ignore
from unwritten.prosody.learning import BELL_AREA
from unwritten.prosody.listener import Impressions
from unwritten.prosody.marks import on_half_frames
from unwritten.speech.projection import principal_axes
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretches
from unwritten.units.hmm import learn_units, without_edge_effects
from unwritten.words.association import association
from unwritten.words.sampler import Level, Prior, boundary_posteriors
from unwritten.words.sequences import Sequences, substring_ids

INVENTORIES = (16, 22, 28, 18, 32, 24, 14, 20, 26, 30, 36, 40)
"""Numbers of units. Each errs in other places."""

_RELUCTANCES, _SWEEPS, _LONGEST_WORD_UNITS, _SPELLING_ORDER = (0.7, 0.9, 1.1), 20, 12, 3
_SOUND_DIMENSIONS, _FEATURE_WEIGHT, _PHONE_DIMENSIONS, _RIDGE_FRAMES = 96, 6.0, 28, 2000
_TRANSLATED = 14.0
# In seconds: words are seldom outside these two.
_SHORT_WORD, _LONG_WORD = 0.09, 0.6
# Speech is slow beside a pause, before it above all, so boundaries seldom lie that near to one.
_AFTER_PAUSE, _BEFORE_PAUSE = 0.26, 0.33
_MINUTES_OF_HALF_TRUST = 15


def trust_in_listener(speech: Stretches) -> float:
    """From 1 to 0: the more speech there is, the more its own repetitions count for."""
    return float(1 / (1 + speech.trusted.sum() / speech.rate / 60 / _MINUTES_OF_HALF_TRUST))


def _views(speech: Stretches, heard: Impressions) -> tuple[Frames, Frames]:
    """The sound beside its articulatory features, and the part of it that tells phones apart."""
    frames = without_edge_effects(speech)
    frames /= frames[::10].std()
    features = _FEATURE_WEIGHT * (heard.features - heard.features.mean(axis=0))
    rows = np.flatnonzero(speech.trusted)[:: 1 + len(frames) // 100_000]
    some, phones = frames[rows], np.sqrt(heard.phones[rows])
    scatter = some.T @ some + _RIDGE_FRAMES * np.eye(frames.shape[1], dtype=np.float32)
    # Scaled up, since the smallest axes would fall below the floor on their variance.
    to_phones = 100 * np.linalg.solve(scatter, some.T @ (phones - phones.mean(axis=0)))
    to_phones = to_phones @ principal_axes(some @ to_phones, _PHONE_DIMENSIONS)
    return np.hstack([frames[:, :_SOUND_DIMENSIONS], features]), frames @ to_phones


def _duration_weights(starts: Indices, frames: int, rate: int) -> NDArray[np.float32]:
    edges = np.pad(starts, (0, _LONGEST_WORD_UNITS), constant_values=frames) / rate
    windows = np.lib.stride_tricks.sliding_window_view(edges, _LONGEST_WORD_UNITS + 1)
    seconds = (windows - windows[:, :1]).astype(np.float32)
    too_long = np.maximum(0, seconds - _LONG_WORD) / 0.2
    return np.asarray(np.minimum(1, seconds / _SHORT_WORD) ** 4 * np.exp(-(too_long**2)) + 1e-9)


def sampler_votes(
    speech: Stretches,
    heard: Impressions,
    languages: Sequence[str],
    *,
    seed: int,
    jobs: int | None,
    inventories: Sequence[int] = INVENTORIES,
    advance: Advance = ignore,
) -> NDArray[np.float64]:
    """The probability that a word starts at each frame. Advances by 1 in all.

    The samplers take turns at the translations in `languages`.
    """
    views, learn = _views(speech, heard), speech.trusted[speech.offsets[:-1]]
    odds = np.log(gaussian_filter1d(heard.breaks.sum(axis=1), 0.8) + 0.05)
    favour = np.exp(trust_in_listener(speech) * (odds - odds.mean()))
    translations = [
        [
            translation_words(u.translations.get(tag, "")) * (not u.overlapped)
            for u, _ in speech.stretches
        ]
        for tag in languages
    ]

    def vote(number: int) -> NDArray[np.float64]:
        frames = views[number % len(views)]
        # Fewer dimensions say more each.
        reluctance = _RELUCTANCES[number % 3] * (128 / frames.shape[1]) ** 0.7
        model = learn_units(
            speech,
            frames,
            inventories[number],
            seed=(seed, number),
            reluctance=reluctance,
            shortest=1,
            rounds=3,
        )
        starts, labels, *_ = model.find(speech, frames)
        sequences = Sequences(labels, np.searchsorted(starts, speech.offsets))
        weights = _duration_weights(starts, len(frames), speech.rate) * favour[starts, None]
        if translations:
            ids = substring_ids(sequences, _LONGEST_WORD_UNITS, 0)
            said = translations[number % len(translations)]
            weights *= np.exp(_TRANSLATED * association(ids, sequences.offsets, said)[:-1])
        # The more speech there is, the more strings recur by chance.
        prior = Prior((Level(_LONGEST_WORD_UNITS, 5 * len(starts) ** 0.5),), _SPELLING_ORDER)
        votes = np.zeros(len(frames))
        (votes[starts],) = boundary_posteriors(
            sequences, prior, sweeps=_SWEEPS, seed=(seed, number), weights=weights, learn=learn
        )
        return votes

    count = len(inventories)
    ballots = side_by_side(vote, range(count), jobs, lambda _: advance(1 / count))
    return np.asarray(np.mean(ballots, axis=0) * (speech.since_start > 0))


def word_count(speech: Stretches, heard: Impressions, votes: NDArray[np.float64]) -> int:
    """Samplers take each syllable of a small corpus for a word, and a listener misses some."""
    inner = (speech.since_start > 2) & (speech.until_end > 5)
    trust, by_ear = trust_in_listener(speech), heard.breaks[inner].sum() / BELL_AREA
    return int(votes.sum() ** (1 - trust) * by_ear**trust)


def as_curve(speech: Stretches, votes: NDArray[np.float64]) -> Frames:
    """With bells as high as a listener's."""
    after = np.minimum(1, speech.since_start / (_AFTER_PAUSE * speech.rate))
    before = np.minimum(1, speech.until_end / (_BEFORE_PAUSE * speech.rate))
    return on_half_frames(np.minimum(1, 1.8 * gaussian_filter1d(votes, 0.8)) * after * before**2)
