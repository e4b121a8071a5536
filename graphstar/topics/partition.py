"""Finds the topics of a set of vectors."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphstar.core.similarity import Vectors
from graphstar.topics.centroids import members, reassigned, squared_sums
from graphstar.topics.communities import Network, communities, settled
from graphstar.topics.neighbours import Neighbours, nearest, unit_rows
from graphstar.topics.scale import EMBEDDINGS, TERMS, Kind, Pieces, natural_groups

_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 6, 20
_LINKS_IN_ALL = 3_000_000
_PIECE_RESOLUTION = 64
_ROWS_PER_RESOLUTION = 400
_FEW_ROWS = 1000
_LEVEL_STEP = 2


class Partition(NamedTuple):
    """Each row's topic, from 0, and how many topics one level broader and one finer would give."""

    labels: np.ndarray
    broader: int
    finer: int


class _Level(NamedTuple):
    labels: np.ndarray
    resolution: float

    @property
    def topics(self) -> int:
        return int(self.labels.max()) + 1


def find_topics(vectors: Vectors, level: int = 0) -> Partition:
    """Partition distinct, non-empty rows into topics; a higher ``level`` gives finer ones.

    Levels are nested: each splits the topics of the one before. The result depends on the rows
    and their order alone, and time and memory are about linear. See docs/topic-method.md.
    """
    count = vectors.shape[0]
    if count < 2:
        return Partition(np.zeros(count, np.int32), count, count)
    unit = unit_rows(vectors)
    kind = EMBEDDINGS if isinstance(unit, np.ndarray) else TERMS
    background = _background(unit, kind)
    k = min(max(_LINKS_IN_ALL // count, _FEWEST_NEIGHBOURS), _MOST_NEIGHBOURS)
    network = _network(nearest(unit, k), background, kind)
    if not network.volumes.any():
        return Partition(np.arange(count, dtype=np.int32), count, count)
    levels = {0: _natural(unit, network, background, kind)}
    for step in range(1, level + 2):
        levels[step] = _finer(unit, network, levels[step - 1], refine=step <= level)
    for step in range(-1, level - 2, -1):
        levels[step] = _broader(network, levels[step + 1])
    return Partition(levels[level].labels, levels[level - 1].topics, levels[level + 1].topics)


def _background(unit: Vectors, kind: Kind) -> float:
    """The similarity that means nothing: the mean of all pairs, or a prior where they are few."""
    count = unit.shape[0]
    total = squared_sums(unit, np.zeros(count, np.int32))[0] - count
    pairs = count * (count - 1)
    # A high mean is soon believed, since some models find all texts alike.
    imagined = 10 if total > pairs * kind.unrelated else 200
    mean = (total + imagined * kind.unrelated) / (pairs + imagined)
    return min(mean, kind.unrelated) if kind is TERMS else mean


def _network(neighbours: Neighbours, background: float, kind: Kind) -> Network:
    """Each row shares a weight of one among its neighbours, most of it to the nearest."""
    count, k = neighbours.rows.shape
    excess = np.maximum(neighbours.similarities - np.float32(max(background, 0)), 0)
    excess /= np.maximum(excess[:, :1], 1e-30)
    weights = excess.copy()
    for _ in range(kind.sharpness - 1):
        weights *= excess
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    starts = np.arange(count + 1, dtype=np.int32) * k
    links = sparse.csr_array((weights.ravel(), neighbours.rows.ravel(), starts), (count, count))
    return Network.of(links + links.T)


def _natural(unit: Vectors, network: Network, background: float, kind: Kind) -> _Level:
    """Level 0, chosen among groupings of small pieces and then settled row by row."""
    count = unit.shape[0]
    piece, finest = np.arange(count, dtype=np.int32), count / 2
    if count > _FEW_ROWS:
        finest = max(_PIECE_RESOLUTION, count / _ROWS_PER_RESOLUTION)
        piece = communities(network, finest)
    sums = members(piece) @ unit
    pieces = Pieces(network.contracted(piece), sums, np.bincount(piece), background, kind)
    labels, resolution = natural_groups(pieces, finest)
    return _Level(_refined(unit, network, settled(network, resolution, labels[piece])), resolution)


def _refined(unit: Vectors, network: Network, labels: np.ndarray) -> np.ndarray:
    """A centroid knows more words than a few neighbours do; embeddings gain nothing from it."""
    return labels if isinstance(unit, np.ndarray) else reassigned(unit, network, labels)


def _finer(unit: Vectors, network: Network, level: _Level, refine: bool) -> _Level:
    """Raise the resolution until some topic splits. Refining does not change their number."""
    inside = network.within(level.labels)
    found = level
    while found.topics <= level.topics and found.resolution < len(level.labels):
        resolution = found.resolution * _LEVEL_STEP
        found = _Level(communities(inside, resolution), resolution)
    if found.topics <= level.topics:
        return level
    return found._replace(labels=_refined(unit, inside, found.labels)) if refine else found


def _broader(network: Network, level: _Level) -> _Level:
    """Undo local splits, or else lower the resolution until some linked topics join."""
    topics = network.contracted(level.labels)
    resolution = level.resolution
    joined = communities(topics, resolution)
    while joined.max() + 1 == level.topics and resolution > 1e-3:
        resolution /= _LEVEL_STEP
        joined = communities(topics, resolution)
    return _Level(joined[level.labels], resolution)
