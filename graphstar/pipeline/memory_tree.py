"""The topic tree of documents in memory, whose layers are described when they are first read."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from graphstar.document import Document
from graphstar.layers import SUBTOPIC, TOPIC
from graphstar.pipeline.corpus import Corpus
from graphstar.pipeline.grouping import days_of, forms_of, members_of
from graphstar.pipeline.linking import Linked
from graphstar.pipeline.naming import (
    NO_TERMS_LABEL,
    Description,
    Group,
    Source,
    describe,
    rows_by_group,
)
from graphstar.pipeline.settings import Settings
from graphstar.topics.lineage import NO_TERMS
from graphstar.topics.tree import arrange


class MemoryTree:
    """``groups`` from a baseline stand in for the topics, each its own area and subtopic."""

    def __init__(
        self,
        documents: Sequence[Document],
        settings: Settings,
        corpus: Corpus,
        linked: Linked,
        groups: np.ndarray | None,
    ) -> None:
        self._documents, self._settings, self._linked = documents, settings, linked
        self._counts, self._groups = corpus.counts, groups
        self._described: dict[int, dict[int, Description]] = {}

    @cached_property
    def paths(self) -> np.ndarray:
        """Each row's area, topic and subtopic."""
        if self._groups is not None:
            return self._groups[:, None] + self._groups.max(initial=0) * np.array([1, 0, 2])
        settings, distinct = self._settings, self._linked.distinct
        member = np.full(len(self._documents), -1)
        member[distinct] = np.arange(len(distinct))
        member = member[self._linked.carrier]
        days = days_of(self._documents) if settings.dates else None
        vectors, forms = self._linked.vectors[distinct], forms_of(self._counts, distinct)
        members = members_of(vectors, forms, member, days)
        paths = arrange(members, settings.level, settings.wanted_topics).paths
        last = paths.max(initial=0)
        return np.vstack([paths, np.array([last + 1, NO_TERMS, last + 2], np.int32)])[member]

    def described(self, layer: int) -> dict[int, Description]:
        """The label and the typical rows of each group of a layer."""
        if layer not in self._described:
            self._described[layer] = self._describe(layer)
        return self._described[layer]

    def _describe(self, layer: int) -> dict[int, Description]:
        linked, paths = self._linked, self.paths
        topics = self.described(TOPIC) if layer == SUBTOPIC else {}
        sizes = np.bincount(paths[linked.distinct].ravel())

        def above(group: int, topic: int) -> str:
            return topics[topic].words if topics and sizes[group] < sizes[topic] else ""

        groups = {
            key: Group(rows, above(key, paths[rows[0], TOPIC]))
            for key, rows in rows_by_group(linked.distinct, paths[linked.distinct, layer]).items()
        }

        def documents(rows: np.ndarray) -> list[Document]:
            return [self._documents[row] for row in rows.tolist()]

        analyzer = self._settings.analyzer
        source = Source(self._counts, linked.vectors, documents, analyzer, linked.vocabulary)
        blank = dict.fromkeys(np.unique(paths[:, layer]).tolist(), Description(NO_TERMS_LABEL, []))
        return blank | describe(groups, source)
