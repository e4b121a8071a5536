"""A document as the properties of its node, and nodes as documents, placements and events."""

from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import orjson
from xxhash import xxh3_64_intdigest

from graphstar.document import Document, content_digest
from graphstar.fields import inner_name, is_ours, outer_name
from graphstar.results import Event, Placement
from graphstar.store.properties import Properties

_SCALARS = (str, int, float, bool)


class DocumentNode(NamedTuple):
    """A document with what is stored beside it."""

    document: Document
    terms: bytes  # the int64 keys, then the float32 counts, little-endian
    vector: bytes | None
    content: int  # the two digests
    digest: int
    kept: Properties | None = None  # what it brings from a backup, or from before a recount

    def properties(self, collection: str, version: int, at: int) -> Properties:
        """A value that Neo4j cannot hold is stored as JSON, and its name is listed in ``_json``.

        ``_fields`` lists what came with the record, so that a replacement spares the user's own.
        """
        document = self.document
        properties: Properties = {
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
            "_at": at,
        }
        values = {outer_name(name): value for name, value in document.fields.items()}
        properties["_fields"] = list(values) or None
        if document.terms is not None:
            values["terms"] = document.terms
        odd = [name for name, value in values.items() if not _storable(value)]
        for name in odd:
            values[name] = None if values[name] is None else orjson.dumps(values[name]).decode()
        return properties | values | {"_json": odd or None} | (self.kept or {})

    def size(self) -> int:
        """Roughly the bytes that its properties take."""
        document = self.document
        values = document.fields | self.kept if self.kept else document.fields
        extra = len(orjson.dumps(values, default=repr)) if values else 0
        return len(document.text or "") + 2 * len(self.terms) + len(self.vector or b"") + extra


def digests(document: Document) -> tuple[int, int]:
    """Hashes of what makes the document's vector, and of all of it."""
    content = content_digest(document)
    return content >> 1, _whole_digest(document, content)


def has_digests(document: Document, content: int, whole: int) -> bool:
    """Whether a document with these digests had just this title, date and fields."""
    try:
        return whole in (_whole_digest(document, content << 1 | lost) for lost in (0, 1))
    except orjson.JSONEncodeError:
        return False


def _whole_digest(document: Document, content: int) -> int:
    rest = document.title, document.text is None, document.date, document.fields
    return xxh3_64_intdigest(orjson.dumps(rest, option=orjson.OPT_SORT_KEYS), content) >> 1


def _storable(value: Any) -> bool:
    if type(value) is list:
        kinds = set(map(type, value))
        return len(kinds) <= 1 and kinds <= set(_SCALARS)
    return type(value) in _SCALARS


def property_names(node: Properties) -> list[str]:
    """The names of a node's fields, and of the properties that the user has set on it."""
    return sorted(name for name in {*node, *(node.get("_json") or ())} if not is_ours(name))


def to_document(node: Properties, *, given: bool = False) -> Document:
    """The document that a node holds, or only what it was ``given``. Its ``date`` is text."""
    names = (node.get("_fields") or ()) if given else property_names(node)
    node = node | {name: _from_json(node.get(name)) for name in node.get("_json") or ()}
    document = Document(node["id"], node.get("text"), node.get("title"), node.get("terms"))
    document.fields = {inner_name(name): node.get(name) for name in names}
    if date := node.get("date"):
        document.date = datetime.fromisoformat(date.partition("[")[0])
    if vector := node.get("_vector"):
        document.vector = np.frombuffer(vector, "<f4")
    return document


def _from_json(value: Any) -> Any:
    """A field that was stored as JSON, unless the user has since set it to something else."""
    try:
        return orjson.loads(value)
    except orjson.JSONDecodeError:
        return value


def to_placement(node: Properties) -> Placement:
    """Where a document's node says that it stands."""
    return Placement._make(map(node.get, Placement._fields))


def to_event(node: Properties, label: str | None = None) -> Event:
    """The event that a node holds. With no ``label`` it has the name that its topic had, if any."""
    values = {name: node[name] for name in Event.__annotations__ if name in node}
    for name in ("at", "date"):
        if isinstance(values.get(name), str):
            values[name] = datetime.fromisoformat(values[name])
    return Event(**values, label=label or node.get("name"))
