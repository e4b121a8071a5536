"""Plans the steps by which accepted work is taken in. Each leaves a valid cover and a nested tree.

A planner takes about ``count`` things. It returns the plan and how many it took, or ``None`` once
nothing of its kind is left.
"""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from graphstar.core.online import NO_ROWS
from graphstar.core.relinking import distinct_pairs, groups_of, relink, rewritten
from graphstar.engine.comparison import Arrivals, Comparison
from graphstar.engine.graph_changes import LOGGED, exchange, moves, repair, write_graph
from graphstar.engine.plan import Plan
from graphstar.engine.recount import recount_rows, recounted_nodes
from graphstar.engine.rehearsal import Guide
from graphstar.engine.state import State
from graphstar.engine.topic_changes import TopicTracker, group_records
from graphstar.layers import LAYERS, SUBTOPIC, TOPIC
from graphstar.pipeline.encoding import Embedder
from graphstar.pipeline.linking import fit_vocabulary
from graphstar.store import changeset
from graphstar.store.changeset import ChangeSet, batches
from graphstar.store.properties import Properties
from graphstar.store.queue import ADD, RECOUNT, Block, QueueChange
from graphstar.store.reader import Reader
from graphstar.topics.lineage import under_parents

type Step = tuple[Plan, int] | None


def mending(state: State, stored: Reader, count: int, ids: list[str]) -> Step:
    """Write anew all that the first of some damaged documents should have."""
    if not ids:
        return None
    rows, change = state.rows(ids[:count]), _next(state, stored)
    step = rewritten(state.cover, np.unique(state.cover.group(rows[rows >= 0])))
    write_graph(state, change, step, step.unlinked)
    change.unlinked, change.deletions = state.names(step.unlinked), len(step.edges.a)
    return Plan(change, state), len(rows)


def queued(state: State, stored: Reader, count: int, kind: str, guide: Guide | None) -> Step:
    """Add, remove or count again the first documents of the queue."""
    if not (stored.header.queued and (block := stored.next_block([kind]))):
        return None
    ids = _deletable(state, stored, block.ids[:count])
    change, rows = _next(state, stored), state.rows(ids)
    change.queue = QueueChange(taken=(block.key, len(ids)))
    guide = guide if guide and guide.holds(stored) else None
    if kind == RECOUNT:
        _recount(state, stored, change, block, rows[rows >= 0])
    else:
        settings, embedder = stored.header.settings, Embedder(None)
        documents = embedder.remember(block.documents(ids), settings) if kind == ADD else []
        new = Arrivals.of(state, stored.header, Comparison.of(state, documents), embedder)
        removed = NO_ROWS if kind == ADD else rows[rows >= 0]
        change.removed = state.names(removed)
        if guide:
            new = new._replace(arrays=new.arrays._replace(paths=guide.paths_of(new.arrays)))
        gone = np.append(removed, new.outdated)
        repair(state, change, new, gone, stored, foreseen=guide.records if guide else None)
    documents_after = int(state.cover.copies.values.sum())
    left = stored.header.queued - len(ids)
    change.header = replace(change.header, documents=documents_after, queued=left)
    return Plan(change, state), len(ids)


def relinking(state: State, stored: Reader, count: int, prints: np.ndarray) -> Step:
    """Link the first of some pairs as the present fit says. The last step ends the former fits."""
    if not stored.header.relinking:
        return None
    change, taken = _next(state, stored), prints[:count]
    step = relink(state.cover, distinct_pairs(groups_of(state.cover, taken)))
    write_graph(state, change, step, NO_ROWS)
    change.pairs = taken.astype("<i8").tobytes() or None
    if len(taken) == len(prints):
        change.header = replace(change.header, former_threshold=0.0)
        change.queue = QueueChange(relinked=True)
    return Plan(change, state), len(taken)


def moving(state: State, stored: Reader, count: int, guide: Guide) -> Step:
    """Move documents to the guide's places.

    A group has one parent at every commit, so groups that change theirs go first, each as a whole.
    """
    if not (guide.regroups and guide.holds(stored)):
        return None
    rows = state.cover.living()
    present, wanted = state.paths(rows), guide.targets(state, rows, stored.header)
    units, differs = state.cover.group(rows), (present != wanted).any(axis=1)
    if not differs.any():
        return None
    tree = np.vstack([wanted, guide.tree])
    for layer in (TOPIC, SUBTOPIC) if differs.sum() > count else ():
        lifted = under_parents(present, tree, layer)
        if (is_lifted := (present != lifted).any(axis=1)).any():
            wanted, units, differs = lifted, present[:, layer], is_lifted
            break
    taken = differs & (units <= np.sort(units[differs])[:count][-1])
    change, rows = _next(state, stored), rows[taken]
    state.group_paths.buffer[state.cover.group(rows)] = wanted[taken]
    TopicTracker(state, stored, change, {}).keep(rows, present[taken], guide.records)
    change.tables["moves"] = moves(state, rows)
    change.logged = state.names(rows) if len(rows) <= 4 * LOGGED else None
    return Plan(change, state), len(rows)


def describing(state: State, stored: Reader, count: int, guide: Guide, groups: list[int]) -> Step:
    """Give the first of some groups the guide's labels. The last step ends the work."""
    if not (stored.header.unfinished and guide.holds(stored)):
        return None
    change, sizes, born = _next(state, stored), state.sizes.buffer, state.born.buffer
    present = group_records(state.paths(state.cover.living()))
    for group in groups[:count]:
        if group in present:
            known = {"size": int(sizes[group]), "_born": bool(born[group]) or group in guide.born}
            change.topics.append(guide.records[group] | present[group] | known)
    if len(groups) <= count:
        _end(state, stored, change, guide)
    return Plan(change, state), len(groups[:count])


def _end(state: State, stored: Reader, change: ChangeSet, guide: Guide) -> None:
    header, born, sizes = change.header, state.born.buffer, state.sizes.values
    groups = (group["id"] for group in stored.groups(range(len(LAYERS))))
    change.ended = [group for group in groups if group >= len(sizes) or not sizes[group]]
    when = {"version": header.version, "at": datetime.fromtimestamp(header.updated, UTC)}

    def is_news(event: Properties) -> bool:
        return event["kind"] not in ("born", "split") or not born[event["topic"]]

    change.events = [event | when for event in guide.events if is_news(event)]
    change.born, born[guide.born] = guide.born, True
    refreshed = header.version if guide.regroups else header.refreshed
    change.header = replace(header, unfinished="", refreshed=refreshed)
    if not header.documents:
        state.vocabulary = fit_vocabulary(state.arrays(NO_ROWS).corpus)
        change.vocabulary, change.logged = state.vocabulary.to_bytes(), None
        change.header = replace(change.header, dimensions=0)


def _next(state: State, stored: Reader) -> ChangeSet:
    state.stamp = None
    return ChangeSet(stored.header.successor(), state.names)


def _deletable(state: State, stored: Reader, ids: list[str]) -> list[str]:
    """As many of the first ids as one transaction can take the old edges and properties of."""
    rows = state.rows(ids)
    if not (rows >= 0).any():
        return ids
    links = np.cumsum(np.where(rows >= 0, state.cover.links(rows), 0))
    ids = ids[: max(1, int(links.searchsorted(changeset.BATCH)))]
    return ids[next(batches(stored.sizes(ids)))]


def _recount(
    state: State, stored: Reader, change: ChangeSet, block: Block, rows: np.ndarray
) -> None:
    counted = recount_rows(state.arrays(rows), stored, stored.header.settings, block.vectors())
    changed = np.flatnonzero(counted.changed)
    change.replaced = recounted_nodes(counted, changed)
    tracker = TopicTracker(state, stored, change, {})
    exchange(tracker, rows[changed], counted.after.take(changed), foreseen={})
