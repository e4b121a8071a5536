"""Embeds outside the lock, so that nobody waits for a model."""

from collections.abc import Callable

from graphstar.document import Document
from graphstar.operations.client import Client
from graphstar.pipeline.encoding import Embedder
from graphstar.store.reader import Reader


def embed_ahead(client: Client, pick: Callable[[Reader], list[Document]]) -> Embedder:
    """An embedder that already has the vectors of the documents that ``pick`` chooses.

    ``pick`` runs only if the model embeds. Should the collection then change,
    so that a plan needs other vectors too, the embedder makes those when it is asked.
    """
    embedder = Embedder(client.encoder)

    def look(stored: Reader) -> list[Document]:
        return pick(stored) if stored.header.documents and stored.header.settings.embeds else []

    if client.may_embed():
        embedder.embedded(*client.preview(lambda stored: (look(stored), stored.header.settings)))
    return embedder
