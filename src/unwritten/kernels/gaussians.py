"""Gaussians that share one full covariance, which little data is enough to estimate."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_RIDGE = 1e-3


class SharedGaussians(NamedTuple):
    """With one covariance, log likelihoods are linear in the frame, up to a term common to all."""

    weights: Floats
    bias: Floats

    def scores(self, frames: Floats) -> Floats:
        """Shape (frames, classes)."""
        scores = frames @ self.weights
        scores += self.bias
        return scores


def fit_gaussians(sums: Floats, counts: NDArray[np.number], scatter: Floats) -> SharedGaussians:
    """From each class's summed frames and their number, and `frames.T @ frames` over them all."""
    means = sums / np.maximum(counts, 1e-3)[:, None]
    covariance = (scatter - means.T @ sums) / counts.sum()
    covariance += _RIDGE * (np.trace(covariance) / len(covariance) + 1e-6) * np.eye(len(covariance))
    weights = np.linalg.solve(covariance, means.T)
    bias = -0.5 * np.einsum("ij,ji->i", means, weights)
    return SharedGaussians(weights.astype(np.float32), bias.astype(np.float32))
