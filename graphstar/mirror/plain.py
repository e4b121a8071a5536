"""Similarities and the cover by their definitions, with SciPy and NetworkX."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from graphstar.parallel import in_threads, spans
from graphstar.progress import progress

TILE = 2048
VALUES_AT_ONCE = 2_000_000
SLACK = 1e-3  # far more than float32 can lose


class PlainVectors:
    """Rows of a sparse or dense matrix, compared in float64."""

    def __init__(self, vectors: Any, measure: str) -> None:
        self.measure, self.dense = measure, isinstance(vectors, np.ndarray)
        if not self.dense:
            terms, columns = np.unique(vectors.indices, return_inverse=True)
            parts = vectors.data, columns.astype(np.int32), vectors.indptr.astype(np.int32)
            vectors = sparse.csr_array(parts, shape=(vectors.shape[0], max(1, len(terms))))
        self.rows, self.count = vectors, vectors.shape[0]
        self.squares = self._products(np.arange(self.count), np.arange(self.count))

    def first_copies(self) -> np.ndarray:
        """For each row, the first row with the same vector. Empty rows do not count as copies."""
        rows, first, found = self.rows, {}, []  # type: ignore[var-annotated]
        for i in range(self.count):
            if self.dense:
                key = (rows[i] + 0.0).tobytes()  # -0.0 becomes 0.0
            else:
                span = slice(rows.indptr[i], rows.indptr[i + 1])
                key = rows.indices[span].tobytes() + rows.data[span].tobytes()
            found.append(first.setdefault(key, i) if self.squares[i] else i)
        return np.array(found, np.int64)

    def similarities(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The similarity of rows ``a[i]`` and ``b[i]``, for each ``i``."""
        products, x, y = self._products(a, b), self.squares[a], self.squares[b]
        if self.measure == "cosine":
            scale = np.sqrt(x * y)
        else:
            scale = (x + y) / 2 if self.measure == "dice" else x + y - products
        return products / np.where(scale > 0, scale, 1)

    def close_pairs(
        self, some: np.ndarray, among: np.ndarray, least: float
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the pairs of a row in ``some`` and one in ``among`` that may reach ``least``.

        They are found by their cosine, which no other measure exceeds.
        """
        lengths = np.sqrt(np.where(self.squares > 0, self.squares, 1))
        unit = (sparse.diags_array(1 / lengths) @ self.rows).astype(np.float32)

        def compare(span: slice) -> tuple[np.ndarray, np.ndarray]:
            columns = unit[among[span]].T if self.dense else unit[among[span]].T.tocsr()
            # When all rows are checked, each pair needs to be seen from one side only.
            rows = some[: span.stop] if some is among else some
            found = [np.empty((2, 0), np.int64)]
            for part in spans(len(rows), TILE):
                scores = unit[rows[part]] @ columns
                i, j = (scores > max(least - SLACK, 0)).nonzero()
                found.append(np.stack([rows[part][i], among[span][j]]))
            a, b = np.hstack(found)
            return np.minimum(a, b)[a != b], np.maximum(a, b)[a != b]

        tiles = spans(len(among), TILE)
        with progress("Comparing vectors", len(tiles)) as advance:
            for pairs in in_threads(compare, tiles):
                yield pairs
                advance(1)

    def _products(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        def work(span: slice) -> np.ndarray:
            return (self.rows[a[span]].astype(np.float64) * self.rows[b[span]]).sum(axis=1)

        size = max(1, VALUES_AT_ONCE * self.count // max(1, self.rows.size))
        return np.concatenate([np.empty(0), *in_threads(work, spans(len(a), size))])


def plain_cover(carrier: np.ndarray, edges: sparse.csr_array) -> tuple[list[int], nx.Graph]:
    """Each row's degree, and the graph of centers and their satellites, among carriers.

    ``edges`` is symmetric. Each node of the graph has ``center``, ``home`` and ``similarity``.
    """
    copies = np.bincount(carrier, minlength=len(carrier))
    degrees = ((edges > 0) @ copies + copies - 1)[carrier].tolist()
    stars: nx.Graph = nx.Graph()
    for row in sorted(np.flatnonzero(copies).tolist(), key=lambda row: (-degrees[row], row)):
        if row not in stars:
            stars.add_node(row, center=True, home=row, similarity=1.0)
            span = slice(edges.indptr[row], edges.indptr[row + 1])
            around = zip(edges.indices[span].tolist(), edges.data[span].tolist(), strict=True)
            stars.add_weighted_edges_from((row, other, weight) for other, weight in around)
    for row, node in stars.nodes.items():
        if not node:
            weight, home = min((-edge["weight"], center) for center, edge in stars[row].items())
            node.update(center=False, home=home, similarity=-weight)
    return degrees, stars
