"""Rankings from raw term counts: BM25, its expansion by feedback, and STAIRS."""

from typing import NamedTuple

import numpy as np

from graphstar.core.growable import Column, Lists, TermRows, entries
from graphstar.keytable import KeyTable
from graphstar.search.scoring import UNDAMPED, sum_postings

K1, B = 1.5, 0.75
FEEDBACK_TERMS = 20


class Terms(NamedTuple):
    """A query: ascending term keys, and their weights."""

    keys: np.ndarray
    weights: np.ndarray


class TermIndex:
    """An inverted index of term counts, whose statistics leave out the rows that were removed."""

    def __init__(self, counts: TermRows) -> None:
        self.counts = counts
        self.terms = KeyTable()
        self.postings = Lists(np.float32)
        self.holders = Column(np.int64)
        self.lengths = Column(np.float64)
        self.alive = np.zeros(0, bool)
        self.documents = 0
        self.damping = UNDAMPED

    def follow(self, alive: np.ndarray) -> None:
        """Index the rows that are new since the last call, and discount those that were removed."""
        first, indptr = len(self.alive), self.counts.indptr.values
        new = slice(indptr[first], indptr[len(alive)])
        rows = np.arange(first, len(alive), dtype=np.int32)
        rows = np.repeat(rows, np.diff(indptr[first : len(alive) + 1]))
        terms, counts = (
            self.terms.intern(self.counts.keys.buffer[new]),
            self.counts.data.buffer[new],
        )
        self.postings.append(self.terms.size, terms, rows, counts)
        self.lengths.extend(np.bincount(rows, counts, len(alive))[first:])
        self.holders.resize(self.terms.size)
        np.add.at(self.holders.buffer, terms, 1)
        gone = np.flatnonzero(np.append(self.alive, np.ones(len(alive) - first, bool)) & ~alive)
        if len(gone):
            np.add.at(self.holders.buffer, self.terms.find(self.counts.matrix()[gone].indices), -1)
        self.alive, self.documents = alive, int(alive.sum())
        mean = self.lengths.values.sum(where=alive) / max(self.documents, 1) or 1
        self.damping = (K1 * (1 - B + B / mean * self.lengths.values)).astype(np.float32)

    def frequencies(self, keys: np.ndarray) -> np.ndarray:
        """How many living rows hold each term."""
        terms = self.terms.find(keys)
        found = np.zeros(len(keys), np.int64)
        found[terms >= 0] = self.holders.buffer[terms[terms >= 0]]
        return found

    def bm25(self, query: Terms) -> np.ndarray:
        """Each row's Okapi BM25 score, with Lucene's idf, which is never negative."""
        weights = query.weights * self._idf(query.keys) * (K1 + 1)
        return self._sum(self.terms.find(query.keys), weights, self.damping)

    def stairs(self, query: Terms) -> np.ndarray:
        """Each row's sum of a·b/c over the query's terms.

        a is the term's count in the row, b its count in the retrieved set, and c the number of
        retrieved rows that hold it. Every row that holds a query term is retrieved.
        """
        terms = self.terms.find(query.keys)
        terms = terms[terms >= 0]
        which, rows, counts = entries(self.postings, terms)
        total = np.bincount(which, counts * self.alive[rows], len(terms))
        return self._sum(terms, total / np.maximum(self.holders.buffer[terms], 1), UNDAMPED)

    def expand(self, query: Terms, rows: np.ndarray, scores: np.ndarray) -> Terms:
        """Move half of the query's weight to the heaviest terms of its best ``rows``.

        As in a relevance model, a row counts by its odds of relevance, whose logarithm BM25
        estimates. So one clear winner is not outvoted by the runners-up.
        """
        best = self.counts.matrix()[rows]
        owner = np.repeat(np.arange(len(rows)), np.diff(best.indptr))
        weights = self._idf(best.indices) * best.data / (best.data + self.damping[rows][owner])
        weights *= np.exp(scores - scores.max())[owner] / np.bincount(owner, weights)[owner]
        offered = _merged(best.indices, weights)
        top = np.argsort(-offered.weights, kind="stable")[:FEEDBACK_TERMS]
        asked = query.weights * (self.frequencies(query.keys) > 0)
        added = offered.weights[top] * asked.sum() / offered.weights[top].sum()
        return _merged(np.append(query.keys, offered.keys[top]), np.append(asked, added) / 2)

    def _idf(self, keys: np.ndarray) -> np.ndarray:
        return np.log((self.documents + 1) / (self.frequencies(keys) + 0.5))

    def _sum(self, terms: np.ndarray, weights: np.ndarray, damping: np.ndarray) -> np.ndarray:
        indptr = np.array([0, len(terms)])
        scores = sum_postings(self.postings, indptr, terms, weights, len(self.alive), damping)
        return scores[0] * self.alive


def _merged(keys: np.ndarray, weights: np.ndarray) -> Terms:
    distinct, places = np.unique(keys, return_inverse=True)
    return Terms(distinct, np.bincount(places, weights))
