"""A collection as one JSON Lines file, and back.

The first line has the header, the fit and the groups. Every other line is a node: its label and
its properties. Edges and marks are left out, since the documents and the fit decide them.
"""

import gzip
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple, cast

import orjson

from graphstar.errors import InputError
from graphstar.fields import PARTS
from graphstar.files.readers.backups import BACKUP_MARK
from graphstar.files.readers.source import GZIP_MARK
from graphstar.files.values import native
from graphstar.layers import LAYERS
from graphstar.results import Row
from graphstar.store.clearing import BACKED_UP
from graphstar.store.header import Header
from graphstar.store.reader import Reader

FORMAT = 3
DOCUMENT = "StarDocument"
_DERIVED = frozenset({"collection", "center", "degree", "star", "similarity", "_version"})


class Backup(NamedTuple):
    """What a backup holds. ``others`` are the label and properties of events and profiles."""

    header: Header
    vocabulary: bytes
    layouts: bytes | None
    topics: list[Row]
    documents: list[Row]
    others: list[tuple[str, Row]]


def beside_record(node: Row) -> Row:
    """What a node holds that its record would not give again. In format 1 that is every field."""
    own = {name for name in node if name[:1] != "_"}.difference(PARTS, node.get("_fields") or ())
    return {name: node.get(name) for name in (*own - {"topic", "topic_path"}, "_at", "_json")}


def backup_lines(stored: Reader) -> Iterator[Row]:
    """The lines of a collection's backup."""
    groups = [one for layer in range(len(LAYERS)) for one in stored.groups([layer], anchors=True)]
    head = {"header": stored.header.properties(), "topics": groups, "layouts": stored.layouts()}
    yield {BACKUP_MARK: FORMAT} | _packed(head | {"rarity": stored.vocabulary.to_bytes()})
    for label, node in stored.backed_up():
        derived = _DERIVED if label == DOCUMENT else {"collection"}
        yield {"label": label} | _packed({k: v for k, v in node.items() if k not in derived})
    yield {"label": None}


def read_backup(path: Path) -> Backup:
    """The whole of a backup. Raises ``InputError``, naming the line, if it is damaged."""
    nodes: list[Row] = []
    others: list[tuple[str, Row]] = []
    number = 1
    try:
        with _open(path) as file:
            first = orjson.loads(next(file))
            if first[BACKUP_MARK] not in range(1, FORMAT + 1):
                raise ValueError(f"it has format {first[BACKUP_MARK]}, and needs a later graphstar")
            number += 1
            for line in map(orjson.loads, file):
                if line["label"] is None:
                    head = _unpacked(first)
                    header = Header.of(head["header"])
                    fit = head["rarity"], head.get("layouts")
                    return Backup(header, *fit, head["topics"], nodes, others)
                if line["label"] == DOCUMENT:
                    nodes.append(_unpacked(line) | {"date": line["times"].get("date")})
                elif line["label"] in BACKED_UP:
                    others.append((line["label"], _unpacked(line)))
                else:
                    raise ValueError("the label is unknown")
                number += 1
        raise ValueError("it ends early")
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path}, line {number}: the backup is unusable: {error}.") from None


def _packed(properties: Row) -> Row:
    """JSON has no bytes or times, so those are kept apart."""
    packed: Row = {"values": {}, "bytes": {}, "times": {}}
    for name, value in properties.items():
        if isinstance(value, bytes):
            packed["bytes"][name] = b64encode(value).decode()
        elif isinstance(value := native(value), datetime):
            packed["times"][name] = value.isoformat()
        else:
            packed["values"][name] = value
    return packed


def _unpacked(line: Row) -> Row:
    blobs = {name: b64decode(text, validate=True) for name, text in line["bytes"].items()}
    times = {name: datetime.fromisoformat(text) for name, text in line["times"].items()}
    return line["values"] | blobs | times


def _open(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        packed = file.read(len(GZIP_MARK)) == GZIP_MARK
    return cast(IO[bytes], gzip.open(path)) if packed else path.open("rb")
