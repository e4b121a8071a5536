"""igraph's Leiden, as it is usually run on a graph of nearest neighbours."""

import random

import igraph
import numpy as np
from scipy import sparse


def communities(nearest: sparse.csr_array) -> np.ndarray:
    """Each row's community by weighted modularity. An edge counts if either end chose it."""
    edges = sparse.triu(nearest.maximum(nearest.T), 1)
    random.seed(0)
    graph = igraph.Graph(nearest.shape[0], np.column_stack(edges.coords).tolist())
    return np.array(graph.community_leiden("modularity", weights=edges.data.tolist()).membership)
