"""The labels that translated moments give to the moments that sound like them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from unwritten.kernels.compile import kernel
from unwritten.speech.stretches import Indices, Mask

Floats = NDArray[np.float32]
_Rows = tuple[NDArray[np.integer], NDArray[np.integer], Floats]


class Ballots(NamedTuple):
    """A moment's votes are shared out among its labels. Weak matches mostly abstain."""

    labels: sparse.csr_array
    known: Mask
    """The moments that vote."""

    def count(self, matches: sparse.csr_array) -> sparse.csr_array:
        """Each moment's share of votes for each label."""
        turnout = 1 + matches @ self.known.astype(np.float32)
        return sparse.diags_array(1 / turnout) @ (matches @ self.labels)

    def count_at(self, matches: sparse.csr_array, rows: Indices, columns: Indices) -> Floats:
        """Only these cells of `count`, which is far quicker, above all if `rows` ascend."""
        voters, labels = ((m.indptr, m.indices, m.data) for m in (matches, self.labels))
        return _cells(voters, labels, self.known, self.labels.shape[1], rows, columns)


@kernel
def _cells(
    matches: _Rows, labels: _Rows, known: Mask, size: int, rows: Indices, columns: Indices
) -> Floats:
    (match_starts, voters, weights), (label_starts, names, shares) = matches, labels
    sums, found, first = np.zeros(size, np.float32), np.empty(len(rows), np.float32), 0
    while first < len(rows):
        row, last, turnout = rows[first], first, 1.0
        while last < len(rows) and rows[last] == row:
            sums[columns[last]] = 0
            last += 1
        for match in range(match_starts[row], match_starts[row + 1]):
            voter, weight = voters[match], weights[match]
            turnout += weight * known[voter]
            for label in range(label_starts[voter], label_starts[voter + 1]):
                sums[names[label]] += weight * shares[label]
        for cell in range(first, last):
            found[cell] = sums[columns[cell]] / turnout
        first = last
    return found
