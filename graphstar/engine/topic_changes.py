"""Keeps the groups of the tree, with their sizes and labels, in step with one change."""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import replace
from datetime import datetime

import numpy as np

from graphstar.core.online import CoverChange
from graphstar.document import Document, latest
from graphstar.engine.placing import place_empty, place_founded
from graphstar.engine.regrouping import Regrouping
from graphstar.engine.state import State
from graphstar.engine.topic_events import BIRTH_SIZE, EventLog
from graphstar.layers import AREA, LAYERS, SUBTOPIC, TOPIC
from graphstar.pipeline.naming import NO_TERMS_LABEL, Group, Source, describe, rows_by_group
from graphstar.store.changeset import ChangeSet
from graphstar.store.properties import Properties
from graphstar.store.reader import Reader
from graphstar.topics.lineage import NO_GROUP, NO_TERMS
from graphstar.topics.tree import Start, Tree

SMALL = 8  # below this, one document's words can make up the label

type Records = dict[int, Properties]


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
        self.events = EventLog(state, change, date or latest(arrivals.values()))

    def follow(self, step: CoverChange, left: np.ndarray) -> None:
        """Place new documents by their neighbours. ``left`` are the removed ones' paths."""
        state, change, leavers = self.state, self.change, Counter(left.ravel().tolist())
        if step.nearest:
            change.header = place_founded(state, change.header, step.founded, step.nearest, leavers)
        records, formers = self._resize(step.added, left, ())
        born = state.born.buffer
        stale, unborn = set(), []
        for group, record in records.items():
            size, former = record["size"], formers[group]
            if size.bit_length() != former.bit_length() or (size < SMALL and group in leavers):
                stale.add(group)
            is_topic = size >= BIRTH_SIZE and record["layer"] == LAYERS[TOPIC]
            if is_topic and not born[group] and group != NO_TERMS:
                unborn.append(group)
        if stale or unborn:
            rows = state.distinct([*stale, *unborn])
            for topic in unborn:
                if (state.topics(rows) == topic).sum() >= BIRTH_SIZE:
                    self.events.announce("born", topic)
                    records[topic]["_born"] = True
                    stale.add(topic)
            self._describe_among_relatives(stale, rows, records)
        change.topics += records.values()
        if ended := [topic for topic in change.ended if born[topic]]:
            for topic, name in self.stored.labels(ended, "name").items():
                self.events.note("ended", topic, name=name)

    def keep(self, rows: np.ndarray, left: np.ndarray, foreseen: Records) -> None:
        """Count ``rows`` that have their places already. ``left`` are the paths that were left.

        A new group takes its ``foreseen`` record. A named one stays while it is empty.
        """
        records, formers = self._resize(rows, left, self.stored.anchors())
        new = {group for group, record in records.items() if not formers[group]}
        for group in new:
            is_born = bool(self.state.born.buffer[group])
            records[group] = foreseen.get(group, {}) | records[group] | {"_born": is_born}
        if stale := {group for group in new if "_words" not in records[group]}:
            self._describe_among_relatives(stale, self.state.distinct([*stale]), records)
        self.change.topics += records.values()

    def _resize(
        self, rows: np.ndarray, left: np.ndarray, named: Container[int]
    ) -> tuple[Records, dict[int, int]]:
        """The records of the groups that ``rows`` come to or others have left, and former sizes."""
        state, change = self.state, self.change
        change.header = place_empty(state, change.header, rows)
        state.make_room(change.header.next_topic)
        came = state.paths(rows)
        growth = Counter(came.ravel().tolist())
        growth.subtract(left.ravel().tolist())
        sizes, records, formers = state.sizes.buffer, group_records(left, came), {}
        for group, record in list(records.items()):
            formers[group] = int(sizes[group])
            sizes[group] = record["size"] = formers[group] + growth[group]
            if not (record["size"] or group in named):
                change.ended.append(records.pop(group)["id"])
        return records, formers

    def _describe_among_relatives(
        self, stale: set[int], rows: np.ndarray, records: Records
    ) -> None:
        parents = {records[group]["parent"] for group in stale}
        near = self.stored.relatives([*parents - {None}], areas=None in parents)
        self._describe(stale, rows, records, {one["id"]: one for one in near}, anew=False)

    def regroup(self, asked: Regrouping, tree: Tree, *, refit: bool, first_new: int) -> np.ndarray:
        """Adopt the tree that was ``asked`` for; return the rows whose paths change.

        Rows from ``first_new`` on came with this change: a topic that needs them to be born is not
        put down to the ``refit``.
        """
        state, change = self.state, self.change
        known = {group["id"]: group for group in self.stored.groups(range(len(LAYERS)))}
        living, distinct = state.cover.living(), state.distinct()
        before, old = state.paths(living), state.topics(distinct)
        self._adopt(asked, tree)
        state.born.values[:] = False
        state.born.buffer[[group for group, node in known.items() if node["_born"]]] = True
        after, sizes = state.paths(living), state.sizes.values
        change.ended += [group for group in known if not sizes[group]]
        kept = state.cover.group(distinct) < first_new
        self.events.compare(old, state.topics(distinct), known, refit, kept)

        records = group_records(after)
        for group, record in records.items():
            record["size"] = int(sizes[group])
            if record["layer"] == LAYERS[TOPIC]:
                record["_born"] = bool(state.born.buffer[group])
            if group in asked.anchored:
                record["_anchor"] = asked.anchored[group]
        anew = asked.present.start is Start.ANEW or asked.scales is not None
        is_kept = asked.present.start is Start.KEPT  # as in a migration, which links every group
        differs = before != after
        moved = set(np.append(before[differs], after[differs]).tolist())
        stale = {
            group
            for group, record in records.items()
            if anew or refit or group in moved or self._has_aged(record, known.get(group, {}))
        }
        self._describe(stale, distinct, records, known, anew)
        change.topics += [
            record for group, record in records.items()
            if is_kept or not record.items() <= known.get(group, {}).items()
        ]  # fmt: skip
        return living[differs.any(axis=1)]

    def _adopt(self, asked: Regrouping, tree: Tree) -> None:
        state, header, paths = self.state, self.change.header, tree.paths
        state.group_paths.buffer[asked.groups] = paths
        header = replace(
            header,
            next_topic=max(header.next_topic, asked.present.next_id, int(paths.max(initial=0)) + 1),
            refreshed=header.version,
            broader=tree.broader,
            finer=tree.finer,
            event_days=tree.pace.days,
            date_weight=tree.pace.weight,
        )
        self.change.header = place_empty(state, header, state.cover.living())
        self.change.layouts = asked.scales
        state.make_room(self.change.header.next_topic)
        state.count_groups()

    def _has_aged(self, record: Properties, node: Properties) -> bool:
        """Whether a group has changed by a tenth since it was described, or lost a typical one."""
        described = node.get("_described") or 0
        rows = self.state.rows(node.get("_typical") or [])
        return abs(record["size"] - described) > described / 10 or bool((rows < 0).any())

    def _describe(
        self, stale: set[int], rows: np.ndarray, records: Records, known: Records, anew: bool
    ) -> None:
        """Give the ``stale`` records labels, from the distinct ``rows`` that are in them."""
        state, paths = self.state, self.state.paths(rows)
        analyzer = self.change.header.settings.analyzer
        matrices = state.counts.matrix(), state.cover.index.matrix()
        source = Source(*matrices, self._documents, analyzer, state.vocabulary)
        words = {group: node["_words"] or "" for group, node in known.items()}
        for group in stale:
            size = records[group]["size"]
            records[group] |= {"_words": NO_TERMS_LABEL, "_typical": [], "_described": size}

        def above(group: int, topic: int) -> str:
            sizes = state.sizes.buffer
            return words.get(topic, "") if sizes[group] < sizes[topic] else ""

        for layer in (TOPIC, AREA, SUBTOPIC):
            groups = {
                group: Group(
                    members,
                    above(group, records[group]["parent"]) if layer == SUBTOPIC else "",
                    "" if anew else words.get(group, ""),
                )
                for group, members in rows_by_group(rows, paths[:, layer]).items()
                if group in stale
            }
            others = (one for one in known.values() if one["layer"] == LAYERS[layer])
            gone = {*groups, *self.change.ended}
            taken = [words[one["id"]] for one in others if one["id"] not in gone]
            for group, found in describe(groups, source, taken).items():
                words[group] = found.words
                typical = state.names(np.array(found.typical))
                records[group] |= {"_words": found.words, "_typical": typical}

    def _documents(self, rows: np.ndarray) -> list[Document]:
        ids = self.state.names(rows)
        older = [key for key in ids if key not in self.arrivals]
        read = {one.id: one for one in self.stored.documents(older)}
        return [self.arrivals.get(key) or read.get(key) or Document(key) for key in ids]


def group_records(*paths: np.ndarray) -> Records:
    """The id, layer and parent of each group on some paths, with the layers in order.

    Where the paths disagree on a parent, the last one counts.

    >>> group_records(np.array([[3, 1, 5]]))[1]
    {'id': 1, 'layer': 'topic', 'parent': 3}
    """
    distinct = [path for some in paths for path in dict.fromkeys(map(tuple, some.tolist()))]
    return {
        path[layer]: {
            "id": path[layer],
            "layer": name,
            "parent": path[layer - 1] if layer else None,
        }
        for layer, name in enumerate(LAYERS)
        for path in distinct
        if path[layer] != NO_GROUP
    }
