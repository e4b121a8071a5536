"""igraph's Leiden, as it is usually run on a graph of nearest neighbours."""

import random

import igraph
import numpy as np
from scipy import sparse


def communities(nearest: sparse.csr_array, resolution: float = 1) -> np.ndarray:
    """Each row's community by weighted modularity. An edge counts if either end chose it."""
    edges = sparse.triu(nearest.maximum(nearest.T), 1)
    random.seed(0)
    graph = igraph.Graph(nearest.shape[0], np.column_stack(edges.coords).tolist())
    found = graph.community_leiden("modularity", edges.data.tolist(), resolution)
    return np.array(found.membership)
