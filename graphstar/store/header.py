"""A collection's own node: its settings, its counters, and its lock."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, fields, replace
from typing import Any

from graphstar.errors import ServerError
from graphstar.pipeline.settings import Settings
from graphstar.store import statements
from graphstar.store.connection import ConflictError, Database, Transaction
from graphstar.text.columns import Columns

FORMAT = 2
TOKENIZER = 2  # the version of the rules for cleaning and for terms
READY, STAGING, APPLYING, DROPPING = "ready", "staging", "applying", "dropping"


@dataclass(frozen=True)
class Header:
    """The properties of a ``StarCollection``. Those from ``uid`` on are stored as private."""

    name: str
    format: int = FORMAT
    state: str = READY
    version: int = 0
    threshold: float = 0.0
    automatic: bool = True
    model: str = Settings.model
    measure: str = Settings.measure
    weighting: str = Settings.weighting
    language: str = Settings.language
    max_edges: int = Settings.max_edges
    level: int = Settings.level
    stop_words: tuple[str, ...] = Settings.stop_words
    clean: bool = Settings.clean
    tokenizer: int = TOKENIZER
    dimensions: int = 0
    documents: int = 0
    edges: int = 0
    uid: str = ""  # tells this collection from a dropped one of the same name
    token: str = ""  # tells this version from a restored database's of the same number
    fitted: int = 0  # documents at the last fit
    gone: int = 0  # documents removed or rewritten since
    drift: int = 0  # documents changed since the topics were last refreshed
    refreshed: int = 0  # the version of that refresh
    next_topic: int = 1
    broader: int = 0  # topics that the neighbouring levels gave
    finer: int = 0
    updated: int = 0  # seconds since 1970
    cursors: str = "{}"  # JSON: where each followed stream stands
    columns: str = "{}"  # JSON: which columns of its input are taken for what
    language_settled: bool = False  # given, or detected from enough text

    @classmethod
    def of(cls, properties: dict[str, Any]) -> Header:
        for name, ours in (("format", FORMAT), ("tokenizer", TOKENIZER)):
            if (found := properties.get(name)) not in range(ours + 1):
                raise ServerError(
                    f"Collection {properties['name']!r} is stored in {name} {found}, "
                    f"and this graphstar reads {name} {ours}. Upgrade graphstar."
                )
        values = {name: properties[key] for name, key in _KEYS.items() if key in properties}
        values["stop_words"] = tuple(values.get("stop_words", ()))
        return cls(**values)

    @property
    def outdated(self) -> bool:
        """Whether an earlier release stored it."""
        return self.format < FORMAT or self.tokenizer < TOKENIZER

    @property
    def held_columns(self) -> Columns:
        """How the collection reads its input. An empty one has decided nothing."""
        return Columns.from_json(self.columns) if self.documents else Columns()

    @property
    def settings(self) -> Settings:
        given = None if self.automatic else self.threshold
        return Settings(given, *(getattr(self, field.name) for field in fields(Settings)[1:]))

    def with_settings(self, settings: Settings) -> Header:
        threshold: dict[str, Any] = {"threshold": settings.threshold or self.threshold}
        return replace(self, **vars(settings) | threshold, automatic=settings.threshold is None)

    def successor(self) -> Header:
        """The header of the next version."""
        return replace(self, version=self.version + 1, token=new_token(), updated=int(time.time()))

    def properties(self, since: Header | None = None) -> dict[str, Any]:
        """What to store: all of it, or what differs from an earlier header."""
        old = vars(since) if since else {}
        return {_KEYS[name]: new for name, new in vars(self).items() if old.get(name) != new}


_NAMES = [field.name for field in fields(Header)]
_KEYS = {name: f"_{name}" if i >= _NAMES.index("uid") else name for i, name in enumerate(_NAMES)}


def new_token() -> str:
    return os.urandom(12).hex()


def lock(transaction: Transaction, create: str | None = None) -> tuple[Header, bool] | None:
    """Lock the collection, making it under the name ``create`` if need be.

    Returns its header and whether a lease on it is still running; ``None`` if there is none.
    """
    if create is None:
        records = transaction.stream("read/lock")
    else:
        fresh = Header(create, uid=new_token())
        records = transaction.stream("write/create", header=fresh.properties())
    for properties, leased in list(records):
        if "name" not in properties:
            raise ConflictError("The collection was dropped while this process waited for it.")
        return Header.of(properties), leased
    return None


def ensure_schema(database: Database) -> None:
    """Make the constraints and indexes that are missing, and wait until they can be used."""
    wanted = {f"star_{name}".replace("-", "_"): name for name in statements.names("schema")}
    while True:
        with database.transaction() as transaction:
            found = dict(map(tuple, transaction.stream("read/indexes")))
        if "FAILED" in map(found.get, wanted):
            raise ServerError(f"An index named star_… has failed on {database}. Drop it.")
        if all(found.get(index) == "ONLINE" for index in wanted):
            return
        with database.transaction() as transaction:
            for index, name in wanted.items():
                if index not in found:
                    transaction.run(f"schema/{name}")
            transaction.commit()
        with database.transaction() as transaction:
            if absent := wanted.keys() - {name for name, _ in transaction.stream("read/indexes")}:
                raise ServerError(
                    f"{database} has an index like {min(absent)} under another name. Drop it."
                )
        time.sleep(0.02)
