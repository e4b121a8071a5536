"""Scores a collection's rows for a query, by every method, and puts them in order."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphstar.core.graph import Edges
from graphstar.core.growable import TermRows, entries
from graphstar.core.online import OnlineCover
from graphstar.core.repair import ALIVE, GROUP
from graphstar.core.similarity import Vectors
from graphstar.search.lexical import TermIndex, Terms
from graphstar.search.methods import BY_STAR, resolve
from graphstar.search.scoring import cosines

FEEDBACK_DOCUMENTS = 10
NEIGHBOURS_SHARE = 0.3
DEPTH = 1000  # Only this many of the best rows are smoothed, and propose stars.


class Query(NamedTuple):
    """A query's words, its vector as a matrix of one row, or both."""

    terms: Terms | None
    vector: Vectors | None


class Ranking(NamedTuple):
    """The rows that answer a query and their scores, and the center of each one's star."""

    rows: np.ndarray
    scores: np.ndarray
    stars: np.ndarray


class Searcher:
    """Ranks the living rows of a cover. Call ``refresh`` after the cover has changed.

    A query costs time in proportion to its terms' postings, plus a few passes over a score per row.
    """

    def __init__(self, cover: OnlineCover, counts: TermRows) -> None:
        self.cover = cover
        self._terms = TermIndex(counts)
        self.refresh()

    def refresh(self) -> None:
        """Read again which rows are alive, and which of them share a vector."""
        cells = self.cover.cells.values
        self.alive, self.groups = cells[:, ALIVE] > 0, cells[:, GROUP].copy()

    @property
    def terms(self) -> TermIndex:
        """The inverted index, brought up to date only when a query has words."""
        if self._terms.alive is not self.alive:
            self._terms.follow(self.alive)
        return self._terms

    def rank(
        self,
        query: Query,
        method: str = "auto",
        stars: int = 1,
        first: int = DEPTH,
        graph: bool = True,
    ) -> Iterator[Ranking]:
        """Yield all hits, best first and then by id, in growing pages that start at ``first``."""
        scores = self.scores(query, method, graph)
        if method not in BY_STAR:
            for rows in self.pages(np.flatnonzero(scores > 0), scores, first):
                yield Ranking(rows, scores[rows], self.cover.marks(rows).home)
            return
        star = self._best_stars(scores, 1 if method == "best-star" else stars)
        for rows in self.pages(np.flatnonzero(star >= 0), scores, first):
            yield Ranking(rows, scores[rows], star[rows])

    def scores(self, query: Query, method: str, graph: bool = True) -> np.ndarray:
        """Score each row: above 0 for a hit, else 0. With ``graph``, neighbours' scores count."""
        terms, vector = query
        dense = isinstance(self.cover.index.raw(), np.ndarray)
        method = resolve(method, words=terms is not None, vector=vector is not None, dense=dense)
        if terms is None or method == "cosine":
            return self.cosines(vector)
        if method in ("bm25", "stairs"):
            return self.terms.bm25(terms) if method == "bm25" else self.terms.stairs(terms)
        scores = self.expanded(terms)
        if method == "hybrid":
            scores = self._fused(scores, self.cosines(vector))
        return self.smoothed(scores) if graph else scores

    def cosines(self, vector: Vectors) -> np.ndarray:
        """Each living row's cosine with the vector, or 0 where that is negative."""
        return cosines(self.cover.index, vector)[0][self.groups].clip(0, 1) * self.alive

    def expanded(self, terms: Terms) -> np.ndarray:
        """BM25 with pseudo-relevance feedback, which reorders the hits and adds none."""
        plain = self.terms.bm25(terms)
        best = self.best(plain, FEEDBACK_DOCUMENTS)
        if not len(best):
            return plain
        return self.terms.bm25(self.terms.expand(terms, best, plain[best])) * (plain > 0)

    def smoothed(self, scores: np.ndarray) -> np.ndarray:
        """Mix each of the best scores with its neighbours' mean, weighted by similarity.

        By the cluster hypothesis, a document whose neighbours match is more likely to be relevant.
        Rows below the best ``DEPTH`` keep their own share and get nothing from their neighbours.
        """
        rows = _leading(np.flatnonzero(scores > 0), scores, DEPTH)
        groups, places = np.unique(self.groups[rows], return_inverse=True)
        which, others, weights = self.neighbours(groups)
        total = np.bincount(which, weights * scores[self.cover.carrier(others)], len(groups))
        mass = np.bincount(which, weights, len(groups))[places]
        around = np.divide(total[places], mass, out=scores[rows].astype(float), where=mass > 0)
        mixed = scores * np.float32(1 - NEIGHBOURS_SHARE)
        mixed[rows] += (NEIGHBOURS_SHARE * around).astype(np.float32)
        return mixed

    def neighbours(self, groups: np.ndarray) -> Edges:
        """The edges from ``groups`` to living groups. ``a`` holds positions in ``groups``."""
        edges = entries(self.cover.adjacency, groups)
        return edges.take(self.cover.copies.buffer[edges.b] > 0)

    def best(self, scores: np.ndarray, count: int) -> np.ndarray:
        """The best rows of positive score, in order."""
        return next(self.pages(np.flatnonzero(scores > 0), scores, count))[:count]

    def surest(self, query: Query) -> np.ndarray:
        """The few best hits that score at least half as much as the first."""
        scores = self.scores(query, "auto")
        rows = self.best(scores, FEEDBACK_DOCUMENTS)
        return rows[2 * scores[rows] >= scores.max(initial=0)]

    def pages(self, rows: np.ndarray, scores: np.ndarray, size: int) -> Iterator[np.ndarray]:
        """Yield the rows by falling score and rising id, in one or more pages of growing size."""
        while True:
            page = _leading(rows, scores, size)
            ids = self.cover.ids.take(page)
            page = page[sorted(range(len(ids)), key=ids.__getitem__)]
            page = page[np.argsort(-scores[page], kind="stable")]
            yield page
            if len(page) == len(rows):
                return
            rows, size = rows[scores[rows] < scores[page[-1]]], 4 * size

    def _fused(self, words: np.ndarray, meaning: np.ndarray) -> np.ndarray:
        """The mean of the two scores, each scaled to 1 at its best.

        Cosines count from their mean, since some models find all texts alike.
        """
        meaning = (meaning - meaning.sum(dtype=float) / max(self.alive.sum(), 2)).clip(0)
        parts = [part / (part.max(initial=0) or 1) for part in (words, meaning)]
        return ((parts[0] + parts[1]) / 2).astype(np.float32)

    def _best_stars(self, scores: np.ndarray, count: int) -> np.ndarray:
        """For each row, the center of the best of the ``count`` best stars that hold it, or -1.

        A star's score is the mean over its distinct documents and three more that score 0, so that
        a lone hit does not outrank a group that is nearly as good.
        """
        hits = _leading(np.flatnonzero(scores > 0), scores, DEPTH)
        centers = np.unique(self.cover.marks(hits).home)
        which, others, _ = self.neighbours(self.groups[centers])
        total = np.bincount(which, scores[self.cover.carrier(others)], len(centers))
        merit = np.zeros(len(scores), np.float32)
        merit[centers] = (total + scores[centers]) / (np.bincount(which, None, len(centers)) + 4)
        star = np.full(len(scores), -1, np.int32)
        chosen = self.best(merit, count)
        for center, place in zip(chosen[::-1], centers.searchsorted(chosen[::-1]), strict=True):
            star[self.groups[center]] = center
            star[others[slice(*which.searchsorted([place, place + 1]))]] = center
        return np.where(self.alive, star[self.groups], -1)


def _leading(rows: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The ``count`` best rows and all that tie with the last, in no order."""
    if len(rows) <= count:
        return rows
    values = scores[rows]
    return rows[values >= np.partition(values, -count)[-count]]
