"""Chooses, from a group's term counts, the terms that describe all of it."""

from collections.abc import Iterator, Set
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphstar.text.templates import FORMS
from graphstar.text.weights import Vocabulary

_FAIR_SHARE, _LEAST_SHARE = 0.12, 0.08
_MOST_SURPRISE = 4.0
_CANDIDATES = 16
_COVERED = 0.5  # what a document counts for once it holds a chosen term
_DAMPED = 0.3
_STILL_GOOD = 0.6


class Keywords(NamedTuple):
    """The ``keys`` that enough of a group holds, ascending, with their ``holders`` and scores."""

    keys: np.ndarray
    holders: sparse.csc_array  # counts, with a row for each document and a column for each key
    scores: np.ndarray
    vocabulary: Vocabulary

    @classmethod
    def of(cls, counts: sparse.csr_array, vocabulary: Vocabulary, damped: Set[int]) -> Keywords:
        """A term's score is ``p ln(p / q)``, by its shares of the group and of the collection.

        Asides do not count, and the ``damped`` terms count for less.

        >>> from graphstar.text.counts import term_matrix
        >>> counts = term_matrix([0, 2, 3], [2**30, 2**31, 2**31], [1, 1, 1])
        >>> next(Keywords.of(counts, Vocabulary.fit(counts), set()).candidates()) == 1
        True
        """
        size = counts.shape[0]
        own = np.flatnonzero((counts.data > 0.06) & (counts.indices >= FORMS))
        keys, column, held = np.unique(counts.indices[own], return_inverse=True, return_counts=True)
        enough = held >= max(_LEAST_SHARE * size, 1 + (size > 3))
        enough = enough if enough.any() else held == held.max(initial=0)
        kept = enough[column]
        rows = counts.indptr.searchsorted(own[kept], "right") - 1
        entries = counts.data[own[kept]], (rows, (enough.cumsum() - 1)[column[kept]])
        keys, held = keys[enough], held[enough]
        holders = sparse.csc_array(entries, (size, len(keys)))
        idf = vocabulary.idf(keys)
        # The floor keeps an order among the terms of a group that is the whole collection.
        surprise = np.clip(np.log(held / size) + idf, idf / 20, _MOST_SURPRISE + idf / 20)
        # A word that a document repeats is more likely its subject.
        repeats = np.sqrt(1 + np.log(np.maximum(holders.sum(axis=0) / held, 1)))
        scores = (held - 0.7) * surprise * repeats * np.where(held < _FAIR_SHARE * size, 0.5, 1)
        scores[np.isin(keys, list(damped))] *= _DAMPED
        return cls(keys, holders, scores, vocabulary)

    def candidates(self) -> Iterator[int]:
        """The places of the best terms, best first."""
        return iter(np.argsort(-self.scores, kind="stable")[:_CANDIDATES].tolist())

    def rows(self, place: int) -> np.ndarray:
        """The documents that hold a term, with those that use it most first."""
        span = slice(*self.holders.indptr[place : place + 2])
        return self.holders.indices[span][np.argsort(-self.holders.data[span], kind="stable")]

    def covering(self, fitness: dict[int, float]) -> Iterator[tuple[float, int]]:
        """The scores and places of some terms, each next the best for the documents left over."""
        weights = np.ones(self.holders.shape[0])
        rows = {place: self.rows(place) for place in fitness}
        worth = {place: self.scores[place] * fitness[place] / len(rows[place]) for place in rows}
        while rows:
            score, best = max((worth[p] * weights[held].sum(), -p) for p, held in rows.items())
            yield score, -best
            weights[rows.pop(-best)] = _COVERED

    def support(self, keys: Set[int]) -> bool:
        """Whether the terms of an earlier label all hold, and are nearly as good as the best."""
        scores = self.scores[np.isin(self.keys, list(keys))]
        best = np.sort(self.scores)[::-1][: len(keys)]
        return 0 < len(keys) == len(scores) and bool(scores.sum() >= _STILL_GOOD * best.sum())
