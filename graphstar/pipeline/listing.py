"""The lists that a ``Collection`` and a ``Clustering`` both give, each written once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Protocol, cast

from graphstar.errors import InputError
from graphstar.pipeline.rows import Link, Placed, document_row, headline
from graphstar.results import DocumentRow, Row, TopicRow
from graphstar.text.selection import Place, Selection

ALL = 2**31 - 1
PERIODS = 12


class Contents(Protocol):
    """Clustered documents, in Neo4j or in memory."""

    def ids(self) -> list[str]:
        """Every document's id, in the order in which they are listed."""

    def selected(self, selection: Selection) -> list[Place]:
        """Where each selected document stands, in that same order."""

    def placed(self, ids: Sequence[str]) -> Iterator[Placed]:
        """Some documents with their places. They have vectors only if they brought them."""

    def links(self, ids: Sequence[str]) -> Iterator[Link]:
        """At least the relationships that start at some documents."""

    def topics(self) -> list[Row]:
        """Every topic's ``id``, ``size`` and ``label``."""

    def topic_details(self, topics: list[int]) -> list[Row]:
        """For each topic, its ``id``, its number of ``stars``, and the ``title`` and ``text`` of
        its center of highest rank. ``times`` are its documents' dates, and ``added`` is when those
        with no date were stored, in epoch seconds.
        """


def at_most(limit: int | None) -> int:
    """A checked limit that Cypher and slices can both take.

    >>> at_most(5), at_most(None) == ALL
    (5, True)
    """
    if limit is not None and limit < 0:
        raise InputError(f"The limit must not be negative, as {limit} is.")
    return ALL if limit is None else min(int(limit), ALL)


def selected_ids(contents: Contents, selection: Selection) -> list[str]:
    """The ids of the selected documents, in the order in which they are listed."""
    return [place["id"] for place in contents.selected(selection)] if selection else contents.ids()


def document_rows(contents: Contents, ids: Sequence[str]) -> Iterator[DocumentRow]:
    """A row for each of those documents that exist."""
    labels = {topic["id"]: topic["label"] for topic in contents.topics()}
    for document, place, stars in contents.placed(ids):
        yield document_row(document, place, stars, labels.get(place.topic, ""))


def links_among(contents: Contents, ids: Sequence[str]) -> Iterator[Link]:
    """The relationships that have both their ends among some documents."""
    wanted = set(ids)
    yield from (link for link in contents.links(ids) if link[0] in wanted and link[1] in wanted)


def topic_rows(contents: Contents, selection: Selection, limit: int) -> list[TopicRow]:
    """The largest topics, counting only the selected documents."""
    topics = {topic["id"]: topic for topic in contents.topics()}
    sizes = {key: topic["size"] for key, topic in topics.items()}
    chosen = defaultdict(list)
    if selection:
        for place in contents.selected(selection):
            chosen[place["topic"]].append(place)
        sizes = {key: len(chosen[key]) for key in topics if key in chosen}
    details = contents.topic_details(sorted(sizes, key=lambda key: (-sizes[key], key))[:limit])
    for detail in details if selection else ():
        places = chosen[detail["id"]]
        detail["stars"] = len({place["star"] for place in places})
        detail["times"] = [place["time"] for place in places if place["time"] is not None]
        detail["added"] = [place["added"] for place in places if place["added"] is not None]
    clock = "times" if any(detail["times"] for detail in details) else "added"
    rows = [
        {
            "topic": detail["id"],
            "size": sizes[detail["id"]],
            "stars": detail["stars"],
            "label": topics[detail["id"]]["label"],
            "title": headline(detail["title"], detail["text"]),
            **growth,
        }
        for detail, growth in zip(details, _growth([d[clock] for d in details]), strict=True)
    ]
    return cast(list[TopicRow], rows)


def _growth(times: list[list[int]]) -> list[Row]:
    spans = [(min(seconds), max(seconds)) if seconds else None for seconds in times]
    start = min((span[0] for span in spans if span), default=0)
    length = max((span[1] for span in spans if span), default=0) - start + 1
    rows = []
    for seconds, span in zip(times, spans, strict=True):
        counts = Counter((second - start) * PERIODS // length for second in seconds)
        first, last = (datetime.fromtimestamp(end, UTC) for end in span) if span else (None, None)
        rows.append({"first": first, "last": last, "growth": [counts[i] for i in range(PERIODS)]})
    return rows
