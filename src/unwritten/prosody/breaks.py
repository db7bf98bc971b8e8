"""Curves as breaks, and utterances cut at the strongest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from unwritten.corpus import Span, Utterance
from unwritten.prosody.listener import Impressions
from unwritten.prosody.marks import cuts_at, half_frame_times
from unwritten.speech.spectra import Frames
from unwritten.speech.stretches import Indices, Stretch, Stretches

UNGRADED, PHRASE = "break", "3"
SHORTEST_WORD = 0.1
_LAST_FRAMES = 8


def mark_breaks(
    speech: Stretches, heard: Impressions, curve: Frames, places: Indices, graded: bool
) -> list[Stretch]:
    """A point at each of the half frames `places` of `curve`, and at the end of each stretch.

    A confidence is the curve's height, or at a pause how clear the level is.
    """
    places = cuts_at(speech, places, 3, 4)[2]
    places = places[places >= 0]
    # The detector of speech may end a stretch a little after the listener's break.
    last = np.maximum(
        speech.offsets[1:, None] - 1 - np.arange(_LAST_FRAMES), speech.offsets[:-1, None]
    )
    weights = heard.breaks[last].sum(axis=2, keepdims=True) + 1e-4
    at_pauses = (heard.levels[last] * weights).sum(axis=1) / weights.sum(axis=1)
    owners = np.concatenate([speech.owner[places // 2], np.arange(len(speech))])
    times = np.concatenate([half_frame_times(speech)[places], [s.end for _, s in speech.stretches]])
    levels = np.vstack([heard.levels[places // 2], at_pauses]).argmax(axis=1) + 1
    heights = np.concatenate(
        [curve.ravel()[places], at_pauses.max(axis=1) if graded else 1 + 0 * last[:, 0]]
    )
    points = []
    for n in np.lexsort((times, owners)).tolist():
        time, label = round(float(times[n]), 3), str(levels[n]) if graded else UNGRADED
        confidence = round(min(1.0, float(heights[n])), 3)
        points.append(
            Stretch(speech.stretches[owners[n]].utterance, Span(time, time, label, confidence))
        )
    return points


def cut_at_phrases(
    utterance: Utterance, breaks: Sequence[Span], speech: Sequence[Span]
) -> Iterator[Utterance]:
    """Its intonational phrases. A cut at a pause lies in the middle of it."""
    resumes = {before.end: after.start for before, after in pairwise(speech)}
    ends = [point.end for point in breaks[:-1] if point.label == PHRASE]
    cuts = [round((end + resumes.get(end, end)) / 2, 3) for end in ends]
    for number, (start, end) in enumerate(pairwise([utterance.start, *cuts, utterance.end]), 1):
        name = f"{utterance.id}_{number}" if cuts else utterance.id
        yield replace(utterance, id=name, start=start or 0.0, end=end)
