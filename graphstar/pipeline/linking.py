"""Fits the weights and the threshold to a corpus, and finds its edges."""

from typing import NamedTuple

import numpy as np

from graphstar.core.duplicates import carriers
from graphstar.core.graph import Edges
from graphstar.core.similarity import Vectors
from graphstar.core.threshold import budgeted_join
from graphstar.pipeline.corpus import Corpus, id_hashes
from graphstar.pipeline.settings import Settings
from graphstar.text.weights import Vocabulary


class Linked(NamedTuple):
    """A corpus's fit and graph, none of which depends on the order of its rows."""

    vocabulary: Vocabulary
    threshold: float
    vectors: Vectors
    carrier: np.ndarray  # for each row, the row of the smallest id with the same vector
    distinct: np.ndarray  # the carriers that are not empty, in the order of their hashes
    edges: Edges  # between carriers


def fit_vocabulary(corpus: Corpus) -> Vocabulary:
    """How rare each term is, with copies counted once, lest a flood of them drown their words."""
    first = carriers(corpus.counts) == np.arange(len(corpus.ids))
    first &= np.diff(corpus.counts.indptr) > 0
    return Vocabulary.fit(corpus.counts if first.all() else corpus.counts[np.flatnonzero(first)])


def link(
    corpus: Corpus,
    settings: Settings,
    vocabulary: Vocabulary | None = None,
    scheduler: str | None = None,
    edges: Edges | None = None,
) -> Linked:
    """Join a corpus, fitting whichever of ``vocabulary`` and the threshold is not given.

    Given ``edges``, with ``a <= b``, stand in for the join, less those that no graph could have.
    """
    vocabulary = vocabulary or fit_vocabulary(corpus)
    vectors = corpus.vectors(settings, vocabulary)
    carrier = _smallest_ids(carriers(vectors), corpus.ids)
    filled = vectors.any(axis=1) if isinstance(vectors, np.ndarray) else np.diff(vectors.indptr) > 0
    distinct = np.flatnonzero((carrier == np.arange(len(carrier))) & filled).astype(np.int32)
    hashes = id_hashes(corpus.ids)[distinct]
    order = np.argsort(hashes)
    distinct = distinct[order]
    if edges is not None:
        edges = _possible(edges, distinct, len(carrier))
        return Linked(vocabulary, settings.threshold or 1.0, vectors, carrier, distinct, edges)
    threshold, edges = budgeted_join(
        vectors[distinct],
        hashes[order],
        settings.threshold,
        settings.measure,
        settings.max_edges,
        scheduler,
        settings.dense,
    )
    edges = Edges(distinct[edges.a], distinct[edges.b], edges.weight)
    return Linked(vocabulary, threshold, vectors, carrier, distinct, edges)


def _possible(edges: Edges, distinct: np.ndarray, count: int) -> Edges:
    can_link = np.zeros(count, bool)
    can_link[distinct] = True
    edges = edges.take(
        can_link[edges.a] & can_link[edges.b] & (edges.a < edges.b) & (edges.weight > 0)
    )
    return edges.take(np.unique(edges.a.astype(np.int64) * count + edges.b, return_index=True)[1])


def _smallest_ids(first: np.ndarray, ids: list[str]) -> np.ndarray:
    """Swap each set of copies' first row for its row with the smallest id."""
    smallest = np.arange(len(first), dtype=np.int32)
    for row in np.flatnonzero(first != smallest).tolist():
        if ids[row] < ids[smallest[first[row]]]:
            smallest[first[row]] = row
    return smallest[first]
