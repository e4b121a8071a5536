"""What a state lacks. It is read as one commit left it, and can be worked in with no lock held."""

import math
from typing import NamedTuple

import numpy as np

from graphstar.core.graph import Edges
from graphstar.core.relinking import distinct_pairs, groups_of, pairs_at, relink
from graphstar.engine.state import State
from graphstar.engine.weighing import Weighing
from graphstar.layers import TOPIC
from graphstar.store.arrays import DocumentArrays
from graphstar.store.header import Header
from graphstar.store.properties import Properties
from graphstar.store.reader import Reader
from graphstar.text.weights import Vocabulary

FEW = 200  # documents, that are always worth replaying
MOSTLY_DEAD = 20_000  # rows
PAIRS_PER_DOCUMENT = 100  # that take as long to replay


class Everything(NamedTuple):
    """All that a state is computed from. Joining beats reading the edges, where they are exact."""

    header: Header
    arrays: DocumentArrays
    vocabulary: Vocabulary | None
    topics: list[Properties]
    edges: Edges | None

    @classmethod
    def read(cls, stored: Reader) -> Everything:
        """Read the collection."""
        header, ids, edges = stored.header, None, None
        if header.relinking:
            graph = stored.graph()
            ids, edges = graph.ids, Edges(graph.a, graph.b, graph.weights)
        vocabulary = stored.vocabulary if header.version else None
        return cls(header, stored.arrays(ids), vocabulary, stored.groups([TOPIC]), edges)

    def effort(self) -> float:
        """About how many documents' worth of computing it takes."""
        return self.header.documents

    def apply(self, _: State | None = None) -> State:
        """A new state."""
        return State.under_fit(self.arrays, self.header, *self[2:])[0]


class Gap(NamedTuple):
    """The log's entries since a state's commit, and their documents as they are now."""

    header: Header
    entries: list[Properties]
    arrays: DocumentArrays
    vocabulary: Vocabulary | None  # if there was a refit

    @classmethod
    def read(cls, state: State, stored: Reader, most: float = math.inf) -> Gap | None:
        """None if the log does not reach, or names over ``most`` documents or a third of all."""
        stamp, header = state.stamp, stored.header
        if stamp is None or stamp.uid != header.uid or stamp.commits >= header.commits:
            return None
        if state.hashes.size > 3 * header.documents + MOSTLY_DEAD:
            return None  # only a new state sheds the rows of removed documents
        own, *later = stored.log(stamp.commits, header.commits) or [{}]
        if own.get("token") != stamp.token or len(later) != header.commits - stamp.commits:
            return None
        refits = sum(bool(entry["refit"]) for entry in later)
        if refits > 1 or any(entry["ids"] is None for entry in later):
            return None
        if len(ids := _ids(later)) > min(most, max(FEW, header.documents // 3)):
            return None
        return cls(header, later, stored.arrays(ids), stored.vocabulary if refits else None)

    def effort(self) -> float:
        """About how many documents' worth of computing it takes."""
        pairs = sum(len(entry["pairs"] or b"") for entry in self.entries) // 16
        weighed = self.header.documents if self.vocabulary else 0
        return len(_ids(self.entries)) + pairs / PAIRS_PER_DOCUMENT + weighed / 20

    def apply(self, state: State | None) -> State:
        """Change the state in place."""
        assert state is not None
        header, entries, state.stamp = self.header, self.entries, None
        if self.vocabulary:
            refit = next(place for place, entry in enumerate(entries) if entry["refit"])
            self._replay(state, entries[:refit])
            odd = Weighing(header.settings, self.vocabulary, header.threshold).apply(state)
            state.update(odd, state.arrays(odd), math.inf)
            entries = entries[refit:]
        self._replay(state, entries)
        if self.vocabulary or _ids(entries):
            state.count_groups()
        state.make_room(header.next_topic)
        state.born.buffer[[topic for entry in self.entries for topic in entry["born"] or ()]] = True
        return state

    def _replay(self, state: State, entries: list[Properties]) -> None:
        """The cover is unique, so only the net change matters, not the steps that led to it."""
        first, cover = state.hashes.size, state.cover
        if ids := _ids(entries):
            wanted, found = set(ids), self.arrays.corpus.ids
            _exchange(state, ids, self.arrays.take(np.flatnonzero([k in wanted for k in found])))
        # A vector that came has exact edges, even if here it has joined a copy that had left.
        came = groups_of(cover, _numbers(entries, "prints"))
        if len(older := np.unique(came[(came >= 0) & (came < first)])):
            relink(cover, pairs_at(cover, older))
        if len(prints := _numbers(entries, "pairs")):
            relink(cover, distinct_pairs(groups_of(cover, prints.reshape(-1, 2))))


def _ids(entries: list[Properties]) -> list[str]:
    return list({key: None for entry in entries for key in entry["ids"]})


def _numbers(entries: list[Properties], name: str) -> np.ndarray:
    return np.frombuffer(b"".join(entry[name] or b"" for entry in entries), "<i8").astype(np.int64)


def _exchange(state: State, ids: list[str], now: DocumentArrays) -> None:
    rows = state.rows(now.corpus.ids)
    same = rows >= 0
    if same.any():
        same[same] = ~state.arrays(rows[same]).corpus.differs(now.corpus.take(np.flatnonzero(same)))
    outdated = np.setdiff1d(state.rows(ids), np.append(rows[same], -1))
    state.update(outdated, now.take(np.flatnonzero(~same)), math.inf)
    rows = state.rows(now.corpus.ids)
    state.digests.buffer[rows] = now.digests
    state.days.buffer[rows] = now.days
    state.group_paths.buffer[state.cover.group(rows)] = now.paths
