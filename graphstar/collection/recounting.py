"""Counts a collection's terms again from its stored text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphstar.collection.intake import VectorsNeededError
from graphstar.collection.ledger import Turn
from graphstar.collection.planning import plan_rebuild
from graphstar.pipeline.corpus import Corpus
from graphstar.pipeline.settings import Settings, consistent
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import new_token
from graphstar.store.holdings import Holdings, read_holdings
from graphstar.store.nodes import Properties, Written, read_nodes, to_document
from graphstar.store.profiles import QUERY, packed, read_profiles, space_of
from graphstar.text.counts import count_terms
from graphstar.text.document import Document


class Recount(NamedTuple):
    """A collection's holdings ``before`` and ``after``, with each row's node.

    ``changed`` says which rows differ.
    """

    before: Holdings
    after: Holdings
    nodes: list[Properties]
    changed: np.ndarray


def plan_settings(
    turn: Turn, given: Mapping[str, Any], embedded: Mapping[str, Document], scheduler: str | None
) -> ChangeSet:
    """A rebuild under other settings, with a recount if one of those ``given`` decides terms."""
    settings = consistent(replace(turn.header.settings, **given))
    if not given.keys() & {"language", "stop_words", "clean"}:
        holdings = read_holdings(turn.transaction, turn.header.dimensions)
        return plan_rebuild(turn, holdings, settings, scheduler)
    found = recount(turn, settings, embedded if settings.embeds and "clean" in given else None)
    change = plan_rebuild(turn, found.after, settings, scheduler)
    write_recount(turn, change, found, np.flatnonzero(found.changed))
    return change


def recount(turn: Turn, settings: Settings, embedded: Mapping[str, Document] | None) -> Recount:
    """Count by new settings. With ``embedded``, which must be complete, take its vectors too."""
    before = read_holdings(turn.transaction, turn.header.dimensions)
    nodes = list(read_nodes(turn.transaction, before.corpus.ids))
    documents = [to_document(node, given=True) for node in nodes]
    corpus = before.corpus._replace(counts=count_terms(documents, settings.analyzer))
    if embedded is not None and documents:
        lacking = [
            d for d in documents if d.id not in embedded or embedded[d.id].content != d.content
        ]
        if lacking:
            raise VectorsNeededError(lacking, settings)
        corpus = corpus._replace(dense=np.array([embedded[key].vector for key in corpus.ids]))
    changed = np.diff((corpus.counts != before.corpus.counts).indptr) > 0
    changed |= (corpus.dense != before.corpus.dense).any(axis=1)
    return Recount(before, before._replace(corpus=corpus), nodes, changed)


def write_recount(turn: Turn, change: ChangeSet, counted: Recount, rows: np.ndarray) -> None:
    """Put some rows into ``change`` as they are after the recount, and the profiles' copies too."""
    after = counted.after.take(rows)
    for row, part, digests in zip(rows, packed(after.corpus), after.digests.tolist(), strict=True):
        node = counted.nodes[row]
        document, kept = to_document(node, given=True), {"_at": node.get("_at")}
        written = Written(document, part["_terms"], part["_vector"], *digests)
        change.replaced.append(written._replace(kept=kept))
    _recount_profiles(turn, change, counted)


def _recount_profiles(turn: Turn, change: ChangeSet, counted: Recount) -> None:
    """A judgement keeps no text, so it follows the stored document that it was made from."""
    before, after = counted.before.corpus, counted.after.corpus
    places = {before.ids[row]: row for row in np.flatnonzero(counted.changed).tolist()}
    for profile in read_profiles(turn.transaction).values():
        if profile.space != space_of(turn.header):
            continue
        judged = turn.run("read/judgements", profile=profile.name, whole=True)
        terms = {judgement["id"]: judgement["terms"] for judgement in judged}
        rows = np.array([places[key] for key in terms if key in places], np.int64)
        judgements = [
            new
            for old, new in zip(packed(before.take(rows)), packed(after.take(rows)), strict=True)
            if old["_terms"] == terms[old["id"]]
        ]
        if profile.query and not turn.one("read/given-terms"):
            counts = count_terms([Document(QUERY, profile.query)], change.header.settings.analyzer)
            [query] = packed(Corpus([QUERY], counts, np.empty((1, 0))))
            judgements.append({"id": QUERY, "_terms": query["_terms"]})
        profile = replace(profile, space=space_of(change.header), judged_token=new_token())
        change.profiles.append(
            {"profile": profile.name, "properties": profile.properties(), "judgements": judgements}
        )
