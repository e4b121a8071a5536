"""Tells what has happened to topics, and which documents open a story."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import numpy as np

from graphstar.core.probe import Nearest
from graphstar.document import Document
from graphstar.engine.state import State
from graphstar.store.changeset import ChangeSet
from graphstar.topics.lineage import NO_TERMS, overlaps
from graphstar.topics.voting import opens_story

BIRTH_SIZE = 3  # different documents


class EventLog:
    """Adds events to a ``change``. They hold ids and no text, so no removed document's words."""

    def __init__(self, state: State, change: ChangeSet, date: datetime | None) -> None:
        self.state, self.change, self.date = state, change, date

    def note_firsts(
        self, founded: np.ndarray, nearest: Nearest, arrivals: Mapping[str, Document]
    ) -> None:
        """Record which of the documents that the change creates are the first of their story."""
        state, firsts = self.state, len(self.change.events)
        new_ids = {node.document.id for node in self.change.created}
        columns = state.topics(founded).tolist(), nearest.cosines[:, 0].tolist()
        for key, topic, cosine in zip(state.names(founded), *columns, strict=True):
            if key in new_ids and opens_story(cosine, state.cover.threshold, state.cover.measure):
                date, novelty = arrivals[key].date, round(1 - cosine, 4)
                self.note("first", topic, document=key, novelty=novelty, date=date)
        events = self.change.events
        events[:] = events[firsts:] + events[:firsts]
        for order, event in enumerate(events):
            event["_order"] = order

    def compare(
        self, old: np.ndarray, new: np.ndarray, known: dict[int, Any], refit: bool, kept: np.ndarray
    ) -> None:
        """Tell births, splits, merges and ends from the distinct documents' two topics."""
        born = self.state.born.values
        was_born = born.copy()
        heir: dict[int, int] = {}
        source: dict[int, tuple[int, int]] = {}
        for former, topic, count in overlaps(old, new):
            heir.setdefault(former, topic)
            source.setdefault(topic, (former, count))
        distinct = np.bincount(new, minlength=len(born))
        older = np.bincount(new[kept], minlength=len(born))
        for topic in np.flatnonzero((distinct >= BIRTH_SIZE) & ~born).tolist():
            parent, count = source.get(topic, (NO_TERMS, 0))
            if was_born[parent] and distinct[parent] and 2 * count > distinct[topic]:
                self.announce("split", topic, other=parent, refit=refit)
            else:
                self.announce("born", topic, refit=refit and bool(older[topic] >= BIRTH_SIZE))
        for topic in self.change.ended:
            if was_born[topic] and topic in heir:
                self.note("merged", topic, other=heir[topic], refit=refit)
            elif was_born[topic]:
                self.note("ended", topic, name=known[topic]["name"])

    def announce(self, kind: str, topic: int, **details: Any) -> None:
        """Record that a topic has been born or has split off."""
        self.state.born.buffer[topic] = True
        self.change.born.append(topic)
        self.note(kind, topic, size=int(self.state.sizes.buffer[topic]), **details)

    def note(self, kind: str, topic: int, **details: Any) -> None:
        """Record one event."""
        header = self.change.header
        event = {
            "collection": header.name,
            "version": header.version,
            "kind": kind,
            "topic": topic,
            "at": datetime.fromtimestamp(header.updated, UTC),
            "date": self.date,
            "refit": False,
            "_order": len(self.change.events),
        }
        self.change.events.append(event | details)
