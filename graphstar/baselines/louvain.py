"""Louvain communities of the threshold graph."""

import networkx as nx
import numpy as np

from graphstar.baselines.grouping import Grouping
from graphstar.baselines.space import Space


def louvain(
    space: Space, *, threshold: float | None = None, resolution: float = 1.0, seed: int = 0
) -> Grouping:
    """Maximise weighted modularity, with copies counted once. Higher resolutions split more."""
    a, b, weight = space.edges(threshold)
    low, high = np.minimum(a, b), np.maximum(a, b)
    # The result depends on the order of the edges, which a join leaves open.
    order = np.lexsort((high, low))
    graph = nx.Graph()
    graph.add_weighted_edges_from(
        zip(*(x[order].tolist() for x in (low, high, weight)), strict=True)
    )
    labels = np.arange(space.count)
    for members in nx.community.louvain_communities(graph, resolution=resolution, seed=seed):
        labels[list(members)] = min(members)
    return Grouping.of(labels[space.clustering.linked.carrier])
