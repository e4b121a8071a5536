"""Handing what Neo4j holds to the mirror, which checks it."""

from graphstar.core.similarity import Vectors
from graphstar.mirror.stored import StoredGraph
from graphstar.mirror.validation import Report, validate
from graphstar.operations.client import Client
from graphstar.results import Row
from graphstar.store.header import Header
from graphstar.store.reader import Reader


def verify(client: Client, full: bool) -> Report:
    """Recompute graph and cover from the stored vectors, outside the lock, and compare."""

    def look(stored: Reader) -> tuple[Header, StoredGraph, Vectors, list[Row]]:
        header, graph = stored.header, stored.graph()
        vectors = stored.arrays(graph.ids).corpus.vectors(header.settings, stored.vocabulary)
        return header, graph, vectors, stored.linked_groups()

    header, graph, vectors, groups = client.read(look)
    claims = {"documents": header.documents, "edges": header.edges}
    return validate(graph, vectors, header.threshold, header.measure, groups, claims, full=full)
