"""A whole collection as arrays in memory: a cache of what Neo4j holds."""

import math
from collections.abc import Sequence
from copy import copy, deepcopy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphstar.core.graph import Edges
from graphstar.core.growable import Column, Directory, TermRows
from graphstar.core.online import NO_ROWS, CoverChange, OnlineCover
from graphstar.core.similarity import Vectors
from graphstar.document import Document
from graphstar.layers import LAYERS, TOPIC
from graphstar.pipeline.corpus import Corpus, id_hashes
from graphstar.pipeline.linking import link
from graphstar.pipeline.settings import Settings
from graphstar.results import Placement
from graphstar.store.arrays import DocumentArrays, pack
from graphstar.store.header import Header
from graphstar.store.nodes import DocumentNode
from graphstar.store.properties import Properties
from graphstar.text.weights import Vocabulary
from graphstar.topics.lineage import NO_GROUP


class Stamp(NamedTuple):
    """Which collection a state shows, and after which commit."""

    uid: str
    commits: int
    token: str


class State:
    """A row for every document that has arrived since the fit; ``cover.living()`` are still there.

    An update changes it in place, and takes its ``stamp`` away until that update has committed.
    """

    def __init__(self, settings: Settings, vocabulary: Vocabulary, cover: OnlineCover) -> None:
        self.settings, self.vocabulary, self.cover = settings, vocabulary, cover
        self.stamp: Stamp | None = None
        self.counts = TermRows()
        self.digests = Column(np.int64, 2)
        self.hashes = Column(np.int64)  # of the ids; samples are drawn in their order
        self.directory = Directory()  # from those hashes to rows
        self.days = Column(np.float64)  # the dates
        self.group_paths = Column(np.int32, len(LAYERS))  # copies share a path, so it is by group
        self.sizes = Column(np.int32)  # of the areas, topics and subtopics, by their ids
        self.born = Column(np.bool_)  # which topics have had their event of birth

    @classmethod
    def build(
        cls,
        arrays: DocumentArrays,
        settings: Settings,
        vocabulary: Vocabulary | None = None,
        scheduler: str | None = None,
        edges: Edges | None = None,
    ) -> tuple[State, CoverChange]:
        """Link the arrays as ``pipeline.linking.link`` does."""
        linked = link(arrays.corpus, settings, vocabulary, scheduler, edges)
        cover = OnlineCover(linked.threshold, settings.measure, arrays.corpus.dense.shape[1])
        state = cls(settings, linked.vocabulary, cover)
        change = state._update(NO_ROWS, arrays, linked.vectors, math.inf, linked.edges)
        state.count_groups()
        return state, change

    @classmethod
    def under_fit(
        cls,
        arrays: DocumentArrays,
        header: Header,
        vocabulary: Vocabulary | None,
        topics: Sequence[Properties],
        edges: Edges | None = None,
    ) -> tuple[State, CoverChange]:
        """As ``build``, under the threshold and with the ``topics`` that are stored."""
        fixed = replace(header.settings, threshold=header.threshold or 1.0, max_edges=2**62)
        state, change = cls.build(arrays, fixed, vocabulary, edges=edges)
        state.make_room(max([header.next_topic, *(topic["id"] + 1 for topic in topics)]))
        state.born.buffer[[topic["id"] for topic in topics if topic["_born"]]] = True
        return state, change

    def update(self, removed: np.ndarray, new: DocumentArrays, max_edges: float) -> CoverChange:
        """Remove rows and add others. Topics' sizes are left to the caller."""
        vectors = new.corpus.vectors(self.settings, self.vocabulary)
        return self._update(removed, new, vectors, max_edges, None)

    def fork(self) -> State:
        """A state whose tree can be changed apart from this one's, and that shares the rest."""
        other = copy(self)
        other.group_paths, other.sizes, other.born = deepcopy(
            (self.group_paths, self.sizes, self.born)
        )
        return other

    def rows(self, ids: Sequence[str]) -> np.ndarray:
        """Each id's row, or -1."""
        return self.directory.get(id_hashes(ids)).astype(np.int64)

    def names(self, rows: np.ndarray) -> list[str]:
        """Each row's id."""
        return self.cover.ids.take(rows)

    def vectors(self, rows: np.ndarray) -> Vectors:
        """The vectors whose similarities decide the rows' edges."""
        return self.cover.index.matrix()[rows]

    def topics(self, rows: np.ndarray) -> np.ndarray:
        """Each row's topic."""
        return self.group_paths.buffer[self.cover.group(rows), TOPIC]

    def paths(self, rows: np.ndarray) -> np.ndarray:
        """Each row's area, topic and subtopic."""
        return self.group_paths.buffer[self.cover.group(rows)]

    def distinct(self, within: Sequence[int] | None = None) -> np.ndarray:
        """The carriers that are not empty, by id hash; perhaps only ``within`` some of the tree."""
        groups = np.arange(self.group_paths.size)
        if within is not None:
            wanted = np.zeros(self.sizes.size + 1, bool)
            wanted[within] = True
            groups = np.unique(np.flatnonzero(wanted.take(self.group_paths.values)) // len(LAYERS))
        groups = groups[(self.cover.copies.buffer[groups] > 0) & ~self.cover.is_empty(groups)]
        rows = self.cover.carrier(groups)
        return rows[np.argsort(self.hashes.buffer[rows])]

    def writing_order(self) -> np.ndarray:
        """Each row's place by topic and star: a batch that touches few nodes is faster."""
        rows = np.arange(self.hashes.size)
        rank = np.empty(len(rows), np.int32)
        rank[np.lexsort((self.cover.marks(rows).home, self.topics(rows)))] = rows
        return rank

    def count_groups(self) -> None:
        """Work out the size of every area, topic and subtopic afresh."""
        paths = self.paths(self.cover.living())
        sizes = np.bincount(paths[paths != NO_GROUP], minlength=self.sizes.size)
        self.make_room(len(sizes))
        self.sizes.values[:] = sizes

    def make_room(self, ids: int) -> None:
        """Grow the tree's columns to hold so many ``ids``."""
        self.sizes.resize(ids)
        self.born.resize(ids)

    def arrays(self, rows: np.ndarray) -> DocumentArrays:
        """Some rows, in the form in which they are stored."""
        dense = self.vectors(rows) if self._dense else np.empty((len(rows), 0), np.float32)
        corpus = Corpus(self.names(rows), self.counts.matrix()[rows], dense)
        return DocumentArrays(
            corpus, self.digests.buffer[rows], self.days.buffer[rows], self.paths(rows)
        )

    def placements(self, ids: Sequence[str]) -> list[Placement]:
        """Where those of the ``ids`` stand that are in the collection."""
        rows = self.rows(ids)
        ids = [key for key, row in zip(ids, rows.tolist(), strict=True) if row >= 0]
        rows = rows[rows >= 0]
        degree, center, home, similarity = self.cover.marks(rows)
        columns = center.tolist(), degree.tolist(), self.names(home), similarity.tolist()
        return list(
            map(
                Placement,
                ids,
                *columns,
                self.topics(rows).tolist(),
                self.paths(rows).tolist(),
                strict=True,
            )
        )

    def nodes(self, documents: Sequence[Document], rows: np.ndarray) -> list[DocumentNode]:
        """The documents with what the store keeps of their rows."""
        dense = self.cover.index.matrix() if self._dense else None
        packed, digests = (
            pack(self.counts.matrix(), dense, rows),
            self.digests.buffer[rows].tolist(),
        )
        return [
            DocumentNode(document, *parts, *hashes)
            for document, parts, hashes in zip(documents, packed, digests, strict=True)
        ]

    @property
    def _dense(self) -> bool:
        return isinstance(self.cover.index.raw(), np.ndarray)

    def _update(
        self,
        removed: np.ndarray,
        new: DocumentArrays,
        vectors: Vectors,
        max_edges: float,
        edges: Edges | None,
    ) -> CoverChange:
        self.stamp = None
        change = self.cover.update(removed, new.corpus.ids, vectors, max_edges, edges)
        if len(removed):
            self.directory.put(self.hashes.buffer[removed], np.full(len(removed), -1))
        if new.corpus.ids:
            hashes = id_hashes(new.corpus.ids)
            self.directory.put(hashes, change.added)
            self.hashes.extend(hashes)
            self.counts.extend(new.corpus.counts)
            self.digests.extend(new.digests)
            self.days.extend(new.days)
            self.group_paths.extend(new.paths)
        return change
