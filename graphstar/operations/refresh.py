"""Revising the topic tree."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graphstar.document import Document, latest
from graphstar.engine.refreshing import rehearse_tree
from graphstar.engine.rehearsal import Rehearsal
from graphstar.errors import ServerError
from graphstar.operations.big_work import Job, commit_at_once
from graphstar.operations.client import Client
from graphstar.results import Change
from graphstar.store.header import Header
from graphstar.store.reader import Reader
from graphstar.topics.tree import Start


def refresh_topics(client: Client, scale: dict[str, Any]) -> Change:
    """Revise the tree, perhaps at another ``scale``."""
    if change := Job(lambda worker: _rehearse(worker, scale, [], [])).run(client):
        return change
    raise ServerError("The topics cannot be refreshed until the work that is pending is finished.")


def refresh_if_due(
    client: Client, change: Change, header: Header, documents: list[Document]
) -> Change:
    """Refresh once a twentieth of the documents has changed; a tenth in a large collection.

    That is left to any big work that is under way.
    """
    due = header.drift >= max(1, header.documents // 20, header.documents // 10 - 1000)
    if not due or header.unfinished or client.store.is_busy():
        return change

    def refresh(worker: Client) -> Change | None:
        if (rehearsal := _rehearse(worker, {}, documents, change.added)) is None:
            return None
        if commit_at_once(worker, rehearsal):
            return rehearsal.change.summary()
        if worker.store.is_busy():
            return None
        once = iter([rehearsal])
        return Job(lambda own: next(once, None) if _is_first(own, rehearsal) else None).run(worker)

    later = client.apart(refresh)
    return change if later is None else followed_by(client, change, later)


def followed_by(client: Client, change: Change, later: Change) -> Change:
    """An update together with the upkeep that came after it."""
    return replace(
        placed(client, change),
        version=later.version,
        threshold=later.threshold,
        events=change.events + later.events,
        refitted=change.refitted or later.refitted,
        refreshed=True,
    )


def placed(client: Client, change: Change) -> Change:
    """The change with its documents' present places. Another process may have removed one."""
    if not (ids := [place.id for place in change.placements]):
        return change
    places = client.preview(lambda stored: client.state(stored).placements(ids))
    moved = {place.id: place for place in places}
    return replace(change, placements=[moved.get(place.id, place) for place in change.placements])


def _is_first(worker: Client, rehearsal: Rehearsal) -> bool:
    """Whether no other process has refreshed the topics since a rehearsal."""
    now = worker.store.view().header
    return now.refreshed == rehearsal.seen.refreshed and not now.unfinished


def _rehearse(
    worker: Client, scale: dict[str, Any], documents: list[Document], arrived: Sequence[str]
) -> Rehearsal | None:
    def work(stored: Reader) -> Rehearsal | None:
        if stored.header.unfinished:
            return None
        state, header = worker.state(stored), replace(stored.header, **scale)
        return rehearse_tree(state, stored, header, Start.REVISED, arrived, latest(documents))

    return worker.preview(work)
