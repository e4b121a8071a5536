"""A document as the properties of its node, and back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import orjson
from xxhash import xxh3_64_intdigest

from graphstar.pipeline.rows import Placement
from graphstar.store.connection import RECORDS_AT_ONCE, Transaction
from graphstar.text.document import Document
from graphstar.text.fields import inner_name, is_ours, outer_name
from graphstar.text.selection import Selection

Properties = dict[str, Any]

_SCALARS = (str, int, float, bool)


class Written(NamedTuple):
    """A document with what is stored beside it."""

    document: Document
    terms: bytes  # the int64 keys, then the float32 counts, little-endian
    vector: bytes | None
    content: int
    digest: int
    at: int | None = None  # when it was first written, if it comes from a backup

    def properties(self, collection: str, version: int, at: int) -> Properties:
        """A value that Neo4j cannot hold is stored as JSON, and its name is listed in ``_json``."""
        document = self.document
        properties = {
            "collection": collection,
            "id": document.id,
            "title": document.title,
            "text": document.text,
            "date": document.date,
            "_terms": self.terms,
            "_vector": self.vector,
            "_content": self.content,
            "_digest": self.digest,
            "_version": version,
            "_at": self.at or at,
        }
        values = {outer_name(name): value for name, value in document.fields.items()}
        if document.terms is not None:
            values["terms"] = document.terms
        odd = [name for name, value in values.items() if not _storable(value)]
        for name in odd:
            values[name] = None if values[name] is None else orjson.dumps(values[name]).decode()
        return properties | values | {"_json": odd or None}

    def size(self) -> int:
        """Roughly the bytes that its properties take."""
        document = self.document
        extra = len(orjson.dumps(document.fields)) if document.fields else 0
        return len(document.text or "") + 2 * len(self.terms) + len(self.vector or b"") + extra


def digests(document: Document) -> tuple[int, int]:
    """Hashes of what makes the document's vector, and of all of it."""
    vector = b"" if document.vector is None else document.vector.tobytes()
    indexed = orjson.dumps((document.content, document.terms), option=orjson.OPT_SORT_KEYS)
    content = xxh3_64_intdigest(indexed + vector)
    rest = document.title, document.text is None, document.date, document.fields
    whole = xxh3_64_intdigest(orjson.dumps(rest, option=orjson.OPT_SORT_KEYS), content)
    return content >> 1, whole >> 1


def _storable(value: Any) -> bool:
    if type(value) is list:
        kinds = set(map(type, value))
        return len(kinds) <= 1 and kinds <= set(_SCALARS)
    return type(value) in _SCALARS


def to_document(node: Properties) -> Document:
    """The document that a node holds. Its ``date`` has been read as text."""
    for name in node.pop("_json", None) or ():
        node[name] = orjson.loads(node.get(name) or "null")
    names = sorted(name for name in node if not is_ours(name))
    document = Document(node["id"], node.get("text"), node.get("title"), node.get("terms"))
    document.fields = {inner_name(name): node[name] for name in names}
    if date := node.get("date"):
        document.date = datetime.fromisoformat(date.partition("[")[0])
    if vector := node.get("_vector"):
        import numpy as np

        document.vector = np.frombuffer(vector, "<f4")
    return document


def to_placement(node: Properties) -> Placement:
    return Placement._make(map(node.get, Placement._fields))


def read_nodes(
    transaction: Transaction, ids: Sequence[str], *, vectors: bool = False
) -> Iterator[Properties]:
    """The nodes of those ids that exist, in their order."""
    for start in range(0, len(ids), RECORDS_AT_ONCE):
        chunk = list(ids[start : start + RECORDS_AT_ONCE])
        yield from transaction.column("read/documents", ids=chunk, vectors=vectors)[0]


def read_selected(transaction: Transaction, selection: Selection) -> list[Properties]:
    """The ``id``, ``star``, ``topic``, ``time`` and ``added`` of each selected document."""
    names = [
        stored
        for name in selection.wanted
        for stored in {name, outer_name(name)}
        if stored in ("title", "text") or not is_ours(stored)
    ]
    statement = "read/select-recent" if selection.since else "read/select"
    chosen = []
    for node, values, row in transaction.stream(statement, names=names, since=selection.since):
        node |= {
            name: value for name, value in zip(names, values, strict=True) if value is not None
        }
        node["_json"] = [name for name in node["_json"] or () if name in names]
        document = to_document(node)
        # Our own columns can be selected by too, unless the user has a field of that name.
        document.fields = {"star": row["star"], "topic": row["topic"]} | document.fields
        if selection.matches(document):
            chosen.append(row)
    return chosen
