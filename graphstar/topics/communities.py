"""Communities of a weighted graph: few links cut, and no community larger than it needs to be."""

import numpy as np
from numba import njit
from scipy import sparse


def communities(graph: sparse.csr_array, volumes: np.ndarray, price: float) -> np.ndarray:
    """Maximise the weight inside communities less ``price`` times the sum of v log v (Louvain)."""
    count = graph.shape[0]
    labels = np.arange(count, dtype=np.int32)
    order = np.argsort(labels * 0.6180339887498949 % 1).astype(np.int32)
    _move(graph.indptr, graph.indices, graph.data, volumes, price, order, labels)
    labels = np.unique(labels, return_inverse=True)[1].astype(np.int32)
    if labels.max() + 1 == count:
        return labels
    return communities(contract(graph, labels), np.bincount(labels, volumes), price)[labels]


def contract(graph: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    """The graph with one node for each label."""
    member = sparse.csr_array(
        (np.ones(len(labels), np.float32), labels, np.arange(len(labels) + 1, dtype=np.int32))
    )
    return member.T.tocsr() @ (graph @ member)


@njit(cache=True, nogil=True)
def _move(
    indptr: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    volumes: np.ndarray,
    price: float,
    queue: np.ndarray,
    labels: np.ndarray,
) -> None:
    count = len(labels)
    totals = np.zeros(count)
    for node in range(count):
        totals[labels[node]] += volumes[node]
    links = np.zeros(count)
    touched = np.empty(count + 1, np.int32)
    queued = np.ones(count, np.bool_)
    head, tail = 0, count
    while head < tail:
        node = queue[head % count]
        head += 1
        queued[node] = False
        own, volume = labels[node], volumes[node]
        touched[0], links[own], size = own, 1e-9, 1
        for edge in range(indptr[node], indptr[node + 1]):
            if neighbours[edge] != node:
                label = labels[neighbours[edge]]
                touched[size] = label
                size += links[label] == 0
                links[label] += weights[edge]
        totals[own] -= volume
        best, most = own, -np.inf
        for label in touched[:size]:
            total = max(totals[label], 1e-12)
            cost = (total + volume) * np.log(total + volume) - total * np.log(total)
            gain = 2 * links[label] - price * cost
            if gain > most:
                best, most = label, gain
            links[label] = 0
        totals[best] += volume
        if best != own:
            labels[node] = best
            for other in neighbours[indptr[node] : indptr[node + 1]]:
                if not queued[other] and labels[other] != best:
                    queue[tail % count], queued[other] = other, True
                    tail += 1
