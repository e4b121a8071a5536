"""Rehearses a refresh of the topic tree."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from graphstar.engine.graph_changes import write_tree
from graphstar.engine.regrouping import Regrouping
from graphstar.engine.rehearsal import Rehearsal
from graphstar.engine.state import State
from graphstar.engine.topic_changes import TopicTracker
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import Header
from graphstar.store.reader import Reader
from graphstar.topics.tree import Start


def rehearse_tree(
    state: State,
    stored: Reader,
    header: Header,
    start: Start,
    arrived: Sequence[str] = (),
    date: datetime | None = None,
) -> Rehearsal:
    """Find the tree at the scale of ``header``, with labels and events, on a fork of the state."""
    fork, named = state.fork(), frozenset(stored.anchors())
    fork.stamp, change = None, ChangeSet(replace(header.successor(), drift=0))
    asked = Regrouping.of(fork, stored, header, start, arrived)
    write_tree(TopicTracker(fork, stored, change, {}, date), asked)
    return Rehearsal(stored.header, change, fork, named, start)
