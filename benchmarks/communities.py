"""Our Louvain method, beside the libraries that could replace it.

Each library stands in for ``communities`` while the topics of a corpus are found, so it gets the
graphs and resolutions that graphstar really asks about. Seconds are processor time, summed over
those calls, and leave out building the library's own graph. Modularity is their mean, each at its
own resolution. Every method starts from single nodes, since the libraries' Louvain cannot start
from a partition.
"""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import igraph
import networkx as nx
import numpy as np
from scipy import sparse
from sknetwork.clustering import Louvain

from benchmarks.harness import load, print_table, tfidf
from benchmarks.processes import selected
from graphstar.core.duplicates import carriers
from graphstar.core.similarity import Vectors, squared_norms
from graphstar.topics import partition, scale
from graphstar.topics.communities import Network, communities
from graphstar.topics.space import Space

CORPORA = ("tr23", "bbc", "tweets269", "arxiv")
# NetworkX takes many minutes beyond this.
MOST_NETWORKX_NODES = 30_000
HEADER = ("corpus", "graphs", "most nodes", "method", "seconds", "times ours", "modularity")

Search = Callable[[], object]
"""Finds the communities of a graph that has been built already."""


def run(data: Path) -> None:
    print_table(HEADER, (row for name in selected(CORPORA) for row in rows(data, name)))


def rows(data: Path, name: str) -> Iterator[list[object]]:
    vectors = tfidf(load(data, name))
    distinct = (carriers(vectors) == np.arange(vectors.shape[0])) & (squared_norms(vectors) > 0)
    problems = recorded_problems(vectors[np.flatnonzero(distinct)])
    largest = max(links.shape[0] for links, _ in problems)
    our_seconds = 0.0
    for method, prepare in METHODS.items():
        if prepare is with_networkx and largest > MOST_NETWORKX_NODES:
            continue
        seconds, scores = 0.0, []
        for links, resolution in problems:
            search = prepare(links, resolution)
            start = time.process_time()
            found = search()
            seconds += time.process_time() - start
            scores.append(modularity(links, as_labels(found, links.shape[0]), resolution))
        our_seconds = our_seconds or seconds
        yield [
            name,
            len(problems),
            largest,
            method,
            seconds,
            seconds / our_seconds,
            np.mean(scores),
        ]


def recorded_problems(vectors: Vectors) -> list[tuple[sparse.csr_array, float]]:
    """The graph and the resolution of each search for communities that the topics need."""
    problems = []

    def record(
        network: Network, resolution: float, start: np.ndarray | None = None, seed: int = 0
    ) -> np.ndarray:
        links = network.matrix().copy()
        # The libraries take a node's volume from its links, so a loop stands for those cut off.
        cut = (network.volumes - links.sum(axis=1)).clip(0).round(4)
        problems.append(((links + sparse.diags_array(cut)).astype(np.float32).tocsr(), resolution))
        return communities(network, resolution, start, seed)

    with patch.object(partition, "communities", record), patch.object(scale, "communities", record):
        partition.find_topics(Space.of(vectors))
    return problems


def modularity(links: sparse.csr_array, labels: np.ndarray, resolution: float) -> float:
    edges, volumes = links.tocoo(), links.sum(axis=1, dtype=float)
    inside = edges.data[labels[edges.row] == labels[edges.col]].sum(dtype=float) / volumes.sum()
    return inside - resolution * np.square(np.bincount(labels, volumes) / volumes.sum()).sum()


def as_labels(found: object, count: int) -> np.ndarray:
    """Each node's community, from labels or from the members of each community."""
    if isinstance(found, np.ndarray):
        return found
    labels = np.empty(count, int)
    for label, members in enumerate(found):  # type: ignore[arg-type, var-annotated]
        labels[list(members)] = label
    return labels


def undirected(links: sparse.csr_array) -> sparse.coo_array:
    """Each edge once. Loops are halved, since graph libraries count both of their ends."""
    return (sparse.triu(links, 1) + sparse.diags_array(links.diagonal() / 2)).tocoo()


def ours(links: sparse.csr_array, resolution: float) -> Search:
    return partial(communities, Network.of(links), resolution)


def with_networkx(links: sparse.csr_array, resolution: float) -> Search:
    graph = nx.from_scipy_sparse_array(undirected(links).astype(float))
    return partial(nx.community.louvain_communities, graph, resolution=resolution, seed=0)


def with_igraph(leiden: bool, links: sparse.csr_array, resolution: float) -> Search:
    edges = undirected(links)
    graph = igraph.Graph(links.shape[0], np.column_stack(edges.coords).tolist())
    search = partial(graph.community_leiden, "modularity") if leiden else graph.community_multilevel
    random.seed(0)
    return partial(search, weights=edges.data.tolist(), resolution=resolution)


def with_scikit_network(links: sparse.csr_array, resolution: float) -> Search:
    model = Louvain(resolution, "newman", return_probs=False, return_aggregate=False)
    return partial(model.fit_predict, sparse.csr_matrix(links))


METHODS: dict[str, Callable[[sparse.csr_array, float], Search]] = {
    "graphstar": ours,
    "scikit-network Louvain": with_scikit_network,
    "igraph Louvain": partial(with_igraph, False),
    "igraph Leiden": partial(with_igraph, True),
    "NetworkX Louvain": with_networkx,
}
