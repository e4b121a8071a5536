"""Each row's most similar rows: approximate in a large collection, and always reproducible."""

from math import isqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphstar.core import unit
from graphstar.core.similarity import Vectors
from graphstar.kernels import kernel
from graphstar.parallel import in_threads, spans
from graphstar.topics.centroids import members

# Products of multiples of 1/2048 add up exactly in float32 while they stay below 4, so BLAS gives
# the same bits whatever its threads and its order of summing.
_GRID = 2048
_CELL_ROWS = 256
_PROBED_CELLS = 8
_EXACT_ROWS = 10_000
_BLOCK_ROWS = 1024
_ALWAYS_READ = 8
_POSTINGS_PER_TERM = 15
_POSTINGS_PER_ROW = 500
_POSTINGS_IN_ALL = 30_000_000


class Neighbours(NamedTuple):
    """Two (rows, k) arrays, most similar first. An unused place has similarity 0."""

    rows: np.ndarray
    similarities: np.ndarray

    @classmethod
    def none(cls, count: int, k: int) -> Neighbours:
        """Room for ``k`` neighbours of each of ``count`` rows, with every place unused."""
        return cls(np.zeros((count, k), np.int32), np.zeros((count, k), np.float32))


def unit_rows(vectors: Vectors) -> Vectors:
    """Rows of length 1 as ``nearest`` needs them: dense ones on a grid, sparse ones compacted."""
    rows = unit.unit_rows(vectors)
    if isinstance(rows, np.ndarray):
        rows *= _GRID
        np.rint(rows, out=rows)
        rows /= _GRID
    return rows


def nearest(rows: Vectors, k: int, among: int = 0) -> Neighbours:
    """Up to ``k`` other rows of positive similarity for each of ``unit_rows``' rows.

    Rows that are only a part, ``among`` more, get no more than their share of the effort.
    """
    found = Neighbours.none(rows.shape[0], k)
    if isinstance(rows, np.ndarray):
        _search_cells(rows, found)
    else:
        _search_terms(rows, found, among or rows.shape[0])
    return found


def search_nearby(
    rows: Vectors, days: np.ndarray, span: float, wanted: np.ndarray, found: Neighbours
) -> None:
    """Find the ``wanted`` rows' neighbours again, among those dated within about a ``span``.

    In a large collection, the like stories of other months would crowd out a document's own.
    """
    order = np.argsort(days, kind="stable")[: np.isfinite(days).sum()]
    calendar, start = days[order], 0
    while start < len(order):
        stop = max(calendar.searchsorted(calendar[start] + 2 * span), start + _BLOCK_ROWS)
        own = order[start:stop]
        low, high = calendar.searchsorted([calendar[start] - span / 2, days[own[-1]] + span / 2])
        near = order[low:high]
        if (chosen := np.flatnonzero(wanted[own])).size:
            local = nearest(unit_rows(rows[near]), found.rows.shape[1], len(days))
            found.rows[own[chosen]] = near[local.rows[chosen + start - low]]
            found.similarities[own[chosen]] = local.similarities[chosen + start - low]
        start = stop


def _search_terms(rows: sparse.csr_array, found: Neighbours, among: int) -> None:
    """Read each term's heaviest postings; a row shares its budget by squared weight."""
    count = rows.shape[0]
    postings = _postings(rows)
    budget = _POSTINGS_IN_ALL / among + _POSTINGS_PER_ROW + _POSTINGS_PER_TERM * rows.nnz / count
    vectors = rows.indptr, rows.indices, rows.data

    def scan(span: slice) -> None:
        _scan(vectors, postings, budget, span.start, span.stop, found)

    list(in_threads(scan, spans(count, max(_BLOCK_ROWS, count // 64))))


def _postings(rows: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each term, where its postings start; and their rows and weights, heaviest first."""
    index = rows.tocsc()
    # A positive float's bits sort as it does, so a weight and its row can be sorted as one number.
    packed = (~index.data.view(np.uint32)).astype(np.uint64) << 32 | index.indices.astype(np.uint64)
    long = np.flatnonzero(np.diff(index.indptr) > _ALWAYS_READ)
    for start, stop in zip(index.indptr[long], index.indptr[long + 1], strict=True):
        packed[start:stop].sort()
    weights = (~(packed >> 32).astype(np.uint32)).view(np.float32)
    return index.indptr, packed.astype(np.int32), weights


def _search_cells(rows: np.ndarray, found: Neighbours) -> None:
    """Compare each row with the rows of its nearest k-means cells, or with all if they are few."""
    everyone = np.arange(len(rows), dtype=np.int32)
    if len(rows) <= _EXACT_ROWS:
        _compare(rows, everyone, rows, everyone, found)
        return
    cells = min(len(rows) // _CELL_ROWS, 2 * isqrt(len(rows)))
    sample = rows[:: len(rows) // (32 * cells)]
    centers = sample[::32]
    for _ in range(2):
        centers = unit_rows(members(_nearest_cells(sample, centers, 1)[:, 0]) @ sample)
    probed = _nearest_cells(rows, centers, _PROBED_CELLS)
    held, asking = members(probed[:, 0]), members(probed.ravel())
    for cell in range(held.shape[0]):
        inside = held.indices[held.indptr[cell] : held.indptr[cell + 1]][:_EXACT_ROWS]
        visits = asking.indices[asking.indptr[cell] : asking.indptr[cell + 1]]
        _compare(rows, np.unique(visits // _PROBED_CELLS), rows[inside], inside, found)


def _nearest_cells(rows: np.ndarray, centers: np.ndarray, k: int) -> np.ndarray:
    # Centers go by negative names, so that no row takes one for itself.
    found = Neighbours.none(len(rows), k)
    found.rows.fill(~0)
    names = ~np.arange(len(centers), dtype=np.int32)
    _compare(rows, np.arange(len(rows), dtype=np.int32), centers, names, found)
    return ~found.rows


def _compare(
    rows: np.ndarray, asking: np.ndarray, others: np.ndarray, names: np.ndarray, found: Neighbours
) -> None:
    for span in spans(len(asking), _BLOCK_ROWS):
        _offer_block(rows[asking[span]] @ others.T, asking[span], names, found)


@kernel()
def _insert(found: Neighbours, row: int, other: int, similarity: float) -> np.float32:
    """Put ``other`` among the row's neighbours; return the similarity that the next must beat."""
    rows, similarities = found
    place = rows.shape[1] - 1
    while place and similarities[row, place - 1] < similarity:
        rows[row, place] = rows[row, place - 1]
        similarities[row, place] = similarities[row, place - 1]
        place -= 1
    rows[row, place], similarities[row, place] = other, similarity
    return similarities[row, -1]


@kernel()
def _offer_block(
    block: np.ndarray, asking: np.ndarray, names: np.ndarray, found: Neighbours
) -> None:
    for i in range(len(asking)):
        row = int(asking[i])
        least = found.similarities[row, -1]
        for j in range(len(names)):
            if block[i, j] > least and names[j] != row:
                least = _insert(found, row, names[j], block[i, j])


@kernel()
def _scan(
    vectors: tuple, postings: tuple, budget: float, start: int, stop: int, found: Neighbours
) -> None:
    indptr, terms, weights = vectors
    first, holders, held = postings
    scores = np.zeros(len(found.rows), np.float32)
    touched = np.empty(len(found.rows) + 1, np.int32)
    for row in range(start, stop):
        size = np.uint64(0)
        for entry in range(indptr[row], indptr[row + 1]):
            term, weight = terms[entry], weights[entry]
            end = min(first[term + 1], first[term] + _ALWAYS_READ + int(budget * weight * weight))
            for posting in range(np.uint64(first[term]), np.uint64(end)):
                other = np.uint32(holders[posting])
                touched[size] = other
                size += np.uint64(scores[other] == 0)
                scores[other] += weight * held[posting] + np.float32(1e-12)
        least = np.float32(0)
        for place in range(size):
            other = np.uint32(touched[place])
            if scores[other] > least and other != row:
                least = _insert(found, row, touched[place], scores[other])
            scores[other] = 0
