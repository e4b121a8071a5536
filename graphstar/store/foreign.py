"""The results of users' own statements, and the one way in which their nodes are written to."""

from collections.abc import Mapping, Sequence
from datetime import time
from typing import Any

from neo4j import Record
from neo4j.graph import Node, Path, Relationship

from graphstar.errors import InputError
from graphstar.files.values import native
from graphstar.parallel import spans
from graphstar.store.connection import RECORDS_AT_ONCE, Statements

PREFIX = "graphstar_"
WRITTEN = ("star", "topic", "label")


def plain_rows(records: Sequence[Record]) -> list[dict[str, Any]]:
    """Records as plain values. Nodes and relationships give their public properties."""
    return [{column: _plain(value) for column, value in record.items()} for record in records]


def read_records(records: Sequence[Record]) -> list[dict[str, Any]]:
    """Input records: the properties of any node or map in a row, then its other columns.

    What ``write_back`` has set is left out, so that reading the nodes again changes nothing.
    """
    found = []
    for record in records:
        spread: dict[str, Any] = {}
        for value in record:
            if isinstance(value, Node | dict):
                spread |= _plain(value)
        for column, value in record.items():
            if not isinstance(value, Node | dict):
                # `RETURN a.text` names its column "a.text".
                spread[column.rpartition(".")[2]] = _plain(value)
        found.append({key: spread[key] for key in sorted(spread) if not key.startswith(PREFIX)})
    return found


def node_ids(records: Sequence[Record]) -> list[str]:
    """The element id of the one node in each record."""
    nodes = [[value for value in record if isinstance(value, Node)] for record in records]
    if any(len(row) != 1 for row in nodes):
        raise InputError(
            "Each row must hold one node to write to, as in MATCH (a:Article) RETURN a."
        )
    if any("StarDocument" in row[0].labels for row in nodes):
        raise InputError("Those are graphstar's own nodes. Return yours.")
    return [row[0].element_id for row in nodes]


def write_back(server: Statements, pairs: Sequence[tuple[str, Mapping[str, Any]]]) -> int:
    """Set each row's star, topic and label on its node; return how many nodes were found."""
    rows = [
        {"node": node, "properties": {PREFIX + name: row[name] for name in WRITTEN}}
        for node, row in pairs
    ]
    parts = (rows[span] for span in spans(len(rows), RECORDS_AT_ONCE))
    return sum(server.value("write/back", rows=part) for part in parts)


def _plain(value: Any) -> Any:
    match value:
        case Node() if any(label.startswith("Star") for label in value.labels):
            return {key: _plain(item) for key, item in value.items() if not key.startswith("_")}
        case Node() | Relationship() | dict():
            return {key: _plain(item) for key, item in value.items()}
        case Path():
            return [_plain(node) for node in value.nodes]
        case list():
            return [_plain(item) for item in value]
        case tuple():  # a duration or a point
            return str(value)
    value = native(value)
    return value.isoformat() if isinstance(value, time) else value
