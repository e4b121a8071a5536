"""Plans the one commit by which big work is accepted, and the blocks that are stored before it."""

from collections.abc import Iterator
from dataclasses import fields, replace
from itertools import chain

import numpy as np
import orjson

from graphstar.engine.graph_changes import exchange
from graphstar.engine.plan import Plan
from graphstar.engine.rehearsal import Guide, Rehearsal
from graphstar.engine.state import State
from graphstar.engine.topic_changes import TopicTracker
from graphstar.engine.weighing import Weighing
from graphstar.store import queue
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import Header
from graphstar.store.properties import Properties
from graphstar.store.queue import ADD, RECOUNT, REMOVE, FormerFit, QueueChange
from graphstar.store.reader import Reader
from graphstar.topics.tree import Start

# What the steps, or other writers, keep in the header. The rest is as the rehearsal left it.
_NOT_TAKEN_OVER = frozenset(
    {"version", "token", "updated", "documents", "edges", "dimensions", "threshold", "refreshed"}
    | {"queued", "unfinished", "former_threshold", "blank", "cursors", "profile_changes"}
)
_COUNTERS = ("drift", "gone", "next_topic")


def staged_blocks(rehearsal: Rehearsal) -> tuple[Iterator[Properties], int]:
    """The blocks that hold the work, and the number of documents in them."""
    change, state = rehearsal.change, rehearsal.state
    nodes = change.created + change.replaced
    rank = state.writing_order()[state.rows([node.document.id for node in nodes])] if nodes else []
    ordered = (nodes[place] for place in np.argsort(rank).tolist())
    if rehearsal.kind == ADD:
        entries = (queue.arriving(node.document) for node in ordered)
    else:
        entries = (queue.recounted(node.document.id, node.content, node.vector) for node in ordered)
    removals = queue.blocks(REMOVE, ((key, None) for key in change.removed))
    return chain(removals, queue.blocks(rehearsal.kind, entries)), len(nodes) + len(change.removed)


def weighing_for(rehearsal: Rehearsal) -> Weighing | None:
    """The rehearsal's fit, if it has a new one."""
    header, state = rehearsal.change.header, rehearsal.state
    return (
        Weighing(header.settings, state.vocabulary, header.threshold) if rehearsal.refits else None
    )


def plan_acceptance(
    state: State, stored: Reader, rehearsal: Rehearsal, guide: Guide, weighing: Weighing | None
) -> Plan:
    """Take over what the rehearsal decided. No document comes or goes yet, and no edge changes."""
    now, aim = stored.header, rehearsal.change
    cancelled = stored.queued(aim.queue.cancelled) if aim.queue else []
    late = _unforeseen(state, guide) if rehearsal.recounts else []
    count = len(aim.created) + len(aim.replaced) + len(aim.removed) + len(late) - len(cancelled)
    is_anew = rehearsal.start is Start.ANEW or aim.layouts or now.unfinished == Start.ANEW.name
    header = replace(
        _merged(rehearsal.seen, aim.header, now),
        unfinished=(Start.ANEW if is_anew else Start.REVISED).name,
        queued=now.queued + count,
        blank=now.blank or tuple(map(guide.raised, aim.header.blank)),
        documents=len(state.cover.living()),
        edges=state.cover.edge_count,
    )
    created = list(queue.blocks(RECOUNT, ((key, None) for key in late)))
    change = ChangeSet(header, layouts=aim.layouts, queue=QueueChange(True, created, cancelled))
    if weighing:
        former = FormerFit(state.vocabulary.to_bytes(), now.threshold, now.measure, now.weighting)
        created.append(former.node())
        least = min(now.threshold, now.former_threshold or 1)
        change.header = replace(header, threshold=weighing.threshold, former_threshold=least)
        change.vocabulary = weighing.vocabulary.to_bytes()
        if len(odd := weighing.apply(state)):
            exchange(TopicTracker(state, stored, change, {}), odd, state.arrays(odd), foreseen={})
    if rehearsal.damaged is not None:
        change.logged = None
    state.stamp = None
    state.make_room(change.header.next_topic)
    rehearsal.complete(change, stored)
    return Plan(change, state)


def is_overtaken(rehearsal: Rehearsal, now: Header) -> bool:
    """Whether the collection has since become one that the rehearsal does not fit."""
    seen = rehearsal.seen
    return (now.uid, now.settings) != (seen.uid, seen.settings) or not now.documents


def _merged(seen: Header, aim: Header, now: Header) -> Header:
    """What the rehearsal changed, laid over what others have."""
    names = {field.name for field in fields(Header)} - _NOT_TAKEN_OVER
    changed = {
        name: getattr(aim, name) for name in names if getattr(aim, name) != getattr(seen, name)
    }
    for name in _COUNTERS:
        changed[name] = max(0, getattr(now, name) + getattr(aim, name) - getattr(seen, name))
    before, wanted, cursors = (orjson.loads(header.cursors) for header in (seen, aim, now))
    cursors |= {key: value for key, value in wanted.items() if before.get(key) != value}
    return replace(now.successor(), **changed, cursors=orjson.dumps(cursors).decode())


def _unforeseen(state: State, guide: Guide) -> list[str]:
    """The documents that have come, or been rewritten, since the rehearsal."""
    rows = state.cover.living()
    paths = guide.paths(state.hashes.buffer[rows], state.digests.buffer[rows, 0])
    return state.names(rows[(paths < 0).all(axis=1)])
