"""Communities of a weighted graph, by the Louvain method (Blondel and others, 2008).

Finding topics takes about fifty searches, most of which start from an earlier partition.
``scripts/bench communities`` compares this code with the libraries.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphstar.kernels import kernel

_MOST_VISITS = 4


class Network(NamedTuple):
    """A symmetric graph as CSR arrays. A node's volume is its weight before any link was cut."""

    starts: np.ndarray
    others: np.ndarray
    weights: np.ndarray
    volumes: np.ndarray

    @classmethod
    def of(cls, links: sparse.csr_array) -> Network:
        """The network of a symmetric float32 matrix."""
        volumes = links @ np.ones(links.shape[0], np.float32)
        starts, others = (np.asarray(part, np.int32) for part in (links.indptr, links.indices))
        return cls(starts, others, links.data, volumes.astype(float))

    def matrix(self) -> sparse.csr_array:
        """The links, as a symmetric matrix."""
        shape = len(self.volumes), len(self.volumes)
        return sparse.csr_array((self.weights, self.others, self.starts), shape=shape)

    def own_volumes(self) -> np.ndarray:
        """Each node's weight on the links that it still has."""
        return (self.matrix() @ np.ones(len(self.volumes), np.float32)).astype(float)

    def each_alone(self, labels: np.ndarray) -> Network:
        """Of a network ``within`` labels: volumes under which each label counts as the whole."""
        volumes = self.own_volumes()
        volumes /= np.sqrt(np.maximum(np.bincount(labels, volumes), 1e-9))[labels]
        return self._replace(volumes=volumes * volumes.sum())

    def contracted(self, labels: np.ndarray) -> Network:
        """One node for each label, with the links inside it as a loop."""
        order = np.argsort(labels, kind="stable")
        volumes = np.bincount(labels, self.volumes)
        starts, others, weights = _contract(self, labels, order, len(volumes))
        return Network(starts, others[: starts[-1]], weights[: starts[-1]], volumes)

    def within(self, labels: np.ndarray) -> Network:
        """The network without the links between labels."""
        kept = np.flatnonzero(self._inside(labels))
        starts = kept.searchsorted(self.starts).astype(np.int32)
        return Network(starts, self.others[kept], self.weights[kept], self.volumes)

    def among(self, nodes: np.ndarray) -> Network:
        """The network of only some nodes, which are in ascending order."""
        if len(nodes) == len(self.volumes):
            return self
        return Network.of(self.matrix()[nodes][:, nodes])._replace(volumes=self.volumes[nodes])

    def kept(self, labels: np.ndarray) -> np.ndarray:
        """Each node's weight on links to nodes of its own label."""
        running = np.append(0, np.cumsum(self.weights * self._inside(labels), dtype=float))
        return np.diff(running[self.starts])

    def _inside(self, labels: np.ndarray) -> np.ndarray:
        return np.repeat(labels, np.diff(self.starts)) == labels.take(self.others)


def renumbered(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 with no gaps."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


def communities(
    network: Network, resolution: float, start: np.ndarray | None = None, seed: int = 0
) -> np.ndarray:
    """Labels of high modularity, from ``start`` or from single nodes. Time is about linear.

    A higher ``resolution`` gives smaller communities. The ``seed`` sets the order of visits.
    """
    labels = settled(network, resolution, start, seed)
    if labels.max() + 1 == len(labels):
        return labels
    merged = communities(network.contracted(labels), resolution, seed=seed)
    if merged.max() + 1 == len(merged):
        return labels
    return settled(network, resolution, merged[labels], seed)


def settled(
    network: Network, resolution: float, start: np.ndarray | None = None, seed: int = 0
) -> np.ndarray:
    """The labels once single nodes have moved to the linked communities that suit them best."""
    nodes = np.arange(len(network.volumes), dtype=np.int32)
    labels = nodes if start is None else start.copy()
    # Visiting nodes in order reads their links in order, which is far quicker in a large graph.
    queue = np.random.default_rng(seed).permutation(nodes) if seed else nodes.copy()
    _move(network, resolution / (network.volumes.sum() or 1), queue, labels)
    return renumbered(labels)


@kernel()
def _contract(
    network: Network, labels: np.ndarray, order: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts = np.zeros(count + 1, np.int32)
    others, weights = np.empty_like(network.others), np.empty_like(network.weights)
    places = np.full(count, -1, np.int32)
    size = 0
    for node in order:
        first = starts[labels[node]]
        for link in range(np.uint32(network.starts[node]), np.uint32(network.starts[node + 1])):
            other = np.uint32(labels[np.uint32(network.others[link])])
            if places[other] < first:
                places[other], others[size], weights[size] = size, other, 0
                size += 1
            weights[np.uint32(places[other])] += network.weights[link]
        starts[labels[node] + 1] = size
    return starts, others, weights


@kernel()
def _move(network: Network, price: float, queue: np.ndarray, labels: np.ndarray) -> None:
    """Visit every node, and again when a neighbour has moved, up to a few visits on average."""
    starts, others, weights, volumes = network
    count = len(labels)
    totals, links = np.zeros(count), np.zeros(count)
    for node in range(count):
        totals[labels[node]] += volumes[node]
    touched = np.empty(count + 1, np.int32)
    waiting = np.ones(count, np.bool_)
    head, tail = 0, count
    while head < min(tail, _MOST_VISITS * count):
        node = queue[head % count]
        head += 1
        waiting[node] = False
        own, volume = labels[node], volumes[node]
        # Staying has a small head start, so that rounding cannot move a node back and forth.
        touched[0], links[own], size = own, 1e-6, 1
        for link in range(np.uint32(starts[node]), np.uint32(starts[node + 1])):
            if others[link] != node:
                linked = np.uint32(labels[np.uint32(others[link])])
                touched[np.uint32(size)] = linked
                size += links[linked] == 0
                links[linked] += weights[link]
        totals[own] -= volume
        best, most = own, -np.inf
        for label in touched[:size]:
            gain = links[label] - price * volume * totals[label]
            if gain > most:
                best, most = label, gain
            links[label] = 0
        totals[best] += volume
        if best != own:
            labels[node] = best
            for other in others[starts[node] : starts[node + 1]]:
                if not waiting[other] and labels[other] != best:
                    queue[tail % count], waiting[other] = other, True
                    tail += 1
