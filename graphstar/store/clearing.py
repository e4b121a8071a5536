"""Deletes in batches: a collection that is dropped, and what unaccepted work has left."""

from contextlib import suppress
from typing import Any

from graphstar.parallel import spans
from graphstar.progress import log, progress
from graphstar.store import changeset
from graphstar.store.address import snapshot_path
from graphstar.store.changeset import NODE_COST, Sections, apply, batches
from graphstar.store.header import DROPPING, LOADING, READY
from graphstar.store.locking import Held, Lock

# Besides its documents and its claim, a collection's nodes have these labels and a `collection`.
# write/clear spells them all out.
BACKED_UP = ("StarEvent", "StarProfile", "StarJudgement", "StarDelivery", "StarStaged")
GROUP_LABELS = ("StarSubtopic", "StarTopic", "StarArea")
OTHER_LABELS = (*BACKED_UP, *GROUP_LABELS, "StarChange", "StarFit")
# The most that a node of these may hold is about this many times what others do.
_HEAVY = {"StarStaged": 1000, "StarChange": 50, "StarJudgement": 4, "StarDelivery": 4}


def clear_up(own: Lock, held: Held, *, announce: bool) -> bool:
    """Undo what the last claimant left unaccepted, or finish a drop. Is the collection left?"""
    header = held.header
    if header.state in (LOADING, DROPPING) and announce:
        doing = "Finishing an interrupted drop" if header.state == DROPPING else "Undoing a load"
        log.warning(f"{doing} of collection {header.name!r}.")
    if header.state == DROPPING or (header.state == LOADING and not header.version):
        _drop(own, header.uid)
        return False
    if header.state == LOADING:
        remove(own, own.unlocked.value("read/ids-by-topic"))
        clear(own, "StarEvent", after=header.version)
        for label in GROUP_LABELS:
            clear(own, label)
        write(own, {"header": {"state": READY}})
    if held.claimant and not header.outdated:
        unstage(own)
    return True


def unstage(own: Lock) -> None:
    """Delete the blocks that no commit has accepted."""
    exhaust(own, "write/clear-unaccepted", 2)


def write(own: Lock, sections: Sections) -> None:
    """Commit some sections of a change set."""
    own.batch(lambda transaction: apply(transaction, sections))


def portions(items: list[Any]) -> list[list[Any]]:
    """Small nodes, cut into what one transaction can take."""
    return [items[span] for span in spans(len(items), _nodes_at_once())]


def clear(own: Lock, label: str, after: int | None = None) -> None:
    """Delete the collection's nodes with a label, or only those of versions ``after`` one."""
    limit = max(1, _nodes_at_once() // _HEAVY.get(label, 1))
    exhaust(own, "write/clear", limit, label=label, after=after)


def exhaust(own: Lock, name: str, limit: int, /, **parameters: Any) -> None:
    """Repeat a statement that does at most ``$limit`` things and returns how many."""
    while (
        own.batch(lambda transaction: transaction.value(name, limit=limit, **parameters)) == limit
    ):
        pass


def unlink(own: Lock, ids: list[str]) -> None:
    """Delete documents' edges, however many they have."""
    for part in portions(ids):
        exhaust(own, "write/unlink", changeset.BATCH, ids=part)


def remove(own: Lock, ids: list[str]) -> None:
    """Delete documents, however much they hold."""
    with progress("Removing", len(ids)) as advance:
        for part in portions(ids):
            unlink(own, part)
            sizes = dict(own.unlocked.each("read/sizes", part))
            for span in batches(sizes.values()):
                write(own, {"removed": list(sizes)[span]})
            advance(len(part))


def _nodes_at_once() -> int:
    return max(1, changeset.BATCH // NODE_COST)


def _drop(own: Lock, uid: str) -> None:
    own.batch(lambda transaction: transaction.run("write/header", header={"state": DROPPING}))
    remove(own, own.unlocked.value("read/ids-by-topic"))
    for label in OTHER_LABELS:
        clear(own, label)
    with suppress(OSError):
        snapshot_path(uid).unlink()
    own.batch(lambda transaction: transaction.run("write/drop"))
