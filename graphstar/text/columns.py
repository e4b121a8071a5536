"""The columns that a collection has chosen for its documents' ids, texts, titles and dates."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import orjson

from graphstar.files.names import folded

BY_CONTENT = ""  # the name of the id column when ids are made from the records' content

# The keys of the stored JSON, in the order in which they are written.
_STORED = ("id", "text", "title", "date", "vector", "fields", "named", "foreign_ids", "gaps")


@dataclass(frozen=True)
class Columns:
    """The columns that have been taken for each part, in order of preference.

    ``text`` holds groups of columns that are joined. ``fields`` are those of the first input that
    were kept as fields, and None before there was one. ``named`` are the columns that the user
    chose. ``foreign_ids`` says that some ids were made from content by another rule than today's,
    and ``gaps`` that an id column has had a blank.

    >>> Columns(id=("Issue key",), fields=("Status",)).then(Columns(id=("id",))).id
    ('Issue key', 'id')
    """

    id: tuple[str, ...] = ()
    text: tuple[tuple[str, ...], ...] = ()
    title: tuple[str, ...] = ()
    date: tuple[str, ...] = ()
    vector: tuple[str, ...] = ()
    fields: tuple[str, ...] | None = None
    named: tuple[str, ...] = ()
    foreign_ids: bool = False
    gaps: bool = False

    def then(self, later: Columns) -> Columns:
        """These choices, with a later input's added at lower preference."""
        merged: dict[str, Any] = {
            part: tuple(dict.fromkeys(getattr(self, part) + getattr(later, part)))
            for part in ("id", "text", "title", "date", "vector", "named")
        }
        fields = later.fields if self.fields is None else self.fields
        return replace(self, **merged, fields=fields, gaps=self.gaps or later.gaps)

    @cached_property
    def folded_fields(self) -> frozenset[str]:
        """The names in ``fields``, folded so that letter case and joining marks do not count."""
        return frozenset(map(folded, self.fields or ()))

    @property
    def required(self) -> tuple[str, ...]:
        """A later table needs one of these id columns. Empty if ids came from ``id`` or content."""
        optional = any(column.casefold() in ("id", BY_CONTENT) for column in self.id[:1])
        return () if optional or BY_CONTENT in self.id else self.id

    def is_guess(self, column: str) -> bool:
        """Whether an id column was guessed, and neither called ``id`` nor named by the user."""
        return column.casefold() not in ("id", BY_CONTENT) and column not in self.named

    def to_json(self) -> str:
        """The JSON that a collection stores.

        >>> Columns(id=("key",), text=(("body",),)).to_json()[:44]
        '{"id":["key"],"text":[["body"]],"title":[],"'
        """
        return orjson.dumps({name: getattr(self, name) for name in _STORED}).decode()

    @staticmethod
    @lru_cache(maxsize=16)
    def from_json(text: str) -> Columns:
        """The inverse of ``to_json``."""
        parts = orjson.loads(text)
        parts["text"] = [tuple(group) for group in parts.get("text", ())]
        parts = {name: tuple(part) if type(part) is list else part for name, part in parts.items()}
        return Columns(**parts)
