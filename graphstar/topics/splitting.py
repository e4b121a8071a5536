"""Splits groups along their own links, into parts that really differ."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphstar.core.similarity import Vectors
from graphstar.core.unit import unit_rows
from graphstar.topics.centroids import entry_rows, members, products, products_of, squared_sums
from graphstar.topics.communities import Network, communities, renumbered
from graphstar.topics.space import Space

# The correlation of two groups' means, above which they are one thing. Parts were chosen to
# differ, and the smaller they are the more they seem to: the bias makes up for that.
_SAME_THING = 0.8
_BIAS = 4.5
_LEAST_KEPT = 0.5
_DEPTH = 3
_SAMPLE, _VARIED, _LOOSE = 600, 1.15, 0.04


def subtopics(space: Space, topics: np.ndarray) -> np.ndarray:
    """Each topic split again and again, until the parts are alike or closely linked.

    >>> space = Space.of(np.eye(2, dtype="f"))
    >>> subtopics(space, np.array([0, 1])).tolist()
    [0, 1]
    """
    labels, active = topics, np.ones(len(topics), bool)
    for _ in range(_DEPTH):
        inside = space.network.within(np.where(active, labels, -1 - np.arange(len(labels))))
        parts = np.where(active, labels.max() + 1 + _parts(inside, labels, 1), labels)
        parts = _rejoined(space, inside, renumbered(parts))
        kept = np.bincount(labels, inside.kept(parts))
        sound = kept >= _LEAST_KEPT * np.bincount(labels, inside.own_volumes())
        parts = renumbered(np.where(sound[labels], labels.max() + 1 + parts, labels))
        active = np.bincount(parts)[parts] < np.bincount(labels)[labels]
        labels = parts
        if not active.any():
            break
    return space.refined(labels, space.network.within(topics))


def halved(space: Space, labels: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The ``chosen`` groups in as few parts as their links suggest, unless they are one thing.

    >>> rows = np.repeat(np.eye(2, dtype="f"), 9, axis=0).repeat(9, axis=1)
    >>> halved(Space.of(rows), np.zeros(18, np.int32), np.array([True])).max().item()
    1
    """
    varied = [group for group in np.flatnonzero(chosen) if is_varied(space.unit, labels == group)]
    found, waiting = labels, np.isin(labels, varied)
    for resolution in 0.25 * 1.3 ** np.arange(7):
        if not waiting.any():
            break
        inside = space.network.within(np.where(waiting, labels, -1 - np.arange(len(labels))))
        parts = np.where(waiting, found.max() + 1 + _parts(inside, labels, resolution), found)
        found = _rejoined(space, inside, renumbered(parts))
        waiting &= np.bincount(found)[found] == np.bincount(labels)[labels]
    return found


def correlations(space: Space, labels: np.ndarray, pairs: sparse.csr_array) -> np.ndarray:
    """For some pairs of groups, the cosine of their means above the background.

    A row's product with itself is left out, so two samples of one subject reach about 1, however
    few and short their documents are.
    """
    sums, sizes = space.sums(labels), np.bincount(labels).astype(float)
    each = np.arange(len(sizes))
    floor = space.background
    within = (squared_sums(sums, each) - sizes) / np.maximum(sizes * (sizes - 1), 1)
    spread = np.sqrt(np.maximum(within - floor, 1e-4))
    a, b = entry_rows(pairs), pairs.indices
    between = products(sums, members(each), pairs) / (sizes[a] * sizes[b]) - floor
    # One row has no spread of its own, so the other side's stands for it.
    spread_a, spread_b = (np.where(sizes[x] > 1, spread[x], spread[y]) for x, y in ((a, b), (b, a)))
    return between / (spread_a * spread_b)


def is_varied(unit: Vectors, among: np.ndarray) -> bool:
    """Whether some pairs of rows are more alike than if their entries were dealt out at random.

    >>> is_varied(np.repeat(np.eye(2, dtype="f"), 9, axis=0).repeat(9, axis=1), np.ones(18, bool))
    True
    """
    if len(rows := np.flatnonzero(among)) < 3:
        return False
    real, chance = unit[rows[:: 1 + len(rows) // _SAMPLE]], np.random.default_rng(0)
    if isinstance(real, np.ndarray):
        real = real - real.mean(axis=0)
        dealt = chance.permuted(real, axis=0)
    else:
        order = chance.permutation(real.nnz)
        dealt = sparse.csr_array(
            (real.data[order], real.indices[order], real.indptr.copy()), real.shape
        )
        dealt.sum_duplicates()
    alike, by_chance = map(_similarities, (real, dealt))
    # Short texts that have hardly a word in common look random, and are anything but one thing.
    loose = not isinstance(real, np.ndarray) and alike.mean() < _LOOSE
    return bool(loose or alike.var() > _VARIED * by_chance.var())


def _similarities(vectors: Vectors) -> np.ndarray:
    unit = unit_rows(vectors)
    return products_of(unit, unit)[np.triu_indices(unit.shape[0], 1)]


def _parts(inside: Network, labels: np.ndarray, resolution: float) -> np.ndarray:
    """The communities of each group, as if it were the whole network."""
    unlinked, parts = inside.own_volumes() == 0, np.arange(len(labels))
    if len(linked := np.flatnonzero(~unlinked)):
        network = inside.each_alone(labels).among(linked)
        parts[linked] = len(labels) + communities(network, resolution)
    return _gathered(parts, labels, unlinked)


def _gathered(parts: np.ndarray, labels: np.ndarray, unlinked: np.ndarray) -> np.ndarray:
    """Rows with no link in their group go with its largest part, if it has one."""
    sizes = np.bincount(parts)[parts]
    largest = np.zeros(labels.max() + 1, np.int64)
    np.maximum.at(largest, labels, sizes << 32 | parts)
    return np.where(unlinked & (largest[labels] >> 32 > 1), largest[labels] & 0xFFFFFFFF, parts)


def _rejoined(space: Space, inside: Network, parts: np.ndarray) -> np.ndarray:
    """Join each part to the linked part most like it, while their correlation is high enough."""
    while True:
        pairs = sparse.csr_array(sparse.triu(inside.contracted(parts).matrix(), 1))
        a, b, sizes = entry_rows(pairs), pairs.indices, np.bincount(parts)
        alike = correlations(space, parts, pairs) * (1 + _BIAS / np.sqrt(sizes[a] + sizes[b]))
        best = np.full(pairs.shape[0], _SAME_THING)
        np.maximum.at(best, np.append(a, b), np.append(alike, alike))
        joined = (alike == best[a]) | (alike == best[b])
        if not joined.any():
            return parts
        graph = sparse.coo_array((alike[joined], (a[joined], b[joined])), pairs.shape)
        parts = connected_components(graph, directed=False)[1][parts]
