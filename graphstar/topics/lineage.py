"""Carries topic ids from one partition over to the next."""

from collections.abc import Set

import numpy as np

NO_TOPIC = -1
NO_TERMS = 0  # the topic of the documents that have no terms
LEAST_SHARE = 1 / 3


def number_by_size(labels: np.ndarray, first: int) -> np.ndarray:
    """Renumber groups from ``first``, largest first; among equals, in order of appearance."""
    _, starts, inverse, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return (first + np.argsort(np.lexsort((starts, -sizes)))[inverse]).astype(np.int32)


def overlaps(old: np.ndarray, new: np.ndarray) -> list[tuple[int, int, int]]:
    """(old topic, new topic, documents in both), largest first; then the older topic first."""
    known = old > NO_TERMS
    pairs, counts = np.unique(old[known].astype(np.int64) << 32 | new[known], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    columns = pairs[order] >> 32, pairs[order] & 0xFFFFFFFF, counts[order]
    return list(zip(*(column.tolist() for column in columns), strict=True))


def inherit(old: np.ndarray, groups: np.ndarray, named: Set[int], next_id: int) -> np.ndarray:
    """Each document's topic, given its ``old`` one and its group in a new partition.

    A group takes the id of the topic it overlaps most, if that is free and the overlap is a third
    of either. Other groups get ids from ``next_id``. A topic that the user ``named`` chooses
    first, and keeps its documents rather than vanish into a group that is about something else.
    """
    shared = overlaps(old, groups)
    old_sizes = np.bincount(old[old > NO_TERMS])
    group_sizes = np.bincount(groups, old > NO_TERMS)
    heirs = np.full(len(group_sizes), NO_TOPIC, np.int32)
    taken = set()
    for topic, group, count in sorted(shared, key=lambda pair: pair[0] not in named):
        size = group_sizes[group] if topic in named else min(group_sizes[group], old_sizes[topic])
        if heirs[group] == NO_TOPIC and topic not in taken and count >= LEAST_SHARE * size:
            heirs[group] = topic
            taken.add(topic)
    topics = np.where(np.isin(old, list(named - taken - {NO_TERMS})), old, heirs[groups])
    fresh = topics == NO_TOPIC
    topics[fresh] = number_by_size(groups[fresh], next_id)
    return topics
