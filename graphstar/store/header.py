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
READY, STAGING, APPLYING, DROPPING = "ready", "staging", "applying", "dropping"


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

    @classmethod
    def of(cls, properties: Properties) -> Self:
        """From a node, unless a later release stored it."""
        for name, ours in (("format", FORMAT), ("tokenizer", TOKENIZER)):
            if (found := properties.get(name)) not in range(ours + 1):
                raise ServerError(
                    f"Collection {properties['name']!r} is stored in {name} {found}, "
                    f"and this graphstar reads {name} {ours}. Upgrade graphstar."
                )
        return super().of(properties)

    @property
    def commits(self) -> int:
        """How many changes have been committed, which is the number of the log's last entry."""
        return self.version + self.profile_changes

    @property
    def outdated(self) -> bool:
        """Whether an earlier release stored it."""
        return self.format < FORMAT or self.tokenizer < TOKENIZER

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
