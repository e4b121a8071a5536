"""``graphstar.open`` and the object it returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from graphstar.collection.checking import Checking
from graphstar.collection.comparing import Comparing
from graphstar.collection.explaining import Explaining
from graphstar.collection.exporting import Exporting
from graphstar.collection.listing import Listing
from graphstar.collection.mapping import Mapping
from graphstar.collection.routing import Routing
from graphstar.collection.searching import Searching
from graphstar.collection.watching import Watching
from graphstar.store.connection import Database, address_from

if TYPE_CHECKING:
    from graphstar.text.embeddings import Encoder


class Collection(
    Watching,
    Listing,
    Explaining,
    Exporting,
    Checking,
    Comparing,
    Mapping,
    Searching,
    Routing,
):
    """A named set of documents in Neo4j. Its methods are named as the commands.

    Any number of processes and threads may use one collection at once.
    """

    def close(self) -> None:
        """Save the snapshot that lets the next process start quickly, and disconnect."""
        self._ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Collection {self.name!r} on {self.server}>"


def open(
    name: str = "default",
    *,
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    encoder: Encoder | None = None,
) -> Collection:
    """Open a collection, which the first ``add`` makes. Nothing is contacted until then.

    The server is the one that the arguments or ``NEO4J_URI`` name, and else a local one.
    ``encoder`` is needed only if the collection's model is a Python object.
    """
    return Collection(name, Database(address_from(uri, username, password, database)), encoder)
