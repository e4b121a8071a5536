"""The threshold graph, with identical vectors held once."""

from typing import NamedTuple

import numpy as np

from graphstar.core.adjacency import adjacency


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
        return cls(carrier, *adjacency(len(carrier), *edges))

    def edges(self) -> Edges:
        """Each pair of neighbouring carriers, once."""
        a = np.repeat(np.arange(len(self.carrier), dtype=np.int32), np.diff(self.indptr))
        once = a < self.neighbours
        return Edges(a[once], self.neighbours[once], self.weights[once])
