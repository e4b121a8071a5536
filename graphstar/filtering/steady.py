"""Cosines that do not depend on the batch, or on the order in which an index got its rows.

BLAS adds in an order that depends on a row's position in its matrix, which shows in float32's last
digits. So dense rows are multiplied in float64 and rounded. Term vectors are always summed in the
order of their keys.
"""

import numpy as np

from graphstar.core.index import DenseIndex
from graphstar.core.similarity import Vectors
from graphstar.parallel import spans
from graphstar.search.ranking import Searcher
from graphstar.search.scoring import Index, cosines, unit_scales

ROWS_AT_ONCE, DECIMALS = 1024, 8


def steady_cosines(index: Index, vectors: Vectors) -> np.ndarray:
    """The float32 cosine of each vector with each searchable row, and 0 with the other rows.

    >>> from graphstar.search.scoring import index_of
    >>> steady_cosines(index_of(np.eye(2, dtype="f")), np.float32([[3, 4]]))
    array([[0.6, 0.8]], dtype=float32)
    """
    if not isinstance(index, DenseIndex):
        return cosines(index, vectors)
    units = vectors.astype(np.float64) * unit_scales(vectors)[:, None]
    table = np.empty((len(units), index.norms.size), np.float32)
    for span in spans(index.norms.size, ROWS_AT_ONCE):
        products = units @ index.matrix()[span].astype(np.float64).T
        table[:, span] = (products * index.scales.values[span]).round(DECIMALS)
    return table


class SteadySearcher(Searcher):
    """A view of another searcher that shares its index of terms, and ranks by steady cosines."""

    def __init__(self, searcher: Searcher) -> None:
        vars(self).update(vars(searcher))

    def cosines(self, vector: Vectors) -> np.ndarray:
        """Each living row's cosine with the vector, or 0 where that is negative."""
        return steady_cosines(self.cover.index, vector)[0][self.groups].clip(0, 1) * self.alive
