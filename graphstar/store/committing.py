"""Takes a collection from one valid cover to the next, however large the step.

Big work passes through two states. While ``staging``, only additions are made, which are undone if
the work dies. One commit accepts it. While ``applying``, Neo4j holds everything needed to finish.
"""

from __future__ import annotations

from collections.abc import Callable

from graphstar.parallel import spans
from graphstar.progress import log, progress
from graphstar.store.changeset import ChangeSet, apply
from graphstar.store.connection import Database, Transaction
from graphstar.store.header import APPLYING, DROPPING, READY, STAGING, Header, new_token
from graphstar.store.lease import DOCUMENTS_AT_ONCE, OTHER_LABELS, Lease

LOG_LENGTH = 10_000


def commit(database: Database, transaction: Transaction, before: Header, change: ChangeSet) -> None:
    """Write a change set, starting in the ``transaction`` that locked the collection."""
    if change.header.version % 1000 == 0:
        transaction.run("write/trim-log", before=change.header.version - LOG_LENGTH)
    if not change.is_big():
        _write_extras(transaction, change)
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
    _accept(lease, before, change, APPLYING)
    _drain(lease)
    _link(lease, change)
    lease.apply({"header": {"state": READY}})


def recover(
    database: Database,
    transaction: Transaction,
    header: Header,
    recompute: Callable[[Transaction], ChangeSet],
) -> None:
    """Undo or finish big work whose lease has lapsed. It may itself be killed and run again."""
    lease = Lease(database, header.name, new_token())
    verb = "Undoing" if header.state == STAGING else "Finishing"
    log.warning(f"{verb} interrupted work on collection {header.name!r}.")
    if header.state == DROPPING or header.version == 0:
        drop(database, transaction, header)
    elif header.state == STAGING:
        lease.take(transaction, STAGING)
        _undo(lease, header)
    else:
        lease.take(transaction, APPLYING)
        _drain(lease)
        with lease.batch() as reading:
            change = recompute(reading)
        _link(lease, change)
        _accept(lease, header, change, READY)


def drop(database: Database, transaction: Transaction, header: Header) -> None:
    """Delete a collection. From the first commit on, there is no way back."""
    lease = Lease(database, header.name, new_token())
    lease.take(transaction, DROPPING)
    lease.unlink(lease.run("read/ids")[0], remove=True)
    for label in OTHER_LABELS:
        lease.exhaust("write/clear", DOCUMENTS_AT_ONCE, label=label, after=-1)
    with database.transaction(header.name) as last:
        last.run("write/drop", owner=lease.owner)
        last.commit()


def _write_extras(transaction: Transaction, change: ChangeSet) -> None:
    if change.rarity is not None:
        transaction.run("write/fit", rarity=change.rarity)
    if change.others:
        transaction.run("write/restore", nodes=[list(node) for node in change.others])


def _stage(lease: Lease, change: ChangeSet) -> None:
    with progress("Writing documents", len(change.created) + len(change.replaced)) as advance:
        for nodes in change.node_batches(change.created):
            lease.apply({"created": nodes})
            advance(len(nodes))
        for nodes in change.node_batches(change.replaced):
            lease.run("write/stage", nodes=nodes)
            advance(len(nodes))
    for span in spans(len(change.removed), DOCUMENTS_AT_ONCE):
        lease.run("write/stage", nodes=[{"collection": lease.name, "_ids": change.removed[span]}])
    lease.apply_all("events", change.events)


def _accept(lease: Lease, before: Header, change: ChangeSet, state: str) -> None:
    sections = change.acceptance(before)
    with lease.batch() as transaction:
        _write_extras(transaction, change)
        apply(transaction, sections | {"header": sections["header"] | {"state": state}})


def _drain(lease: Lease) -> None:
    """Carry out the staged removals and replacements."""
    lease.unlink(lease.run("read/staged-removals")[0], remove=True)
    lease.exhaust("write/unstage", 500)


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
    lease.exhaust("write/clear", DOCUMENTS_AT_ONCE, label="StarEvent", after=header.version)
    for label in ("StarStaged",) if header.documents else ("StarStaged", "StarTopic"):
        lease.exhaust("write/clear", DOCUMENTS_AT_ONCE, label=label, after=-1)
    lease.apply({"header": {"state": READY}})
