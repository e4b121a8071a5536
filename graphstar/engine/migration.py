"""Brings a collection that an earlier release stored up to today's format and tokenizer.

It is one change set, so it is accepted whole or not at all, like any other update.
"""

from dataclasses import replace
from operator import is_not

import numpy as np

from graphstar.engine.graph_changes import write_refit, write_tree
from graphstar.engine.plan import Plan
from graphstar.engine.recount import recount, write_recount
from graphstar.engine.regrouping import Regrouping
from graphstar.engine.state import State
from graphstar.engine.topic_changes import TopicTracker
from graphstar.interface import either
from graphstar.layers import TOPIC
from graphstar.progress import counted, log
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import FIRST_WITH_TREE, FORMAT, TOKENIZER
from graphstar.store.migrations import free_path, from_format_1
from graphstar.store.reader import Reader
from graphstar.topics.tree import Start


def plan_migration(stored: Reader) -> Plan:
    """Recount the terms and grow the tree. Ids, vectors, the threshold and the topics stay."""
    old = stored.header
    log.warning(
        f"Upgrading collection {old.name!r}, of {counted(old.documents, 'document')}, to format "
        f"{FORMAT}. This is done once."
    )
    found = recount(stored, old.settings)
    change = ChangeSet(replace(old.successor(), format=FORMAT, tokenizer=TOKENIZER))
    nodes = list(map(free_path, found.nodes)) if old.format < FIRST_WITH_TREE else found.nodes
    renamed = np.array(list(map(is_not, nodes, found.nodes, strict=True)), bool)
    found, written = found._replace(nodes=nodes), found.changed | renamed
    if old.format == 1:
        change.header = from_format_1(change.header, found.nodes)
        written = written | np.array([bool(node["_fields"]) for node in found.nodes], bool)
    write_recount(change, found, np.flatnonzero(written), stored)
    vocabulary = None if found.changed.any() else stored.vocabulary
    state, step = State.under_fit(found.after, change.header, vocabulary, stored.groups([TOPIC]))
    if vocabulary:
        change.names, asked = state.names, Regrouping.of(state, stored, change.header, Start.KEPT)
        write_tree(TopicTracker(state, stored, change, {}), asked, asked.tree())
        change.logged = None
        return Plan(change, state)
    write_refit(state, change, step, found.after, stored, Start.KEPT)
    if old.settings.embeds:
        rebuild = either("rebuild(clean=True)", "graphstar rebuild --clean")
        log.warning(f"Its vectors are kept. `{rebuild}` embeds the texts anew.")
    return Plan(change, state)
