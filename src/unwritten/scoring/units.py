"""Found units against reference phones, frame by frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unwritten.corpus import Span, Tier
from unwritten.scoring.counts import Counts, match_times

FRAMES_A_SECOND = 100
TOLERANCE = 0.02
_SILENCE = 0


@dataclass(frozen=True, slots=True)
class UnitScores:
    """All rates are percentages."""

    nmi: float
    """2·I / (H + H) over 10 ms frames, with silence as one more label on each side."""
    boundary: Counts
    """Changes of label, matched one to one within 20 ms."""

    def __str__(self) -> str:
        return f"NMI {self.nmi:.1f}, phone boundary {self.boundary.f:.1f}"


def score_units(found: Tier, phones: Tier, extents: Mapping[str, Span] | None = None) -> UnitScores:
    """Scores the utterances of `phones`; those that `found` lacks count as silent.

    `extents` says where each utterance lies, and so how much silence surrounds its speech.
    Without it, an utterance runs from 0 to a frame after its last unit or phone.
    """
    unit_ids: dict[str, int] = {}
    phone_ids: dict[str, int] = {}
    all_units, all_phones, boundary = [], [], Counts()
    for key, spans in phones.items():
        units = found.get(key, ())
        last = max((span.end for span in (*units, *spans)), default=0.0)
        extent = extents[key] if extents else Span(0.0, last + 1 / FRAMES_A_SECOND)
        all_units.append(_frames(units, extent, unit_ids))
        all_phones.append(_frames(spans, extent, phone_ids))
        boundary += match_times(_changes(all_units[-1]), _changes(all_phones[-1]), TOLERANCE)
    if not phone_ids:
        return UnitScores(0.0, boundary)
    true, guessed = np.concatenate(all_phones), np.concatenate(all_units)
    # By hand, since loading scikit-learn or scipy.stats takes longer than most scoring.
    apart, joint = (
        _entropy(true) + _entropy(guessed),
        _entropy(true.astype(np.int64) << 32 | guessed),
    )
    return UnitScores(200 * max(0.0, apart - joint) / apart if apart else 100.0, boundary)


def _entropy(labels: NDArray[np.integer]) -> float:
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return -float(shares @ np.log(shares))


def _frames(spans: Sequence[Span], extent: Span, ids: dict[str, int]) -> NDArray[np.int32]:
    origin = round(extent.start * FRAMES_A_SECOND)

    def frame(time: float) -> int:
        return max(0, round(time * FRAMES_A_SECOND) - origin)

    labels = np.full(frame(extent.end), _SILENCE, dtype=np.int32)
    for span in spans:
        labels[frame(span.start) : frame(span.end)] = ids.setdefault(span.label, len(ids) + 1)
    return labels


def _changes(labels: NDArray[np.int32]) -> list[float]:
    return [frame / FRAMES_A_SECOND for frame in np.flatnonzero(np.diff(labels)).tolist()]
