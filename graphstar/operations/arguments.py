"""Checks the names, ids and queries that several operations take."""

from collections.abc import Mapping
from typing import Any

from graphstar.document import Document
from graphstar.errors import InputError, NotFoundError
from graphstar.files.values import as_id, as_terms, as_text, as_vector, brief
from graphstar.pipeline.group_lists import no_group
from graphstar.store.reader import Reader

MAX_NAME_LENGTH = 200


def as_name(name: Any, owner: str) -> str:
    """The name of a collection or a profile, as it is stored.

    >>> as_name("news", "collection")
    'news'
    """
    if not (isinstance(name, str) and name.strip() and len(name) <= MAX_NAME_LENGTH):
        raise InputError(
            f"A {owner}'s name is text of 1 to {MAX_NAME_LENGTH} characters, not {brief(name)}."
        )
    return name.encode(errors="replace").decode()


def as_query(query: Any) -> Document:
    """A query from text, from a vector, or from a record with ``text``, ``terms`` or ``vector``."""
    try:
        if isinstance(query, Document):
            return query
        if isinstance(query, str):
            return Document("", as_text(query.encode(errors="replace")))
        if not isinstance(query, Mapping):
            return Document("", vector=as_vector(query))
        if not query or query.keys() - {"text", "terms", "vector"}:
            raise ValueError("a record has text, terms or a vector, and nothing else")
        text, terms, vector = map(query.get, ("text", "terms", "vector"))
        return Document("", as_text(text), terms=as_terms(terms), vector=as_vector(vector))
    except ValueError as error:
        raise InputError(f"The query is unusable: {str(error).partition('. ')[0]}.") from None


def as_key(key: Any) -> str:
    """A document's id, as it is stored."""
    try:
        if found := as_id(key):
            return found
    except ValueError as error:
        raise InputError(f"Unusable id: {str(error).partition('. ')[0]}.") from None
    raise InputError("An id cannot be empty.")


def check_topic(topic: int, stored: Reader) -> None:
    """Raise ``NotFoundError`` unless an area, topic or subtopic has this id."""
    if not (abs(topic) < 2**63 and stored.labels([topic])):
        raise no_group(topic)


def no_document(key: str, stored: Reader) -> NotFoundError:
    """The error for an id that is not in the collection."""
    return NotFoundError(f"There is no document {brief(key)} in {stored.header.name!r}.")
