"""The shipped listeners, and what a listener makes of a corpus."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib import resources

import numpy as np

from unwritten.corpus import Tier, Utterance
from unwritten.jobs.batches import in_batches, whole
from unwritten.jobs.framing import Framing
from unwritten.jobs.listening import Heard
from unwritten.parallel import side_by_side
from unwritten.project.models import read_model
from unwritten.prosody.listener import Impressions, Listener
from unwritten.speech.features import BASE_RATE, Cepstra, Extractor
from unwritten.speech.projection import Projection
from unwritten.speech.spectra import MEL_RATE
from unwritten.speech.stretches import Stretch, Stretches
from unwritten.units.describing import Description, describe_units

_SECONDS_AT_ONCE, _SECONDS_DESCRIBED = 300, 3600


@cache
def _shipped(name: str) -> Listener:
    file = resources.files("unwritten") / "models" / f"{name}.msgpack"
    return read_model(file.read_bytes(), Listener)


def shipped_listener(extractor: Extractor) -> Listener:
    """That for the default encoder, or with any other features the one for cepstra."""
    listener = _shipped("whisper-base")
    return listener if listener.features == extractor.name else _shipped("mfcc")


class Ears:
    """A corpus that has been heard both through an extractor and as cepstra."""

    def __init__(self, heard: Heard, extractor: Extractor) -> None:
        self.heard, self.cepstra = heard, Framing(heard, Cepstra())
        self.sound = self.cepstra if extractor.name == Cepstra.name else Framing(heard, extractor)
        self.speech = heard.spoken

    def frames(
        self, utterances: Sequence[Utterance], sound: Projection | None, cepstra: Projection
    ) -> Stretches:
        """What a listener takes: whole utterances, each frame beside its two of cepstra."""
        stretches = whole(utterances)
        fine = self.cepstra.frames(stretches, cepstra, MEL_RATE)
        parts = [fine.frames.reshape(-1, 2 * fine.frames.shape[1])]
        if sound:
            parts.append(self.sound.frames(stretches, sound, BASE_RATE).frames)
        return replace(
            fine,
            offsets=fine.offsets // 2,
            frames=np.hstack(parts),
            times=fine.times[::2],
            in_speech=fine.in_speech[::2],
            rate=BASE_RATE,
        )

    def sense(
        self,
        utterances: Sequence[Utterance],
        listener: Listener,
        projection: Projection | None,
        jobs: int | None,
        device: str,
    ) -> tuple[Stretches, Impressions]:
        """The projected frames of the utterances' speech, and the listener's view of each.

        With no `projection` the frames are cepstra, which are the quickest to read.
        """

        def run(some: Sequence[Utterance]) -> tuple[Stretches, Impressions]:
            stretches = [Stretch(u, span) for u in some for _, span in self.speech[u.id]]
            framing = self.sound if projection else self.cepstra
            speech = framing.frames(stretches, projection or listener.cepstra, BASE_RATE)
            around = self.frames(some, listener.sound, listener.cepstra)
            own = np.repeat(range(len(some)), [len(self.speech[u.id]) for u in some])
            # A time is counted on from the utterance before, so that all ascend.
            apart = around.times.max() + 1
            rows = np.searchsorted(
                around.times + apart * around.owner, speech.times + apart * own[speech.owner] - 1e-3
            )
            impressions = listener.hear(around, jobs=1, device=device)
            return speech, Impressions(*(part[rows] for part in impressions))

        self.measure_speakers(jobs)
        parts = side_by_side(run, in_batches(utterances, _SECONDS_AT_ONCE), jobs)
        speech, impressions = zip(*parts, strict=True)
        return Stretches.joined(speech), Impressions(
            *map(np.vstack, zip(*impressions, strict=True))
        )

    def describe(self, units: Tier, jobs: int | None, device: str) -> dict[str, Description]:
        """What each label of `units` sounds like, in a sample of their utterances."""
        spoken = [u for u in self.heard.corpus.utterances if u.id in units and u.id in self.speech]
        sample = spoken[:: len(in_batches(spoken, _SECONDS_DESCRIBED))]
        listener = shipped_listener(self.sound.extractor)
        speech, heard = self.sense(sample, listener, None, jobs, device)
        return describe_units(speech, heard.phones, listener.phones, units)

    def measure_speakers(self, jobs: int | None) -> None:
        """Once and here, and not again in each thread or on each machine."""
        side_by_side(lambda framing: framing.speakers, {self.sound, self.cepstra}, jobs)
