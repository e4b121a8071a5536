"""What the header and the nodes of an earlier format lack, worked out from what they hold."""

import re
from collections import Counter
from dataclasses import replace
from itertools import chain, combinations, islice

from graphstar.fields import inner_name
from graphstar.pipeline.settings import DEFAULT_LANGUAGE
from graphstar.store.header import Header
from graphstar.store.nodes import has_digests, property_names, to_document
from graphstar.store.properties import Properties
from graphstar.text.columns import Columns
from graphstar.text.converting import MOST_REMEMBERED_FIELDS
from graphstar.text.identity import is_content_id

_PATH = re.compile("(user_)*topic_path")
_MOST_TRIES = 300  # sets of properties, to find those that a user added to one node


def from_format_1(header: Header, nodes: list[Properties]) -> Header:
    """The header with its choice of columns, which format 1 did not record.

    Each node gains ``_fields``, the properties that came with its record, unless it is done.
    """
    filled: Counter[str] = Counter()
    likeliest: tuple[str, ...] = ()
    for node in nodes:
        if not is_done(node, header):
            names = property_names(node)
            likeliest = _added_by_user(node, names, likeliest)
            node["_fields"] = [name for name in names if name not in likeliest]
        filled.update(name for name in node.get("_fields", ()) if node.get(name) is not None)
    # A column that most documents have as a field was not their id, title or date.
    common = [inner_name(name) for name, count in filled.most_common() if 2 * count > len(nodes)]
    # Under a text model, a record's vector is stored as a field.
    common = [name for name in common if name != "vector"]
    columns = Columns(
        fields=tuple(common[:MOST_REMEMBERED_FIELDS]) if nodes else None,
        foreign_ids=any(is_content_id(node["id"]) for node in nodes),
    )
    settled = bool(nodes) or header.language != DEFAULT_LANGUAGE
    return replace(header, columns=columns.to_json(), language_settled=settled)


def is_done(node: Properties, header: Header) -> bool:
    """Whether a migration that started from this header, and was interrupted, rewrote the node.

    >>> is_done({"_version": 4}, Header("news", version=3))
    True
    """
    return node.get("_version", 0) > header.version


def free_path(node: Properties) -> Properties:
    """The node with a ``topic_path`` of the user's renamed, since the tree takes that name.

    >>> free_path({"topic_path": "a/b", "_fields": ["topic_path"]})
    {'user_topic_path': 'a/b', '_fields': ['user_topic_path']}
    """
    if "topic_path" not in {*node, *(node.get("_json") or ())}:
        return node

    def renamed(name: str) -> str:
        return f"user_{name}" if _PATH.fullmatch(name) else name

    lists = {name: [*map(renamed, node[name])] for name in ("_fields", "_json") if node.get(name)}
    return {renamed(name): value for name, value in node.items()} | lists


def _added_by_user(
    node: Properties, names: list[str], likeliest: tuple[str, ...]
) -> tuple[str, ...]:
    """The properties without which a node has its record's digest. If none fit, all of them."""
    document = to_document(node)
    fields = document.fields
    sets = (some for size in range(len(names)) for some in combinations(names, size))
    for added in chain([likeliest], islice(sets, _MOST_TRIES)):
        dropped = set(map(inner_name, added))
        document.fields = {name: value for name, value in fields.items() if name not in dropped}
        if has_digests(document, node["_content"], node["_digest"]):
            return added
    return tuple(names)
