"""Brings a collection that an earlier release stored up to today's format and tokenizer.

It is one change set, so it is accepted whole or not at all, like any other update.
"""

from dataclasses import replace

import numpy as np

from graphstar.engine.graph_changes import write_refit
from graphstar.engine.plan import Plan
from graphstar.engine.recount import recount, write_recount
from graphstar.engine.state import State
from graphstar.interface import either
from graphstar.progress import counted, log
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import FORMAT, TOKENIZER, Header
from graphstar.store.migrations import from_format_1
from graphstar.store.reader import Reader
from graphstar.topics.lineage import NO_TERMS
from graphstar.topics.partition import Partition


def plan_migration(stored: Reader) -> Plan:
    """Recount the terms. Ids, vectors, the threshold and each document's topic stay."""
    old = stored.header
    log.warning(
        f"Upgrading collection {old.name!r}, of {counted(old.documents, 'document')}, to format "
        f"{FORMAT}. This is done once."
    )
    found = recount(stored, old.settings)
    change = ChangeSet(replace(old.successor(), format=FORMAT, tokenizer=TOKENIZER))
    written = found.changed
    if old.format == 1:
        change.header = from_format_1(change.header, found.nodes)
        written = written | np.array([bool(node["_fields"]) for node in found.nodes], bool)
    write_recount(change, found, np.flatnonzero(written), stored)
    if not found.changed.any():
        return Plan(change)
    state, step = State.under_fit(found.after, change.header, None, stored.topics())
    topics = _present_topics(state, change.header)
    write_refit(state, change, step, found.after, stored, partition=topics)
    if old.settings.embeds:
        rebuild = either("rebuild(clean=True)", "graphstar rebuild --clean")
        log.warning(f"Its vectors are kept. `{rebuild}` embeds the texts anew.")
    return Plan(change, state)


def _present_topics(state: State, header: Header) -> Partition:
    """The topics as they are. A document that only now has terms goes with its star."""
    rows = state.distinct()
    homes = state.cover.marks(rows).home
    topics = np.where(state.topics(rows) == NO_TERMS, state.topics(homes), state.topics(rows))
    labels = np.unique(np.where(topics == NO_TERMS, -1 - homes, topics), return_inverse=True)[1]
    return Partition(labels, header.broader, header.finer)
