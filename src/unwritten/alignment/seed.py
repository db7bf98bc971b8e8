"""A first guess at how letters sound, good enough for training to start from in any language.

Vowels are loud, nasals dull, sibilants sharp and stops quiet. From an even split alone, training
would never find its way into a long recording.
"""

from collections.abc import Sequence

import numpy as np
from anyascii import anyascii

from unwritten.corpus.characters import is_vowel
from unwritten.speech.spectra import Frames

# Loudness, and the weight of low frequencies against high ones, in standard deviations of speech.
_SOUNDS = {
    "a": (0.9, -0.1),
    "eo": (0.6, 0.2),
    "iuy": (0.1, 0.2),
    "lrw": (0.1, 0.4),
    "mn": (-0.3, 0.8),
    "bdgv": (-0.7, 0.3),
    "ptkqcfh": (-1.0, -0.5),
    "zj": (-0.3, -1.0),
    "sx": (-0.3, -1.7),
}
_PLACES = {letter: place for letters, place in _SOUNDS.items() for letter in letters}
_SILENCE, _UNKNOWN = (-2.0, -0.3), (0.0, 0.0)


def _place(sound: str) -> tuple[float, float]:
    letters = [letter for letter in anyascii(sound).lower() if letter in _PLACES]
    if "s" in letters:
        return _PLACES["s"]
    if not letters:
        return _PLACES["e"] if is_vowel(sound) else _UNKNOWN
    loudness, tilt = np.mean([_PLACES[letter] for letter in letters], axis=0)
    return loudness, tilt


def seed_scores(cepstra: Frames, sounds: Sequence[str]) -> Frames:
    """Log likelihoods of silence and then of each sound, from standardised cepstra."""
    means = np.array([_SILENCE, *map(_place, sounds)], np.float32)
    return np.asarray(cepstra[:, :2].clip(-2.2, 2.2) @ means.T - 0.5 * (means**2).sum(axis=1))
