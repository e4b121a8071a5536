"""Big work is first planned whole, on a copy and with no lock. Its steps then follow that plan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphstar.engine.state import State
from graphstar.engine.topic_changes import Records
from graphstar.layers import LAYERS, TOPIC
from graphstar.pipeline.corpus import id_hashes
from graphstar.store.arrays import DocumentArrays
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import Header
from graphstar.store.properties import Properties
from graphstar.store.queue import ADD
from graphstar.store.reader import Reader
from graphstar.topics.lineage import NO_GROUP, NO_TERMS, carried
from graphstar.topics.tree import Start


@dataclass
class Rehearsal:
    """A ``change`` to the collection as it was ``seen``, and the ``state`` that it would lead to.

    The nodes that the change writes are of one ``kind`` of the queue's. ``named`` are the groups
    that had names. ``complete`` adds to the commit that accepts the work, under the lock.
    """

    seen: Header
    change: ChangeSet
    state: State
    named: frozenset[int]
    start: Start = Start.REVISED
    kind: str = ADD
    is_minimal: bool = True  # whether the change is fit to be committed as it is, if it is small
    recounts: bool = False  # whether the terms of all texts are counted in another way
    damaged: Sequence[str] | None = None  # documents to write anew, if anything was damaged
    complete: Callable[[ChangeSet, Reader], object] = lambda change, stored: None

    @property
    def regroups(self) -> bool:
        """Whether it finds a new tree."""
        return self.change.header.refreshed != self.seen.refreshed

    @property
    def refits(self) -> bool:
        """Whether it leaves documents under a new fit."""
        return self.change.vocabulary is not None and self.change.header.documents > 0


class Guide:
    """Where a rehearsal put each document, and what it found of the groups.

    Others may have taken ids meanwhile, so those of its new groups are raised by an ``offset``.
    """

    def __init__(self, rehearsal: Rehearsal, offset: int) -> None:
        state, change = rehearsal.state, rehearsal.change
        self._first, self._offset, self._named = rehearsal.seen.next_topic, offset, rehearsal.named
        self.regroups, self.is_valid = rehearsal.regroups, True
        rows = state.cover.living()
        rows = rows[rows < state.group_paths.size]
        rows = rows[np.argsort(state.hashes.buffer[rows])]
        self._hashes, self._contents = state.hashes.buffer[rows], state.digests.buffer[rows, 0]
        paths = state.paths(rows)
        self._paths = paths + np.int32(offset) * (paths >= self._first)
        self.tree = self._paths[self._paths[:, TOPIC] != NO_TERMS]
        self.records: Records = {}
        for record in (self._raised(one, "id", "parent") for one in change.topics):
            self.records[record["id"]] = self.records.get(record["id"], {}) | record
        self.events = [self._raised(event, "topic", "other") for event in change.events]
        self.born = [self.raised(topic) for topic in change.born]

    def raised(self, group: int) -> int:
        """The id that one of the rehearsal's groups has in the collection."""
        return group + self._offset * (group >= self._first)

    def holds(self, stored: Reader) -> bool:
        """Whether it can still be followed. A new name holds a group in a way that it knows not."""
        self.is_valid = self.is_valid and stored.anchors().keys() <= self._named
        return self.is_valid

    def paths(self, hashes: np.ndarray, contents: np.ndarray) -> np.ndarray:
        """The paths of documents with these digests of id and content; ``NO_GROUP`` if unknown."""
        found = np.full((len(hashes), len(LAYERS)), NO_GROUP, np.int32)
        if len(self._hashes):
            places = self._hashes[:-1].searchsorted(hashes)
            known = (self._hashes[places] == hashes) & (self._contents[places] == contents)
            found[known] = self._paths[places[known]]
        return found

    def paths_of(self, arrays: DocumentArrays) -> np.ndarray:
        """As ``paths``, for documents that have yet to come."""
        return self.paths(id_hashes(arrays.corpus.ids), arrays.digests[:, 0])

    def targets(self, state: State, rows: np.ndarray, header: Header) -> np.ndarray:
        """Where all the living ``rows`` are to be. Latecomers follow their neighbours."""
        groups, present = state.cover.group(rows), state.paths(rows)
        own = self.paths(state.hashes.buffer[rows], state.digests.buffer[rows, 0])
        by_group = np.full((state.hashes.size, len(LAYERS)), NO_GROUP, np.int32)
        by_group[groups[own[:, TOPIC] > NO_TERMS]] = own[own[:, TOPIC] > NO_TERMS]
        wanted, empty = by_group[groups], state.cover.is_empty(rows)
        known = wanted[:, TOPIC] != NO_GROUP
        if (late := ~known & ~empty).any():
            wanted[late] = carried(present[known], wanted[known], self.tree, present[late])
        if empty.any():
            wanted[empty] = header.blank[0], NO_TERMS, header.blank[1]
        return wanted

    def _raised(self, node: Properties, *names: str) -> Properties:
        return node | {name: self.raised(node[name]) for name in names if node.get(name)}


def as_it_is(rehearsal: Rehearsal, stored: Reader) -> ChangeSet:
    """The rehearsal's own change, completed, for a collection that is still as it was seen."""
    change = replace(rehearsal.change, profiles=list(rehearsal.change.profiles))
    rehearsal.complete(change, stored)
    return change
