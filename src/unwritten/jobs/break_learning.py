"""Teaches a listener a user's break labels."""

from dataclasses import replace

from unwritten.corpus import Corpus, Tier
from unwritten.errors import InputError
from unwritten.jobs.batches import in_batches
from unwritten.jobs.hearing import Ears
from unwritten.progress import Progress
from unwritten.prosody.learning import learn_breaks
from unwritten.prosody.listener import Listener
from unwritten.speech.encoder import torch_device
from unwritten.speech.stretches import Stretches

LEAST_LABELS = 20
_SURE_PEAK = 0.25


def learn_listener(
    school: Ears,
    labels: Tier,
    shipped: Listener,
    width: int | None,
    classes: int,
    seed: int,
    device: str,
    progress: Progress,
) -> Listener:
    """A new network of `width`, or with None the shipped one taken further."""
    utterances = [
        u for u in school.heard.corpus.utterances if labels.get(u.id) and not u.overlapped
    ]
    if (count := sum(len(labels[u.id]) for u in utterances)) < LEAST_LABELS:
        raise InputError(
            f"--learn-from has {count} breaks in speech by one person at a time, and training "
            f"takes {LEAST_LABELS} at the least; some thousands do well. Label more."
        )
    speech = Stretches.joined(
        [
            school.frames(some, shipped.sound, shipped.cepstra)
            for some in in_batches(utterances, 1800)
        ]
    )
    if classes == 2:
        labels = {id_: [point._replace(label="1") for point in own] for id_, own in labels.items()}
    advance = progress("Learning breaks", 1)
    weights = learn_breaks(
        speech, labels, width or shipped.weights, seed, torch_device(device), advance
    )
    return replace(
        shipped, weights=weights, phones=(), articulations=(), least=_SURE_PEAK, graded=classes == 3
    )


def taught_here(corpus: Corpus, school: Corpus, labels: Tier) -> list[str]:
    """The utterances of `corpus` that hold a labelled break."""
    sounds = {r.id: r.fingerprint for r in school.recordings}
    times: dict[str | None, list[float]] = {}
    for u in school.utterances:
        times.setdefault(sounds[u.recording or ""], []).extend(p.end for p in labels.get(u.id, ()))
    own = {r.id: times.get(r.fingerprint, []) for r in corpus.recordings}
    return [
        u.id
        for u in corpus.utterances
        if any(u.start < time <= (u.end or 0) for time in own[u.recording or ""])
    ]
