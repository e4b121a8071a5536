"""Each row's most similar rows: approximate in a large collection, and always reproducible."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from graphstar.keytable import factorize
from graphstar.parallel import in_threads, spans

Vectors = sparse.csr_array | np.ndarray

POSTINGS = 20_000
GRID = 2048


class Neighbours(NamedTuple):
    """Two (rows, k) arrays, most similar first. An unused place has similarity 0."""

    rows: np.ndarray
    similarities: np.ndarray


def unit_rows(vectors: Vectors) -> Vectors:
    """Scale rows to unit length, and number sparse columns from 0."""
    if isinstance(vectors, np.ndarray):
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
        return (np.rint(vectors * (GRID / lengths[:, None])) / GRID).astype(np.float32)
    keys, columns = factorize(vectors.indices)
    lengths = np.sqrt(np.add.reduceat(np.square(vectors.data, dtype=float), vectors.indptr[:-1]))
    weights = (vectors.data / np.repeat(lengths, np.diff(vectors.indptr))).astype(np.float32)
    return sparse.csr_array(
        (weights, columns, vectors.indptr.astype(np.int32)), shape=(len(lengths), len(keys))
    )


def nearest(unit: Vectors, k: int) -> Neighbours:
    """Up to ``k`` neighbours of positive similarity for each of ``unit_rows``' rows."""
    count = unit.shape[0]
    found = Neighbours(np.zeros((count, k), np.int32), np.zeros((count, k), np.float32))
    if isinstance(unit, np.ndarray):
        everyone = np.arange(count)
        for span in spans(count, 512):
            _offer_block(unit[span] @ unit.T, everyone[span], everyone, *found)
        return found
    index = unit.tocsc()
    terms = np.repeat(np.arange(unit.shape[1]), np.diff(index.indptr))
    order = np.argsort(terms - index.data / np.float64(2), kind="stable")
    postings = index.indptr, index.indices[order], index.data[order]
    rows = unit.indptr, unit.indices, unit.data
    list(in_threads(lambda s: _scan(rows, postings, s.start, s.stop, *found), spans(count, 1024)))
    return found


@njit(cache=True, nogil=True)
def _insert(rows: np.ndarray, similarities: np.ndarray, row: int, similarity: float) -> None:
    place = len(rows) - 1
    while place and similarities[place - 1] < similarity:
        rows[place], similarities[place] = rows[place - 1], similarities[place - 1]
        place -= 1
    rows[place], similarities[place] = row, similarity


@njit(cache=True, nogil=True)
def _offer_block(
    block: np.ndarray, own: np.ndarray, others: np.ndarray, rows: np.ndarray, best: np.ndarray
) -> None:
    for i, row in enumerate(own):
        for j, other in enumerate(others):
            if block[i, j] > best[row, -1] and other != row:
                _insert(rows[row], best[row], other, block[i, j])


@njit(cache=True, nogil=True)
def _scan(
    vectors: tuple, postings: tuple, start: int, stop: int, rows: np.ndarray, best: np.ndarray
) -> None:
    indptr, terms, weights = vectors
    first, holders, held = postings
    scores = np.zeros(len(rows), np.float32)
    touched = np.empty(len(rows) + 1, np.int32)
    for row in range(start, stop):
        size = 0
        for entry in range(indptr[row], indptr[row + 1]):
            term, weight = terms[entry], weights[entry]
            end = min(first[term + 1], first[term] + int(POSTINGS * weight * weight))
            for posting in range(first[term], end):
                other = holders[posting]
                touched[size] = other
                size += scores[other] == 0
                scores[other] += max(weight * held[posting], np.float32(1e-12))
        for other in touched[:size]:
            if scores[other] > best[row, -1] and other != row:
                _insert(rows[row], best[row], other, scores[other])
            scores[other] = 0
