"""Clustering in one shot, in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np

from graphstar.core.cover import Cover, offline_cover
from graphstar.core.graph import Graph
from graphstar.document import Document
from graphstar.layers import TOPIC
from graphstar.pipeline.corpus import Corpus, admitted, report_empty
from graphstar.pipeline.encoding import Embedder
from graphstar.pipeline.group_lists import group_row, topic_rows
from graphstar.pipeline.in_memory import InMemory
from graphstar.pipeline.linking import Linked, link
from graphstar.pipeline.listing import at_most, document_rows, links_among, selected_ids
from graphstar.pipeline.memory_tree import MemoryTree
from graphstar.pipeline.rows import save
from graphstar.pipeline.settings import Choices, Options, Settings, with_templates
from graphstar.pipeline.sweep import sweep
from graphstar.progress import counted
from graphstar.results import DocumentRow, GroupRow, ThresholdRow, TopicRow
from graphstar.text.selection import Moment, Selection, Where
from graphstar.topics.lineage import number_by_size


@dataclass(frozen=True, repr=False)
class Clustering:
    """The stars and topics of some documents in memory, as `cluster` returns them.

    Attributes
    ----------
    documents : list of Document
        The documents in the order of their ids, which is also that of the arrays' rows.
    settings : Settings
        The settings that were used.
    corpus : Corpus
        The documents' ids, term counts and dense vectors.
    linked : Linked
        The weights, the threshold and the edges.
    arrival : numpy.ndarray
        The rows, in the order of the input.
    groups : numpy.ndarray or None
        Each row's group, where a baseline's groups stand in for the topics.

    Examples
    --------
    >>> import graphstar
    >>> found = graphstar.cluster(["oil prices rise", "oil prices fall", "a new striker signs"])
    >>> len(found.documents), found.topic.max().item()
    (3, 2)
    """

    documents: list[Document]
    settings: Settings
    corpus: Corpus
    linked: Linked
    arrival: np.ndarray
    groups: np.ndarray | None = None

    @property
    def threshold(self) -> float:
        """The least similarity of neighbours."""
        return self.linked.threshold

    @cached_property
    def graph(self) -> Graph:
        """The threshold graph, as arrays."""
        return Graph.of(self.linked.carrier, self.linked.edges)

    @cached_property
    def cover(self) -> Cover:
        """Each row's degree, whether it is a center, its home star and its similarity to that."""
        return offline_cover(self.graph)

    @property
    def topic_path(self) -> np.ndarray:
        """Each row's area, topic and subtopic, in three columns."""
        return self._tree.paths

    @property
    def topic(self) -> np.ndarray:
        """Each row's topic, numbered from 1 by size; 0 holds the documents with no terms."""
        return self._tree.paths[:, TOPIC]

    @cached_property
    def labels(self) -> dict[int, str]:
        """Each topic's label, by its id."""
        return {topic: found.words for topic, found in self._tree.described(TOPIC).items()}

    def regrouped(self, groups: np.ndarray) -> Self:
        """The same stars under other topics, such as a baseline's groups.

        Parameters
        ----------
        groups : numpy.ndarray
            Each row's group, numbered from 0.

        Returns
        -------
        Clustering

        Examples
        --------
        >>> import graphstar, numpy
        >>> found = graphstar.cluster(["oil prices rise", "oil prices fall", "a new striker signs"])
        >>> len(found.regrouped(numpy.zeros(3, int)).topics())
        1
        """
        return replace(self, groups=number_by_size(groups, 1))

    def rows(self, *, where: Where = None, since: Moment = None) -> Iterator[DocumentRow]:
        """A row for each document, in the order of the input; of a repeated id, only the last.

        Parameters
        ----------
        where, since : optional
            Only some documents, as for `Collection.topics`.

        Returns
        -------
        iterator of DocumentRow

        Raises
        ------
        InputError
            If no document has a field that ``where`` names, or the date is unclear.

        Examples
        --------
        >>> import graphstar
        >>> found = graphstar.cluster(["oil prices rise", "oil prices fall", "a new striker signs"])
        >>> [row["text"] for row in found.rows(where={"topic": 2})]
        ['a new striker signs']
        """
        ids = selected_ids(self._contents, Selection.parse(where, since))
        return document_rows(self._contents, ids)

    def topics(
        self,
        *,
        layer: str | None = None,
        tree: bool = False,
        limit: int | None = None,
        where: Where = None,
        since: Moment = None,
    ) -> list[TopicRow]:
        """The topics, or the groups of another layer, largest first.

        Parameters
        ----------
        layer, tree, limit, where, since : optional
            As for `Collection.topics`.

        Returns
        -------
        list of TopicRow

        Raises
        ------
        InputError
            If no document has a field that ``where`` names, or the date is unclear.

        Examples
        --------
        >>> import graphstar
        >>> found = graphstar.cluster(["oil prices rise", "oil prices fall", "a new striker signs"])
        >>> [topic["size"] for topic in found.topics()]
        [2, 1]
        """
        return topic_rows(
            self._contents, Selection.parse(where, since), at_most(limit), layer, tree
        )

    def show_topic(self, topic: int) -> GroupRow:
        """One area, topic or subtopic, with its typical documents, its parts and its dates.

        Parameters
        ----------
        topic : int
            The group's id.

        Returns
        -------
        GroupRow

        Raises
        ------
        NotFoundError
            If there is no such group.

        Examples
        --------
        >>> import graphstar
        >>> found = graphstar.cluster(["oil prices rise", "oil prices fall", "a new striker signs"])
        >>> [one["title"] for one in found.show_topic(2)["typical"]]
        ['a new striker signs']
        """
        return group_row(self._contents, topic)

    def thresholds(self) -> list[ThresholdRow]:
        """What a range of thresholds would give.

        Returns
        -------
        list of ThresholdRow

        Examples
        --------
        >>> import graphstar
        >>> found = graphstar.cluster(["oil prices rise", "oil prices fall", "a new striker signs"])
        >>> [row["stars"] for row in found.thresholds() if row["threshold"] == 1]
        [3]
        """
        return sweep(self.corpus, self.settings, self.settings.threshold)

    def export(
        self,
        output: str | PathLike[str] | None = None,
        format: str | None = None,
        *,
        where: Where = None,
        since: Moment = None,
    ) -> None:
        """Write the rows, or the graph.

        Parameters
        ----------
        output : path, optional
            A file, whose suffix names the format; by default stdout.
        format, where, since : optional
            As for `Collection.export`.

        Raises
        ------
        InputError
            If the file cannot be written, or the selection is unusable.

        Examples
        --------
        >>> import graphstar, pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "rows.csv")
        ...     graphstar.cluster(["oil prices rise", "oil prices fall"]).export(path)
        ...     len(path.read_bytes().splitlines())
        3
        """
        contents, path = self._contents, None if output is None else Path(output)
        ids = selected_ids(contents, Selection.parse(where, since))
        save(document_rows(contents, ids), links_among(contents, ids), path, format)

    @cached_property
    def _contents(self) -> InMemory:
        parts = self.linked, self.graph, self.cover, self._tree, self.arrival, self.settings
        return InMemory(self.documents, *parts)

    @cached_property
    def _tree(self) -> MemoryTree:
        return MemoryTree(self.documents, self.settings, self.corpus, self.linked, self.groups)

    def __repr__(self) -> str:
        return (
            f"{counted(len(self.documents), 'document')} in "
            f"{counted(int(self.cover.center.sum()), 'star')} and "
            f"{counted(len(np.unique(self.topic)), 'topic')}, at threshold {self.threshold:g}"
        )


def cluster(source: Any, *, scheduler: str | None = None, **options: Unpack[Options]) -> Clustering:
    """Cluster documents in memory, with no database.

    Parameters
    ----------
    source : path, frame or iterable
        A path, a pandas, Polars or Arrow table, a 2-D array, or an iterable of records, texts and
        ``Path`` objects. A string by itself is a path, so put one text in a list.
    scheduler : str, optional
        The address of a Dask cluster to join and embed on.
    **options
        ``threshold``: the least similarity of neighbours, in (0, 1]; automatic by default.
        ``model``: ``"tfidf"``, ``"vectors"``, an embedding model's hub name or folder, or an
        `Encoder`. ``measure``: ``"cosine"``, ``"dice"`` or ``"jaccard"``. ``weighting``:
        ``"weighted"`` or ``"binary"``. ``language``: for stop words and stems; detected by default.
        ``stop_words``: more words to leave out. ``clean``: whether to drop markup and links, and
        play down signatures and templates. ``max_edges``: the edge budget. ``level``: finer topics
        above 0, and broader ones below. ``topics``: about how many topics to find, instead.
        ``dates``: whether dates may part events. The fields of `Layout`, such as ``text_field``,
        say how to read input.

    Returns
    -------
    Clustering

    Raises
    ------
    InputError
        If a record or an option cannot be used.
    EdgeBudgetError
        If the threshold would give more edges than ``max_edges``.

    Examples
    --------
    >>> import graphstar
    >>> found = graphstar.cluster(["oil prices rise", "oil prices fall", "a new striker signs"])
    >>> [row["topic"] for row in found.rows()]
    [1, 1, 2]
    """
    from graphstar.text.records import read_documents  # organising hits needs none of the readers

    choices = Choices.check(options)
    documents = read_documents(source, choices.layout)
    settings = replace(choices.settings(documents), language=choices.language(documents).language)
    settings = with_templates(settings, documents)
    documents = Embedder(choices.encoder, scheduler).embedded(
        admitted(documents, settings), settings
    )
    order = sorted(range(len(documents)), key=[document.id for document in documents].__getitem__)
    documents = [documents[row] for row in order]
    corpus = Corpus.of(documents, settings)
    linked = link(corpus, settings, scheduler=scheduler)
    report_empty(int((linked.carrier == np.arange(len(order))).sum()) - len(linked.distinct))
    return Clustering(documents, settings, corpus, linked, np.argsort(order))
