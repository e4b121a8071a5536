"""Revising the topic tree."""

from dataclasses import replace
from typing import Any

from graphstar.document import Document, latest
from graphstar.engine.graph_changes import plan_refresh
from graphstar.engine.plan import Plan
from graphstar.engine.regrouping import Regrouping
from graphstar.engine.state import State
from graphstar.operations.client import Client
from graphstar.results import Change
from graphstar.store.header import Header
from graphstar.store.reader import Reader
from graphstar.topics.tree import Start


def refresh_topics(client: Client, scale: dict[str, Any]) -> Change:
    """Revise the tree, perhaps at another ``scale``."""
    while (change := _refresh(client, scale, [], [])) is None:
        pass
    return change


def refresh_if_due(
    client: Client, change: Change, header: Header, documents: list[Document]
) -> Change:
    """Refresh once a twentieth of the documents has changed; a tenth in a large collection."""
    if header.drift < max(1, header.documents // 20, header.documents // 10 - 1000):
        return change
    later = _refresh(client, {}, documents, change.added)
    return change if later is None else followed_by(change, later)


def followed_by(change: Change, later: Change) -> Change:
    """An update together with the upkeep that came after it.

    >>> followed_by(Change(1, 9, 0.2, added=["a"]), Change(2, 9, 0.3)).version
    2
    """
    # Another process may have removed one of the documents in between.
    moved = {place.id: place for place in later.placements}
    return replace(
        change,
        version=later.version,
        threshold=later.threshold,
        placements=[moved.get(place.id, place) for place in change.placements],
        events=change.events + later.events,
        refitted=change.refitted or later.refitted,
        refreshed=True,
    )


def _refresh(
    client: Client, scale: dict[str, Any], documents: list[Document], arrived: list[str]
) -> Change | None:
    """The tree is found outside the lock, and dropped if another one or a new name came first."""

    def look(stored: Reader) -> tuple[State, Regrouping, dict[int, str | None]]:
        state, header = client.state(stored), replace(stored.header, **scale)
        asked = Regrouping.of(state, stored, header, Start.REVISED, arrived)
        return state, asked, stored.anchors()

    state, asked, anchors = client.read(look)
    tree = asked.tree()

    def adopt(stored: Reader) -> tuple[Plan | None, Change | None]:
        overtaken = stored.header.refreshed != asked.header.refreshed
        if overtaken or client.state(stored) is not state or stored.anchors() != anchors:
            return None, None
        plan = plan_refresh(state, asked, tree, latest(documents), stored)
        places = state.placements([document.id for document in documents])
        return plan, replace(plan.change.summary(), placements=places)

    return client.write(adopt)
