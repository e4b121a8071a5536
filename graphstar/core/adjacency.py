"""Turns pairs into the arrays of a symmetric CSR matrix, sorted, in linear time and in place."""

import numpy as np

from graphstar.kernels import kernel


def adjacency(
    count: int, a: np.ndarray, b: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """``indptr``, each row's neighbours in ascending order, and their weights.

    Each pair of the ``count`` rows is given once, either way round.

    >>> adjacency(3, np.array([2, 0]), np.array([0, 1]), np.array([0.2, 0.1]))
    (array([0, 2, 3, 4]), array([1, 2, 0, 0], dtype=int32), array([0.1, 0.2, 0.1, 0.2]))
    """
    a, b = (np.ascontiguousarray(ends, np.int32).view(np.uint32) for ends in (a, b))
    below, above = np.zeros((2, count), np.int64)
    _count(a, b, below, above)
    indptr = np.append(0, (below + above).cumsum())
    neighbours, weights = np.empty(2 * len(a), np.uint32), np.empty(2 * len(a))
    starts, diagonals, stops = np.array([indptr[:-1], indptr[:-1] + below, indptr[1:]], np.uint64)
    # The lower triangle is filled as the pairs come. Mirroring it sorts the upper, and vice versa.
    _fill_lower(a, b, weight, starts.copy(), neighbours, weights)
    _mirror(starts, diagonals, diagonals.copy(), neighbours, weights)
    _mirror(diagonals, stops, starts, neighbours, weights)
    return indptr, neighbours.view(np.int32), weights


@kernel()
def _count(a: np.ndarray, b: np.ndarray, below: np.ndarray, above: np.ndarray) -> None:
    for i in range(len(a)):
        below[max(a[i], b[i])] += 1
        above[min(a[i], b[i])] += 1


@kernel()
def _fill_lower(
    a: np.ndarray,
    b: np.ndarray,
    weight: np.ndarray,
    free: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
) -> None:
    for i in range(len(a)):
        row, column = max(a[i], b[i]), min(a[i], b[i])
        slot = free[row]
        neighbours[slot], weights[slot], free[row] = column, weight[i], slot + np.uint64(1)


@kernel()
def _mirror(
    starts: np.ndarray,
    stops: np.ndarray,
    free: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
) -> None:
    for row in range(len(starts)):
        for k in range(starts[row], stops[row]):
            other, weight = neighbours[k], weights[k]
            slot = free[other]
            neighbours[slot], weights[slot], free[other] = row, weight, slot + np.uint64(1)
