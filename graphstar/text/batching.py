"""Gathers the documents of a followed input into batches, by size or by time."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from graphstar.errors import InputError
from graphstar.progress import log
from graphstar.text.document import Document
from graphstar.text.following import MAX_LINE, Follower, Line
from graphstar.text.layout import Layout
from graphstar.text.records import LineReader
from graphstar.text.rotation import Position


@dataclass
class Pending:
    """Documents by id, their line numbers, and where to resume once they are committed."""

    documents: dict[str, Document] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)
    position: Position | None = None


class Batcher:
    """A batch is due when it has ``size`` documents, or ``seconds`` after its first line."""

    def __init__(self, follower: Follower, layout: Layout, size: int, seconds: float) -> None:
        if size < 1 or not seconds >= 0:
            raise InputError("The batch size must be at least 1, and its seconds not negative.")
        self.follower, self.layout, self.size, self.seconds = follower, layout, size, seconds
        self._reader = LineReader(follower.name, layout)

    def batches(self, cursor: list[Any] | None) -> Iterator[Pending]:
        """The batches after ``cursor``, for as long as the follower goes on."""
        pending, due = Pending(), 0.0
        for line in self.follower.lines(cursor):
            # Lines seen before are read too, since an id made by hashing counts earlier copies.
            document = self._read(line) if line else None
            if line and not line.seen:
                if document and document.id in pending.documents:
                    # The later version may yet be refused, and then the earlier one must stand.
                    yield pending
                    pending = Pending()
                if pending.position is None:
                    due = time.monotonic() + self.seconds
                pending.position = line.position
                if document:
                    pending.documents[document.id] = document
                    pending.numbers[document.id] = line.number
            full = len(pending.documents) >= self.size
            if pending.position and (full or time.monotonic() >= due):
                yield pending
                pending = Pending()
        if pending.position:
            yield pending

    def _read(self, line: Line) -> Document | None:
        name = self.follower.name
        try:
            if line.content is None:
                raise InputError(f"{name}, line {line.number}: it is over {MAX_LINE:,} bytes long.")
            if line.first:
                self._reader = LineReader(name, self.layout)
            return self._reader.read(line.content, line.number)
        except InputError as error:
            if not line.seen:
                log.warning(f"{error} Skipped.")
            return None
