"""Writes a change set: in one transaction, or in batches where no reader is looking."""

from collections.abc import Iterable
from dataclasses import replace

from graphstar.progress import progress
from graphstar.store.changeset import ChangeSet, apply, batches
from graphstar.store.clearing import portions, unlink, write
from graphstar.store.connection import Transaction
from graphstar.store.header import Header
from graphstar.store.locking import Lock
from graphstar.store.properties import Properties

LOG_LENGTH, TRIM_EVERY = 10_000, 1_000  # commits
RECENT_STEPS = 20  # of big work, that the log still spells out once the work is done


def commit(transaction: Transaction, before: Header, change: ChangeSet) -> None:
    """Write all of a change set in the transaction that has locked the collection."""
    header = change.header
    if header.commits % TRIM_EVERY == 0:
        transaction.run("write/trim-log", before=header.commits - LOG_LENGTH)
    if before.unfinished and not header.unfinished:
        transaction.run("write/thin-log", before=header.commits - RECENT_STEPS)
    if change.vocabulary is not None:
        transaction.run("write/fit", vocabulary=change.vocabulary)
    if change.layouts is not None:
        transaction.run("write/layouts", layouts=change.layouts)
    write_profiles(transaction, change)
    if change.others:
        transaction.run("write/restore", nodes=change.others)
    if change.queue:
        transaction.run("write/queue", accepted=header.commits, **vars(change.queue))
    apply(transaction, change.sections(before))
    transaction.commit()


def write_profiles(transaction: Transaction, change: ChangeSet) -> None:
    """Write what a change set does to profiles."""
    for profile in change.profiles:
        transaction.run("write/profile", **profile.parameters())
    for name in change.dropped_profiles:
        transaction.run("write/drop-profile", profile=name)


def stage(own: Lock, blocks: Iterable[Properties], total: int) -> None:
    """Store blocks of ``total`` documents, for one commit to accept."""
    with progress("Storing the update", total) as advance:
        for position, block in enumerate(blocks):
            _create(own, [("StarStaged", block | {"position": position})])
            advance(len(block["ids"]))


def write_in_bulk(own: Lock, change: ChangeSet) -> ChangeSet:
    """Write the nodes and relationships, and return the rest: the commit that will show them."""
    with progress("Writing documents", len(change.created) + len(change.replaced)) as advance:
        for section, written in (("created", change.created), ("replaced", change.replaced)):
            for span in batches(one.size() for one in written):
                write(own, {section: change.nodes(written[span])})
                advance(span.stop - span.start)
    sizes = (sum(len(v) for v in node.values() if type(v) is bytes) for _, node in change.others)
    for span in batches(sizes):
        _create(own, change.others[span])
    unlink(own, change.unlinked)
    for topics in portions(change.topics):
        write(own, {"topics": topics})
    total = sum(len(table.rows[0]) for table in change.tables.values())
    with progress("Writing the graph", total) as advance:
        for count, sections in change.table_batches():
            write(own, sections)
            advance(count)
    for section, items in (("ended", change.ended), ("events", change.events)):
        for part in portions(items):
            write(own, {section: part})
    rest = ChangeSet(change.header, vocabulary=change.vocabulary, layouts=change.layouts)
    return replace(rest, logged=None)


def _create(own: Lock, nodes: list[tuple[str, Properties]]) -> None:
    own.batch(lambda transaction: transaction.run("write/restore", nodes=nodes))
