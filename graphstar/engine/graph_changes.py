"""Works out what changes in the graph: a repair of the cover, a refit, or a refresh of topics."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from graphstar.core.online import NO_ROWS, CoverChange
from graphstar.core.probe import NoRoomError
from graphstar.core.relinking import made_exact
from graphstar.document import Document
from graphstar.engine.comparison import Arrivals
from graphstar.engine.plan import Plan
from graphstar.engine.regrouping import Regrouping
from graphstar.engine.request import Request
from graphstar.engine.state import State
from graphstar.engine.topic_changes import Records, TopicTracker
from graphstar.errors import EdgeBudgetError
from graphstar.layers import TOPIC
from graphstar.pipeline.grouping import days_of
from graphstar.pipeline.linking import fit_vocabulary
from graphstar.store.arrays import DocumentArrays
from graphstar.store.changeset import BATCH, ChangeSet, Table
from graphstar.store.header import Header
from graphstar.store.reader import Reader
from graphstar.topics.tree import Start

type Refits = Literal["any", "brief", "none"]
"""Which refits may be planned. With ``none``, one that is due is left to the work under way."""

ALWAYS_REFIT = 200  # documents
LOGGED = 5_000  # more changed documents than this are not logged one by one, or scored for novelty
HEADROOM = 0.75  # of the budget, after a refit that the budget forced


def plan_documents(
    state: State,
    request: Request,
    header: Header,
    new: Arrivals,
    removed: np.ndarray,
    stored: Reader,
    refits: Refits,
) -> Plan | None:
    """Add and remove documents: by repair where the fit still serves, and else by a refit.

    There is no plan if that would take a refit which is not allowed.
    """
    gone = np.append(removed, new.outdated)
    header = replace(
        header,
        documents=header.documents + len(new.fresh) - len(gone),
        gone=header.gone + len(gone),
        drift=header.drift + len(new.fresh) + len(removed),
    )
    change = ChangeSet(header, removed=state.names(removed))
    settings, vocabulary = header.settings, None
    due = request.refit and refits != "none" and bool(new.fresh or len(gone)) and _is_due(header)
    may_refit = refits == "any" or (header.documents <= ALWAYS_REFIT and not header.unfinished)
    if (due or not stored.header.documents) and not may_refit:
        return None
    # Dense vectors under a given threshold keep their edges whatever the fit.
    keeps_edges = settings.dense and not header.automatic and 2 * len(new.fresh) < header.documents
    if stored.header.documents and (keeps_edges or not due):
        try:
            repair(state, change, new, gone, stored, header.max_edges)
        except NoRoomError:
            if not may_refit:
                return None
            if not request.refit:
                settings = replace(settings, threshold=header.threshold)
                vocabulary = state.vocabulary
            elif header.automatic:
                settings = replace(settings, max_edges=int(HEADROOM * settings.max_edges))
        else:
            if due:
                state.vocabulary = fit_vocabulary(state.arrays(state.cover.living()).corpus)
                _note_fit(state, change)
            return Plan(change, state)
    # A repair that ran out of room has left rows in the cover that the state never took up.
    _edit(state, new)
    living = state.cover.living()
    kept = np.setdiff1d(living[living < state.hashes.size], gone)
    arrays = state.arrays(kept).then(new.arrays)
    try:
        state, step = State.build(arrays, settings, vocabulary, request.scheduler)
    except EdgeBudgetError:
        if new.fresh:
            raise
        # A removal is never refused, so the old fit has to serve for another while.
        change.header = replace(header, fitted=header.documents, gone=0)
        repair(state, change, new, gone, stored, header.max_edges)
    else:
        write_refit(state, change, step, arrays, stored, Start.REVISED, new)
    return Plan(change, state)


def write_tree(tracker: TopicTracker, asked: Regrouping) -> None:
    """Find the tree, and make the tracker's change write the groups and the paths that differ."""
    state, change = tracker.state, tracker.change
    moved = tracker.regroup(asked, asked.tree(), refit=False, first_new=0)
    change.names, change.tables["moves"] = state.names, moves(state, moved)
    change.logged = state.names(moved) if len(moved) <= LOGGED else None


def write_refit(
    state: State,
    change: ChangeSet,
    step: CoverChange,
    arrays: DocumentArrays,
    stored: Reader,
    start: Start,
    new: Arrivals | None = None,
) -> None:
    """Make ``change`` write all of a state just built from ``arrays``, which end with ``new``."""
    older = len(step.added) - (len(new.fresh) if new else 0)
    # Edges are deleted sooner in the order of their topics.
    by_topic = np.argsort(arrays.paths[:older, TOPIC]).tolist()
    change.unlinked = [arrays.corpus.ids[row] for row in by_topic]
    if new:
        _write_documents(state, change, new)
        change.unlinked += [node.document.id for node in change.replaced]
    arrived = new.arrays.corpus.ids if new else []
    asked = Regrouping.of(state, stored, change.header, start, arrived)
    tracker = TopicTracker(state, stored, change, _by_id(new) if new else {})
    tracker.regroup(asked, asked.tree(), refit=True, first_new=older)
    if new and 0 < len(new.fresh) <= LOGGED:
        founded = step.founded[step.founded >= older]
        nearest = state.cover.probe(founded, math.inf, math.inf)[1]
        tracker.events.note_firsts(founded, nearest, tracker.arrivals)
    write_graph(state, change, step, step.added)
    change.deletions = stored.header.edges + stored.header.documents
    change.header = replace(change.header, drift=0)
    _note_fit(state, change)


def write_graph(state: State, change: ChangeSet, step: CoverChange, written: np.ndarray) -> None:
    """Put a step of the cover into ``change``. ``written`` rows get all their marks anew."""
    cover = state.cover
    homes = np.union1d(step.new_home, written)
    marks = cover.marks(homes)
    change.names = state.names
    change.tables = {
        "moves": moves(state, written),
        "homes": Table((homes, marks.home), (marks.degree, marks.similarity)),
        "degrees": Table((step.new_degree,), (cover.marks(step.new_degree).degree,)),
        "copies": Table((step.copies, cover.carrier(step.copies))),
        "edges": Table(step.edges[:2], step.edges[2:]),
    }
    if len(step.edges.a) > BATCH:
        _order_writes(state, change.tables)
    change.weights = Table(step.weights[:2], step.weights[2:]) if len(step.weights.a) else None
    change.bereft = state.names(step.bereft)
    change.header = replace(change.header, edges=cover.edge_count)


def moves(state: State, rows: np.ndarray) -> Table:
    """The table that writes some rows' paths."""
    return Table((rows,), tuple(state.paths(rows).T))


def _order_writes(state: State, tables: dict[str, Table]) -> None:
    rank = state.writing_order()
    for name, table in tables.items():
        first = np.minimum(rank[table.rows[0]], rank[table.rows[-1]])
        tables[name] = table.part(np.argsort(first))


def _is_due(header: Header) -> bool:
    small, doubled = header.documents <= ALWAYS_REFIT, header.documents >= 2 * header.fitted
    return small or doubled or 2 * header.gone >= header.fitted


def repair(
    state: State,
    change: ChangeSet,
    new: Arrivals,
    gone: np.ndarray,
    stored: Reader,
    max_edges: float = math.inf,
    foreseen: Records | None = None,
) -> None:
    """Take out the rows ``gone`` and put in the ``new``, which are placed by their neighbours.

    With ``foreseen`` records of groups, they bring their places, and nothing is announced.
    """
    _edit(state, new)
    tracker = TopicTracker(state, stored, change, _by_id(new))
    step = exchange(tracker, gone, new.arrays, new.edited_rows, max_edges, foreseen)
    _write_documents(state, change, new)
    if foreseen is None and step.nearest and len(new.fresh) <= LOGGED:
        tracker.events.note_firsts(step.founded, step.nearest, tracker.arrivals)


def exchange(
    tracker: TopicTracker,
    gone: np.ndarray,
    arrays: DocumentArrays,
    edited: np.ndarray = NO_ROWS,
    max_edges: float = math.inf,
    foreseen: Records | None = None,
) -> CoverChange:
    """As ``repair``, for the graph and the tree. The documents' nodes are left to the caller."""
    state, change = tracker.state, tracker.change
    left, deletions = state.paths(gone), int(state.cover.links(gone).sum())
    replaced = set(state.names(gone)).difference(change.removed)
    step = state.update(gone, arrays, max_edges)
    if change.header.relinking:
        step = made_exact(state.cover, step)
    if foreseen is None:
        tracker.follow(step, left)
    else:
        tracker.keep(step.added, left, foreseen)
    write_graph(state, change, step, np.append(step.added, edited))
    change.unlinked = [*sorted(replaced), *state.names(step.unlinked)]
    change.deletions = deletions + len(step.edges.a) * bool(len(step.unlinked)) + len(step.copies)
    changed = change.removed + arrays.corpus.ids + state.names(edited)
    change.logged = changed if len(changed) <= LOGGED else None
    change.prints = np.unique(step.prints).astype("<i8").tobytes() or None
    return step


def _edit(state: State, new: Arrivals) -> None:
    state.stamp = None
    state.digests.buffer[new.edited_rows] = new.edited_digests
    state.days.buffer[new.edited_rows] = days_of(new.edited)


def _by_id(new: Arrivals) -> dict[str, Document]:
    return {document.id: document for document in new.fresh + new.edited}


def _write_documents(state: State, change: ChangeSet, new: Arrivals) -> None:
    documents = new.fresh + new.edited
    nodes = state.nodes(documents, state.rows([document.id for document in documents]))
    for node, known in zip(nodes, new.known + [True] * len(new.edited), strict=True):
        (change.replaced if known else change.created).append(node)


def _note_fit(state: State, change: ChangeSet) -> None:
    count, vectors = len(state.cover.living()), state.cover.index.raw()
    change.vocabulary, change.logged = state.vocabulary.to_bytes(), None
    change.header = replace(
        change.header,
        threshold=state.cover.threshold,
        dimensions=vectors.shape[1] if count and isinstance(vectors, np.ndarray) else 0,
        documents=count,
        fitted=count,
        gone=0,
    )
