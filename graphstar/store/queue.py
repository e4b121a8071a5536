"""Accepted work that has yet to be taken in: blocks of documents, kept where no reader looks."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import orjson

from graphstar.document import Document
from graphstar.store.header import new_token
from graphstar.store.properties import Properties

ADD, REMOVE, RECOUNT = "add", "remove", "recount"
BLOCK_DOCUMENTS, BLOCK_BYTES = 1_000, 2_000_000


class Block(NamedTuple):
    """The ``ids`` that are still to be added, removed or counted again, in that order."""

    key: str
    kind: str
    ids: list[str]
    data: bytes

    def documents(self, ids: list[str]) -> list[Document]:
        """Some of the documents to add."""
        held = orjson.loads(self.data)
        return [
            Document(key, text, title, terms, _vector(vector), _moment(date), fields)
            for key in ids
            for text, title, terms, vector, date, fields in [held[key]]
        ]

    def vectors(self) -> dict[tuple[str, int], np.ndarray | None]:
        """For a recount, the new vector of each id and digest of content."""
        held = orjson.loads(self.data).items()
        return {(key, value[0]): _vector(value[1]) for key, value in held if value}


class FormerFit(NamedTuple):
    """What decided the edges before a refit."""

    vocabulary: bytes
    threshold: float
    measure: str
    weighting: str

    def node(self) -> Properties:
        """Its properties, which are kept among the blocks until every edge follows the new fit."""
        return self._asdict() | {"key": new_token(), "kind": "fit", "ids": []}


@dataclass
class QueueChange:
    """What one commit does to the queue."""

    accepts: bool = False  # the blocks that have been staged
    created: list[Properties] = field(default_factory=list)
    cancelled: list[str] = field(default_factory=list)  # ids that a later update has settled
    taken: tuple[str, int] | None = None  # a block's key, and how many of its first ids are done
    relinked: bool = False  # the former fits are no longer needed


def arriving(document: Document) -> tuple[str, Any]:
    """A document's id, and what a block keeps of it."""
    vector = None if document.vector is None else document.vector.astype("<f4").tobytes()
    own = document.text, document.title, document.terms
    return document.id, (*own, _text(vector), document.date, document.fields)


def recounted(key: str, content: int, vector: bytes | None) -> tuple[str, Any]:
    """An id, and what a block keeps of its new vector."""
    return key, vector and (content, _text(vector))


def blocks(kind: str, entries: Iterable[tuple[str, Any]]) -> Iterator[Properties]:
    """The nodes that hold these entries.

    >>> [block["ids"] for block in blocks(REMOVE, [("a", None), ("b", None)])]
    [['a', 'b']]
    """
    held: dict[str, orjson.Fragment] = {}
    size = 0
    for key, value in entries:
        packed = orjson.dumps(value)
        if held and (len(held) >= BLOCK_DOCUMENTS or size + len(packed) > BLOCK_BYTES):
            yield _block(kind, held)
            held, size = {}, 0
        held[key], size = orjson.Fragment(packed), size + len(packed)
    if held:
        yield _block(kind, held)


def _block(kind: str, held: dict[str, orjson.Fragment]) -> Properties:
    return {"key": new_token(), "kind": kind, "ids": list(held), "data": orjson.dumps(held)}


def _text(vector: bytes | None) -> str | None:
    return None if vector is None else b64encode(vector).decode()


def _vector(text: str | None) -> np.ndarray | None:
    return None if text is None else np.frombuffer(b64decode(text), "<f4")


def _moment(text: str | None) -> datetime | None:
    return None if text is None else datetime.fromisoformat(text)
