"""Scores vectors against the rows of an index without adding them to it."""

import numpy as np

from graphstar.core.graph import Edges
from graphstar.core.growable import END, START, Lists
from graphstar.core.index import DenseIndex, SparseIndex
from graphstar.core.probe import SCORES_AT_ONCE, SLACK
from graphstar.core.similarity import Vectors, similarities, squared_norms, stack
from graphstar.core.unit import inverse_lengths
from graphstar.kernels import kernel
from graphstar.parallel import spans
from graphstar.text.counts import term_matrix

type Index = SparseIndex | DenseIndex

UNDAMPED = np.empty(0, np.float32)


def index_of(vectors: Vectors) -> Index:
    """A new index of these rows."""
    index = DenseIndex(vectors.shape[1]) if isinstance(vectors, np.ndarray) else SparseIndex()
    extend(index, vectors)
    return index


def extend(index: Index, vectors: Vectors) -> None:
    """Append rows to an index. Those that are not empty become searchable."""
    if vectors.shape[0]:
        index.extend(vectors, squared_norms(vectors) > 0)


def unit_scales(vectors: Vectors) -> np.ndarray:
    """The float32 factor that gives each row a length of 1."""
    return inverse_lengths(squared_norms(vectors)).astype(np.float32)


def centroid(vectors: Vectors) -> Vectors:
    """The sum of the rows at unit length, as one row."""
    scales = unit_scales(vectors)
    if isinstance(vectors, np.ndarray):
        return scales[None] @ vectors
    keys, places = np.unique(vectors.indices, return_inverse=True)
    sums = np.bincount(places, vectors.data * np.repeat(scales, np.diff(vectors.indptr)))
    return term_matrix([0, len(keys)], keys, sums)


def blocks(count: int, width: int) -> list[slice]:
    """Spans of ``count`` rows whose scores against ``width`` others take bounded memory."""
    return spans(count, max(1, SCORES_AT_ONCE // max(1, width)))


def cosines(index: Index, vectors: Vectors) -> np.ndarray:
    """The float32 cosine of each vector with each searchable row, and 0 with the other rows."""
    scales = unit_scales(vectors)
    if isinstance(index, DenseIndex):
        return (vectors * scales[:, None]) @ index.matrix().T * index.scales.values
    assert not isinstance(vectors, np.ndarray)
    weights = vectors.data * np.repeat(scales, np.diff(vectors.indptr))
    terms = index.terms.find(vectors.indices)
    return sum_postings(index.postings, vectors.indptr, terms, weights, index.norms.size)


def links(index: Index, vectors: Vectors, threshold: float, measure: str = "cosine") -> Edges:
    """The exact edges from ``vectors`` (``a``, ascending) to the index's searchable rows."""
    parts = [Edges(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    for span in blocks(vectors.shape[0], index.norms.size):
        block = vectors[span]
        a, b = np.nonzero(cosines(index, block) > max(threshold - SLACK, 0))
        if len(a):
            rows, places = np.unique(b, return_inverse=True)
            both = stack([index.matrix()[rows], block])
            weight = similarities(both, places, a + len(rows), measure, squared_norms(both))
            parts.append(Edges(a + span.start, b, weight).reaching(threshold))
    return Edges.concatenate(parts)


def sum_postings(
    postings: Lists,
    indptr: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    rows: int,
    damping: np.ndarray = UNDAMPED,
) -> np.ndarray:
    """Score every indexed row against each query, by summing the postings of its terms.

    The queries are CSR rows of weighted ``terms``, in which -1 is an unknown term. With
    ``damping``, a posting's value v counts as ``v / (v + damping[row])``.
    """
    scores = np.zeros((len(indptr) - 1, rows), np.float32)
    pool = postings.bounds.buffer, postings.targets.buffer, postings.values.buffer
    _sum(indptr.astype(np.int64), terms, weights.astype(np.float32), *pool, damping, scores)
    return scores


@kernel(error_model="numpy")
def _sum(
    indptr: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    targets: np.ndarray,
    values: np.ndarray,
    damping: np.ndarray,
    scores: np.ndarray,
) -> None:
    for query in range(len(scores)):
        line = scores[query]
        for i in range(indptr[query], indptr[query + 1]):
            if terms[i] < 0:
                continue
            for at in range(np.uint64(bounds[terms[i], START]), np.uint64(bounds[terms[i], END])):
                row, value = np.uint32(targets[at]), values[at]
                if len(damping):
                    value /= value + damping[row]
                line[row] += weights[i] * value
