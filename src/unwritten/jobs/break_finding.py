"""Applies a listener to a corpus, for its breaks."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

from unwritten.corpus import Utterance
from unwritten.jobs.batches import in_batches
from unwritten.jobs.hearing import Ears
from unwritten.parallel import spread
from unwritten.progress import Progress
from unwritten.prosody.breaks import SHORTEST_WORD, mark_breaks
from unwritten.prosody.listener import Listener
from unwritten.prosody.marks import peaks
from unwritten.speech.encoder import torch_device
from unwritten.speech.projection import Projection
from unwritten.speech.stretches import Stretch
from unwritten.words import votes
from unwritten.words.finder import leaned, strongest

_SECONDS_AT_ONCE, _SECONDS_ADAPTED_AT_ONCE, _LEAST_SECONDS_TO_ADAPT = 900, 16_000, 60
# A break that is doubtful is still worth marking, since a wrong one is quick to delete.
_SURPLUS = 1.15
_INVENTORIES = votes.INVENTORIES[:4]


def find_breaks(
    ears: Ears,
    listener: Listener,
    adapted: bool,
    seed: int,
    jobs: int | None,
    device: str,
    progress: Progress,
) -> list[Stretch]:
    spoken = [u for u in ears.heard.corpus.utterances if u.id in ears.speech]
    seconds = sum(ears.heard.seconds_spoken(u.id) for u in spoken if not u.overlapped)
    adapted = adapted and seconds >= _LEAST_SECONDS_TO_ADAPT
    batches = in_batches(spoken, _SECONDS_ADAPTED_AT_ONCE if adapted else _SECONDS_AT_ONCE)
    advance = progress("Finding breaks", len(batches))
    ears.measure_speakers(jobs)
    if not adapted:
        work = partial(_in_some, ears, listener, None, seed, 1, device)
        return list(chain.from_iterable(spread(work, batches, jobs, advance)))
    # Each of these batches is large, and keeps all cores busy by itself.
    work = partial(_in_some, ears, listener, ears.sound.fit_projection(), seed, jobs, device)
    return list(chain.from_iterable(spread(work, batches, 1, advance)))


def _in_some(
    ears: Ears,
    listener: Listener,
    projection: Projection | None,
    seed: int,
    jobs: int | None,
    device: str,
    utterances: Sequence[Utterance],
) -> list[Stretch]:
    """With a `projection`, what recurs in the utterances counts too. May run on another machine."""
    speech, heard = ears.sense(utterances, listener, projection, jobs, torch_device(device))
    curve = heard.breaks
    places = peaks(speech, curve, listener.least, SHORTEST_WORD)
    if projection and speech.trusted.sum() > _LEAST_SECONDS_TO_ADAPT * speech.rate / 2:
        voted = votes.sampler_votes(
            speech, heard, (), seed=seed, jobs=jobs, inventories=_INVENTORIES
        )
        trust = votes.trust_in_listener(speech)
        curve = trust * curve + (1 - trust) * leaned(votes.as_curve(speech, voted), heard)
        count = max(
            len(places) - len(speech), round(_SURPLUS * votes.word_count(speech, heard, voted))
        )
        places = strongest(speech, curve, count)
    return mark_breaks(speech, heard, curve, places, listener.graded)
