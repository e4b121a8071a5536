"""A collection's own node: its settings and its counters."""

import os
import time
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Self

from graphstar.errors import ServerError
from graphstar.pipeline.settings import Settings
from graphstar.store.properties import NodeProperties, Properties
from graphstar.text.columns import Columns

FORMAT = 3
FIRST_WITH_TREE = 3
TOKENIZER = 2  # the version of the rules for cleaning and for terms
READY, LOADING, DROPPING = "ready", "loading", "dropping"


@dataclass(frozen=True)
class Header(NodeProperties):
    """The properties of a ``StarCollection``."""

    PUBLIC = frozenset(
        {"name", "format", "state", "version", "automatic", "tokenizer", "dimensions", "documents"}
        | {"edges", "threshold", "model", "measure", "weighting", "language", "max_edges", "level"}
        | {"stop_words", "clean", "wanted_topics", "dates"}
    )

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
    wanted_topics: int = Settings.wanted_topics
    dates: bool = Settings.dates
    templates: str = Settings.templates
    tokenizer: int = TOKENIZER
    dimensions: int = 0
    documents: int = 0
    edges: int = 0
    uid: str = ""  # tells this collection from a dropped one of the same name
    token: str = ""  # names the latest commit, and so tells a restored database from the lost one
    profile_changes: int = 0  # commits that changed only profiles, and so made no version
    fitted: int = 0  # documents at the last fit
    gone: int = 0  # documents removed or rewritten since
    drift: int = 0  # documents changed since the topics were last refreshed
    refreshed: int = 0  # the version of that refresh
    next_topic: int = 1  # the next id of a group of any layer
    blank: tuple[int, ...] = ()  # the area and the subtopic of the documents with no terms
    event_days: float = 0.0  # how long events last, and how much dates count
    date_weight: float = 0.0
    broader: int = 0  # topics that the neighbouring levels gave
    finer: int = 0
    updated: int = 0  # seconds since 1970
    cursors: str = "{}"  # JSON: where each followed stream stands
    columns: str = "{}"  # JSON: which columns of its input are taken for what
    language_settled: bool = False  # given, or detected from enough text
    unfinished: str = ""  # while accepted work is being taken in: how its topics are to be found
    queued: int = 0  # documents that it has yet to add, remove or count again
    former_threshold: float = 0.0  # while edges of earlier fits remain: their lowest threshold
    former_format: int = 0  # while a migration is being written: the format that it started from

    @classmethod
    def of(cls, properties: Properties) -> Self:
        """From a node, unless a later release stored it."""
        for name, ours in (("format", FORMAT), ("tokenizer", TOKENIZER)):
            if (found := properties.get(name)) not in range(ours + 1):
                raise ServerError(
                    f"Collection {properties['name']!r} is stored in {name} {found}, "
                    f"and this graphstar reads {name} {ours}. Upgrade graphstar."
                )
        aim = properties.get("_aim")
        return super().of(properties | {"threshold": aim} if aim else properties)

    def properties(self, since: Self | None = None) -> Properties:
        """What to store. The public ``threshold`` is one that every stored edge reaches."""
        found = super().properties(since)
        if found.keys() & {"threshold", "_former_threshold"}:
            found["threshold"] = min(self.threshold, self.former_threshold or 1)
            found["_aim"] = self.threshold if self.relinking else None
        return found

    @property
    def relinking(self) -> bool:
        """Whether some pairs of documents are still linked, or not, by an earlier fit."""
        return self.former_threshold > 0

    @property
    def stored_format(self) -> int:
        """The format of the nodes that a migration has yet to rewrite."""
        return self.former_format or self.format

    @property
    def commits(self) -> int:
        """How many changes have been committed, which is the number of the log's last entry."""
        return self.version + self.profile_changes

    @property
    def outdated(self) -> bool:
        """Whether an earlier release stored it."""
        is_earlier = self.stored_format < FORMAT or self.tokenizer < TOKENIZER
        return is_earlier or self.state not in (READY, LOADING, DROPPING)

    @property
    def held_columns(self) -> Columns:
        """How the collection reads its input. An empty one has decided nothing."""
        return Columns.from_json(self.columns) if self.documents else Columns()

    @cached_property
    def settings(self) -> Settings:
        """The settings that the user chose, so with no threshold if that is automatic."""
        chosen = {field.name: getattr(self, field.name) for field in fields(Settings)}
        chosen["threshold"] = None if self.automatic else self.threshold
        return Settings(**chosen)

    def with_settings(self, settings: Settings) -> Header:
        """The header under other settings. An automatic threshold stays until the next fit."""
        chosen = asdict(settings)
        chosen["threshold"] = settings.threshold or self.threshold
        return replace(self, **chosen, automatic=settings.threshold is None)

    def successor(self) -> Header:
        """The header of the next version."""
        return replace(self, version=self.version + 1, token=new_token(), updated=int(time.time()))

    def after_profile_change(self) -> Header:
        """The header after a commit that changes nothing but profiles."""
        return replace(self, profile_changes=self.profile_changes + 1, token=new_token())


def new_token() -> str:
    """A random name that no other process will draw."""
    return os.urandom(12).hex()
