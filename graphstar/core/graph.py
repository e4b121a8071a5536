"""The threshold graph, with identical vectors held once."""

from typing import NamedTuple

import numpy as np
from numba import njit


class Edges(NamedTuple):
    """Pairs of rows, each once, with their float64 similarities."""

    a: np.ndarray
    b: np.ndarray
    weight: np.ndarray


class Graph(NamedTuple):
    """A symmetric CSR adjacency over all rows, in which only carriers have neighbours.

    ``carrier[row]`` is the first row with the same vector. A row with no terms carries itself.
    """

    carrier: np.ndarray
    indptr: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, carrier: np.ndarray, edges: Edges) -> "Graph":
        """The graph of ``edges``, which join carriers. Linear in rows plus edges."""
        indptr = np.zeros(len(carrier) + 1, np.int64)
        for ends in edges[:2]:
            indptr[1:] += np.bincount(ends, minlength=len(carrier))
        np.cumsum(indptr, out=indptr)
        return cls(carrier, indptr, *_both_ways(indptr, *edges))

    def edges(self) -> Edges:
        """Each pair of neighbouring carriers, once."""
        a = np.repeat(np.arange(len(self.carrier), dtype=np.int32), np.diff(self.indptr))
        once = a < self.neighbours
        return Edges(a[once], self.neighbours[once], self.weights[once])


@njit(cache=True, nogil=True)
def _both_ways(
    indptr: np.ndarray, a: np.ndarray, b: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    free = indptr.copy()
    neighbours = np.empty(2 * len(a), np.int32)
    weights = np.empty(2 * len(a))
    for i in range(len(a)):
        for row, other in ((a[i], b[i]), (b[i], a[i])):
            neighbours[free[row]] = other
            weights[free[row]] = weight[i]
            free[row] += 1
    return neighbours, weights
