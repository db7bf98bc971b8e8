"""The frames of many stretches of a corpus, end to end in one array."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.corpus import Span, Utterance
from unwritten.speech.spectra import Frames

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Stretch(NamedTuple):
    """A part of an utterance."""

    utterance: Utterance
    span: Span


@dataclass(frozen=True)
class Stretches:
    """Stretch `s` has the frames from `offsets[s]` up to `offsets[s + 1]`."""

    stretches: Sequence[Stretch]
    offsets: Indices
    frames: Frames
    times: NDArray[np.float64]
    """When each frame starts."""
    in_speech: Mask
    rate: int
    lag: float = 0.0
    """By what part of a frame the features are centred before the frame's middle."""

    @staticmethod
    def joined(parts: Sequence["Stretches"]) -> "Stretches":
        return replace(
            parts[0],
            stretches=[stretch for part in parts for stretch in part.stretches],
            offsets=np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])),
            frames=np.concatenate([part.frames for part in parts]),
            times=np.concatenate([part.times for part in parts]),
            in_speech=np.concatenate([part.in_speech for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.stretches)

    def rows(self, stretch: int) -> slice:
        return slice(self.offsets[stretch], self.offsets[stretch + 1])

    @cached_property
    def owner(self) -> Indices:
        """Each frame's stretch."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def since_start(self) -> Indices:
        return np.arange(len(self.frames)) - self.offsets[self.owner]

    @cached_property
    def until_end(self) -> Indices:
        return self.offsets[self.owner + 1] - 1 - np.arange(len(self.frames))

    @cached_property
    def trusted(self) -> Mask:
        """The frames that models may learn from: those in which only one person speaks."""
        return np.array([not s.utterance.overlapped for s in self.stretches])[self.owner]

    def only(self, numbers: Indices) -> "Stretches":
        """The stretches with these numbers, which ascend."""
        rows = np.isin(self.owner, numbers)
        return replace(
            self,
            stretches=[self.stretches[number] for number in numbers],
            offsets=np.append(0, np.cumsum(np.diff(self.offsets)[numbers])),
            frames=self.frames[rows],
            times=self.times[rows],
            in_speech=self.in_speech[rows],
        )

    def by_utterance(self) -> "Stretches":
        """The same frames, with the stretches of each utterance joined across its pauses."""
        filled = np.flatnonzero(np.diff(self.offsets)).tolist()
        groups = [list(g) for _, g in groupby(filled, lambda n: self.stretches[n].utterance.id)]
        joined = [
            Stretch(first.utterance, Span(first.span.start, last.span.end))
            for first, last in ((self.stretches[g[0]], self.stretches[g[-1]]) for g in groups)
        ]
        offsets = self.offsets[[*(group[0] for group in groups), -1]]
        return replace(self, stretches=joined, offsets=offsets)

    def span(self, first: int, last: int, label: str = "", confidence: float | None = None) -> Span:
        """From frame `first` up to `last`."""
        whole = self.stretches[self.owner[first]].span
        start, end = (
            round(float(t), 3) for t in self.times[[first, last - 1]] + (0, 1 / self.rate)
        )
        return Span(max(whole.start, start), min(whole.end, end), label, confidence)

    def changes(self, labels: NDArray[np.integer]) -> Indices:
        """The first frame of each run of one label. A run ends with its stretch."""
        return np.flatnonzero((np.diff(labels, prepend=-1) != 0) | (self.since_start == 0))

    def spans(
        self,
        starts: Indices,
        labels: Sequence[str],
        confidences: NDArray[np.floating],
        shifts: NDArray[np.float32] | float = 0.0,
    ) -> list[Stretch]:
        """The pieces that begin at the frames `starts`, among which is each stretch's first.

        `shifts` moves each one's start by a part of a frame.
        """
        pieces, sureness = [], confidences.astype(float).round(3).tolist()
        times, owners = (
            (self.times[starts] + shifts / self.rate).round(3).tolist(),
            [*self.owner[starts].tolist(), -1],
        )
        for index, time in enumerate(times):
            utterance, whole = self.stretches[owners[index]]
            start = time if owners[index - 1] == owners[index] else whole.start
            end = times[index + 1] if owners[index + 1] == owners[index] else whole.end
            pieces.append(Stretch(utterance, Span(start, end, labels[index], sureness[index])))
        return pieces


def as_tier(pieces: Sequence[Stretch]) -> dict[str, list[Span]]:
    tier = defaultdict(list)
    for utterance, span in pieces:
        tier[utterance.id].append(span)
    return dict(tier)
