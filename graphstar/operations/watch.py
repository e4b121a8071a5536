"""Following a stream of documents."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import cast

import orjson

from graphstar.engine.planning import Updated
from graphstar.engine.request import WINDOW, Request
from graphstar.engine.window import expiry
from graphstar.errors import DocumentsError, NotFoundError
from graphstar.files.dates import parse_duration
from graphstar.files.following import Follower
from graphstar.files.values import brief
from graphstar.operations.client import Client, Confirm
from graphstar.operations.update import update
from graphstar.pipeline.rows import headline
from graphstar.pipeline.settings import Choices
from graphstar.progress import counted, log
from graphstar.results import Batch, WatchRow
from graphstar.store.failures import patient_until
from graphstar.store.reader import Reader
from graphstar.text.batching import Batcher, PendingBatch


def watch(
    client: Client,
    follower: Follower,
    choices: Choices,
    *,
    batch_size: int,
    batch_seconds: float,
    window: str | timedelta | None,
    confirm: Confirm,
    refit: bool,
) -> Iterator[Batch]:
    """Make the collection at once, and return the batches that following will give."""
    batcher = Batcher(follower, choices.layout, batch_size, batch_seconds)
    blank, span = (
        Request(choices=choices, refit=refit),
        None if window is None else parse_duration(window),
    )
    if span:
        _approve_window(client, blank, span, confirm)
    update(client, blank, True, create=True)
    return _follow(client, batcher, blank, span, confirm)


def _follow(
    client: Client, batcher: Batcher, blank: Request, window: timedelta | None, confirm: Confirm
) -> Iterator[Batch]:
    follower = batcher.follower
    key = _cursor_key(follower.path) if follower.is_file else None
    cursors = orjson.loads(client.read(lambda stored: stored.header.cursors))
    log.info(f"Watching {follower.name} for collection {client.name!r} on {client.store.server}.")
    if window and (opening := _expire(client, blank, window)).expired:
        yield opening
    for pending in batcher.batches(cursors.get(key), client.columns()):
        with patient_until(follower.stop):
            batch = _describe(client, _commit(client, blank, pending, key, confirm))
            if window:
                later = _expire(client, blank, window)
                batch = Batch(batch.rows, batch.events + later.events, later.expired)
        yield batch


def _commit(
    client: Client, blank: Request, pending: PendingBatch, key: str | None, confirm: Confirm
) -> Updated:
    """Add the pending documents, less those that the collection refuses."""
    while True:
        cursor = (key, pending.cursor()) if key else None
        try:
            request = replace(blank, reading=pending.reading(), cursor=cursor)
            return update(client, request, confirm, watching=True)
        except DocumentsError as error:
            pending.skip(error.ids, str(error))


def _describe(client: Client, done: Updated) -> Batch:
    change, matches = done.change, defaultdict(list)
    stored = client.store.unlocked(done.header)
    labels = stored.labels(list({place.topic for place in change.placements}))
    events = stored.labelled(change.events)
    for match in done.matches:
        matches[match.id].append({k: v for k, v in match.row().items() if k not in ("id", "star")})
    novelty = {event.document: event.novelty for event in change.events}
    rows = [
        place._asdict()
        | {
            "label": labels.get(place.topic, ""),
            "title": headline(document.title, document.text),
            "novelty": novelty.get(place.id),
            "profiles": matches[place.id],
        }
        for place, document in zip(change.placements, done.documents, strict=True)
    ]
    return Batch(cast(list[WatchRow], rows), events, [])


def _expire(client: Client, blank: Request, window: timedelta) -> Batch:
    done = update(client, replace(blank, window=window), True, watching=True)
    change, distrusted = done.change, done.distrusted
    if distrusted is not None and distrusted not in client.warned:
        client.warned.add(distrusted)
        log.warning(
            f"Document {brief(distrusted)} is dated far after the others, so the window "
            "does not end there until more documents bear that out."
        )
    return Batch([], client.store.unlocked(done.header).labelled(change.events), change.removed)


def _approve_window(client: Client, blank: Request, window: timedelta, confirm: Confirm) -> None:
    """Ask once. The answer is stored, and holds for this window and for longer ones."""

    def look(stored: Reader) -> tuple[float | None, int]:
        return orjson.loads(stored.header.cursors).get(WINDOW), len(expiry(stored, window).ids)

    try:
        approved, count = client.read(look)
    except NotFoundError:
        approved, count = None, 0
    if approved is None or window.total_seconds() < approved:
        expired = counted(count, "document")
        client.ask(confirm, f"Remove {expired} now, and more as they leave the window, from")
        update(client, replace(blank, cursor=(WINDOW, window.total_seconds())), True, create=True)


def _cursor_key(path: Path) -> str:
    """The path's last part is not resolved, since rotation may point a link elsewhere."""
    return os.fsencode(path.parent.resolve() / path.name).decode(errors="replace")
