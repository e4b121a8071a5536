"""The one function that decides how similar two stored vectors are.

A product of two float32 values is exact in float64 and cannot overflow or vanish there, so the
order of the additions alone fixes the result, on every machine.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from graphstar.errors import InputError
from graphstar.kernels import kernel

TOLERANCE = 1e-6
MEASURES = ("cosine", "dice", "jaccard")

type Vectors = sparse.csr_array | np.ndarray
"""Float32 rows of any length: CSR with ascending indices, or a C-contiguous matrix."""


class SparseRows(NamedTuple):
    """The arrays of a CSR matrix, which may have unused room at their ends."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray


def check_threshold(value: Any) -> float:
    """The threshold as a float, if it lies in (0, 1]."""
    try:
        if 0 < value <= 1:
            return float(value)
    except TypeError, ValueError:
        pass
    raise InputError(f"The threshold must be a number in the range (0, 1], not {value!r}.")


def measure_number(measure: str) -> int:
    """The measure's position in ``MEASURES``, by which the kernels know it."""
    if measure not in MEASURES:
        raise InputError(f"Unknown measure {measure!r}. Choose from {', '.join(MEASURES)}.")
    return MEASURES.index(measure)


def as_vectors(X: Any) -> Vectors:
    """Check a sparse matrix, array or nested list, and convert it without changing the original."""
    try:
        if np.iscomplexobj(X):
            raise TypeError("complex values have no order")
        with np.errstate(over="ignore"):
            if sparse.issparse(X):
                vectors = sparse.csr_array(X).astype(np.float32, copy=False)
            else:
                vectors = np.ascontiguousarray(X, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"Vectors must be equally long rows of real numbers: {error}") from error
    if vectors.ndim != 2:
        raise InputError(f"Vectors must form a matrix, one row each; got shape {vectors.shape}.")
    if sparse.issparse(vectors) and not vectors.has_canonical_format:
        vectors = vectors.copy()
        vectors.sum_duplicates()
    unusable = np.flatnonzero(~np.isfinite(norms := squared_norms(vectors)))
    if len(unusable):
        raise InputError(f"Row {unusable[0]} holds NaN, infinity or a value too large for float32.")
    if vectors is not X and len(empty := np.flatnonzero(norms == 0)):
        given = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X, np.float64)
        if len(lost := empty[(given[empty] != 0).sum(axis=1) > 0]):
            raise InputError(f"Row {lost[0]} holds only values too small for float32. Scale it.")
    return vectors


def stack(parts: list[Vectors]) -> Vectors:
    """The rows of all parts, in order. The result is sparse if any part is."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.vstack(parts)
    blocks = [part if sparse.issparse(part) else sparse.csr_array(part) for part in parts]
    return sparse.vstack(blocks, format="csr")


def squared_norms(vectors: Vectors | SparseRows) -> np.ndarray:
    """Each row's inner product with itself, summed as ``similarities`` sums."""
    rows = np.arange(len(vectors) if isinstance(vectors, np.ndarray) else len(vectors.indptr) - 1)
    return inner_products(vectors, rows, rows)


def similarities(
    vectors: Vectors | SparseRows,
    a: np.ndarray,
    b: np.ndarray,
    measure: str = "cosine",
    norms: np.ndarray | None = None,
) -> np.ndarray:
    """The float64 similarity of rows ``a[i]`` and ``b[i]``, for each ``i``.

    With inner product p and squared norms x and y, cosine is p/√(xy), Dice 2p/(x + y) and Jaccard
    p/(x + y - p). The result is symmetric, at most 1, exactly 1 for identical rows and 0 for an
    empty one. It is rounded to 12 decimals, so that similarities equal on paper tie.

    ``norms`` are the ``squared_norms``. The cost depends only on the rows that are named.
    """
    a, b = np.ascontiguousarray(a, np.int64), np.ascontiguousarray(b, np.int64)
    if norms is None:
        x, y = inner_products(vectors, a, a), inner_products(vectors, b, b)
    else:
        x, y = norms[a], norms[b]
    return _measure_all(inner_products(vectors, a, b), x, y, measure_number(measure))


def least_similarity(threshold: float) -> float:
    """The lowest similarity that makes an edge: within the tolerance, and above zero."""
    return max(threshold - TOLERANCE, 1e-12)


def inner_products(vectors: Vectors | SparseRows, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The float64 inner product of rows ``a[i]`` and ``b[i]``, which are int64."""
    if isinstance(vectors, np.ndarray):
        return _dense_products(vectors, a, b)
    return _sparse_products(vectors.indptr, vectors.indices, vectors.data, a, b)


@kernel(error_model="numpy")
def measure_pair(product: float, x: float, y: float, measure: int) -> float:
    """The similarity of two rows, from their inner product and squared norms."""
    if product == 0:
        return 0.0
    if measure == 0:
        value = product / np.sqrt(x * y)
    elif measure == 1:
        value = 2 * product / (x + y)
    else:
        value = product / (x + y - product)
    return min(np.rint(value * 1e12) / 1e12, 1.0)


@kernel()
def _measure_all(products: np.ndarray, x: np.ndarray, y: np.ndarray, measure: int) -> np.ndarray:
    for i in range(len(products)):
        products[i] = measure_pair(products[i], x[i], y[i], measure)
    return products


@kernel()
def _dense_products(vectors: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Add up in four interleaved sums, so the order is fixed and additions can overlap."""
    products = np.empty(len(a))
    width = vectors.shape[1]
    for pair in range(len(a)):
        x, y = vectors[a[pair]], vectors[b[pair]]
        s0 = s1 = s2 = s3 = 0.0
        for k in range(width // 4):
            s0 += np.float64(x[4 * k]) * y[4 * k]
            s1 += np.float64(x[4 * k + 1]) * y[4 * k + 1]
            s2 += np.float64(x[4 * k + 2]) * y[4 * k + 2]
            s3 += np.float64(x[4 * k + 3]) * y[4 * k + 3]
        for k in range(width - width % 4, width):
            s0 += np.float64(x[k]) * y[k]
        products[pair] = (s0 + s1) + (s2 + s3)
    return products


@kernel()
def _sparse_products(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    """Add up each pair's products in one sum, in ascending column order."""
    products = np.empty(len(a))
    for pair in range(len(a)):
        i, i_end = indptr[a[pair]], indptr[a[pair] + 1]
        j, j_end = indptr[b[pair]], indptr[b[pair] + 1]
        total = 0.0
        while i < i_end and j < j_end:
            left, right = indices[i], indices[j]
            if left == right:
                total += np.float64(data[i]) * data[j]
            i += left <= right
            j += right <= left
        products[pair] = total
    return products
