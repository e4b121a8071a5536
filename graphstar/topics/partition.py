"""Finds the topics of a set of vectors."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphstar.topics.communities import communities, contract
from graphstar.topics.neighbours import Vectors, nearest, unit_rows


class Partition(NamedTuple):
    """Each row's topic, from 0, and how many topics one level broader and one finer would give."""

    labels: np.ndarray
    broader: int
    finer: int


def find_topics(vectors: Vectors, level: int = 0) -> Partition:
    """Partition distinct, non-empty rows into topics; a higher ``level`` gives finer ones.

    The result depends on the rows and their order alone. The threshold graph is not needed.
    """
    count = vectors.shape[0]
    if count < 2:
        return Partition(np.zeros(count, np.int32), count, count)
    rows, similarities = nearest(unit_rows(vectors), 20)
    weights = similarities**2
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    starts = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    graph = sparse.csr_array((weights.ravel(), rows.ravel(), starts), shape=(count, count))
    graph = (graph + graph.T) / np.float32(2)
    volumes = graph.sum(axis=1).astype(float) + 1e-9
    labels = np.arange(count, dtype=np.int32)
    found = []
    for step in (level + 1, level, level - 1):
        price = 0.05 * 1.4**step
        labels = communities(contract(graph, labels), np.bincount(labels, volumes), price)[labels]
        found.append(labels)
    return Partition(found[1], int(found[2].max()) + 1, int(found[0].max()) + 1)
