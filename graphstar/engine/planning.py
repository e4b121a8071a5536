"""Plans an update: from a state and a request to a change set."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphstar.document import Document
from graphstar.engine.comparison import Arrivals, Comparison
from graphstar.engine.doubts import Doubt, doubts
from graphstar.engine.graph_changes import plan_documents
from graphstar.engine.plan import Plan
from graphstar.engine.recognition import recognised, superseded
from graphstar.engine.request import Request, next_header
from graphstar.engine.state import State
from graphstar.engine.window import Expiry, expiry
from graphstar.pipeline.corpus import admitted, report_empty
from graphstar.pipeline.encoding import Embedder
from graphstar.results import Change
from graphstar.store.header import Header
from graphstar.store.reader import Reader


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
    state: State, request: Request, stored: Reader, embedder: Embedder
) -> tuple[Plan | None, Updated | Doubt]:
    """The plan, if anything changes, and what to tell the user. It changes ``state`` in place."""
    if isinstance(found := review(state, request, stored), Doubt):
        return None, found
    header, documents = found.header, list(found.compared.documents)
    new = Arrivals.of(state, header, found.compared, embedder)
    plan, result = None, Change(header.version, header.documents, header.threshold)
    if (
        new.fresh
        or new.edited
        or len(found.removed)
        or header != stored.header
        or not header.version
    ):
        change, state = plan_documents(
            state, request, header.successor(), new, found.removed, stored
        )
        plan, header, result = Plan(change, state), change.header, change.summary()
        report_empty(int(state.cover.is_empty(state.rows(new.arrays.corpus.ids)).sum()))
    result = replace(
        result,
        unchanged=len(documents) - len(new.fresh) - len(new.edited),
        missing=found.missing,
        placements=state.placements([document.id for document in documents]),
    )
    return plan, Updated(result, header, documents, found.distrusted)


def _to_remove(request: Request, documents: list[Document], stored: Reader) -> Expiry:
    if request.window:
        return expiry(stored, request.window)
    if request.before:
        return Expiry(stored.dated_before(request.before)[0])
    if request.sync:
        present = {document.id for document in documents}
        return Expiry([key for key in stored.ids() if key not in present])
    return Expiry(list(request.remove))
