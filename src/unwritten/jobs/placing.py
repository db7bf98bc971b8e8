"""Lays a reference over a project's utterances, whatever it calls them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import numpy as np

from unwritten.corpus import Corpus, Recording, Span, Utterance
from unwritten.errors import InputError
from unwritten.formats.reading.files import folded
from unwritten.formats.reference_tiers import Passage


@dataclass(slots=True)
class Placed:
    """A reference by utterance id, in the recordings' time."""

    tier: dict[str, list[Span]] = field(default_factory=lambda: defaultdict(list))
    """Spans that lie between a recording's utterances are under a key made for that gap."""
    unmatched: list[str] = field(default_factory=list)
    """Names that the project does not know."""


class Placer:
    """Matches a name to an utterance's id, or else to a recording's id, file name or stem."""

    def __init__(self, corpus: Corpus) -> None:
        self._utterances = {utterance.id: utterance for utterance in corpus.utterances}
        self._loosely = {_loose(id_): utterance for id_, utterance in self._utterances.items()}
        self._within: dict[str | None, list[Utterance]] = defaultdict(list)
        for utterance in corpus.utterances:
            self._within[utterance.recording].append(utterance)
        self._named: dict[str, dict[str, Recording]] = defaultdict(dict)
        self._annotated: dict[Path, list[tuple[Recording, float]]] = defaultdict(list)
        for recording in corpus.recordings:
            without_suffix = str(PurePosixPath(recording.id).with_suffix(""))
            for name in (recording.id, without_suffix, recording.path.name, recording.path.stem):
                self._named[_loose(name)][recording.id] = recording
            for source in recording.sources:
                self._annotated[source.path.resolve()].append((recording, source.offset))

    def place(self, passages: Sequence[Passage], words: Placed | None = None) -> Placed:
        """Phones are placed given the `words`, so that a word and its phones stay together."""
        placed = Placed()
        paired = {file: self._annotated.get(file.resolve()) for file in {p.file for p in passages}}
        for passage in passages:
            if pairs := paired[passage.file]:
                recordings = [recording for recording, _ in pairs]
                self._spread(_shifted(passage, pairs[0][1]), recordings, placed, words)
            elif not self._place_by_name(passage, placed, words):
                placed.unmatched.append(next(iter(passage.names)))
        placed.tier = {key: sorted(set(spans)) for key, spans in placed.tier.items()}
        return placed

    def _place_by_name(self, passage: Passage, placed: Placed, words: Placed | None) -> bool:
        ambiguous = ""
        for name, offset in passage.names.items():
            recordings = list(self._named.get(_loose(name), {}).values())
            if utterance := self._utterances.get(name) or self._loosely.get(_loose(name)):
                placed.tier[utterance.id] += _shifted(passage, offset)
                return True
            # The channels of one file go by one name.
            if len({recording.path for recording in recordings}) == 1:
                self._spread(_shifted(passage, offset), recordings, placed, words)
                return True
            if recordings:
                ambiguous = f"{name!r} may be {recordings[0].id} or {recordings[-1].id}"
        if ambiguous:
            raise InputError(f"{passage.file}: {ambiguous}. Name it by its path in the corpus.")
        return False

    def _spread(
        self,
        spans: Sequence[Span],
        recordings: Sequence[Recording],
        placed: Placed,
        words: Placed | None,
    ) -> None:
        """Gives each span to the utterance, or else the gap, that it lies in most."""
        homes = [
            utterance.extent._replace(label=utterance.id)
            for recording in recordings
            for utterance in self._within[recording.id]
        ]
        starts = np.sort([home.start for home in homes])
        gaps = [f"{recordings[0].id}\tgap {number}" for number in range(len(homes) + 1)]
        keys: list[str | None] = [None] * len(spans)
        if words:
            own_keys = [*(home.label for home in homes), *gaps]
            own_words = [w._replace(label=k) for k in own_keys for w in words.tier.get(k, ())]
            keys = _most_overlapped(spans, own_words)
        for span, key, home in zip(spans, keys, _most_overlapped(spans, homes), strict=True):
            placed.tier[key or home or gaps[starts.searchsorted(span.start)]].append(span)


def _loose(name: str) -> str:
    """ZeroSpeech files cannot hold spaces, so names may have underscores in their place."""
    return "_".join(folded(name).split())


def _shifted(passage: Passage, offset: float) -> Sequence[Span]:
    if not offset:
        return passage.spans
    return [
        Span(round(s.start + offset, 6), round(s.end + offset, 6), s.label) for s in passage.spans
    ]


def _most_overlapped(spans: Sequence[Span], homes: Sequence[Span]) -> list[str | None]:
    """For each span, the label of the home that shares the most time with it, if any does."""
    if not homes:
        return [None] * len(spans)
    starts, ends = np.array([home[:2] for home in homes], dtype=float).T
    labels: list[str | None] = []
    for span in spans:
        shared = np.minimum(ends, span.end) - np.maximum(starts, span.start)
        best = int(shared.argmax())
        labels.append(homes[best].label if shared[best] > 0 else None)
    return labels
