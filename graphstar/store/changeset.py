"""What one update writes, and its form as the parameter of ``write/apply``."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from graphstar.errors import ServerError
from graphstar.interface import command
from graphstar.parallel import spans
from graphstar.results import Change
from graphstar.store.connection import Transaction
from graphstar.store.header import Header
from graphstar.store.nodes import DocumentNode, to_event
from graphstar.store.profiles import ProfileChange
from graphstar.store.properties import Properties
from graphstar.store.queue import QueueChange

BATCH = 25_000  # relationships, or their worth in other writes, in one transaction
NODE_COST, BYTES_PER_COST = 8, 200
Sections = dict[str, Any]

TABLES = {"moves": 4, "homes": 4, "degrees": 2, "copies": 2, "edges": 3}
_COSTS = {"moves": 4, "homes": 2}
MOST_TOUCHED = 5_000  # documents that the log lists for one commit
_LISTS = (
    "removed",
    "created",
    "replaced",
    "unlinked",
    "keys",
    "weights",
    "topics",
    "ended",
    "events",
    "log",
)
_NOTHING: Sections = (
    {name: [] for name in _LISTS} | {name: [[]] * width for name, width in TABLES.items()}
) | {"header": {}}


class DamageError(ServerError):
    """The database lacks a document that the collection's history says it has."""


class Table(NamedTuple):
    """Parallel columns: some that name documents by their rows, then some of plain values."""

    rows: tuple[np.ndarray, ...]
    values: tuple[np.ndarray, ...] = ()

    def part(self, span: slice | np.ndarray) -> Table:
        """Only some of the rows."""
        return Table(*(tuple(column[span] for column in columns) for columns in self))


@dataclass
class ChangeSet:
    """The difference between two versions of a collection. ``header`` is the later one's.

    The ``tables`` are ``moves`` (document; area, topic, subtopic), ``homes`` (document, center;
    degree, similarity), ``degrees`` (document; degree), ``copies`` (document, carrier) and
    ``edges`` (two documents; weight). ``weights`` is like that for edges that exist, of which a
    weight of 0 deletes one. ``names`` turns their rows into ids.
    """

    header: Header
    names: Callable[[np.ndarray], list[str]] | None = None
    removed: list[str] = field(default_factory=list)
    created: list[DocumentNode] = field(default_factory=list)
    replaced: list[DocumentNode] = field(default_factory=list)
    unlinked: list[str] = field(default_factory=list)  # lose their edges and copies first
    deletions: int = 0  # about how many relationships that, and the removals, take away
    tables: dict[str, Table] = field(default_factory=dict)
    weights: Table | None = None
    topics: list[Properties] = field(default_factory=list)  # groups, with parents before parts
    ended: list[int] = field(default_factory=list)
    events: list[Properties] = field(default_factory=list)
    vocabulary: bytes | None = None
    layouts: bytes | None = None  # where documents were at former scales
    others: list[tuple[str, Properties]] = field(default_factory=list)  # a backup's other nodes
    profiles: list[ProfileChange] = field(default_factory=list)
    dropped_profiles: list[str] = field(default_factory=list)
    logged: list[str] | None = field(default_factory=list)  # changed ids; None if too many
    born: list[int] = field(default_factory=list)  # topics that have reached their size of birth
    bereft: list[str] = field(default_factory=list)  # lose a neighbour, and perhaps nothing else
    prints: bytes | None = None  # the fingerprints of the arriving vectors
    pairs: bytes | None = None  # those of the pairs that the present fit now decides
    queue: QueueChange | None = None

    def summary(self) -> Change:
        """What the user is told of it."""
        header = self.header
        words = {topic["id"]: topic.get("_words") for topic in self.topics}
        return Change(
            header.version,
            header.documents,
            header.threshold,
            added=[node.document.id for node in self.created],
            changed=[node.document.id for node in self.replaced],
            removed=self.removed,
            events=[to_event(event, words.get(event["topic"])) for event in self.events],
            refitted=self.vocabulary is not None,
            refreshed=header.refreshed == header.version,
        )

    def cost(self, *, marks: bool = True) -> int:
        """About how many relationships it is worth, perhaps without ``marks``. Texts are extra."""
        nodes = len(self.created) + len(self.replaced) + len(self.removed) + len(self.topics)
        cost = NODE_COST * (nodes + len(self.events) + len(self.others)) + self.deletions
        costs = _COSTS if marks else _COSTS | {"homes": 0, "degrees": 0}
        rows = (len(table.rows[0]) * costs.get(name, 1) for name, table in self.tables.items())
        return cost + sum(rows) + (len(self.weights.rows[0]) if self.weights else 0)

    def is_big(self) -> bool:
        """Whether it is too much for one transaction."""
        if is_too_much(cost := self.cost()):
            return True
        size = sum(written.size() for written in self.created + self.replaced)
        return is_too_much(cost + size // BYTES_PER_COST)

    def sections(self, before: Header) -> Sections:
        """All of it, with the log entry by which other processes catch up."""
        header, tables = self.header, self.positions(self.tables)
        touched = {*self.removed, *self.unlinked, *self.bereft}
        if self.weights and self.names:
            tables["weights"] = _by_document(
                self.weights, self.names, tables.setdefault("keys", [])
            )
            touched.update(*(others for _, others in tables["weights"]))
        touched.update(tables.get("keys", ()))
        touched.update(node.document.id for node in self.created + self.replaced)
        entry = {
            "collection": header.name,
            "version": header.commits,
            "token": header.token,
            "ids": self.logged,
            "born": self.born or None,
            "touched": [*touched]
            if self.logged is not None and len(touched) <= MOST_TOUCHED
            else None,
            "prints": self.prints,
            "pairs": self.pairs,
            "refit": self.vocabulary is not None or None,
        }
        return tables | {
            "header": header.properties(before),
            "log": [entry],
            "removed": self.removed,
            "created": self.nodes(self.created),
            "replaced": self.nodes(self.replaced),
            "unlinked": self.unlinked,
            "topics": self.topics,
            "ended": self.ended,
            "events": self.events,
        }

    def nodes(self, written: list[DocumentNode]) -> list[Properties]:
        """The properties of some documents' nodes."""
        header = self.header
        return [one.properties(header.name, header.version, header.updated) for one in written]

    def table_batches(self) -> Iterator[tuple[int, Sections]]:
        """Each batch's number of rows and its sections. Edges come last: they slow other writes."""
        for name in TABLES:
            if table := self.tables.get(name):
                for span in spans(len(table.rows[0]), max(1, BATCH // _COSTS.get(name, 1))):
                    yield span.stop - span.start, self.positions({name: table.part(span)})

    def positions(self, tables: dict[str, Table]) -> Sections:
        """Tables whose documents are positions in ``keys``, so the server seeks each only once."""
        if not (tables and self.names):
            return {}
        rows = np.concatenate([column for table in tables.values() for column in table.rows])
        rows, positions = np.unique(rows, return_inverse=True)
        sections: Sections = {"keys": self.names(rows)}
        places, start = positions.tolist(), 0
        for name, table in tables.items():
            sections[name] = []
            for column in table.rows:
                sections[name].append(places[start : start + len(column)])
                start += len(column)
            sections[name] += [column.tolist() for column in table.values]
        return sections


def is_too_much(cost: float) -> bool:
    """Whether an update of this cost has to take steps, for which it must be worth two batches.

    >>> is_too_much(100)
    False
    """
    return cost > 2 * BATCH


def _by_document(
    weights: Table, names: Callable[[np.ndarray], list[str]], keys: list[str]
) -> list[tuple[int, dict[str, float]]]:
    """Each weight under the end that has more of them, which is added to the ``keys``.

    Going through a document's edges once is three times as fast as looking up each pair.
    """
    (a, b), [weight] = weights
    counts = np.bincount(np.append(a, b))
    is_first = counts[a] >= counts[b]
    owners, places = np.unique(np.where(is_first, a, b), return_inverse=True)
    found = [(len(keys) + place, dict[str, float]()) for place in range(len(owners))]
    others = names(np.where(is_first, b, a))
    for place, other, value in zip(places.tolist(), others, weight.tolist(), strict=True):
        found[place][1][other] = value
    keys += names(owners)
    return found


def batches(sizes: Iterable[int]) -> Iterator[slice]:
    """Cut nodes of these sizes in bytes into what one transaction can write, or delete.

    >>> list(batches([10**9, 100, 100]))
    [slice(0, 1, None), slice(1, 3, None)]
    """
    start = end = cost = 0
    for end, size in enumerate(sizes, 1):
        cost += NODE_COST + size // BYTES_PER_COST
        if cost >= BATCH:
            yield slice(start, end)
            start, cost = end, 0
    if start < end:
        yield slice(start, end)


def apply(transaction: Transaction, sections: Sections) -> None:
    """Write some sections of a change set."""
    if not list(transaction.stream("write/apply", change=_NOTHING | sections)):
        raise DamageError(
            "A document was deleted from the collection by other means than graphstar, "
            f"so nothing was changed. Run {command('rebuild')}."
        )
