"""Keeps topics, their labels and their events in step with one change."""

from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from graphstar.core.online import CoverChange
from graphstar.core.probe import Nearest
from graphstar.document import Document, latest
from graphstar.engine.state import State
from graphstar.pipeline.naming import label_topics, samples
from graphstar.store.changeset import ChangeSet
from graphstar.store.reader import Reader
from graphstar.topics.lineage import NO_TERMS, inherit, overlaps
from graphstar.topics.partition import Partition
from graphstar.topics.voting import least_cosine, opens_story, vote

BIRTH_SIZE = 3  # different documents
SMALL = 8  # below this, one document's words can make up the label


class TopicTracker:
    """Writes into ``state`` and into ``change``. ``arrivals`` are not in Neo4j yet."""

    def __init__(
        self,
        state: State,
        stored: Reader,
        change: ChangeSet,
        arrivals: Mapping[str, Document],
        date: datetime | None = None,
    ) -> None:
        self.state, self.stored, self.change, self.arrivals = state, stored, change, arrivals
        self.date = date or latest(arrivals.values())

    def follow(self, step: CoverChange, left: np.ndarray) -> None:
        """Place new documents by their neighbours. ``left`` are the removed ones' topics."""
        state, leavers = self.state, Counter(left.tolist())
        if step.nearest:
            self._vote(step.founded, step.nearest, leavers)
        state.make_room(self.change.header.next_topic)
        growth = Counter(state.topics(step.added).tolist())
        growth.subtract(leavers)
        sizes, born = state.topic_sizes.buffer, state.born.buffer
        records, stale, unborn = {}, [], []
        for topic, gain in growth.items():
            former = int(sizes[topic])
            sizes[topic] = size = former + gain
            if not size:
                self.change.ended.append(topic)
                continue
            records[topic] = {"id": topic, "size": size}
            if size.bit_length() != former.bit_length() or (size < SMALL and topic in leavers):
                stale.append(topic)
            if size >= BIRTH_SIZE and not born[topic] and topic != NO_TERMS:
                unborn.append(topic)
        if stale or unborn:
            rows = state.distinct(stale + unborn)
            chosen = samples(rows, state.topics(rows))
            for topic in unborn:
                if len(chosen[topic]) >= BIRTH_SIZE:
                    self._announce("born", topic)
                    records[topic]["_born"] = True
                    stale.append(topic)
            for topic, words in self._label(set(stale), chosen).items():
                records[topic]["_words"] = words
        self.change.topics += records.values()
        if ended := [topic for topic in self.change.ended if born[topic]]:
            for topic, name in self.stored.labels(ended, "name").items():
                self._event("ended", topic, name=name)

    def regroup(
        self, groups: np.ndarray, partition: Partition, *, refit: bool, first_new: int
    ) -> np.ndarray:
        """Adopt a partition of ``groups``; return the rows that change topic.

        Rows from ``first_new`` on came with this change: a topic that needs them to be born is not
        put down to the ``refit``.
        """
        state, header = self.state, self.change.header
        known = {topic["id"]: topic for topic in self.stored.topics()}
        named = {topic for topic, node in known.items() if node["name"]}
        living, distinct = state.cover.living(), state.distinct()
        before, old = state.topics(living), state.topics(distinct)
        alive = state.cover.copies.buffer[groups] > 0
        groups, held = groups[alive], state.group_topics.buffer
        next_topic = max(header.next_topic, int(held.max(initial=0)) + 1, max(known, default=0) + 1)
        held[groups] = inherit(held[groups], partition.labels[alive], named, next_topic)
        state.make_room(next_topic)
        state.count_topics()
        state.born.buffer[[topic for topic, node in known.items() if node["_born"]]] = True
        self.change.header = replace(
            header,
            next_topic=state.topic_sizes.size,
            refreshed=header.version,
            broader=partition.broader,
            finer=partition.finer,
        )
        new, sizes = state.topics(distinct), state.topic_sizes.values
        self.change.ended += [topic for topic in known if not sizes[topic]]
        self._compare(old, new, known, refit, state.cover.group(distinct) < first_new)
        present = set(np.flatnonzero(sizes).tolist())
        for topic, words in sorted(self._label(present, samples(distinct, new)).items()):
            born = bool(state.born.buffer[topic])
            record = {"id": topic, "size": int(sizes[topic]), "_words": words, "_born": born}
            if refit or not record.items() <= known.get(topic, {}).items():
                self.change.topics.append(record)
        return living[state.topics(living) != before]

    def note_firsts(self, founded: np.ndarray, nearest: Nearest) -> None:
        """Record which of the documents that the change creates are the first of their story."""
        state, firsts = self.state, len(self.change.events)
        new_ids = {node.document.id for node in self.change.created}
        columns = state.topics(founded).tolist(), nearest.cosines[:, 0].tolist()
        for key, topic, cosine in zip(state.names(founded), *columns, strict=True):
            if key in new_ids and opens_story(cosine, state.cover.threshold, state.cover.measure):
                date, novelty = self.arrivals[key].date, round(1 - cosine, 4)
                self._event("first", topic, document=key, novelty=novelty, date=date)
        events = self.change.events
        events[:] = events[firsts:] + events[:firsts]
        for order, event in enumerate(events):
            event["_order"] = order

    def _vote(self, founded: np.ndarray, nearest: Nearest, leavers: Mapping[int, int]) -> None:
        state, header = self.state, self.change.header
        held, next_topic = state.group_topics.buffer, header.next_topic
        least = least_cosine(header.threshold, header.settings.dense)
        for row, others, cosines in zip(founded, *nearest, strict=True):
            topic = vote(held[others].tolist(), cosines.tolist(), least)
            if topic is None:
                # A rewritten document that was alone in its topic keeps it, and so its name.
                topic = int(held[row])
                if topic == NO_TERMS or state.topic_sizes.buffer[topic] > leavers[topic]:
                    topic, next_topic = next_topic, next_topic + 1
            held[row] = topic
        if next_topic != header.next_topic:
            self.change.header = replace(header, next_topic=next_topic)

    def _compare(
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
                self._announce("split", topic, other=parent, refit=refit)
            else:
                self._announce("born", topic, refit=refit and bool(older[topic] >= BIRTH_SIZE))
        for topic in self.change.ended:
            if was_born[topic] and topic in heir:
                self._event("merged", topic, other=heir[topic], refit=refit)
            elif was_born[topic]:
                self._event("ended", topic, name=known[topic]["name"])

    def _label(self, topics: Set[int], chosen: Mapping[int, np.ndarray]) -> dict[int, str]:
        ids = {t: self.state.names(chosen[t]) for t in topics if t in chosen}
        older = [key for keys in ids.values() for key in keys if key not in self.arrivals]
        read = {document.id: document for document in self.stored.documents(older)}
        groups = {
            topic: [
                document for key in keys if (document := read.get(key) or self.arrivals.get(key))
            ]
            for topic, keys in ids.items()
        }
        analyzer = self.change.header.settings.analyzer
        labels = label_topics(groups, analyzer, self.state.vocabulary)
        return {topic: labels.get(topic, "") for topic in topics}

    def _announce(self, kind: str, topic: int, **details: Any) -> None:
        self.state.born.buffer[topic] = True
        self.change.born.append(topic)
        self._event(kind, topic, size=int(self.state.topic_sizes.buffer[topic]), **details)

    def _event(self, kind: str, topic: int, **details: Any) -> None:
        """Events hold ids and no text, so they never keep what a removed document said."""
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
