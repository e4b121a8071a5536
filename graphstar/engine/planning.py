"""Plans an update: from a state and a request to a change set."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphstar.document import Document
from graphstar.engine.comparison import Arrivals, Comparison
from graphstar.engine.doubts import Doubt, doubts
from graphstar.engine.graph_changes import Refits, plan_documents
from graphstar.engine.plan import Plan
from graphstar.engine.recognition import recognised, superseded
from graphstar.engine.request import Request, next_header
from graphstar.engine.state import State
from graphstar.engine.window import Expiry, expiry
from graphstar.pipeline.corpus import admitted, report_empty
from graphstar.pipeline.encoding import Embedder
from graphstar.results import Change, Match
from graphstar.store.changeset import NODE_COST, batches, is_too_much
from graphstar.store.header import Header
from graphstar.store.queue import QueueChange
from graphstar.store.reader import Reader

SHORT_CHARACTERS = 2_000_000


class Review(NamedTuple):
    """What a request comes to: the ``header`` that it decides, its documents, and its removals."""

    header: Header
    compared: Comparison
    removed: np.ndarray  # rows
    missing: list[str]  # the ids to remove that are not there
    distrusted: str | None  # the document whose date a window does not believe


class Updated(NamedTuple):
    """What an update did, with the header after it and the documents under their stored ids."""

    change: Change
    header: Header
    documents: list[Document]
    distrusted: str | None
    matches: Sequence[Match] = ()  # with profiles, if those were asked for


def review(state: State, request: Request, stored: Reader) -> Review | Doubt:
    """What the request would do, or else the first doubt that the user has yet to dispel."""
    header, reading = next_header(request, stored), request.reading
    documents = recognised(state, reading, admitted(reading.documents, header.settings), stored)
    compared = Comparison.of(state, documents)
    ids, distrusted = _to_remove(request, documents, stored)
    rows = state.rows(ids)
    missing = [key for key, row in zip(ids, rows.tolist(), strict=True) if row < 0]
    rows = rows[rows >= 0]
    if request.approved is not None:
        for doubt in doubts(state, request, compared, rows, stored):
            if len(doubt.ids) > request.approved.get(doubt.kind, 0):
                return doubt
    if outdone := superseded(state, reading, compared, stored.header):
        rows = np.union1d(rows, state.rows(outdone))
    return Review(header, compared, rows, missing, distrusted)


def plan_update(
    state: State, request: Request, stored: Reader, embedder: Embedder, refits: Refits = "any"
) -> tuple[Plan | None, Updated | Doubt | None]:
    """The plan, if anything changes, and what to tell the user. It changes ``state`` in place.

    Unless any refit is allowed, there is neither if the update is too big for one transaction.
    """
    if isinstance(found := review(state, request, stored), Doubt):
        return None, found
    if refits != "any" and not _is_small(state, request, found, stored):
        return None, None
    header, documents = found.header, list(found.compared.documents)
    new = Arrivals.of(state, header, found.compared, embedder)
    plan, result = None, Change(header.version, header.documents, header.threshold)
    settled = stored.queued([*request.remove, *(document.id for document in documents)])
    count = len(new.fresh) + len(new.edited) + len(found.removed)
    if count or settled or header != stored.header or not header.version:
        header = replace(header.successor(), queued=header.queued - len(settled))
        plan = plan_documents(state, request, header, new, found.removed, stored, refits)
        if plan is None or (refits != "any" and count > 1 and plan.change.is_big()):
            return None, None
        plan.change.queue = QueueChange(cancelled=settled) if settled else None
        state, header, result = plan.state or state, plan.change.header, plan.change.summary()
        report_empty(int(state.cover.is_empty(state.rows(new.arrays.corpus.ids)).sum()))
    spared = set(settled)
    result = replace(
        result,
        removed=result.removed + [key for key in found.missing if key in spared],
        unchanged=len(documents) - len(new.fresh) - len(new.edited),
        missing=[key for key in found.missing if key not in spared],
        placements=state.placements([document.id for document in documents]),
    )
    return plan, Updated(result, header, documents, found.distrusted)


def is_short(request: Request) -> bool:
    """Whether a request names so few documents that it can be looked at under the lock.

    >>> is_short(Request(remove=["a"]))
    True
    """
    documents = request.reading.documents
    if is_too_much((len(documents) + len(request.remove)) * NODE_COST):
        return len(documents) + len(request.remove) == 1
    size = sum(len(document.text or "") for document in documents)
    return size < SHORT_CHARACTERS or len(documents) == 1


def _is_small(state: State, request: Request, found: Review, stored: Reader) -> bool:
    """Whether the plan is likely to fit one transaction, and need not wait for accepted work."""
    header, compared = stored.header, found.compared
    if header.unfinished and (request.sync or request.before or not header.documents):
        return False
    rows = compared.rows[~compared.same[:, 1]]
    if (count := len(rows) + len(found.removed)) <= 1:
        return True
    # Each edge is written, and so is the degree at its other end.
    if is_too_much(count * (NODE_COST + 4 * header.edges / max(header.documents, 1))):
        return False
    deleted = state.names(np.append(found.removed, rows[rows >= 0]))
    return len(list(batches(stored.sizes(deleted)))) <= 1


def _to_remove(request: Request, documents: list[Document], stored: Reader) -> Expiry:
    if request.window:
        return expiry(stored, request.window)
    if request.before:
        return Expiry(stored.dated_before(request.before)[0])
    if request.sync:
        present = {document.id for document in documents}
        return Expiry([key for key in stored.ids() if key not in present])
    return Expiry(list(request.remove))
