"""Arranges documents in areas, topics and subtopics, anew or starting from where they are."""

import math
from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

import numpy as np

from graphstar.core.duplicates import fingerprints
from graphstar.core.similarity import Vectors
from graphstar.layers import AREA, SUBTOPIC, TOPIC
from graphstar.topics.anchors import Anchor, claimed
from graphstar.topics.communities import renumbered
from graphstar.topics.joining import areas
from graphstar.topics.lineage import NO_GROUP, commonest, number_by_size
from graphstar.topics.partition import catch_alls, find_topics
from graphstar.topics.revision import Price, revised
from graphstar.topics.space import Space
from graphstar.topics.splitting import subtopics
from graphstar.topics.timing import Pace

_FLOOD = 0.01  # of the documents
_PRICES = {
    AREA: Price(moving=0.15, founding=0.05, noise=0.0, crowding=0.7),
    TOPIC: Price(moving=0.12, founding=0.0, noise=0.5, crowding=0.75),
    SUBTOPIC: Price(moving=0.15, founding=0.05, noise=0.5, crowding=2.0),
}


class Members(NamedTuple):
    """A row for each distinct document that has terms, in any order."""

    vectors: Vectors
    copies: np.ndarray
    days: np.ndarray  # NaN where a date is unknown, or is not to count
    forms: np.ndarray  # which template a text is nothing but, or 0


class Start(Enum):
    """What becomes of the groups that have no name."""

    ANEW = "are found anew, and only hand on their ids"
    REVISED = "change on clear evidence"
    KEPT = "stay as they are"


class Present(NamedTuple):
    """Where the members are, by ``paths`` that have ``NO_GROUP`` wherever that is open."""

    paths: np.ndarray
    digests: np.ndarray  # by which the anchors know their documents
    anchors: Mapping[int, Anchor]  # by the ids of the named groups
    next_id: int
    start: Start


class Tree(NamedTuple):
    """Each member's area, topic and subtopic; and the topics that neighbouring levels give."""

    paths: np.ndarray
    broader: int
    finer: int
    pace: Pace


def arrange(
    members: Members, level: int = 0, count: int = 0, present: Present | None = None
) -> Tree:
    """The tree of some documents, with about ``count`` topics or else those of a ``level``.

    The order of the rows has no effect. New ids go to topics, then areas, then subtopics, and in
    each layer to the largest first. See docs/topic-method.md.

    >>> rows = np.array([[1, 0], [1, 0.1], [0, 1]], "f")
    >>> arrange(Members(rows, np.ones(3), np.full(3, np.nan), np.zeros(3, int))).paths.tolist()
    [[3, 1, 5], [3, 1, 5], [4, 2, 6]]
    """
    size = len(members.copies)
    if not size:
        return Tree(np.empty((0, 3), np.int32), 0, 0, Pace())
    present = present or Present(np.full((size, 3), NO_GROUP), np.zeros(size), {}, 1, Start.ANEW)
    rows, node = _nodes(members)
    vectors, copies = members.vectors[rows], np.bincount(node, members.copies)
    # A flood of one notice is a topic by itself, whatever few words it shares with others.
    floods = (members.forms[rows] != 0) & (copies >= _FLOOD * copies.sum())
    space = Space.of(vectors, members.days[rows], floods, copies)
    partition = find_topics(space, level, count)
    layers = _Layers(space, vectors, present, rows, node)
    topics = layers.topics(partition.labels, natural=not (count or level < 0))
    paths = layers.areas(topics, partition.broad), topics, layers.subtopics(topics)
    return Tree(np.column_stack(paths)[node], partition.broader, partition.finer, space.pace)


def _nodes(members: Members) -> tuple[np.ndarray, np.ndarray]:
    """The rows that become nodes, in an order that their content decides, and each row's node.

    The texts that are nothing but the same template are one node.
    """
    order = np.argsort(fingerprints(members.vectors), kind="stable")
    places = np.arange(len(order))
    forms = members.forms[order]
    _, firsts, which = np.unique(forms, return_index=True, return_inverse=True)
    leader = np.where(forms != 0, firsts[which], places)
    node = np.empty(len(order), np.int32)
    node[order] = renumbered(leader)
    return order[leader == places], node


class _Layers:
    """Gives the nodes their ids, a layer at a time, with the topics first."""

    def __init__(
        self, space: Space, vectors: Vectors, present: Present, rows: np.ndarray, node: np.ndarray
    ) -> None:
        self.space, self.vectors, self.start = space, vectors, present.start
        self.next_id, self.anchors = present.next_id, present.anchors
        self.paths = present.paths[rows].astype(np.int32)
        # For each layer, the named group of which a node was one of the first documents.
        self.first = np.full(self.paths.shape, NO_GROUP, np.int32)
        for group, anchor in self.anchors.items():
            inside, layer = np.nonzero(present.paths == group)
            known = np.isin(present.digests[inside], anchor.members)
            self.first[node[inside[known]], layer[known]] = group
            self.paths[node[inside[known]]] = present.paths[inside[known]]

    def topics(self, fresh: np.ndarray, natural: bool) -> np.ndarray:
        """A named subtopic stays in its topic, and a named area's first documents stay in it."""
        present, area = self.paths[:, TOPIC], self.paths[:, AREA]
        bound = np.isin(self.paths[:, SUBTOPIC], list(self.anchors))
        loose = np.zeros(len(fresh), bool)
        if natural and self.start is Start.REVISED:
            loose = catch_alls(self.space, present + 1)[present + 1] & (present != NO_GROUP)
        labels = self._revised(TOPIC, present, fresh, bound, loose)
        fenced = self.first[:, AREA] != NO_GROUP
        if fenced.any():
            # A group that is there has its area, and a new one that of most of its documents.
            home = commonest(np.append(labels, present.max()), np.append(area, NO_GROUP))
            home[present[present != NO_GROUP]] = area[present != NO_GROUP]
            labels = np.where(fenced & (home[labels] != area), present, labels)
        return self._numbered(labels)

    def areas(self, topics: np.ndarray, broad: np.ndarray) -> np.ndarray:
        """A topic starts in the area that held most of its documents, and moves whole."""
        topics = renumbered(topics)
        pinned = commonest(topics, self.first[:, AREA])
        present = np.where(pinned == NO_GROUP, commonest(topics, self.paths[:, AREA]), pinned)
        bound, fresh = (pinned != NO_GROUP)[topics], areas(self.space, topics, broad)
        labels = self._revised(AREA, present[topics], fresh, bound, np.zeros(len(fresh), bool))
        return self._numbered(commonest(topics, labels)[topics])

    def subtopics(self, topics: np.ndarray) -> np.ndarray:
        """A subtopic follows most of its documents into their topic, and the others leave it."""

        def whole(labels: np.ndarray) -> np.ndarray:
            return np.where(commonest(labels + 1, topics)[labels + 1] == topics, labels, NO_GROUP)

        fresh, none = subtopics(self.space, renumbered(topics)), np.zeros(len(topics), bool)
        present = whole(self.paths[:, SUBTOPIC])
        return self._numbered(self._revised(SUBTOPIC, present, fresh, none, none))

    def _revised(
        self,
        layer: int,
        present: np.ndarray,
        fresh: np.ndarray,
        bound: np.ndarray,
        loose: np.ndarray,
    ) -> np.ndarray:
        """The named groups take their documents, and the others are revised among the rest."""
        price = _PRICES[layer]
        if self.start is Start.KEPT:
            price = price._replace(moving=math.inf, founding=math.inf)
        loose = loose | (self.start is Start.ANEW)
        named = np.isin(present, list(self.anchors))
        labels = np.where(bound & named, present, NO_GROUP)
        if self.start is Start.KEPT:
            labels[named] = present[named]
        links, first = self.space.network.matrix(), self.first[:, layer]
        unplaced = ~named & ~bound & (loose | (present == NO_GROUP))
        for group in np.unique(present[named]).tolist():
            inside = present == group
            anchor = self.anchors[group]
            rows = claimed(anchor, self.vectors, links, fresh, inside, first == group, unplaced)
            movable = ~(bound | named)[rows] & (self.start is not Start.KEPT)
            rows = rows[(labels[rows] == NO_GROUP) & (inside[rows] | unplaced[rows] | movable)]
            labels[rows] = group
        rest = np.flatnonzero(labels == NO_GROUP)
        if len(rest):
            labels[rest] = revised(
                self.space.network.among(rest),
                np.where(named, NO_GROUP, present)[rest],
                renumbered(fresh[rest]),
                price,
                self.next_id,
                bound[rest],
                loose[rest],
            )
        return labels

    def _numbered(self, labels: np.ndarray) -> np.ndarray:
        new = labels >= self.next_id
        labels = labels.astype(np.int32)
        labels[new] = number_by_size(labels[new], self.next_id)
        self.next_id = max(self.next_id, int(labels.max()) + 1)
        return labels
