"""A profile's nodes. Judgements and deliveries keep their documents' term counts and vectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from graphstar.store.connection import Transaction
from graphstar.store.header import Header
from graphstar.store.nodes import Properties

if TYPE_CHECKING:
    from graphstar.pipeline.corpus import Corpus

QUERY = ""  # the id of the judgement that stands for the query; no document has it


@dataclass(frozen=True)
class Profile:
    """The properties of a ``StarProfile``. Those from ``space`` on are stored as private."""

    name: str
    method: str
    threshold: float | None = None
    query: str | None = None
    relevant: int = 0
    irrelevant: int = 0
    matched: int = 0
    delivered: int = 0  # the matches that repeated nothing
    space: str = ""  # what made the judgements' terms and vectors
    founding: int = 0  # the judgements before this position came with the profile
    position: int = 0  # of the next judgement
    judged_token: str = ""  # changes with the judgements
    routed_token: str = ""  # changes with the deliveries

    def properties(self) -> Properties:
        return {_KEYS[name]: value for name, value in vars(self).items()}


_NAMES = [field.name for field in fields(Profile)]
_KEYS = {name: f"_{name}" if i >= _NAMES.index("space") else name for i, name in enumerate(_NAMES)}


def read_profiles(transaction: Transaction) -> dict[str, Profile]:
    return {
        node["name"]: Profile(**{name: node[key] for name, key in _KEYS.items() if key in node})
        for node in transaction.column("read/profiles")
    }


def space_of(header: Header) -> str:
    """Names what vectors must share to be compared. Only an emptied collection can change it."""
    return f"{header.model}, {header.language}, {header.dimensions}"


def packed(corpus: Corpus) -> list[Properties]:
    """Each row's id, terms and vector, in the form that documents' nodes have them."""
    indptr, keys, counts = corpus.counts.indptr, corpus.counts.indices, corpus.counts.data
    return [
        {
            "id": key,
            "_terms": keys[start:end].astype("<i8").tobytes() + counts[start:end].tobytes(),
            "_vector": vector.tobytes() or None,
        }
        for key, start, end, vector in zip(
            corpus.ids, indptr[:-1], indptr[1:], corpus.dense, strict=True
        )
    ]


def unpacked(records: Sequence[dict[str, Any]], dimensions: int) -> Corpus:
    from graphstar.store.holdings import Holdings

    rows = ((record["id"], record["terms"], record["vector"], 0, 0, 0) for record in records)
    return Holdings.unpack(rows, dimensions).corpus
