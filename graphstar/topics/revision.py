"""Moves the present groups towards a fresh partition, as far as the links give clear evidence."""

from typing import NamedTuple

import numpy as np

from graphstar.topics.centroids import entry_rows
from graphstar.topics.communities import Network
from graphstar.topics.lineage import NO_GROUP, commonest, heirs

_ROUNDS = 4
_MOSTLY_NEW = 2 / 3
_FEWEST_SETTLED = 3


class Price(NamedTuple):
    """What a move must gain in modularity, as a share of the links of the documents that move."""

    moving: float  # to a group that is there
    founding: float  # a new one
    noise: float  # more for a single document, and falling with the root of their number
    crowding: float  # the resolution, as a share of that which the fresh partition implies


def revised(
    network: Network,
    present: np.ndarray,
    fresh: np.ndarray,
    price: Price,
    first_new: int,
    bound: np.ndarray,
    loose: np.ndarray,
) -> np.ndarray:
    """Each row's id: its ``present`` one, or that of its ``fresh`` group.

    The rows that share a present and a fresh group move as one, so one rule decides moves, splits
    and merges. ``bound`` rows stay, and ``loose`` ones need no evidence, nor do those that have
    ``NO_GROUP`` or next to none. A new group has its number plus ``first_new`` for an id.

    >>> from scipy.sparse import csr_array
    >>> pairs = Network.of(csr_array(np.kron(np.eye(2), np.ones((2, 2))).astype("f")))
    >>> none, price = np.zeros(4, bool), Price(0.05, 0, 0.2, 0.5)
    >>> revised(pairs, np.full(4, 7), np.array([0, 0, 1, 1]), price, 10, none, none).tolist()
    [7, 7, 11, 11]
    """
    if (present == NO_GROUP).all():
        return first_new + fresh
    inherited = heirs(present, fresh)
    proposed = np.where(inherited == NO_GROUP, first_new + np.arange(len(inherited)), inherited)
    slight = (np.bincount(present + 1)[present + 1] < _FEWEST_SETTLED) & (price.moving < np.inf)
    free = ~bound & ((present == NO_GROUP) | slight)
    # A group that has yet to earn an id goes where its settled rows are.
    settled = commonest(fresh, np.where(free | loose, NO_GROUP, present))
    earned = (inherited != NO_GROUP) | (_share(fresh, free | loose) > _MOSTLY_NEW)
    labels = np.where(free, np.where(earned, proposed, settled)[fresh], present)
    labels = np.where(loose & ~bound, proposed[fresh], labels)
    resolution = price.crowding * _implied_resolution(network, fresh)
    for _ in range(_ROUNDS):
        moving = _gaining(network, labels, fresh, proposed, resolution, price) & ~bound
        if not moving.any():
            break
        labels = np.where(moving, proposed[fresh], labels)
    return labels


def _share(groups: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return np.bincount(groups, chosen) / np.maximum(np.bincount(groups), 1)


def _implied_resolution(network: Network, labels: np.ndarray) -> float:
    """The resolution at which modularity is the likelihood of this partition (Newman, 2016)."""
    total = network.volumes.sum() or 1
    chance = np.clip(np.square(np.bincount(labels, network.volumes) / total).sum(), 1e-9, 0.99)
    kept = np.clip(network.kept(labels).sum() / total, chance + 1e-3, 0.995)
    inside, outside = kept / chance, (1 - kept) / (1 - chance)
    return float((inside - outside) / np.log(inside / outside))


def _gaining(
    network: Network,
    labels: np.ndarray,
    fresh: np.ndarray,
    proposed: np.ndarray,
    resolution: float,
    price: Price,
) -> np.ndarray:
    """Which rows would gain enough, with the rest of their cell, by going where it is proposed."""
    keys, cell, sizes = np.unique(
        labels.astype(np.int64) << 32 | fresh, return_inverse=True, return_counts=True
    )
    source, group = keys >> 32, keys & 0xFFFFFFFF
    cells = network.contracted(cell.astype(np.int32))
    a, b, volumes = entry_rows(cells.matrix()), cells.others, cells.volumes

    def shares(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The share of each cell's links that go to the others of its label, and that by chance."""
        links = np.bincount(a, cells.weights * ((labels[a] == labels[b]) & (a != b)), len(keys))
        others = np.bincount(labels, volumes)[labels] - volumes
        return links / np.maximum(volumes, 1e-9), others / (volumes.sum() or 1)

    links, chance = np.subtract(shares(group), shares(source))
    exists, noise = np.isin(proposed, source), price.noise / np.sqrt(sizes)
    gain = links - resolution * chance
    gain -= np.where(exists[group], price.moving + noise, price.founding + noise / 4)
    moving = (gain > 0) & (source != proposed[group])
    # A new group needs its largest cell, or it would be made of scraps.
    exists |= moving[commonest(fresh, cell)]
    return (moving & exists[group])[cell]
