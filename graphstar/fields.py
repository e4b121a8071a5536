"""Keeps the names of users' fields apart from graphstar's own properties and columns."""

import re

PARTS = frozenset({"id", "title", "text", "date", "terms", "vector"})
EXPORT_MARKS = frozenset({"center", "degree", "star", "stars"})
_PLACES = frozenset({"collection", "similarity", "topic", "topic_path", "label", "score", "rank"})
OURS = PARTS | EXPORT_MARKS | _PLACES

# Marks in a Parquet column's metadata. Under either, null means that the row has no such field.
MARK, SPARSE, JSON = b"graphstar", b"sparse", b"json"

_CLASH = re.compile(rf"(user_)*({'|'.join(sorted(OURS))}|_.*|)", re.DOTALL)


def outer_name(name: str) -> str:
    """The name under which a user's field is stored and exported.

    A name that is ours, is empty, starts with ``_`` or looks like one of those prefixed gains
    ``user_``. The common ``user_id`` stays as it is, so a field named ``id`` gains it twice.
    """
    if name == "user_id" or not _CLASH.fullmatch(name):
        return name
    return "user_user_id" if name == "id" else f"user_{name}"


def inner_name(name: str) -> str:
    """The user's own name for a field: the inverse of ``outer_name``."""
    if name == "user_id" or not _CLASH.fullmatch(name):
        return name
    return "id" if name == "user_user_id" else name.removeprefix("user_")


def is_ours(column: str) -> bool:
    """Whether an output column is graphstar's, not a user's field."""
    return column in OURS or column.startswith("_")
