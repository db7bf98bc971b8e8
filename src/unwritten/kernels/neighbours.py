"""Nearest neighbours by cosine, exact among few vectors and indexed among many."""

import faiss
import numpy as np
from numpy.typing import NDArray

from unwritten.parallel import side_by_side

Floats = NDArray[np.float32]

_EXACT_UP_TO, _QUERIES_AT_ONCE = 5_000, 8_192


class Neighbours:
    """Vectors of unit length, ready to be searched."""

    def __init__(self, among: Floats, lists_searched: int = 4) -> None:
        dimensions = among.shape[1]
        index: faiss.Index = faiss.IndexFlatIP(dimensions)
        if len(among) > _EXACT_UP_TO:
            lists = int(1.5 * len(among) ** 0.5)
            inverted = faiss.IndexIVFFlat(index, dimensions, lists, faiss.METRIC_INNER_PRODUCT)
            inverted.cp.niter, inverted.nprobe = 6, lists_searched
            inverted.cp.min_points_per_centroid, inverted.cp.max_points_per_centroid = 1, 50
            index = inverted

        def build(vectors: Floats) -> None:
            # One thread for each call gives the same answer for any number of jobs, and keeps
            # FAISS's OpenMP away from PyTorch's.
            faiss.omp_set_num_threads(1)
            index.train(vectors)
            index.add(vectors)

        side_by_side(build, [among], 1)
        self._index = index

    def nearest(
        self, queries: Floats, count: int, jobs: int | None
    ) -> tuple[Floats, NDArray[np.int64]]:
        """Similarities and rows, best first. -1 is no row."""

        def search(block: Floats) -> tuple[Floats, NDArray[np.int64]]:
            faiss.omp_set_num_threads(1)
            similarities, rows = self._index.search(block, count)
            return similarities, rows

        blocks = np.split(queries, range(_QUERIES_AT_ONCE, len(queries), _QUERIES_AT_ONCE))
        similarities, rows = zip(*side_by_side(search, blocks, jobs), strict=True)
        return np.concatenate(similarities), np.concatenate(rows)
