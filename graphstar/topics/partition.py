"""Finds the topics of a set of documents, at their natural scale or at one that is asked for."""

from typing import NamedTuple

import numpy as np

from graphstar.topics.communities import communities, renumbered, settled
from graphstar.topics.joining import joined
from graphstar.topics.scale import Pieces, best_resolution, consensus, natural_groups
from graphstar.topics.space import TERMS, Space
from graphstar.topics.splitting import halved, is_varied

_PIECE_RESOLUTION = 64
_ROWS_PER_RESOLUTION = 400
_FEW_ROWS = 1000
_BROADEST_TOPICS, _USUAL_ROWS = 0.7, 8000
_AREA_STEP, _FEWEST_BROAD = 0.6, 4
_LEVEL_STEP = 2
_LARGEST_SHARE = 1 / 5


class Partition(NamedTuple):
    """Each row's topic and ``broad`` group, from 0; and the topics of the neighbouring levels."""

    labels: np.ndarray
    broad: np.ndarray
    broader: int
    finer: int


class _Level(NamedTuple):
    labels: np.ndarray
    resolution: float

    @property
    def topics(self) -> int:
        return int(self.labels.max()) + 1


def find_topics(space: Space, level: int = 0, count: int = 0) -> Partition:
    """Partition the rows into about ``count`` topics, or else at a ``level``: higher is finer.

    Levels are nested: each splits the topics of the one before. Time and memory are about linear.

    >>> find_topics(Space.of(np.eye(3, dtype="f"))).labels.tolist()
    [0, 1, 2]
    """
    if not space.network.volumes.any():
        each = np.arange(len(space.copies), dtype=np.int32)
        return Partition(joined(space, each, count or len(each)), each, len(each), len(each))
    natural, broad = _natural(space)
    levels = {0: natural}
    for step in range(1, level + 2):
        levels[step] = _finer(space, levels[step - 1], refine=step <= level)
    for step in range(-1, level - 2, -1):
        levels[step] = _broader(space, levels[step + 1])
    labels = _about(space, count) if count else levels[level].labels
    return Partition(labels, broad, levels[level - 1].topics, levels[level + 1].topics)


def catch_alls(space: Space, labels: np.ndarray) -> np.ndarray:
    """Which groups hold over a fifth of a collection that is large enough to be told apart.

    >>> catch_alls(Space.of(np.eye(2, dtype="f"), copies=np.array([900, 100])), np.arange(2))
    array([ True, False])
    """
    sizes = np.bincount(labels, space.copies)
    return (sizes > _LARGEST_SHARE * sizes.sum()) & (sizes.sum() >= _FEW_ROWS)


def _natural(space: Space) -> tuple[_Level, np.ndarray]:
    """Level 0 and the broad groups, chosen among groupings of small pieces, then settled by row."""
    network, count = space.network, len(space.copies)
    piece, finest = np.arange(count, dtype=np.int32), max(count / 2, 1)
    if count > _FEW_ROWS:
        if space.kind is TERMS and not is_varied(space.unit, np.ones(count, bool)):
            whole = communities(network, 0)
            return _Level(whole, _BROADEST_TOPICS), whole
        finest = max(_PIECE_RESOLUTION, count / _ROWS_PER_RESOLUTION)
        piece = communities(network, finest)
    sums, sizes = space.sums(piece), np.bincount(piece)
    pieces = Pieces(network.contracted(piece), sums, sizes, space.background, space.kind)
    best = best_resolution(pieces, finest)
    # A reader of more documents can use more topics.
    resolution = max(best, _BROADEST_TOPICS * np.clip(count / _USUAL_ROWS, 1, 6) ** 0.6)
    groups, resolution = natural_groups(pieces, resolution)
    labels = space.refined(settled(network, resolution, groups[piece]))
    broad = _broad(pieces, min(best, _AREA_STEP * resolution), resolution)[piece]
    while (parts := halved(space, labels, catch_alls(space, labels))).max() > labels.max():
        labels = space.refined(parts, network.within(labels))
    return _Level(labels, resolution), broad


def _broad(pieces: Pieces, resolution: float, limit: float) -> np.ndarray:
    """The groups at a resolution, or at one nearer the ``limit`` if they are too few."""
    while True:
        groups, resolution = consensus(pieces.network, resolution), 1.15 * resolution
        sizeable = np.bincount(groups, pieces.sizes) > pieces.sizes.sum() / 50
        if sizeable.sum() >= _FEWEST_BROAD or resolution > limit:
            return groups


def _about(space: Space, count: int) -> np.ndarray:
    """Bisect for the lowest resolution that gives enough groups, not counting the crumbs."""
    low, high = 0.05, 4.0 * count
    found = communities(space.network, high)
    for _ in range(8):
        middle = (low * high) ** 0.5
        labels = communities(space.network, middle, found)
        if (np.bincount(labels) > len(labels) / count / 10).sum() >= count:
            found, high = labels, middle
        else:
            low = middle
    return space.refined(joined(space, space.refined(found), count))


def _finer(space: Space, level: _Level, refine: bool) -> _Level:
    """Raise the resolution until some topic splits. Refining does not change their number."""
    inside = space.network.within(level.labels)
    found = level
    while found.topics <= level.topics and found.resolution < len(level.labels):
        resolution = found.resolution * _LEVEL_STEP
        found = _Level(communities(inside, resolution), resolution)
    if found.topics <= level.topics:
        return level
    return found._replace(labels=space.refined(found.labels, inside)) if refine else found


def _broader(space: Space, level: _Level) -> _Level:
    """Undo local splits, or else lower the resolution until some linked topics join."""
    topics = space.network.contracted(level.labels)
    resolution = level.resolution
    groups = communities(topics, resolution)
    while groups.max() + 1 == level.topics and resolution > 1e-3:
        resolution /= _LEVEL_STEP
        groups = communities(topics, resolution)
    return _Level(renumbered(groups[level.labels]), resolution)
