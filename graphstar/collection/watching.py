"""Following a stream of documents."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, Unpack

import orjson

from graphstar.collection.base import Confirm
from graphstar.collection.ledger import Turn
from graphstar.collection.results import Event
from graphstar.collection.updating import Request, Updating
from graphstar.errors import DocumentError, NotFoundError, UnreachableError
from graphstar.pipeline.rows import Row, headline
from graphstar.pipeline.settings import Choices, Options
from graphstar.progress import counted, log
from graphstar.text.batching import Batcher, Pending
from graphstar.text.dates import parse_duration
from graphstar.text.following import Follower

Result = TypeVar("Result")

WINDOW = "window"  # its key among the cursors, whose other keys are absolute paths
KEPT_CURSORS = 50


@dataclass(frozen=True)
class Batch:
    """One commit of ``watch``: a row for each document, the events, and the ids that expired."""

    rows: list[Row]
    events: list[Event]
    expired: list[str]


class Watching(Updating):
    """``watch``."""

    def watch(
        self,
        source: str | PathLike[str] = "-",
        *,
        batch_size: int = 100,
        batch_seconds: float = 0.5,
        window: str | timedelta | None = None,
        confirm: Confirm = False,
        follow: bool = True,
        refit: bool = True,
        stop: threading.Event | None = None,
        **options: Unpack[Options],
    ) -> Iterator[Batch]:
        """Add the lines of stdin or of a growing file, yielding each batch once it has committed.

        A file is resumed where the last watch of it stopped. A bad line is reported and skipped,
        and a lost server is waited for. ``window`` expires documents that much older than the
        newest, and needs ``confirm`` the first time. It ends with stdin, with the file unless
        ``follow``, or when ``stop`` is set.
        """
        choices, follower = Choices.check(options), Follower(Path(source), follow=follow)
        span, stop = window and parse_duration(window), stop or threading.Event()
        key = str(follower.path.resolve()) if follower.is_file else None
        batcher = Batcher(follower, choices.layout, batch_size, batch_seconds)
        if span:
            self._approve_window(span, choices, confirm)
        self._update(Request(choices=choices), create=True)
        cursors = orjson.loads(self._ledger.read(lambda turn: turn.header.cursors))
        log.info(f"Watching {follower.name} for collection {self.name!r} on {self.server}.")
        for pending in batcher.batches(cursors.get(key), stop):
            request = Request(choices=choices, refit=refit)
            if key:
                request.cursors = _setting(key, pending.cursor)
            yield self._commit(request, pending, follower.name, span or None, stop)

    def _commit(
        self,
        request: Request,
        pending: Pending,
        name: str,
        span: timedelta | None,
        stop: threading.Event,
    ) -> Batch:
        while True:
            request.documents = list(pending.documents.values())
            try:
                change = _patiently(lambda: self._update(request), stop)
                break
            except DocumentError as error:
                log.warning(f"{name}, line {pending.numbers[error.id]}: {error} Skipped.")
                del pending.documents[error.id]
        topics = {place.topic for place in change.placements} | {e.topic for e in change.events}
        labels = _patiently(lambda: self._ledger.read(lambda turn: turn.labels(list(topics))), stop)
        novelty = {event.document: event.novelty for event in change.events}
        rows = [
            place._asdict()
            | {
                "label": labels.get(place.topic, ""),
                "title": headline(document.title, document.text),
                "novelty": novelty.get(place.id),
            }
            for place, document in zip(change.placements, request.documents, strict=True)
        ]
        events = [replace(e, label=labels.get(e.topic, e.label)) for e in change.events]
        if span is None:
            return Batch(rows, events, [])
        expiry = Request(doomed=lambda turn: _expired(turn, span), refit=request.refit)
        later = _patiently(lambda: self._update(expiry), stop)
        return Batch(rows, events + later.events, later.removed)

    def _approve_window(self, span: timedelta, choices: Choices, confirm: Confirm) -> None:
        """Ask once. The answer is stored, and holds for this window and for longer ones."""

        def look(turn: Turn) -> tuple[float | None, int]:
            return orjson.loads(turn.header.cursors).get(WINDOW), len(_expired(turn, span))

        try:
            approved, count = self._ledger.read(look)
        except NotFoundError:
            approved, count = None, 0
        if approved is None or span.total_seconds() < approved:
            doomed = counted(count, "document")
            self._ask(confirm, f"Remove {doomed} now, and more as they leave the window, from")
            request = Request(choices=choices, cursors=_setting(WINDOW, span.total_seconds()))
            self._update(request, create=True)


def _expired(turn: Turn, span: timedelta) -> list[str]:
    """The window ends at the newest date that is not in the future."""
    for newest in turn.transaction.column("read/newest", now=datetime.now(UTC)):
        with suppress(OverflowError):
            return turn.one("read/before", moment=newest.to_native() - span)
    return []


def _setting(key: str, value: Any) -> Callable[[str], str]:
    def edit(stored: str) -> str:
        cursors = orjson.loads(stored)
        cursors.pop(key, None)
        paths = [path for path in cursors if path != WINDOW]
        for forgotten in paths[:-KEPT_CURSORS]:
            del cursors[forgotten]
        return orjson.dumps(cursors | {key: value}).decode()

    return edit


def _patiently(work: Callable[[], Result], stop: threading.Event) -> Result:
    """Repeat work for as long as the server is away. Adding a document again does no harm."""
    while True:
        try:
            return work()
        except UnreachableError as error:
            if stop.is_set():
                raise
            log.warning(f"{error} Still trying.")
