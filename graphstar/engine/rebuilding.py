"""Rehearses a rebuild, and finds what has been damaged by other means than graphstar."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from graphstar.core.graph import Edges
from graphstar.document import Document
from graphstar.engine.graph_changes import write_refit
from graphstar.engine.recount import NewVectors, recount_profiles, recount_rows, recounted_nodes
from graphstar.engine.rehearsal import Rehearsal
from graphstar.engine.state import State
from graphstar.layers import AREA, LAYERS, SUBTOPIC, TOPIC
from graphstar.mirror.stored import Marks, StoredGraph
from graphstar.pipeline.encoding import Embedder
from graphstar.pipeline.settings import Settings, consistent, with_templates
from graphstar.store.arrays import DocumentArrays
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import Header
from graphstar.store.nodes import to_document
from graphstar.store.properties import Properties
from graphstar.store.queue import RECOUNT
from graphstar.store.reader import Reader
from graphstar.text.template_learning import SAMPLE
from graphstar.text.weights import Vocabulary
from graphstar.topics.lineage import NO_GROUP
from graphstar.topics.tree import Start


class Survey(NamedTuple):
    """All that one commit left in Neo4j, but for the texts."""

    header: Header
    graph: StoredGraph
    arrays: DocumentArrays
    fit: bytes | None
    groups: list[Properties]

    @classmethod
    def read(cls, stored: Reader) -> Survey:
        """Read the collection."""
        graph = stored.graph()
        return cls(
            stored.header, graph, stored.arrays(graph.ids), stored.fit(), stored.linked_groups()
        )

    def loose_groups(self) -> list[Properties]:
        """A bare record for each group that is not linked to its parent alone."""
        return [
            {"id": group["id"]}
            for group in self.groups
            if group["parents"] != [group["parent"]] * (group["layer"] != LAYERS[AREA])
        ]

    def state(self) -> tuple[State, list[str] | None]:
        """The state with the stored edges and, if there is damage, the documents to rewrite."""
        graph, paths = self.graph, self.arrays.paths.copy()
        for layer, name in enumerate(LAYERS):
            known = [group["id"] for group in self.groups if group["layer"] == name]
            paths[~np.isin(paths[:, layer], known)] = NO_GROUP
        state, step = State.under_fit(
            self.arrays._replace(paths=paths),
            self.header,
            Vocabulary.from_bytes(self.fit) if self.fit else None,
            [group for group in self.groups if group["layer"] == LAYERS[TOPIC]],
            Edges(graph.a, graph.b, graph.weights),
        )
        stored, sound = (
            np.bincount(np.append(edges.a, edges.b), minlength=len(graph.ids))
            for edges in (graph, step.edges)
        )
        checks = zip(graph.ids, graph.marks, _marks(state), (stored == sound).tolist(), strict=True)
        damaged = [
            key for key, marks, right, is_linked in checks if marks != right or not is_linked
        ]
        counts = self.header.documents, self.header.edges
        is_whole = self.fit and counts == (len(graph.ids), state.cover.edge_count)
        return state, None if is_whole and not damaged else damaged


def rehearse_rebuild(
    arrays: DocumentArrays,
    given: Mapping[str, Any],
    stored: Reader,
    embedder: Embedder,
    scheduler: str | None,
    start: Start,
) -> Rehearsal:
    """Fit and compute everything anew, with a recount if what decides the terms has changed."""
    former, named, counted = stored.settings, frozenset(stored.anchors()), None
    sample = template_sample(arrays.corpus.ids, arrays.digests[:, 0], stored)
    settings = with_templates(consistent(replace(former, **given)), sample)
    if given.keys() & {"language", "stop_words", "clean"} or settings.templates != former.templates:
        vectors = _embedded(stored, settings, given, embedder) if settings.embeds else {}
        counted = recount_rows(arrays, stored, settings, vectors)
        arrays = counted.after
    state, step = State.build(arrays, settings, scheduler=scheduler)
    change = ChangeSet(stored.header.successor().with_settings(settings))
    write_refit(state, change, step, arrays, stored, start)
    change.tables = {}  # The steps write only what differs.
    rehearsal = Rehearsal(
        stored.header, change, state, named, start, RECOUNT, is_minimal=not arrays.corpus.ids
    )
    if counted:
        change.replaced = recounted_nodes(counted, np.flatnonzero(counted.changed))
        rehearsal.recounts, rehearsal.complete = True, partial(recount_profiles, counted)
    return rehearsal


def template_sample(ids: list[str], contents: np.ndarray, stored: Reader) -> list[Document]:
    """The documents that templates are learned from, given all ids and digests of content."""
    firsts = np.unique(contents, return_index=True)[1][:SAMPLE]
    nodes = stored.nodes([ids[row] for row in firsts.tolist()])
    return [to_document(node, given=True) for node in nodes]


def _embedded(
    stored: Reader, settings: Settings, given: Mapping[str, Any], embedder: Embedder
) -> NewVectors:
    """New vectors for the documents whose own words change, or for all if cleaning is asked for."""
    if stored.settings.templates == settings.templates and "clean" not in given:
        return {}
    old, new = stored.settings.analyzer.parts, settings.analyzer.parts
    wanted = {
        (node["id"], node["_content"]): one
        for node in stored.nodes(stored.ids())
        for one in [to_document(node, given=True)]
        if "clean" in given or old(one).own != new(one).own
    }
    embedded = embedder.embedded(list(wanted.values()), settings)
    return dict(zip(wanted, (one.vector for one in embedded), strict=True))


def _marks(state: State) -> list[Marks]:
    """What the node of each row of a new state should say."""
    rows = np.arange(state.hashes.size)
    ids, carriers = state.names(rows), state.cover.carrier(rows).tolist()
    columns = (column.tolist() for column in (*state.cover.marks(rows), state.paths(rows)))
    return [
        Marks(
            *(center, degree, ids[home], similarity, path[TOPIC], path, center),
            *([path[TOPIC]], [path[SUBTOPIC]], [ids[carriers[row]]] * (carriers[row] != row)),
        )
        for row, (degree, center, home, similarity, path) in enumerate(zip(*columns, strict=True))
    ]
