"""Finds the stored documents that records are, where their ids alone do not say."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from graphstar.document import Document
from graphstar.engine.comparison import Comparison
from graphstar.engine.state import State
from graphstar.files.values import as_vector
from graphstar.pipeline.settings import VECTORS
from graphstar.store.header import Header
from graphstar.store.nodes import digests, to_document
from graphstar.store.reader import Reader
from graphstar.text.columns import Columns
from graphstar.text.identity import content_id, fingerprint, is_content_id, is_short
from graphstar.text.reading import Reading


def recognised(
    state: State, reading: Reading, documents: list[Document], stored: Reader
) -> list[Document]:
    """The reading's ``documents``, with the stored id for one that came without and is here.

    That is a row whose id has been left blank, or a document that format 1 named by all its fields.
    """
    columns, header = reading.columns, stored.header
    sought = [
        one
        for one in (documents if reading.unnamed else ())
        if one.id in reading.unnamed
        and (columns.foreign_ids or _is_recognisable(header, reading, one))
    ]
    if not sought:
        return documents
    taken = set(_ids(documents))
    rows = state.rows(_ids(sought))
    absent = {one.id: digests(one) for one, row in zip(sought, rows, strict=True) if row < 0}
    blank = any(_is_recognisable(header, reading, one) for one in sought)
    alike = state.names(rows_with_content(state, [content for content, _ in absent.values()]))
    ids = [key for key in alike if is_content_id(key) or (blank and key not in taken)]
    by_fingerprint: dict[bytes, dict[str, int]] = defaultdict(dict)
    for node in stored.nodes(sorted(ids), vectors=header.model == VECTORS):
        by_fingerprint[_fingerprint(to_document(node, given=True), columns)][node["id"]] = node[
            "_digest"
        ]
    known: dict[str, str] = {}
    for mark, copies in by_fingerprint.items():
        # An input's nth copy is stored if n copies are, under whichever ids.
        numbered = [content_id(mark, copy) for copy in range(1, len(copies) + 1)]
        wanted = {key: absent[key][1] for key in numbered if key in absent}
        named = set(numbered)
        spare = {
            key: digest for key, digest in copies.items() if not (key in named or key in taken)
        }
        known |= _paired(wanted, spare)
    return [replace(one, id=known[one.id]) if one.id in known else one for one in documents]


def _paired(wanted: dict[str, int], spare: dict[str, int]) -> dict[str, str]:
    """Give ids spare ones: first those with the same digest, and then the rest in order."""
    by_digest = defaultdict(list)
    for key, digest in spare.items():
        by_digest[digest].append(key)
    pairs = {key: by_digest[digest].pop() for key, digest in wanted.items() if by_digest[digest]}
    rest = [key for key in wanted if key not in pairs]
    return pairs | dict(zip(rest, chain.from_iterable(by_digest.values()), strict=False))


def superseded(state: State, reading: Reading, compared: Comparison, header: Header) -> list[str]:
    """The stored documents whose id was blank, and that new ones now bring with it."""
    if not reading.columns.gaps:
        return []
    new = [compared.documents[place] for place in np.flatnonzero(compared.rows < 0).tolist()]
    named = [
        one
        for one in new
        if _is_recognisable(header, reading, one) and one.id not in reading.unnamed
    ]
    ids = list({content_id(_fingerprint(one, reading.columns)) for one in named} - reading.unnamed)
    return [key for key, row in zip(ids, state.rows(ids), strict=True) if row >= 0]


def rows_with_content(state: State, wanted: list[int]) -> np.ndarray:
    """The rows of the stored documents that have one of these digests of their content."""
    living = state.cover.living()
    return living[np.isin(state.digests.buffer[living, 0], wanted)]


def _is_recognisable(header: Header, reading: Reading, document: Document) -> bool:
    """Whether a row under an id column can be known by its content, where one id is blank.

    A short text with no date can be only in an export of the whole collection.
    """
    whole = 2 * len(reading.documents) > header.documents
    return bool(
        reading.id_column(document.id) and (whole or document.date or not is_short(document))
    )


def _fingerprint(document: Document, columns: Columns) -> bytes:
    """The fingerprint of a document's record, whose vector a text model keeps as a field."""
    if isinstance(document.fields.get("vector"), list):
        with suppress(ValueError):
            fields = dict(document.fields)
            document = replace(document, vector=as_vector(fields.pop("vector")), fields=fields)
    return fingerprint(document, columns.folded_fields)


def _ids(documents: list[Document]) -> list[str]:
    return [document.id for document in documents]
