"""What the sums of groups of unit vectors tell: how alike a group is, and where a row fits best."""

import numpy as np
from scipy import sparse

from graphstar.core.similarity import Vectors
from graphstar.kernels import kernel
from graphstar.topics.communities import Network

_ROUNDS = 3


def members(labels: np.ndarray) -> sparse.csr_array:
    """A row for each label, with a one in the column of each of its members."""
    starts = np.arange(len(labels) + 1, dtype=np.int32)
    return sparse.csc_array((np.ones(len(labels), np.float32), labels, starts)).tocsr()


def squared_sums(vectors: Vectors, labels: np.ndarray) -> np.ndarray:
    """The squared length of each group's sum: the total of all products of two of its rows."""
    groups = members(labels)
    if isinstance(vectors, np.ndarray):
        return np.square(groups @ vectors).sum(axis=1, dtype=float)
    return _products(vectors, groups, sparse.csr_array(groups.shape))[0]


def reassigned(unit: sparse.csr_array, network: Network, labels: np.ndarray) -> np.ndarray:
    """Move each row to the nearest centroid among the groups that it has links to, a few times.

    A row is left out of its own group's centroid. Each group keeps its best row, so none vanishes.
    """
    shape = len(labels), len(labels)
    links = sparse.csr_array((network.weights, network.others, network.starts), shape=shape)
    for _ in range(_ROUNDS):
        groups = members(labels)
        linked = groups @ links
        squares, products = _products(unit, groups, linked)
        rows, offered = linked.indices, np.repeat(np.arange(len(squares)), np.diff(linked.indptr))
        own = labels[rows] == offered
        lengths = np.sqrt(np.maximum(squares[offered] - own * (2 * products - 1), 1e-3))
        fit = (products - own) / lengths * (linked.data + 0.1) ** 0.1
        anchors = _best(labels[rows[own]], fit[own], rows[own], _first_members(groups))
        moved = _best(rows, fit, offered, labels.copy())
        moved[anchors] = labels[anchors]
        labels = moved
    return labels


def _first_members(groups: sparse.csr_array) -> np.ndarray:
    return groups.indices[groups.indptr[:-1]]


def _best(keys: np.ndarray, fit: np.ndarray, values: np.ndarray, into: np.ndarray) -> np.ndarray:
    """Set each key's place in ``into`` to its value of the highest positive fit, if it has one."""
    highest = np.full(len(into), 1e-6)
    np.maximum.at(highest, keys, fit)
    won = fit == highest[keys]
    into[keys[won]] = values[won]
    return into


def _products(
    vectors: sparse.csr_array, groups: sparse.csr_array, asked: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's squared sum, and that sum's product with each row in its row of ``asked``."""
    rows, held, wanted = ((m.indptr.astype(np.int64), m.indices) for m in (vectors, groups, asked))
    return _multiply(rows, held, wanted, vectors.data, vectors.shape[1])


@kernel()
def _multiply(
    vectors: tuple, groups: tuple, asked: tuple, weights: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    starts, terms = vectors
    squares, products = np.zeros(len(groups[0]) - 1), np.zeros(len(asked[1]))
    total = np.zeros(width, np.float32)
    for group in range(len(squares)):
        rows = groups[1][groups[0][group] : groups[0][group + 1]]
        for row in rows:
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                total[np.uint32(terms[entry])] += weights[entry]
        for place in range(asked[0][group], asked[0][group + 1]):
            row, product = asked[1][place], np.float32(0)
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                product += weights[entry] * total[np.uint32(terms[entry])]
            products[place] = product
        square = 0.0
        for row in rows:
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                square += total[np.uint32(terms[entry])] ** 2
                total[np.uint32(terms[entry])] = 0
        squares[group] = square
    return squares, products
