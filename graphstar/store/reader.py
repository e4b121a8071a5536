"""Everything that can be read of a collection."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from graphstar.document import Document
from graphstar.errors import ServerError
from graphstar.fields import inner_name, is_ours
from graphstar.interface import command
from graphstar.layers import LAYERS
from graphstar.pipeline.rows import Link, Placed
from graphstar.pipeline.settings import VECTORS, Settings
from graphstar.progress import progress
from graphstar.results import Event
from graphstar.store.connection import Statements
from graphstar.store.header import FIRST_WITH_TREE, Header
from graphstar.store.nodes import to_document, to_event, to_placement
from graphstar.store.profiles import QUERY, Profile
from graphstar.store.properties import Properties
from graphstar.store.queue import Block, FormerFit
from graphstar.text.selection import Place, Selection
from graphstar.text.weights import Vocabulary

if TYPE_CHECKING:
    from graphstar.mirror.stored import StoredGraph
    from graphstar.store.arrays import DocumentArrays


class Reader:
    """A collection as it is stored. Each statement's file under ``cypher/read`` lists its columns.

    It has what ``pipeline.listing.Contents`` asks for, and it cannot write. Unless it is
    ``locked``, what it reads may be of later commits than its ``header``.
    """

    def __init__(self, transaction: Statements, header: Header, *, locked: bool = False) -> None:
        self._transaction, self.header, self.locked = transaction, header, locked

    @property
    def settings(self) -> Settings:
        """The collection's settings."""
        return self.header.settings

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The document frequencies of the last fit."""
        if (found := self.fit()) is None and self.header.documents:
            raise ServerError(f"The collection's weights were deleted. Run {command('rebuild')}.")
        return Vocabulary.from_bytes(found or bytes(8))

    def fit(self) -> bytes | None:
        """The packed vocabulary, if there is one."""
        return next(iter(self._transaction.column("read/fit")), None)

    def former_fits(self) -> list[FormerFit]:
        """The earlier fits by which some edges still stand."""
        records = self._transaction.stream("read/former-fits") if self.header.relinking else ()
        return [FormerFit(*record) for record in records]

    def next_block(self, kinds: Sequence[str]) -> Block | None:
        """The earliest of the accepted work that is of these kinds."""
        records = self._transaction.stream("read/next-block", kinds=kinds)
        return next((Block(*record) for record in records), None)

    def queued(self, ids: list[str]) -> list[str]:
        """Those of the ids that accepted work has yet to add or remove."""
        return self._transaction.value("read/queued", ids=ids) if self.header.queued else []

    def sizes(self, ids: Sequence[str]) -> list[int]:
        """About how many bytes each document's node holds; 0 if there is none."""
        found = dict(self._transaction.each("read/sizes", ids))
        return [found.get(key, 0) for key in ids]

    def counts(self) -> Properties:
        """How many ``stars``, ``singletons``, groups and ``empty`` documents there are."""
        return self._transaction.run("read/counts")[0]

    def log(self, since: int, until: int) -> list[Properties]:
        """The log's entries between two numbers of commits, both included."""
        return self._transaction.run("read/log", since=since, until=until)

    def ids(self) -> list[str]:
        """Every document's id, in order."""
        return sorted(self._transaction.value("read/ids"))

    def nodes(self, ids: Sequence[str], *, vectors: bool = False) -> Iterator[Properties]:
        """The nodes of those ids that exist, in their order."""
        return (node for _, node in self._transaction.each("read/documents", ids, vectors=vectors))

    def documents(self, ids: Sequence[str]) -> list[Document]:
        """The documents of those ids that exist, in their order, without vectors."""
        return list(map(to_document, self.nodes(ids)))

    def excerpts(self, ids: list[str], characters: int) -> list[Document]:
        """As ``documents``, with no fields and only the start of each title and text."""
        found: list[Document] = []
        with progress("Reading excerpts", len(ids)) as advance:
            for _, node in self._transaction.each("read/excerpts", ids, characters=characters):
                found.append(to_document(node))
                advance(1)
        return found

    def arrays(self, ids: list[str] | None = None) -> DocumentArrays:
        """Terms, vectors, digests, dates and paths: of all, or of those ids that exist."""
        from graphstar.store.arrays import DocumentArrays  # loads SciPy and Numba

        ids = self._transaction.value("read/ids") if ids is None else ids
        has_tree = self.header.stored_format >= FIRST_WITH_TREE
        records = self._transaction.each("read/arrays", ids, tree=has_tree)
        return DocumentArrays.unpack(records, self.header.dimensions)

    def has_given_terms(self) -> bool:
        """Whether documents came with their own terms, as far as a sample shows."""
        return self._transaction.value("read/given-terms")

    def dated_before(self, moment: datetime) -> tuple[list[str], int]:
        """The ids of the documents dated before a moment, and the last version that wrote one."""
        [row] = self._transaction.run("read/before", moment=moment)
        return row["ids"], row["version"]

    def newest(self, limit: int) -> list[Properties]:
        """The ``id``, ``date`` and ``version`` of the newest documents, up to now."""
        rows = self._transaction.run("read/newest", now=datetime.now(UTC), limit=limit)
        # Neo4j orders equal instants by their zones, so these must have the zone of stored dates.
        return [row | {"date": row["date"].to_native().astimezone(UTC)} for row in rows]

    def selected(self, selection: Selection) -> list[Place]:
        """Where each selected document stands, by id. Only the fields that decide it are read."""
        names = []
        if selection.wanted and (present := self._transaction.value("read/field-names")):
            own = {inner_name(name): name for name in present if not is_ours(name)}
            own |= {"title": "title", "text": "text"}
            names = [own[name] for name in selection.fields_among(own)]

        def document(node: Properties, values: list[Any]) -> Document:
            node |= {name: v for name, v in zip(names, values, strict=True) if v is not None}
            node["_json"] = [name for name in node["_json"] or () if name in names]
            return to_document(node)

        statement = "read/recent-ids" if selection.since else "read/ids"
        ids = self._transaction.value(statement, since=selection.since)
        records = self._transaction.each("read/select", ids, names=names)
        found = selection.chosen((document(*parts), place) for _, *parts, place in records)
        return sorted(found, key=itemgetter("id"))

    def placed(self, ids: Sequence[str]) -> Iterator[Placed]:
        """Those of the documents that exist, each with its place and all the stars it is in."""
        stars = defaultdict(list)
        centers = sorted(self._transaction.value("read/center-ids"))
        for star, members in self._transaction.each("read/stars", centers):
            for member in (star, *members):
                stars[member].append(star)
        carriers = dict(self._transaction.each("read/copies", ids))
        for node in self.nodes(ids, vectors=self.header.model == VECTORS):
            place = to_placement(node)
            yield to_document(node), place, stars[carriers.get(place.id, place.id)]

    def links(self, ids: Sequence[str]) -> Iterator[Link]:
        """The relationships that start at some documents."""
        for key, *_, carriers, neighbours, weights in self._transaction.each("read/graph", ids):
            for other, weight in zip(neighbours, weights, strict=True):
                yield key, other, "SIMILAR", weight
            for other in carriers:
                yield key, other, "DUPLICATE_OF", None

    def graph(self) -> StoredGraph:
        """The whole graph with its marks, and its documents in the order of their ids."""
        from graphstar.mirror.stored import StoredGraph  # loads NetworkX

        ids = self.ids()
        return StoredGraph.of(ids, self._transaction.each("read/graph", ids))

    def surroundings(self, key: str, limit: int) -> Properties:
        """A document's ``stars``, ``copies``, and at most ``limit`` ``nearest`` neighbours."""
        return self._transaction.run("read/surroundings", id=key, limit=limit)[0]

    def centers(self, topic: int | None, limit: int) -> list[str]:
        """The centers of the largest stars, perhaps of one topic."""
        return self._transaction.value("read/centers", topic=topic, limit=limit)

    def star_details(self, centers: list[str], sample: int) -> list[Properties]:
        """For each star, how many documents call it ``home``, and its ``closest`` satellites."""
        return self._transaction.run("read/star-details", ids=centers, sample=sample)

    def groups(self, layers: Iterable[int], *, anchors: bool = False) -> list[Properties]:
        """The nodes of the groups of some layers, largest first."""
        groups = self._transaction.value("read/groups", layers=list(layers), anchors=anchors)
        return [group for group in groups if self._is_shown(group["id"])]

    def linked_groups(self) -> list[Properties]:
        """Every group's node, with the ids of the ``parents`` that it is linked to."""
        parents = dict(map(tuple, self._transaction.stream("read/parts")))
        groups = self.groups(range(len(LAYERS)))
        return [group | {"parents": parents.get(group["id"], [])} for group in groups]

    def relatives(self, groups: list[int], *, areas: bool = False) -> list[Properties]:
        """Some groups and their parts, and perhaps all ``areas``."""
        return self._transaction.value("read/relatives", ids=groups, areas=areas)

    def family(self, group: int) -> list[Properties]:
        """A group and its parts; nothing if there is no such group."""
        return self.relatives([group])

    def group_details(self, groups: list[Properties], typical: int) -> list[Properties]:
        """For each group, its ``stars``, its documents' times, and some ``typical`` ones."""
        ids = [group["id"] for group in groups]
        return self._transaction.run("read/group-details", ids=ids, typical=typical)

    def anchors(self) -> dict[int, str | None]:
        """For each named group, what it is held to."""
        found = self._transaction.stream("read/anchors")
        return {group: anchor for group, anchor in found if self._is_shown(group)}

    def layouts(self) -> bytes | None:
        """Where the documents were at the scales that the collection has left."""
        return next(iter(self._transaction.column("read/layouts")), None)

    def labels(self, topics: Sequence[int], column: str = "label") -> dict[int, str]:
        """The ``label`` of those groups that exist, or their ``layer``, or the user's ``name``."""
        rows = self._transaction.run("read/labels", ids=list(topics))
        return {row["id"]: row[column] for row in rows}

    def events(
        self, since: datetime | None, after: int, kinds: list[str] | None, limit: int
    ) -> list[Event]:
        """The last events after a version, oldest first, with their topics' present labels."""
        wanted = {"since": since, "after": after, "kinds": kinds, "limit": limit}
        nodes = self._transaction.value("read/events", version=self.header.version, **wanted)
        return self.labelled([to_event(node) for node in reversed(nodes)])

    def labelled(self, events: list[Event]) -> list[Event]:
        """The events with the present label of each topic that is still there."""
        labels = self.labels(list({event.subject for event in events})) if events else {}
        return [replace(one, label=labels.get(one.subject) or one.label) for one in events]

    def profiles(self) -> dict[str, Profile]:
        """Every profile, by name."""
        return {
            node["name"]: Profile.of(node) for node in self._transaction.column("read/profiles")
        }

    def judgements(self, profile: str) -> list[Properties]:
        """A profile's judgements, oldest first, with their terms and vectors."""
        return self._transaction.run("read/judgements", profile=profile, whole=True)

    def verdicts(self, profile: str) -> dict[str, bool]:
        """Whether each document that a profile has a judgement of is relevant, oldest first."""
        rows = self._transaction.run("read/judgements", profile=profile, whole=False)
        return {row["id"]: row["relevant"] for row in rows if row["id"] != QUERY}

    def deliveries(self, profile: str) -> list[Properties]:
        """The matches that a profile has delivered as news, oldest first."""
        return self._transaction.run("read/deliveries", profile=profile)

    def backed_up(self) -> Iterator[tuple[str, Properties]]:
        """The label and properties of each node that a backup has a line for."""
        for _, node in self._transaction.each("read/nodes", self.ids()):
            yield "StarDocument", node
        for _, node in self._transaction.each("read/blocks", self._transaction.value("read/queue")):
            yield "StarStaged", node
        yield from map(tuple, self._transaction.stream("read/backup"))

    def _is_shown(self, group: int) -> bool:
        """Whether a group is no later than the header, or an interrupted migration made it."""
        return self.locked or group < self.header.next_topic or self.header.outdated
