"""Carries the ids of groups from one partition over to the next."""

import numpy as np

NO_GROUP = -1
NO_TERMS = 0  # the topic of the documents that have no terms
LEAST_SHARE = 1 / 3


def number_by_size(labels: np.ndarray, first: int) -> np.ndarray:
    """Renumber groups from ``first``, largest first; among equals, in order of appearance.

    >>> number_by_size(np.array([7, 3, 3]), 1).tolist()
    [2, 1, 1]
    """
    _, starts, inverse, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return (first + np.argsort(np.lexsort((starts, -sizes)))[inverse]).astype(np.int32)


def overlaps(old: np.ndarray, new: np.ndarray) -> list[tuple[int, int, int]]:
    """(old id, new group, documents in both), largest first; then the older id first.

    >>> overlaps(np.array([5, 6, 6, NO_GROUP]), np.array([0, 0, 0, 1]))
    [(6, 0, 2), (5, 0, 1)]
    """
    known = old > NO_TERMS
    columns = _pairs(old[known], new[known])
    return list(zip(*(column.tolist() for column in columns), strict=True))


def commonest(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each group, the value that most of its rows have, not counting ``NO_GROUP``.

    >>> commonest(np.array([0, 0, 0, 1]), np.array([4, 9, 9, NO_GROUP])).tolist()
    [9, -1]
    """
    found = np.full(groups.max(initial=-1) + 1, NO_GROUP, np.int32)
    group, value, _ = _pairs(groups[values != NO_GROUP], values[values != NO_GROUP])
    present, first = np.unique(group, return_index=True)
    found[present] = value[first]
    return found


def heirs(old: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each group, the ``old`` id that it takes, or ``NO_GROUP``.

    That is the id it overlaps most, if that is free and the overlap is a third of either.

    >>> heirs(np.array([5, 5, 5, 6]), np.array([0, 0, 1, 2])).tolist()
    [5, -1, 6]
    """
    old_sizes = np.bincount(old[old > NO_TERMS]).tolist()
    sizes = np.bincount(groups, old > NO_TERMS).tolist()
    found, taken = [NO_GROUP] * len(sizes), set()
    for former, group, count in overlaps(old, groups):
        enough = count >= LEAST_SHARE * min(sizes[group], old_sizes[former])
        if enough and found[group] == NO_GROUP and former not in taken:
            found[group] = former
            taken.add(former)
    return np.array(found, np.int32)


def carried(old: np.ndarray, new: np.ndarray, tree: np.ndarray, late: np.ndarray) -> np.ndarray:
    """The paths of ``late`` documents in a ``tree``, as others move from ``old`` to ``new``.

    They stay in a group that the tree has, and else follow most of those that leave it.

    >>> old, new = np.array([[3, 1, 5]]), np.array([[4, 2, 5]])
    >>> carried(old, new, new, np.array([[3, 1, 5], [3, 8, 9]]))
    array([[4, 2, 5],
           [4, 8, 9]])
    """
    found = late.copy()
    for layer in range(late.shape[1]):
        own, placed = late[:, layer], old[:, layer] != NO_GROUP
        follows = np.isin(own, old[placed, layer]) & ~np.isin(own, tree[:, layer])
        found[follows, layer] = commonest(old[placed, layer], new[placed, layer])[own[follows]]
        found = under_parents(found, tree, layer)
    return found


def under_parents(paths: np.ndarray, tree: np.ndarray, layer: int) -> np.ndarray:
    """The paths with the parents that a ``tree`` gives their groups of one layer, if it has them.

    >>> under_parents(np.array([[3, 1, 5], [3, 2, 6]]), np.array([[4, 1, 7]]), 1).tolist()
    [[4, 1, 5], [3, 2, 6]]
    """
    ids, examples = np.unique(tree[:, layer], return_index=True)
    found, known = paths.copy(), np.isin(paths[:, layer], ids)
    found[known, :layer] = tree[examples[ids.searchsorted(paths[known, layer])], :layer]
    return found


def _pairs(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct pairs and their counts, commonest first."""
    pairs, counts = np.unique(a.astype(np.int64) << 32 | b, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return pairs[order] >> 32, pairs[order] & 0xFFFFFFFF, counts[order]
