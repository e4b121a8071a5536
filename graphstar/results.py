"""What methods return: frozen dataclasses, and a ``TypedDict`` for each kind of row."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, NotRequired, TypedDict, cast

from graphstar.document import Document
from graphstar.fields import outer_name

EVENT_KINDS = ("first", "born", "split", "merged", "ended")

Row = dict[str, Any]
"""A row whose columns are not known in advance."""


class DocumentColumns(TypedDict, total=False):
    """The parts that a document has. In a row, the user's own fields follow them."""

    title: str
    text: str
    date: datetime
    terms: dict[str, float]
    vector: Any


class DocumentRow(DocumentColumns):
    """A document and its place. ``star`` is its home star, and ``stars`` all that it is in."""

    id: str
    center: bool
    degree: int
    star: str
    similarity: float
    stars: list[str]
    topic: int
    label: str
    topic_path: list[int]


class NeighbourRow(TypedDict):
    """A neighbour of a document, with the terms that the two have ``shared``."""

    id: str
    similarity: float
    shared: list[str]
    title: str


class MembershipRow(TypedDict):
    """A star that a document is in.

    For a satellite under cosine, ``expected`` is the mean similarity to expect to its fellow
    satellites, and ``at_least`` the least that it can be, where that is above zero.
    """

    star: str
    size: int
    similarity: float
    expected: float | None
    at_least: float | None
    shared: list[str]
    title: str


class ExplainedRow(DocumentRow):
    """A document with the evidence for its place. ``copies`` have the same vector."""

    memberships: list[MembershipRow]
    nearest: list[NeighbourRow]
    copies: list[str]


class TopicRow(TypedDict):
    """An area, a topic or a subtopic, with the title of its most typical document.

    ``topic`` is its id, whatever its ``layer``, and ``parent`` that of the group it is part of.

    ``growth`` counts documents in twelve equal periods, from the earliest ``first`` to the latest
    ``last`` of the listed topics: by their dates or, if none has one, by when they were stored.
    """

    topic: int
    layer: str
    parent: int | None
    size: int
    stars: int
    label: str
    title: str
    first: datetime | None
    last: datetime | None
    growth: list[int]


class TypicalRow(TypedDict):
    """A document that is typical of a group."""

    id: str
    title: str


class PeriodRow(TypedDict):
    """How many of a group's documents fall in the period from ``start``."""

    start: datetime
    count: int


class GroupRow(TopicRow):
    """A group of any layer with its ``parts``, and the ``periods`` that ``growth`` counts."""

    typical: list[TypicalRow]
    parts: list[TopicRow]
    periods: list[PeriodRow]


class StarRow(TypedDict):
    """A star. ``size`` counts all its members, and ``home`` those whose home star it is."""

    star: str
    size: int
    home: int
    topic: int
    label: str
    title: str


class ThresholdRow(TypedDict):
    """What one threshold would give, and whether it is the ``automatic`` or the ``current`` one."""

    threshold: float
    edges: int
    stars: int
    singleton_share: float
    largest_star: int
    automatic: bool
    current: bool


class CollectionRow(TypedDict):
    """A collection on a server."""

    name: str
    documents: int
    edges: int
    threshold: float
    model: str
    version: int
    state: str


class StatusRow(TypedDict):
    """A collection's counts and settings. ``empty`` counts the documents with no terms.

    While big work is ``unfinished``, ``pending`` counts the documents that it has yet to take in.
    """

    collection: str
    server: str
    documents: int
    stars: int
    singletons: int
    areas: int
    topics: int
    subtopics: int
    empty: int
    edges: int
    threshold: float
    model: str
    measure: str
    weighting: str
    language: str
    max_edges: int
    level: int
    wanted_topics: int | None
    dates: bool
    stop_words: list[str]
    clean: bool
    template_phrases: int
    id_field: str | None
    automatic: bool
    dimensions: int | None
    broader_topics: int
    finer_topics: int
    version: int
    state: str
    pending: int
    unfinished: bool
    format: int
    updated: datetime


class HitRow(DocumentColumns):
    """A hit with its document. Only organised hits have a ``label``."""

    rank: int
    id: str
    score: float
    star: str
    topic: int
    topic_path: list[int]
    label: NotRequired[str]


class JudgementRow(TypedDict):
    """A verdict on a document, which has a ``title`` only if it is ``stored``."""

    id: str
    relevant: bool
    stored: bool
    title: str | None


class ProfileRow(TypedDict):
    """A profile. ``delivered`` counts those of the ``matched`` documents that repeated nothing."""

    name: str
    method: str
    threshold: float | None
    query: str | None
    relevant: int
    irrelevant: int
    matched: int
    delivered: int
    judgements: NotRequired[list[JudgementRow]]


class MatchRow(TypedDict):
    """A match. Inside a ``WatchRow`` it has no ``id`` or ``star`` of its own."""

    id: NotRequired[str]
    profile: str
    score: float
    repeat: bool
    repeats: str | None
    star: NotRequired[str]
    reason: str


class WatchRow(TypedDict):
    """A document that ``watch`` has stored. It has a ``novelty`` if it opens a story."""

    id: str
    center: bool
    degree: int
    star: str
    similarity: float
    topic: int
    topic_path: list[int]
    label: str
    title: str
    novelty: float | None
    profiles: list[MatchRow]


def document_columns(document: Document, *, vector: bool = False) -> Row:
    """The parts that a document has, perhaps its ``vector``, and then the user's fields.

    >>> document_columns(Document("a", "It jams", fields={"topic": "printers"}))
    {'text': 'It jams', 'user_topic': 'printers'}
    """
    row = {}
    for name in ("title", "text", "date", "terms"):
        if (part := getattr(document, name)) is not None:
            row[name] = part
    if vector:
        row["vector"] = document.vector
    for name, value in document.fields.items():
        row[outer_name(name)] = value
    return row


class Placement(NamedTuple):
    """Where a document stands.

    Attributes
    ----------
    id : str
        The document's id.
    center : bool
        Whether it is the center of a star.
    degree : int
        How many neighbours it has.
    star : str
        The center of its home star.
    similarity : float
        Its similarity to that center.
    topic : int
        Its topic.
    topic_path : list of int
        Its area, topic and subtopic.

    Examples
    --------
    >>> Placement("b", False, 1, "a", 0.8, 1, [3, 1, 5]).star
    'a'
    """

    id: str
    center: bool
    degree: int
    star: str
    similarity: float
    topic: int
    topic_path: list[int]


@dataclass(frozen=True)
class Event:
    """Something that happened to a topic.

    Attributes
    ----------
    version : int
        The version of the collection that the update made.
    kind : str
        ``first``: a document opens a story. ``born``: the topic has reached three different
        documents. ``split``: it has parted from another. ``merged``: it has gone into another.
        ``ended``: its last document has gone.
    topic : int
        The topic's id.
    at : datetime
        When the update was made.
    date : datetime or None
        When it happened by the documents' dates.
    label : str or None
        The topic's label or, after a merge, that of the other topic.
    other : int or None
        The other topic of a split or a merge.
    size : int or None
        The size of a topic that was born or has split off.
    document : str or None
        The id of the document that opens a story.
    novelty : float or None
        One less that document's cosine to the nearest earlier one.
    refit : bool
        Whether a refit caused it, and not the documents.

    Examples
    --------
    >>> Event(7, "merged", 3, datetime(2026, 4, 1), other=1).subject
    1
    """

    version: int
    kind: str
    topic: int
    at: datetime
    date: datetime | None = None
    label: str | None = None
    other: int | None = None
    size: int | None = None
    document: str | None = None
    novelty: float | None = None
    refit: bool = False

    @property
    def subject(self) -> int:
        """The topic whose label describes the event: after a merge, the one that remains."""
        return self.other if self.kind == "merged" and self.other is not None else self.topic


@dataclass(frozen=True)
class Change:
    """What an update did, and where the collection stands after it.

    Attributes
    ----------
    version : int
        The collection's version afterwards.
    documents : int
        How many documents it then has.
    threshold : float
        Its threshold.
    added, changed, removed : list of str
        The ids of the documents that were added, replaced and removed.
    unchanged : int
        How many records were stored already, just so.
    missing : list of str
        The ids to remove that were not there.
    placements : list of Placement
        Where each given record stands.
    events : list of Event
        What happened to topics.
    refitted : bool
        Whether the weights and the threshold were found anew.
    refreshed : bool
        Whether the topics were found anew.

    Examples
    --------
    >>> Change(version=2, documents=10, threshold=0.2, added=["a"]).added
    ['a']
    """

    version: int
    documents: int
    threshold: float
    added: list[str] = field(default_factory=list, repr=False)
    changed: list[str] = field(default_factory=list, repr=False)
    removed: list[str] = field(default_factory=list, repr=False)
    unchanged: int = 0
    missing: list[str] = field(default_factory=list)
    placements: list[Placement] = field(default_factory=list, repr=False)
    events: list[Event] = field(default_factory=list, repr=False)
    refitted: bool = False
    refreshed: bool = False


@dataclass(frozen=True)
class Batch:
    """One commit of ``watch``.

    Attributes
    ----------
    rows : list of WatchRow
        A row for each document.
    events : list of Event
        What happened to topics.
    expired : list of str
        The ids of the documents that have left the window.

    Examples
    --------
    >>> Batch(rows=[], events=[], expired=["a"]).expired
    ['a']
    """

    rows: list[WatchRow]
    events: list[Event]
    expired: list[str]


@dataclass(frozen=True)
class Hit:
    """A document that answers a query.

    Attributes
    ----------
    id : str
        The document's id.
    score : float
        How well it answers; higher is better.
    rank : int
        Its place in the ranking, from 1.
    star : str
        Its home star, the star that it was retrieved with, or its group among organised hits.
    topic : int
        Its topic.
    document : Document
        The document itself.
    label : str or None
        The label of its group among organised hits.
    topic_path : list of int
        Its area, topic and subtopic.

    Examples
    --------
    >>> Hit("a", 0.5, 1, "a", 1, Document("a", "It jams", fields={"desk": "IT"})).fields
    {'desk': 'IT'}
    """

    id: str
    score: float
    rank: int
    star: str
    topic: int
    document: Document = field(repr=False, compare=False)
    label: str | None = None
    topic_path: list[int] = field(default_factory=list, repr=False, compare=False)

    @property
    def fields(self) -> dict[str, Any]:
        """The user's own fields."""
        return self.document.fields

    def row(self) -> HitRow:
        """The hit as ``--format jsonl`` prints it.

        Returns
        -------
        HitRow
            The hit's columns, the parts that the document has, and the user's fields.

        Examples
        --------
        >>> Hit("a", 0.5, 1, "a", 1, Document("a", "It jams")).row()["text"]
        'It jams'
        """
        columns = "rank", "id", "score", "star", "topic", "topic_path"
        row = {name: getattr(self, name) for name in columns}
        if self.label is not None:
            row["label"] = self.label
        return cast(HitRow, row | document_columns(self.document))


@dataclass(frozen=True)
class Match:
    """A document that a profile accepts.

    Attributes
    ----------
    id : str
        The document's id.
    profile : str
        The profile's name.
    score : float
        How strongly it matches, on the scale of the profile's method.
    reason : str
        Why it matches, in words.
    star : str
        Its home star: the closest center, or else itself.
    repeats : str or None
        The id of an earlier match for the same star, or ``None`` if this one is news.

    Examples
    --------
    >>> Match("b", "docks", 0.9, "shares strike", "a", repeats="a").repeat
    True
    """

    id: str
    profile: str
    score: float
    reason: str
    star: str
    repeats: str | None

    @property
    def repeat(self) -> bool:
        """Whether an earlier match has told this story."""
        return self.repeats is not None

    def row(self) -> MatchRow:
        """The match as ``--format jsonl`` prints it.

        Returns
        -------
        MatchRow
            Its attributes, with ``repeat``.

        Examples
        --------
        >>> Match("b", "docks", 0.9, "shares strike", "b", None).row()["repeat"]
        False
        """
        return cast(MatchRow, {name: getattr(self, name) for name in MatchRow.__annotations__})
