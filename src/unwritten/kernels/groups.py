"""Sums over the rows that share a label."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def sums_by_label(
    rows: NDArray[np.float32], labels: NDArray[np.integer], count: int
) -> NDArray[np.float32]:
    """Shape (count, columns). A label that no row has sums to zero."""
    ones, starts = np.ones(len(labels), np.float32), np.arange(len(labels) + 1)
    return np.asarray(sparse.csc_array((ones, labels, starts), (count, len(labels))) @ rows)


def means_by_label(
    rows: NDArray[np.float32], labels: NDArray[np.integer], count: int
) -> NDArray[np.float32]:
    sizes = np.maximum(np.bincount(labels, minlength=count), 1).astype(np.float32)
    return sums_by_label(rows, labels, count) / sizes[:, None]


def unit_length(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.asarray(rows / np.maximum(lengths, 1e-9)[:, None], np.float32)


def means_of_runs(rows: NDArray[np.float32], starts: NDArray[np.intp]) -> NDArray[np.float32]:
    """The mean of the rows from each start up to the next."""
    sizes = np.diff(starts, append=len(rows)).astype(np.float32)
    return np.asarray((np.add.reduceat(rows, starts).T / sizes).T)
