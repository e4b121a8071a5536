"""The lists that a ``Collection`` and a ``Clustering`` both give, each written once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from graphstar.errors import InputError
from graphstar.layers import TOPIC
from graphstar.pipeline.rows import Link, Placed, document_row
from graphstar.pipeline.settings import Settings
from graphstar.results import DocumentRow, Row
from graphstar.text.selection import Place, Selection

ALL = 2**31 - 1


class Contents(Protocol):
    """Clustered documents, in Neo4j or in memory."""

    @property
    def settings(self) -> Settings:
        """How the documents were read and compared."""

    def ids(self) -> list[str]:
        """Every document's id, in the order in which they are listed."""

    def selected(self, selection: Selection) -> list[Place]:
        """Where each selected document stands, in that same order."""

    def placed(self, ids: Sequence[str]) -> Iterator[Placed]:
        """Some documents with their places. They have vectors only if they brought them."""

    def links(self, ids: Sequence[str]) -> Iterator[Link]:
        """At least the relationships that start at some documents."""

    def groups(self, layers: Iterable[int]) -> list[Row]:
        """The ``id``, ``layer``, ``parent``, ``size`` and ``label`` of some layers' groups."""

    def family(self, group: int) -> list[Row]:
        """As ``groups``, for one group and its parts."""

    def group_details(self, groups: list[Row], typical: int) -> list[Row]:
        """For each group, its ``id``, its number of ``stars``, and the ``id``, ``title`` and
        ``text`` of some ``typical`` documents. ``times`` are its documents' dates, and ``added``
        is when those with no date were stored, in epoch seconds.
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
    labels = {topic["id"]: topic["label"] for topic in contents.groups([TOPIC])}
    for document, place, stars in contents.placed(ids):
        yield document_row(document, place, stars, labels.get(place.topic, ""))


def links_among(contents: Contents, ids: Sequence[str]) -> Iterator[Link]:
    """The relationships that have both their ends among some documents."""
    wanted = set(ids)
    yield from (link for link in contents.links(ids) if link[0] in wanted and link[1] in wanted)
