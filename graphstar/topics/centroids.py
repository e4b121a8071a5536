"""What the sums of groups of unit vectors tell: how alike groups are, and where a row fits best."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from graphstar.core.similarity import Vectors
from graphstar.kernels import kernel
from graphstar.parallel import in_threads
from graphstar.topics.communities import Network

_ROUNDS = 4
_SETTLED = 0.02  # of the rows have moved
_BLOCK_ENTRIES = 50_000


def members(labels: np.ndarray) -> sparse.csr_array:
    """A row for each label, with a one in the column of each of its members.

    >>> members(np.array([0, 1, 0])).toarray().tolist()
    [[1.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
    """
    starts = np.arange(len(labels) + 1, dtype=np.int32)
    return sparse.csc_array((np.ones(len(labels), np.float32), labels, starts)).tocsr()


def squared_sums(vectors: Vectors, labels: np.ndarray) -> np.ndarray:
    """The squared length of each group's sum: the total of all products of two of its rows.

    >>> squared_sums(np.eye(2, dtype="f"), np.array([0, 0]))
    array([2.])
    """
    groups = members(labels)
    if isinstance(vectors, np.ndarray):
        return np.square(groups @ vectors).sum(axis=1, dtype=float)
    return _products(vectors, groups, sparse.csr_array(groups.shape))[0]


def products(vectors: Vectors, groups: sparse.csr_array, asked: sparse.csr_array) -> np.ndarray:
    """For each entry of ``asked``, the product of that group's sum with that row.

    >>> group = members(np.array([0, 0]))
    >>> products(np.eye(2, dtype="f"), group, group).tolist()
    [1.0, 1.0]
    """
    if not isinstance(vectors, np.ndarray):
        return _products(vectors, groups, asked)[1]
    return _paired(groups @ vectors, vectors, entry_rows(asked), asked.indices.astype(np.int64))


def products_of(first: Vectors, second: Vectors) -> np.ndarray:
    """The product of every row of the first with every row of the second.

    >>> products_of(members(np.array([0, 0])), members(np.array([0, 1]))).tolist()
    [[1.0, 1.0]]
    """
    found = first @ second.T
    return found if isinstance(found, np.ndarray) else found.toarray()


def entry_rows(matrix: sparse.csr_array) -> np.ndarray:
    """The row of each stored entry.

    >>> entry_rows(members(np.array([0, 1, 0])))
    array([0, 0, 1])
    """
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def reassigned(
    unit: sparse.csr_array, network: Network, labels: np.ndarray, trust: float
) -> np.ndarray:
    """Move each row to the nearest centroid among the groups that it has links to, a few times.

    The share of its links that lead there counts too, to the power of ``trust``. A row is left out
    of its own group's centroid. Each group keeps its best row, so none vanishes.
    """
    links = network.matrix()
    volumes = links @ np.ones(len(labels), np.float32)
    for _ in range(_ROUNDS):
        groups = members(labels)
        linked = groups @ links
        rows, offered = linked.indices, entry_rows(linked)
        own = labels[rows] == offered
        fit = _fits(unit, groups, linked, own)
        fit *= (linked.data / volumes[rows] + 0.05) ** trust
        firsts = groups.indices[groups.indptr[:-1]]
        anchors = _best(labels[rows[own]], fit[own], rows[own], firsts)
        moved = _best(rows, fit, offered, labels.copy())
        moved[anchors] = labels[anchors]
        labels, changed = moved, np.count_nonzero(moved != labels)
        if changed < _SETTLED * len(labels):
            break
    return labels


def _fits(
    unit: sparse.csr_array, groups: sparse.csr_array, asked: sparse.csr_array, own: np.ndarray
) -> np.ndarray:
    found, parts = np.zeros(asked.nnz), tuple(map(_parts, (unit, groups, asked)))
    entries = np.linspace(0, asked.nnz, min(asked.nnz // _BLOCK_ENTRIES, 8) + 2)[:-1]
    cuts = [*asked.indptr.searchsorted(entries).tolist(), asked.shape[0]]

    def fill(span: tuple[int, int]) -> None:
        _cosines(parts, unit.data, unit.shape[1], own, span, found)

    list(in_threads(fill, list(pairwise(cuts))))
    return found


def _best(keys: np.ndarray, fit: np.ndarray, values: np.ndarray, into: np.ndarray) -> np.ndarray:
    """Set each key's place in ``into`` to its value of the highest positive fit, if it has one."""
    highest = np.full(len(into), 1e-6)
    np.maximum.at(highest, keys, fit)
    won = fit == highest[keys]
    into[keys[won]] = values[won]
    return into


def _parts(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)


def _products(
    vectors: sparse.csr_array, groups: sparse.csr_array, asked: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's squared sum, and that sum's product with each row in its row of ``asked``."""
    return _multiply(*map(_parts, (vectors, groups, asked)), vectors.data, vectors.shape[1])


@kernel()
def _paired(first: np.ndarray, second: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    found = np.zeros(len(a))
    for pair in range(len(a)):
        for column in range(first.shape[1]):
            found[pair] += first[a[pair], column] * second[b[pair], column]
    return found


@kernel()
def _add_up(
    vectors: tuple, weights: np.ndarray, rows: np.ndarray, total: np.ndarray, held: np.ndarray
) -> int:
    """Add rows into ``total``. List in ``held`` the terms that they have, and count those."""
    starts, terms = vectors
    size = np.uint64(0)
    for row in rows:
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            held[size] = term = np.uint32(terms[entry])
            size += np.uint64(total[term] == 0)
            total[term] += weights[entry] + np.float32(1e-20)
    return int(size)


@kernel()
def _product(vectors: tuple, weights: np.ndarray, row: int, total: np.ndarray) -> np.float32:
    starts, terms = vectors
    product = np.float32(0)
    for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        product += weights[entry] * total[np.uint32(terms[entry])]
    return product


@kernel()
def _multiply(
    vectors: tuple, groups: tuple, asked: tuple, weights: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    squares, found = np.zeros(len(groups[0]) - 1), np.zeros(len(asked[1]))
    total, held = np.zeros(width, np.float32), np.empty(width + 1, np.uint32)
    for group in range(len(squares)):
        rows = groups[1][groups[0][group] : groups[0][group + 1]]
        size = _add_up(vectors, weights, rows, total, held)
        for place in range(asked[0][group], asked[0][group + 1]):
            found[place] = _product(vectors, weights, asked[1][place], total)
        for term in held[:size]:
            squares[group] += total[term] ** 2
            total[term] = 0
    return squares, found


@kernel()
def _cosines(
    parts: tuple, weights: np.ndarray, width: int, own: np.ndarray, span: tuple, found: np.ndarray
) -> None:
    """Cosines with centroids that are raised to the power 3/4, lest a few words be all of them."""
    vectors, groups, asked = parts
    (starts, terms), held = vectors, np.empty(width + 1, np.uint32)
    total, damped = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for group in range(span[0], span[1]):
        rows = groups[1][groups[0][group] : groups[0][group + 1]]
        size, square = _add_up(vectors, weights, rows, total, held), 0.0
        for term in held[:size]:
            damped[term] = np.sqrt(total[term] * np.sqrt(total[term]))
            square += damped[term] ** 2
        for place in range(asked[0][group], asked[0][group + 1]):
            row = asked[1][place]
            if not own[place]:
                found[place] = _product(vectors, weights, row, damped) / np.sqrt(square)
                continue
            product, lost = np.float32(0), np.float32(0)
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                term = np.uint32(terms[entry])
                rest = np.abs(total[term] - weights[entry])
                rest = np.sqrt(rest * np.sqrt(rest))
                product += weights[entry] * rest
                lost += damped[term] ** 2 - rest * rest
            found[place] = product / np.sqrt(np.maximum(square - lost, 1e-3))
        for term in held[:size]:
            total[term] = damped[term] = 0
