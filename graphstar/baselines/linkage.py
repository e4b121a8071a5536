"""Single, complete and average link."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.sparse import csgraph

from graphstar.baselines.grouping import Dendrogram, Grouping
from graphstar.baselines.space import MAX_ALL_PAIRS, Space
from graphstar.core.similarity import least_similarity
from graphstar.errors import InputError
from graphstar.progress import log


def single_link(
    space: Space, *, threshold: float | None = None, clusters: int | None = None
) -> Grouping:
    """The connected parts of the threshold graph, at any size; ``clusters`` needs all pairs."""
    if clusters is not None:
        return _linked("single", space, threshold=threshold, clusters=clusters)
    a, b, weight = space.edges(threshold)
    carrier = space.clustering.linked.carrier
    copies = np.flatnonzero(carrier != np.arange(space.count))
    # Up to 1.17.0, SciPy finds a spanning tree only with 32-bit indices.
    ends = np.array([np.append(a, carrier[copies]), np.append(b, copies)], np.int32)
    # Distances are raised by 1, since a sparse graph cannot hold an edge of length 0.
    lengths = 2 - np.append(weight, np.ones(len(copies)))
    graph = sparse.csr_array((lengths, ends), shape=(space.count, space.count))

    def dendrogram() -> Dendrogram:
        if space.count <= MAX_ALL_PAIRS:
            return _dendrogram("single", space)
        log.warning(f"Past {MAX_ALL_PAIRS:,} documents, the dendrogram ends at the threshold.")
        return Dendrogram(space.clustering.corpus.ids, _forest_merges(graph))

    labels = csgraph.connected_components(graph, directed=False)[1]
    return replace(Grouping.of(labels), dendrogram=cache(dendrogram))


def merges(pairs: np.ndarray, method: str) -> np.ndarray:
    """SciPy's linkage matrix for a condensed matrix of similarities."""
    return hierarchy.linkage(1 - pairs, method) if len(pairs) else np.empty((0, 4))


def _linked(
    method: str, space: Space, *, threshold: float | None = None, clusters: int | None = None
) -> Grouping:
    """Merge the closest two groups until none reach the threshold, or ``clusters`` are left."""
    if threshold is not None and clusters is not None:
        raise InputError("Give the option threshold or the option clusters, not both.")
    tree = _dendrogram(method, space)
    least = least_similarity(threshold or space.clustering.threshold)
    made = space.count - clusters if clusters else (1 - tree.merges[:, 2] >= least).sum()
    labels = np.arange(2 * space.count)
    for step in reversed(range(made)):
        labels[tree.merges[step, :2].astype(int)] = labels[space.count + step]
    return replace(Grouping.of(labels[: space.count]), dendrogram=lambda: tree)


complete_link = partial(_linked, "complete")
average_link = partial(_linked, "average")


def _dendrogram(method: str, space: Space) -> Dendrogram:
    return Dendrogram(space.clustering.corpus.ids, merges(space.pairs, method))


def _forest_merges(graph: sparse.csr_array) -> np.ndarray:
    """Single link's merges are the edges of a minimum spanning forest, shortest first."""
    forest, count = csgraph.minimum_spanning_tree(graph).tocoo(), graph.shape[0]
    parts, node = hierarchy.DisjointSet(range(count)), list(range(count))
    found = np.empty((forest.nnz, 4))
    edges = sorted(zip(forest.data.tolist(), forest.row.tolist(), forest.col.tolist(), strict=True))
    for step, (length, a, b) in enumerate(edges):
        sides = sorted((node[parts[a]], node[parts[b]]))
        parts.merge(a, b)
        node[parts[a]] = count + step
        found[step] = *sides, length - 1, parts.subset_size(a)
    return found
