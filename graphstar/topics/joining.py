"""Joins groups into fewer: topics into areas, or into as many as the user asks for."""

import numpy as np

from graphstar.core.unit import unit_rows
from graphstar.parallel import spans
from graphstar.topics.communities import communities, renumbered
from graphstar.topics.lineage import commonest
from graphstar.topics.space import Space

_FEWEST_AREAS, _MOST_AREAS, _AREAS_PER_TOPIC = 8, 15, 0.6
_CRUMB = 0.01  # of the documents
_CANDIDATES = 512


def areas(space: Space, topics: np.ndarray, broad: np.ndarray) -> np.ndarray:
    """Whole topics in a few groups, starting from the ``broad`` group that holds most of each.

    >>> areas(Space.of(np.eye(3, dtype="f")), np.array([0, 0, 1]), np.array([0, 0, 1])).tolist()
    [0, 0, 1]
    """
    most = int(np.clip(_AREAS_PER_TOPIC * (topics.max() + 1), _FEWEST_AREAS, _MOST_AREAS))
    labels = renumbered(commonest(topics, broad)[topics])
    network, groups = space.network.contracted(labels), np.arange(labels.max() + 1, dtype=np.int32)
    sizes = np.bincount(labels) / len(labels)
    for resolution in 8 * 0.7 ** np.arange(11):
        shares = np.bincount(groups, sizes)
        if (shares > _CRUMB).sum() <= most and shares[shares > _CRUMB].sum() > 0.8:
            break
        groups = communities(network, resolution, groups)
    return joined(space, groups[labels], most)


def joined(space: Space, labels: np.ndarray, count: int) -> np.ndarray:
    """At most ``count`` groups: the smallest join those whose centroids are most like theirs.

    >>> rows = np.array([[1, 0], [0, 1], [0, 1], [1, 0.1]], "f")
    >>> joined(Space.of(rows), np.array([0, 1, 1, 2]), 2).tolist()
    [0, 1, 1, 0]
    """
    while (spare := labels.max() + 1 - count) > 0:
        order = np.argsort(-np.bincount(labels, space.copies), kind="stable")
        kept, moving = np.split(order, [len(order) - (2 * spare + 2) // 3])
        kept = kept[: max(count, _CANDIDATES)]
        centroids = unit_rows(space.sums(labels))
        whole = np.bincount(labels) @ centroids
        # What both have in common with the whole collection says nothing about either.
        usual = centroids @ whole / (np.linalg.norm(whole) or 1)
        targets, heirs = centroids[kept].T, np.arange(len(order))
        for span in spans(len(moving), _CANDIDATES):
            alike = centroids[moving[span]] @ targets - np.outer(usual[moving[span]], usual[kept])
            heirs[moving[span]] = kept[alike.round(5).argmax(axis=1)]
        labels = renumbered(heirs[labels])
    return labels
