"""Units as a method finds them, and as spans."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.errors import InputError
from unwritten.speech.stretches import Indices, Mask, Stretch, Stretches

MOST_UNITS = 500


def check_count(units: int) -> None:
    if not 2 <= units <= MOST_UNITS:
        raise InputError(f"--units is {units}. Give a number from 2 to {MOST_UNITS}.")


def unit_name(label: int) -> str:
    return f"u{label + 1}"


class Units(NamedTuple):
    """Each stretch's first frame is among `starts`."""

    starts: Indices
    labels: Indices
    fit: NDArray[np.float32]
    """How well its label fits each, from 0 to 1."""
    shifts: NDArray[np.float32]
    """The part of a frame by which each start moves."""
    silent: Mask | None = None
    """Those at the edge of a stretch that hold no sound of speech, and are not shown."""

    def spans(self, speech: Stretches) -> list[Stretch]:
        names = list(map(unit_name, self.labels.tolist()))
        spans = speech.spans(self.starts, names, self.fit, self.shifts)
        return spans if self.silent is None else list(compress(spans, ~self.silent))
