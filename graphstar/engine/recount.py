"""Counts the terms of stored texts again, for a rebuild or a migration."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphstar.document import Document
from graphstar.pipeline.corpus import Corpus
from graphstar.pipeline.settings import Settings
from graphstar.store.arrays import DocumentArrays, pack, to_properties
from graphstar.store.changeset import ChangeSet
from graphstar.store.nodes import DocumentNode, to_document
from graphstar.store.profiles import QUERY, ProfileChange, space_of
from graphstar.store.properties import Properties
from graphstar.store.reader import Reader
from graphstar.text.counts import count_terms

type NewVectors = Mapping[tuple[str, int], np.ndarray | None]
"""Dense vectors by a document's id and the digest of the content that they were made from."""


class Recount(NamedTuple):
    """Some documents' arrays ``before`` and ``after``, with each row's node.

    ``changed`` says which rows differ.
    """

    before: DocumentArrays
    after: DocumentArrays
    nodes: list[Properties]
    changed: np.ndarray


def recount_rows(
    before: DocumentArrays, stored: Reader, settings: Settings, vectors: NewVectors
) -> Recount:
    """Count the terms of some documents, and give them those ``vectors`` that are theirs."""
    ids = before.corpus.ids
    found = {node["id"]: node for node in stored.nodes(ids)}
    nodes = [found.get(key, {"id": key}) for key in ids]
    counts = count_terms([to_document(node, given=True) for node in nodes], settings.analyzer)
    corpus = Corpus(ids, counts, before.corpus.dense.copy() if vectors else before.corpus.dense)
    for row, key in enumerate(zip(ids, before.digests[:, 0].tolist(), strict=True)):
        if key in vectors:
            corpus.dense[row] = vectors[key]
    return Recount(before, before._replace(corpus=corpus), nodes, corpus.differs(before.corpus))


def recounted_nodes(counted: Recount, rows: np.ndarray) -> list[DocumentNode]:
    """Some rows as they are to be stored after the recount."""
    corpus, digests = counted.after[:2]
    found = []
    for row, parts in zip(rows.tolist(), pack(corpus.counts, corpus.dense, rows), strict=True):
        node, (content, digest) = counted.nodes[row], digests[row].tolist()
        kept = {"_at": node.get("_at")}
        found.append(DocumentNode(to_document(node, given=True), *parts, content, digest, kept))
    return found


def recount_profiles(counted: Recount, change: ChangeSet, stored: Reader) -> None:
    """A judgement keeps no text, so it follows the stored document that it was made from."""
    before, after, header = counted.before.corpus, counted.after.corpus, change.header
    places = {before.ids[row]: row for row in np.flatnonzero(counted.changed).tolist()}
    for profile in stored.profiles().values():
        if profile.space != space_of(stored.header):
            continue
        terms = {one["id"]: one["_terms"] for one in stored.judgements(profile.name)}
        rows = np.array([places[key] for key in terms if key in places], np.int64)
        pairs = zip(to_properties(before.take(rows)), to_properties(after.take(rows)), strict=True)
        judgements = [new for old, new in pairs if old["_terms"] == terms[old["id"]]]
        if profile.query and not stored.has_given_terms():
            counts = count_terms([Document(QUERY, profile.query)], header.settings.analyzer)
            [query] = to_properties(Corpus([QUERY], counts, np.empty((1, 0))))
            judgements.append({"id": QUERY, "_terms": query["_terms"]})
        profile = replace(profile, space=space_of(header), judged_token=header.token)
        change.profiles.append(ProfileChange(profile, judgements))
