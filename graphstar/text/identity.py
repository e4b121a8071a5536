"""Ids for documents that come without one."""

import orjson
from xxhash import xxh3_64_hexdigest, xxh3_128_digest

from graphstar.progress import log
from graphstar.text.document import Document
from graphstar.text.values import as_id, brief


class Namer:
    """Names the documents of one input, in one batch or several.

    The id is the first of the ``likely`` fields that tells all documents apart, else a hash of the
    document and of its count among identical ones.
    """

    def __init__(self, source: str, likely: tuple[str, ...]) -> None:
        self._source = source
        self._owners: dict[str, dict[str, bytes]] = {name: {} for name in likely}
        self._copies: dict[bytes, int] = {}

    def name(self, documents: list[Document]) -> None:
        """Give each document its id."""
        digests = [_digest(document) for document in documents]
        for name, owners in list(self._owners.items()):
            fresh = not owners
            if ids := _distinct_ids(documents, digests, name, owners):
                if fresh:
                    log.info(f"{self._source}: ids are taken from {brief(name)}.")
                for document, document_id in zip(documents, ids, strict=True):
                    document.id = document_id
                    del document.fields[name]
                return
            log.warning(f"{self._source}: {brief(name)} repeats or has gaps, so it is not the id.")
            del self._owners[name]
        for document, digest in zip(documents, digests, strict=True):
            self._copies[digest] = count = self._copies.get(digest, 0) + 1
            document.id = xxh3_64_hexdigest(digest, count)


def _distinct_ids(
    documents: list[Document], digests: list[bytes], name: str, owners: dict[str, bytes]
) -> list[str] | None:
    """Each document's value of a field, unless one lacks it or different documents share one."""
    try:
        ids = [as_id(document.fields.get(name)) for document in documents]
    except ValueError:
        return None
    pairs = zip(ids, digests, strict=True)
    return ids if all(key and owners.setdefault(key, own) == own for key, own in pairs) else None


def _digest(document: Document) -> bytes:
    parts = [document.text, document.title, document.terms, document.date, document.fields]
    vector = b"" if document.vector is None else document.vector.tobytes()
    return xxh3_128_digest(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS) + vector)
