"""Clears the way for a migration, after work that an earlier release or migration left half done.

Format 1 wrote big work in two states. While ``staging``, it had only added, and that is undone.
While ``applying``, its notes say what the documents are to become, and their graph is written anew.
"""

from collections import defaultdict
from typing import Any

import orjson

from graphstar.layers import TOPIC
from graphstar.store.clearing import GROUP_LABELS, clear, exhaust, portions, remove, write
from graphstar.store.header import FIRST_WITH_TREE, LOADING, READY, Header
from graphstar.store.locking import Lock

REPLACEMENTS_AT_ONCE = 100


def settle(own: Lock, header: Header) -> None:
    """Leave whole documents, each with its topic. It may be interrupted, and run again."""
    clear(own, "StarEvent", after=header.version)
    if header.state == "staging" and not header.documents:
        write(own, {"header": {"state": LOADING}})
    elif header.state == "staging":
        remove(own, own.unlocked.value("read/unaccepted", version=header.version))
    elif header.state == "applying":
        _apply_notes(own)
    if header.state != READY:
        clear(own, "StarStaged")
    if header.state == "staging" and header.documents:
        write(own, {"header": {"state": READY}})
    if header.stored_format < FIRST_WITH_TREE:
        for label in set(GROUP_LABELS) - {"StarTopic"}:
            clear(own, label)


def _apply_notes(own: Lock) -> None:
    notes: dict[str, list[Any]] = defaultdict(list)
    for kind, items in map(orjson.loads, own.unlocked.column("read/staged-notes")):
        notes[kind] += items
    remove(own, notes["removed"])
    exhaust(own, "write/unstage", REPLACEMENTS_AT_ONCE)
    for topics in portions(notes["topics"]):
        write(own, {"topics": topics})
    moves = [(key, to[TOPIC] if isinstance(to, list) else to) for key, to in notes["moves"]]
    for part in portions(moves):
        own.batch(lambda transaction, part=part: transaction.run("write/topics", moves=part))  # type: ignore[misc]
