"""Brings a collection that an earlier release stored up to today's format and tokenizer.

The plan follows from the nodes alone, whichever of them an interrupted migration has rewritten.
"""

from dataclasses import replace

import numpy as np

from graphstar.engine.graph_changes import write_refit, write_tree
from graphstar.engine.plan import Plan
from graphstar.engine.recount import recount_profiles, recount_rows, recounted_nodes
from graphstar.engine.regrouping import Regrouping
from graphstar.engine.state import State
from graphstar.engine.topic_changes import TopicTracker
from graphstar.interface import either
from graphstar.layers import TOPIC
from graphstar.progress import counted, log
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import FIRST_WITH_TREE, FORMAT, READY, TOKENIZER
from graphstar.store.migrations import free_path, from_format_1, is_done
from graphstar.store.reader import Reader
from graphstar.topics.tree import Start


def plan_migration(stored: Reader) -> Plan:
    """Recount the terms and grow the tree. Ids, vectors, the threshold and the topics stay."""
    old = stored.header
    log.warning(
        f"Upgrading collection {old.name!r}, of {counted(old.documents, 'document')}, to format "
        f"{FORMAT}. This is done once."
    )
    found = recount_rows(stored.arrays(), stored, old.settings, {})
    if old.stored_format < FIRST_WITH_TREE:
        found.nodes[:] = (node if is_done(node, old) else free_path(node) for node in found.nodes)
    header = (from_format_1(old, found.nodes) if old.stored_format == 1 else old).successor()
    header = replace(header, format=FORMAT, former_format=0, tokenizer=TOKENIZER, state=READY)
    change = ChangeSet(header)
    # A property of the user's that has been renamed may not have come with the record.
    change.replaced = [
        new._replace(kept={k: v for k, v in node.items() if k in ("_at", "user_topic_path")})
        for new, node in zip(
            recounted_nodes(found, np.arange(len(found.nodes))), found.nodes, strict=True
        )
    ]
    recount_profiles(found, change, stored)
    is_whole = old.state == READY and not old.former_format and not found.changed.any()
    vocabulary = stored.vocabulary if is_whole else None
    state, step = State.under_fit(found.after, change.header, vocabulary, stored.groups([TOPIC]))
    if is_whole:
        asked = Regrouping.of(state, stored, change.header, Start.KEPT)
        write_tree(TopicTracker(state, stored, change, {}), asked)
        change.logged = None
        return Plan(change, state)
    write_refit(state, change, step, found.after, stored, Start.KEPT)
    if old.settings.embeds:
        rebuild = either("rebuild(clean=True)", "graphstar rebuild --clean")
        log.warning(f"Its vectors are kept. `{rebuild}` embeds the texts anew.")
    return Plan(change, state)
