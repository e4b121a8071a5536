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
from graphstar.pipeline.settings import Settings, consistent, with_templates
from graphstar.store.arrays import DocumentArrays, pack, to_properties
from graphstar.store.changeset import ChangeSet
from graphstar.store.nodes import DocumentNode, to_document
from graphstar.store.profiles import QUERY, ProfileChange, space_of
from graphstar.store.properties import Properties
from graphstar.store.reader import Reader
from graphstar.text.counts import count_terms
from graphstar.topics.tree import Start


class Recount(NamedTuple):
    """A collection's arrays ``before`` and ``after``, with each row's node.

    ``changed`` says which rows differ.
    """

    before: DocumentArrays
    after: DocumentArrays
    nodes: list[Properties]
    changed: np.ndarray


def plan_rebuild(
    given: Mapping[str, Any],
    stored: Reader,
    embedder: Embedder,
    scheduler: str | None,
    start: Start = Start.ANEW,
) -> Plan:
    """Fit and compute everything anew, with a recount if what decides the terms has changed."""
    before = stored.arrays()
    nodes = list(stored.nodes(before.corpus.ids))
    documents = [to_document(node, given=True) for node in nodes]
    settings, counted = rebuilt_settings(stored.settings, given, documents), None
    if given.keys() & {"language", "stop_words", "clean"} or (
        settings.templates != stored.settings.templates
    ):
        corpus, rows = before.corpus, to_embed(stored.settings, settings, given, documents)
        if rows:
            corpus = corpus._replace(dense=corpus.dense.copy())
            embedded = embedder.embedded([documents[row] for row in rows], settings)
            corpus.dense[rows] = [document.vector for document in embedded]
        counted = _recounted(before, corpus, nodes, documents, settings)
    arrays = counted.after if counted else before
    state, step = State.build(arrays, settings, scheduler=scheduler)
    change = ChangeSet(stored.header.successor().with_settings(settings))
    write_refit(state, change, step, arrays, stored, start)
    if counted:
        write_recount(change, counted, np.flatnonzero(counted.changed), stored)
    return Plan(change, state)


def rebuilt_settings(
    former: Settings, given: Mapping[str, Any], documents: list[Document]
) -> Settings:
    """The settings after a rebuild: those ``given``, and the templates that the documents show."""
    return with_templates(consistent(replace(former, **given)), documents)


def to_embed(
    former: Settings, settings: Settings, given: Mapping[str, Any], documents: list[Document]
) -> list[int]:
    """The documents that a rebuild embeds again: those whose own words change, or all if asked."""
    if not settings.embeds or (former.templates == settings.templates and "clean" not in given):
        return []
    old, new = former.analyzer.parts, settings.analyzer.parts
    return [
        row for row, one in enumerate(documents) if "clean" in given or old(one).own != new(one).own
    ]


def recount(stored: Reader, settings: Settings) -> Recount:
    """Count the terms of the stored texts again."""
    before = stored.arrays()
    nodes = list(stored.nodes(before.corpus.ids))
    documents = [to_document(node, given=True) for node in nodes]
    return _recounted(before, before.corpus, nodes, documents, settings)


def _recounted(
    before: DocumentArrays,
    corpus: Corpus,
    nodes: list[Properties],
    documents: list[Document],
    settings: Settings,
) -> Recount:
    corpus = corpus._replace(counts=count_terms(documents, settings.analyzer))
    changed = np.diff((corpus.counts != before.corpus.counts).indptr) > 0
    changed |= (corpus.dense != before.corpus.dense).any(axis=1)
    return Recount(before, before._replace(corpus=corpus), nodes, changed)


def write_recount(change: ChangeSet, counted: Recount, rows: np.ndarray, stored: Reader) -> None:
    """Put some rows into ``change`` as they are after the recount, and the profiles' copies too."""
    corpus, digests = counted.after[:2]
    for row, parts in zip(rows.tolist(), pack(corpus.counts, corpus.dense, rows), strict=True):
        node = counted.nodes[row]
        document = to_document(node, given=True)
        # A migration may have renamed a property of the user's that did not come with the record.
        kept = {"_at": node.get("_at")} | {k: v for k, v in node.items() if k == "user_topic_path"}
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
