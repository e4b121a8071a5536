"""Takes a collection from one valid cover to the next, however large the step.

Big work passes through two states. While ``staging``, only additions are made, which are undone if
the work dies. One commit accepts it. While ``applying``, Neo4j holds everything needed to finish.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import orjson

from graphstar.progress import log, progress
from graphstar.store.address import snapshot_path
from graphstar.store.changeset import ChangeSet, apply
from graphstar.store.connection import Database, Transaction
from graphstar.store.header import APPLYING, DROPPING, READY, STAGING, Header, new_token
from graphstar.store.lease import GROUP_LABELS, OTHER_LABELS, Lease, portions
from graphstar.store.reader import Reader

Recompute = Callable[[Reader, Mapping[str, Any]], ChangeSet]
"""Gives the whole graph of interrupted work, given the paths that documents were to move to."""

REPLACEMENTS_AT_ONCE = 500
LOG_LENGTH, TRIM_EVERY = 10_000, 1_000  # commits


def commit(database: Database, transaction: Transaction, before: Header, change: ChangeSet) -> None:
    """Write a change set, starting in the ``transaction`` that locked the collection."""
    if change.header.commits % TRIM_EVERY == 0:
        transaction.run("write/trim-log", before=change.header.commits - LOG_LENGTH)
    if not change.is_big():
        _write_fit_and_profiles(transaction, change)
        if change.others:
            transaction.run("write/restore", nodes=change.others)
        apply(transaction, change.whole(before))
        transaction.commit()
        return
    lease = Lease(database, before.name, change.header.token)
    lease.take(transaction, STAGING)
    _stage(lease, change)
    if not before.documents:
        # There is nothing to lose, so all of it can come before the commit that accepts it.
        _link(lease, change)
        _accept(lease, before, change, READY)
        return
    _stage_notes(lease, change)
    _accept(lease, before, change, APPLYING)
    _drain(lease, change.removed)
    _finish(lease, change)


def recover(
    database: Database,
    transaction: Transaction,
    header: Header,
    recompute: Recompute,
) -> None:
    """Undo or finish big work whose lease has lapsed. It may itself be killed and run again."""
    verb = "Undoing" if header.state == STAGING else "Finishing"
    log.warning(f"{verb} interrupted work on collection {header.name!r}.")
    if header.state == DROPPING or header.version == 0:
        drop(database, transaction, header)
        return
    lease = Lease(database, header.name, new_token())
    lease.take(transaction, header.state)
    if header.state == STAGING:
        _undo(lease, header)
        return
    notes: dict[str, list[Any]] = defaultdict(list)
    for kind, items in map(orjson.loads, lease.run("read/staged-notes")):
        notes[kind] += items
    _drain(lease, notes["removed"])
    with lease.batch() as reading:
        change = recompute(Reader(reading, header), dict(notes["moves"]))
    change.topics, change.ended = notes["topics"], notes["ended"]
    _finish(lease, change)


def drop(database: Database, transaction: Transaction, header: Header) -> None:
    """Delete a collection and its snapshot. From the first commit on, there is no way back."""
    lease = Lease(database, header.name, new_token())
    lease.take(transaction, DROPPING)
    lease.unlink(lease.run("read/ids-by-topic")[0], remove=True)
    for label in OTHER_LABELS:
        lease.clear(label)
    with suppress(OSError):
        snapshot_path(header.uid).unlink()
    with database.transaction(header.name) as last:
        last.run("write/drop", owner=lease.owner)
        last.commit()


def _write_fit_and_profiles(transaction: Transaction, change: ChangeSet) -> None:
    if change.vocabulary is not None:
        transaction.run("write/fit", vocabulary=change.vocabulary)
    if change.layouts is not None:
        transaction.run("write/layouts", layouts=change.layouts)
    for profile in change.profiles:
        transaction.run("write/profile", **profile.parameters())
    for name in change.dropped_profiles:
        transaction.run("write/drop-profile", profile=name)


def _stage(lease: Lease, change: ChangeSet) -> None:
    with progress("Writing documents", len(change.created) + len(change.replaced)) as advance:
        for nodes in change.node_batches(change.created):
            lease.apply({"created": nodes})
            advance(len(nodes))
        for nodes in change.node_batches(change.replaced):
            lease.run("write/stage", nodes=nodes)
            advance(len(nodes))
    lease.apply_all("events", change.events)
    # Only a restore has these, and undoing one drops the whole collection.
    for others in portions(change.others):
        lease.run("write/restore", nodes=others)


def _stage_notes(lease: Lease, change: ChangeSet) -> None:
    """Store what cannot be computed again, so that recovery ends just where this work would."""
    notes: dict[str, list[Any]] = {
        "removed": change.removed,
        "topics": change.topics,
        "ended": change.ended,
    }
    if (moves := change.tables.get("moves")) and change.names:
        paths = zip(*(layer.tolist() for layer in moves.values), strict=True)
        notes["moves"] = list(zip(change.names(moves.rows[0]), paths, strict=True))
    for kind, items in notes.items():
        for part in portions(items):
            node = {"collection": lease.name, "_note": orjson.dumps((kind, part)).decode()}
            lease.run("write/stage", nodes=[node])


def _accept(lease: Lease, before: Header, change: ChangeSet, state: str) -> None:
    sections = change.acceptance(before)
    with lease.batch() as transaction:
        _write_fit_and_profiles(transaction, change)
        apply(transaction, sections | {"header": sections["header"] | {"state": state}})


def _drain(lease: Lease, removed: list[str]) -> None:
    """Carry out the removals and the staged replacements."""
    lease.unlink(removed, remove=True)
    lease.exhaust("write/unstage", REPLACEMENTS_AT_ONCE)


def _finish(lease: Lease, change: ChangeSet) -> None:
    _link(lease, change)
    lease.clear("StarStaged")
    lease.apply({"header": {"state": READY}})


def _link(lease: Lease, change: ChangeSet) -> None:
    lease.unlink(change.unlinked)
    lease.apply_all("topics", change.topics)
    total = sum(len(table.rows[0]) for table in change.tables.values())
    with progress("Writing the graph", total) as advance:
        for count, sections in change.table_batches():
            lease.apply(sections)
            advance(count)
    lease.apply_all("ended", change.ended)


def _undo(lease: Lease, header: Header) -> None:
    lease.unlink(lease.run("read/unaccepted", version=header.version)[0], remove=True)
    lease.clear("StarEvent", after=header.version)
    lease.clear("StarStaged")
    for label in () if header.documents else GROUP_LABELS:
        lease.clear(label)
    lease.apply({"header": {"state": READY}})
