"""Taking contents out: to rows and files, through Cypher, and onto the user's own nodes."""

from pathlib import Path
from typing import Any

from graphstar.errors import InputError, NotFoundError
from graphstar.files.writers import check_output
from graphstar.operations.client import Client
from graphstar.pipeline.listing import document_rows, links_among, selected_ids
from graphstar.pipeline.rows import Link, save
from graphstar.results import DocumentRow, Row
from graphstar.store import foreign, queries
from graphstar.store.reader import Reader
from graphstar.text.selection import Selection


def export(
    client: Client, selection: Selection, path: Path | None, format: str | None
) -> list[DocumentRow]:
    """The selected documents' rows, which are written once all have been read."""
    kind = check_output(path, format) if path or format else None

    def work(stored: Reader) -> tuple[list[DocumentRow], list[Link]]:
        ids = selected_ids(stored, selection)
        links = list(links_among(stored, ids)) if kind == "graphml" else []
        return list(document_rows(stored, ids)), links

    rows, links = client.read(work)
    if kind:
        save(rows, links, path, kind)
    return rows


def export_to_cypher(client: Client, statement: str) -> int:
    """Write star, topic and label to the nodes that a statement returns, and count them."""
    # These load Numba and the readers, which other exports do not need.
    from graphstar.engine.recognition import recognised
    from graphstar.text.records import read_input

    records = client.store.query(statement, {})
    nodes = foreign.node_ids(records)
    reading = read_input(foreign.read_records(records), held=client.columns)
    if len(reading.documents) != len(nodes):
        raise InputError("Several of those nodes have one id. Return each id once.")

    def work(stored: Reader) -> list[tuple[str, DocumentRow]]:
        documents = reading.documents
        if reading.unnamed:
            documents = recognised(client.state(stored), reading, documents, stored)
        owners = {document.id: node for document, node in zip(documents, nodes, strict=True)}
        return [(owners[row["id"]], row) for row in document_rows(stored, list(owners))]

    return client.store.write_back((client.compute if reading.unnamed else client.read)(work))


def cypher(client: Client, query: str, parameters: dict[str, Any]) -> list[Row]:
    """The rows of a shipped query or a statement, on one version of the collection, if any."""
    text, parameters = queries.resolve(query, parameters)
    try:
        records = client.persist(lambda: client.store.query_whole(text, parameters))
    except NotFoundError:
        if "$collection" in text and "collection" not in parameters:
            raise
        records = client.store.query(text, parameters)
    return foreign.plain_rows(records)
