"""Which of today's utterances a correction belongs to, and when that has become unclear."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from unwritten.corpus import Recording, Utterance
from unwritten.corpus.corrections import Correction, Place, Settled

Cause = Literal["recut", "new sound", "new text"]
"""Of a conflict: the utterance was split or merged, or its file's sound or own text has changed."""

# An utterance whose edges have moved by no more than this is the same utterance.
_RETIMED_SECONDS = 0.3
_OVERHANG_SECONDS = 0.05


class Home(NamedTuple):
    utterance: Utterance
    fits: bool
    """Whether the place is within it, in the same sound."""
    conflict: Cause | None


class Conflict(NamedTuple):
    """A correction that a person has to place again. It stays in force wherever it still fits."""

    correction: Correction
    utterance: Utterance
    """Its likeliest home."""
    cause: Cause


def in_force(corrections: Sequence[Correction]) -> Iterator[Correction]:
    """Each at the place where its last conflict was settled, less those that were given up."""
    answers = {c.change.correction: c for c in corrections if isinstance(c.change, Settled)}
    for correction in corrections:
        place, change, _ = answers.get(correction.id, correction)
        if not isinstance(change, Settled):
            yield correction
        elif change.keep and not isinstance(correction.change, Settled):
            yield correction._replace(place=place)


class Homes:
    def __init__(self, recordings: Sequence[Recording], utterances: Sequence[Utterance]) -> None:
        self.recordings = {recording.id: recording for recording in recordings}
        self.within: dict[str | None, list[Utterance]] = defaultdict(list)
        for utterance in utterances:
            self.within[utterance.recording].append(utterance)
        self._by_sound = defaultdict(list)
        for recording in recordings:
            self._by_sound[recording.fingerprint or ""].append(recording)
        self._found: dict[Place, Home | None] = {}

    def recording(self, utterance: Utterance) -> Recording:
        return self.recordings[utterance.recording or ""]

    def find(self, place: Place) -> Home | None:
        """None while the recording is not in the project."""
        if place not in self._found:
            self._found[place] = self._search(place)
        return self._found[place]

    def _search(self, place: Place) -> Home | None:
        same_sound = [
            recording
            for recording in self._by_sound.get(place.sound, ())
            if recording.channel == place.channel or None in (recording.channel, place.channel)
        ]
        # Of several copies of one file, the one that was corrected.
        named = self.recordings.get(place.recording)
        recordings = [named] if named and (named in same_sound or not same_sound) else same_sound
        candidates = [u for recording in recordings for u in self.within.get(recording.id, ())]
        if not candidates:
            return None
        start, end = place.utterance

        def drift(u: Utterance) -> float:
            return max(abs(u.start - start), abs((u.end or 0) - end))

        def outside(u: Utterance) -> float:
            return max(0, u.start - place.start) + max(0, place.end - (u.end or 0))

        if same := [u for u in candidates if drift(u) <= _RETIMED_SECONDS]:
            best = min(same, key=lambda u: (u.speaker != place.speaker, drift(u)))
        else:
            best = min(candidates, key=lambda u: (outside(u), u.speaker != place.speaker))
        if not same_sound:
            return Home(best, False, "new sound")
        if same:
            return Home(best, True, None)
        return Home(best, outside(best) <= _OVERHANG_SECONDS, "recut")
