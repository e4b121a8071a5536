"""The threshold graph, with identical vectors held once."""

from typing import NamedTuple

import numpy as np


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
