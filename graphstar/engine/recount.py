"""Plans a rebuild, for which the terms may be counted again from the stored text."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphstar.document import Document
from graphstar.engine.graph_changes import write_refit
from graphstar.engine.plan import Plan
from graphstar.engine.state import State
from graphstar.pipeline.corpus import Corpus
from graphstar.pipeline.encoding import Embedder
from graphstar.pipeline.settings import Settings, consistent
from graphstar.store.arrays import DocumentArrays, pack, to_properties
from graphstar.store.changeset import ChangeSet
from graphstar.store.nodes import DocumentNode, to_document
from graphstar.store.profiles import QUERY, ProfileChange, space_of
from graphstar.store.properties import Properties
from graphstar.store.reader import Reader
from graphstar.text.counts import count_terms


class Recount(NamedTuple):
    """A collection's arrays ``before`` and ``after``, with each row's node.

    ``changed`` says which rows differ.
    """

    before: DocumentArrays
    after: DocumentArrays
    nodes: list[Properties]
    changed: np.ndarray


def plan_rebuild(
    given: Mapping[str, Any], stored: Reader, embedder: Embedder, scheduler: str | None
) -> Plan:
    """Fit and compute everything anew, with a recount if a ``given`` setting decides the terms."""
    settings, counted = consistent(replace(stored.header.settings, **given)), None
    if given.keys() & {"language", "stop_words", "clean"}:
        counted = recount(stored, settings, embedder if "clean" in given else None)
    arrays = counted.after if counted else stored.arrays()
    state, step = State.build(arrays, settings, scheduler=scheduler)
    change = ChangeSet(stored.header.successor().with_settings(settings))
    write_refit(state, change, step, arrays, stored)
    if counted:
        write_recount(change, counted, np.flatnonzero(counted.changed), stored)
    return Plan(change, state)


def recount(stored: Reader, settings: Settings, embedder: Embedder | None = None) -> Recount:
    """Count the terms by new settings. With an ``embedder``, embed the texts again too."""
    before = stored.arrays()
    nodes = list(stored.nodes(before.corpus.ids))
    documents = [to_document(node, given=True) for node in nodes]
    corpus = before.corpus._replace(counts=count_terms(documents, settings.analyzer))
    if embedder and settings.embeds and documents:
        vectors = [document.vector for document in embedder.embedded(documents, settings)]
        corpus = corpus._replace(dense=np.array(vectors))
    changed = np.diff((corpus.counts != before.corpus.counts).indptr) > 0
    changed |= (corpus.dense != before.corpus.dense).any(axis=1)
    return Recount(before, before._replace(corpus=corpus), nodes, changed)


def write_recount(change: ChangeSet, counted: Recount, rows: np.ndarray, stored: Reader) -> None:
    """Put some rows into ``change`` as they are after the recount, and the profiles' copies too."""
    corpus, digests, _ = counted.after
    for row, parts in zip(rows.tolist(), pack(corpus.counts, corpus.dense, rows), strict=True):
        node = counted.nodes[row]
        document, kept = to_document(node, given=True), {"_at": node.get("_at")}
        content, digest = digests[row].tolist()
        change.replaced.append(DocumentNode(document, *parts, content, digest, kept))
    _recount_profiles(change, counted, stored)


def _recount_profiles(change: ChangeSet, counted: Recount, stored: Reader) -> None:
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
