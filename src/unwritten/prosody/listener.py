"""A network that hears breaks, phone edges, phones and articulatory features in any language."""

from dataclasses import dataclass
from typing import NamedTuple

from scipy.special import expit, softmax

from unwritten.kernels.blstm import Weights
from unwritten.speech.projection import Projection
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Stretches

BREAK, LEVEL, EDGE, SOUND = slice(0, 2), slice(2, 5), slice(5, 7), slice(7, None)
"""Its outputs. `SOUND` has the phones, silence first, and then the features."""
SYLLABIC = 0
"""The feature that vowels have."""


class Impressions(NamedTuple):
    """Probabilities for each frame. Curves have two columns: its start and its middle."""

    breaks: Frames
    levels: Frames
    """Of 1, 2 and 3, given that there is a break."""
    edges: Frames
    phones: Frames
    features: Frames


@dataclass(frozen=True)
class Listener:
    features: str
    """The name of the extractor that it listens through, besides cepstra."""
    sound: Projection | None
    """None where it has cepstra alone."""
    cepstra: Projection
    weights: Weights
    phones: tuple[str, ...] = ()
    """In IPA, after an empty one for silence. A model that the user trained has none."""
    articulations: tuple[str, ...] = ()
    """The features, by panphon's names."""
    least: float = 0.07
    """The lowest peak that is a break. In a language that it has not heard, peaks are low."""
    graded: bool = True
    """False where it tells only break from no break."""

    def hear(self, speech: Stretches, *, jobs: int | None, device: str) -> Impressions:
        logits = self.weights.read(speech.frames, speech.offsets, jobs=jobs, device=device)
        sound, count = logits[:, SOUND], len(self.phones)
        return Impressions(
            expit(logits[:, BREAK]),
            softmax(logits[:, LEVEL], axis=1),
            expit(logits[:, EDGE]),
            softmax(sound[:, :count], axis=1) if count else sound,
            expit(sound[:, count:]),
        )
