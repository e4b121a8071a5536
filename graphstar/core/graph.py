"""The threshold graph, with identical vectors held once."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from graphstar.core.adjacency import adjacency
from graphstar.core.similarity import least_similarity


class Edges(NamedTuple):
    """Pairs of rows, each once, with their float64 similarities."""

    a: np.ndarray
    b: np.ndarray
    weight: np.ndarray

    @classmethod
    def concatenate(cls, parts: Iterable[Edges]) -> Self:
        """The edges of one or more parts, in order."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, index: np.ndarray | slice) -> Edges:
        """The edges that a mask, an array of positions or a slice selects."""
        return Edges(self.a[index], self.b[index], self.weight[index])

    def reaching(self, threshold: float) -> Edges:
        """The edges that remain at this threshold."""
        return self.take(self.weight >= least_similarity(threshold))


class Graph(NamedTuple):
    """A symmetric CSR adjacency over all rows, in which only carriers have neighbours.

    ``carrier[row]`` is the first row with the same vector. A row with no terms is its own carrier.
    """

    carrier: np.ndarray
    indptr: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, carrier: np.ndarray, edges: Edges) -> Graph:
        """Build the graph from edges between carriers, in time linear in rows plus edges."""
        return cls(carrier, *adjacency(len(carrier), *edges))

    def edges(self) -> Edges:
        """Each pair of neighbouring carriers, once."""
        a = np.repeat(np.arange(len(self.carrier), dtype=np.int32), np.diff(self.indptr))
        return Edges(a, self.neighbours, self.weights).take(a < self.neighbours)
