"""The unit vectors and the graph of near neighbours in which groups are looked for."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphstar.core import unit
from graphstar.core.similarity import Vectors
from graphstar.topics.centroids import members, reassigned, squared_sums
from graphstar.topics.communities import Network
from graphstar.topics.neighbours import Neighbours, nearest, search_nearby, unit_rows
from graphstar.topics.timing import Pace, bursts

_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 8, 30
_LINK_TRUST = 0.2
_LINKS_IN_ALL = 1_500_000
_COMMON_TERMS, _MANY_ROWS = 0.6, 20_000


class Kind(NamedTuple):
    """The settings for one kind of vector; docs/topic-method.md gives their reasons."""

    sharpness: int  # the power of similarity that weighs a link
    reach: float  # how much cohesion rewards size: 0 not at all, 1 for every pair
    emphasis: float  # the power of cohesion beside coverage
    unrelated: float  # a similarity that unrelated documents seldom pass
    close: float  # one that only texts of one kind reach


TERMS = Kind(sharpness=2, reach=0.6, emphasis=0.6, unrelated=0.08, close=0.5)
EMBEDDINGS = Kind(sharpness=5, reach=0.1, emphasis=0.22, unrelated=0.25, close=0.8)


class Space(NamedTuple):
    """A node for each document. ``background`` is the similarity that means nothing."""

    unit: Vectors
    network: Network
    background: float
    pace: Pace
    copies: np.ndarray  # how many documents each node stands for

    @classmethod
    def of(
        cls,
        vectors: Vectors,
        days: np.ndarray | None = None,
        apart: np.ndarray | None = None,
        copies: np.ndarray | None = None,
    ) -> Space:
        """From non-empty rows and their dates, or NaN. Those ``apart`` get only close links.

        >>> Space.of(np.eye(2, dtype="f")).network.volumes
        array([0., 0.])
        """
        rows, count = _weighed(vectors), vectors.shape[0]
        days = np.full(count, np.nan) if days is None else days
        apart = np.zeros(count, bool) if apart is None else apart
        copies = np.ones(count) if copies is None else copies
        kind = _kind(rows)
        background = _background(rows, kind)
        k = min(max(_LINKS_IN_ALL // count, _FEWEST_NEIGHBOURS), _MOST_NEIGHBOURS)
        neighbours = nearest(rows, k)
        others, weights = neighbours.rows, _weights(neighbours, apart, background, kind)
        span, timely = bursts(others, weights, days)
        if count > _MANY_ROWS and timely.any():
            search_nearby(rows, days, span, timely > 0.5, neighbours)
            weights = _weights(neighbours, apart, background, kind)
        if timely.any():
            weights *= Pace(span, timely[:, None]).discount(np.abs(days[others] - days[:, None]))
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
        starts = np.arange(count + 1, dtype=np.int32) * k
        links = sparse.csr_array((weights.ravel(), others.ravel(), starts), (count, count))
        return cls(rows, Network.of(links + links.T), background, Pace.of(span, timely), copies)

    @property
    def kind(self) -> Kind:
        """The settings that suit these vectors."""
        return _kind(self.unit)

    def sums(self, labels: np.ndarray) -> Vectors:
        """The sum of each group's rows."""
        return members(labels) @ self.unit

    def refined(self, labels: np.ndarray, network: Network | None = None) -> np.ndarray:
        """A centroid knows more words than a few neighbours do; embeddings gain nothing from it."""
        if isinstance(self.unit, np.ndarray):
            return labels
        # Only the links know of dates.
        trust = _LINK_TRUST + self.pace.weight * (1 - _LINK_TRUST)
        return reassigned(self.unit, network or self.network, labels, trust)


def _kind(rows: Vectors) -> Kind:
    return EMBEDDINGS if isinstance(rows, np.ndarray) else TERMS


def _weighed(vectors: Vectors) -> Vectors:
    """Unit rows. IDF favours the words of one story, so those of a whole subject get some back."""
    rows = unit_rows(vectors)
    if not isinstance(rows, np.ndarray):
        power = _COMMON_TERMS * min(1, _MANY_ROWS / rows.shape[0])
        boost = np.log1p(np.bincount(rows.indices), dtype=np.float32) ** power
        rows.data *= boost[rows.indices]
        lengths = unit.inverse_lengths(np.add.reduceat(np.square(rows.data), rows.indptr[:-1]))
        rows.data *= np.repeat(lengths, np.diff(rows.indptr))
    return rows


def _background(rows: Vectors, kind: Kind) -> float:
    """The mean similarity of all pairs, or a prior where they are few."""
    count = rows.shape[0]
    total = squared_sums(rows, np.zeros(count, np.int32))[0] - count
    pairs = count * (count - 1)
    # A high mean is soon believed, since some models find all texts alike.
    imagined = 10 if total > pairs * kind.unrelated else 200
    mean = (total + imagined * kind.unrelated) / (pairs + imagined)
    return min(mean, kind.unrelated) if kind is TERMS else mean


def _weights(
    neighbours: Neighbours, apart: np.ndarray, background: float, kind: Kind
) -> np.ndarray:
    """One for each row's nearest neighbour, and far less for those that are less like it."""
    excess = np.maximum(neighbours.similarities - np.float32(max(background, 0)), 0)
    excess[(apart[:, None] | apart[neighbours.rows]) & (neighbours.similarities < kind.close)] = 0
    excess /= np.maximum(excess.max(axis=1, keepdims=True), 1e-30)
    weights = excess.copy()
    for _ in range(kind.sharpness - 1):
        weights *= excess
    return weights
