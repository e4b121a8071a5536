"""Handing what Neo4j holds to the mirror, which checks it."""

from dataclasses import replace

from graphstar.mirror.stored import StoredGraph
from graphstar.mirror.validation import Report, validate
from graphstar.operations.client import Client
from graphstar.pipeline.corpus import Corpus
from graphstar.results import Row
from graphstar.store.header import Header
from graphstar.store.queue import FormerFit
from graphstar.store.reader import Reader
from graphstar.text.weights import Vocabulary


def verify(client: Client, full: bool) -> Report:
    """Recompute graph and cover from the stored vectors, and compare."""

    def look(
        stored: Reader,
    ) -> tuple[Header, StoredGraph, Corpus, Vocabulary, list[FormerFit], list[Row]]:
        graph, fits = stored.graph(), (stored.vocabulary, stored.former_fits())
        return stored.header, graph, stored.arrays(graph.ids).corpus, *fits, stored.linked_groups()

    header, graph, corpus, vocabulary, fits, groups = client.read(look)
    formers = [
        (
            corpus.vectors(settings, Vocabulary.from_bytes(fit.vocabulary)),
            fit.threshold,
            fit.measure,
        )
        for fit in fits
        for settings in [replace(header.settings, weighting=fit.weighting)]
    ]
    if header.unfinished:  # A named group waits for the documents that are on their way to it.
        groups = [group for group in groups if group["size"] or group["name"] is None]
    claims = {"documents": header.documents, "edges": header.edges}
    fit = corpus.vectors(header.settings, vocabulary), header.threshold, header.measure
    return validate(graph, *fit, groups, claims, full=full, formers=formers)
