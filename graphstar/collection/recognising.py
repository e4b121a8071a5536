"""Finds the stored documents that records are, where their ids alone do not say."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

import numpy as np

from graphstar.collection.intake import Compared
from graphstar.collection.ledger import Turn
from graphstar.store.nodes import digests, read_nodes, to_document
from graphstar.text.columns import Columns
from graphstar.text.document import Document
from graphstar.text.identity import content_id, fingerprint, is_content_id
from graphstar.text.names import folded
from graphstar.text.reading import Reading


def recognised(turn: Turn, reading: Reading, documents: list[Document]) -> list[Document]:
    """The reading's ``documents``, with the stored id for one that came without and is here.

    That is a row whose id has been left blank, or a document that format 1 named by all its fields.
    """
    columns = reading.columns
    sought = [
        one
        for one in (documents if reading.unnamed else ())
        if one.id in reading.unnamed and (columns.foreign_ids or reading.id_column(one.id))
    ]
    if not sought:
        return documents
    state = turn.state
    sought = [one for one, row in zip(sought, state.rows(_ids(sought)), strict=True) if row < 0]
    blank = any(reading.id_column(one.id) for one in sought)
    taken = set(_ids(documents))
    ids = [
        key
        for key in state.names(rows_with_content(turn, [digests(one)[0] for one in sought]))
        if is_content_id(key) or (blank and key not in taken)
    ]
    stored: dict[bytes, set[str]] = defaultdict(set)
    own_vectors = turn.header.settings.dense and not turn.header.settings.embeds
    for node in read_nodes(turn.transaction, ids, vectors=own_vectors):
        stored[_mark(to_document(node, given=True), columns)].add(node["id"])
    former: dict[str, str] = {}
    for mark, keys in stored.items():
        # The copies of a document take, in order, the ids that none of them has.
        numbered = [content_id(mark, copy) for copy in range(1, len(keys) + 1)]
        free = (key for key in numbered if key not in keys)
        former.update(zip(free, sorted(keys.difference(numbered)), strict=False))
    known = {one.id: key for one in sought if (key := former.get(one.id)) and key not in taken}
    return [replace(one, id=known[one.id]) if one.id in known else one for one in documents]


def superseded(turn: Turn, reading: Reading, compared: Compared) -> list[str]:
    """The stored documents whose id was blank, and that new ones now bring with it."""
    if not reading.columns.gaps:
        return []
    new = [compared.documents[place] for place in np.flatnonzero(compared.rows < 0).tolist()]
    named = [one for one in new if reading.id_column(one.id) and one.id not in reading.unnamed]
    ids = list({content_id(_mark(one, reading.columns)) for one in named} - reading.unnamed)
    return [key for key, row in zip(ids, turn.state.rows(ids), strict=True) if row >= 0]


def rows_with_content(turn: Turn, wanted: list[int]) -> np.ndarray:
    """The rows of the stored documents that have one of these digests of their content."""
    living = turn.state.cover.living()
    return living[np.isin(turn.state.digests.buffer[living, 0], wanted)]


def _mark(document: Document, columns: Columns) -> bytes:
    return fingerprint(document, set(map(folded, columns.fields or ())))


def _ids(documents: list[Document]) -> list[str]:
    return [document.id for document in documents]
