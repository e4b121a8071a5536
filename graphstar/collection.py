"""``graphstar.open`` and the object that it returns."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from graphstar import operations
from graphstar.files.following import Follower
from graphstar.files.layout import Layout
from graphstar.filtering.methods import DEFAULT
from graphstar.operations.arguments import as_key, as_name
from graphstar.operations.client import Client, Confirm
from graphstar.pipeline.group_lists import group_row, topic_rows
from graphstar.pipeline.listing import at_most
from graphstar.pipeline.settings import Choices, Options
from graphstar.results import (
    Batch,
    Change,
    CollectionRow,
    DocumentRow,
    Event,
    ExplainedRow,
    GroupRow,
    Hit,
    Match,
    ProfileRow,
    Row,
    StarRow,
    StatusRow,
    ThresholdRow,
    TopicRow,
)
from graphstar.search.methods import STARS
from graphstar.store.address import Address, address_from
from graphstar.text.selection import Moment, Selection, Where

if TYPE_CHECKING:
    import networkx as nx

    from graphstar.map import Map
    from graphstar.mirror.validation import Report
    from graphstar.pipeline.clustering import Clustering
    from graphstar.text.embeddings import Encoder

File = str | PathLike[str]


class Collection:
    """A named set of documents in Neo4j, as `open` returns it. Methods are named as the commands.

    Any number of processes and threads may use one collection at once. Keep it open between
    updates, since it holds the arrays that make them quick.

    Any method raises `ServerError` if Neo4j cannot be reached or refuses. All but `add`, `watch`
    and `collections` raise `NotFoundError` if the collection does not exist. In the examples,
    ``news`` is a collection to which ``examples/news.jsonl`` has been added.

    Parameters
    ----------
    name : str
        The collection's name.
    address : Address or None
        The server; ``None`` is the local one.
    encoder : Encoder, optional
        The collection's model, if that is a Python object.

    Attributes
    ----------
    name : str
        The collection's name.

    Examples
    --------
    >>> news.name
    'news'
    """

    def __init__(self, name: str, address: Address | None, encoder: Encoder | None = None) -> None:
        self.name = as_name(name, "collection")
        self._client = Client(self.name, address, encoder)

    @property
    def server(self) -> str:
        """The server, as messages name it."""
        return self._client.store.server

    def add(
        self,
        source: Any = (),
        *,
        from_cypher: str | None = None,
        sync: bool = False,
        confirm: Confirm = False,
        refit: bool = True,
        scheduler: str | None = None,
        **options: Unpack[Options],
    ) -> Change:
        """Add documents, all or none, making the collection if need be. A known id is replaced.

        Parameters
        ----------
        source : path, frame or iterable
            A path, a table, a 2-D array, or records, texts and ``Path`` objects. The path of a
            backup restores the collection.
        from_cypher : str, optional
            A statement that returns your own nodes, to read instead of ``source``.
        sync : bool
            Also remove the documents that the input lacks.
        confirm : bool or callable
            Whether to go ahead, or a function that is given the question and answers it. It is
            needed for ``sync`` to remove more than a fifth, to add most texts a second time, and
            to replace texts by unrelated ones in bulk or under an id column that graphstar chose.
        refit : bool
            Whether to refit weights and threshold when enough has changed.
        scheduler : str, optional
            The address of a Dask cluster to join and embed on.
        **options
            The settings and input options of `cluster`. The first documents fix the settings.

        Returns
        -------
        Change
            What was added, and where each record stands.

        Raises
        ------
        InputError
            If a record or an option cannot be used, or the change is not confirmed.
        EdgeBudgetError
            If the threshold would give more edges than ``max_edges``.

        Examples
        --------
        >>> change = news.add([{"id": "a7", "text": "Dockers at Port Selwick end their strike."}])
        >>> change.added, change.placements[0].topic == news.show("n003")["topic"]
        (['a7'], True)
        """
        choices = Choices.check(options)
        return operations.update.add(
            self._client,
            source,
            choices,
            from_cypher=from_cypher,
            sync=sync,
            confirm=confirm,
            refit=refit,
            scheduler=scheduler,
        )

    def remove(
        self,
        ids: str | int | Iterable[str | int] = (),
        *,
        before: str | datetime | None = None,
        confirm: Confirm = True,
        refit: bool = True,
    ) -> Change:
        """Remove documents, by id or by date.

        Parameters
        ----------
        ids : str, int or iterable of them
            The documents to remove.
        before : str or datetime, optional
            Instead, remove what is dated before this date, or before a span ago such as ``"7d"``.
        confirm : bool or callable
            Whether a removal by date may go ahead, or a function that is asked.
        refit : bool
            Whether to refit weights and threshold when enough has changed.

        Returns
        -------
        Change
            What was ``removed``, and the ids that were ``missing``.

        Raises
        ------
        InputError
            If an id or the date is unusable, both are given, or the removal is not confirmed.

        Examples
        --------
        >>> change = news.remove(["n001", "unknown"])
        >>> change.removed, change.missing
        (['n001'], ['unknown'])
        """
        return operations.update.remove(self._client, ids, before, confirm, refit)

    def watch(
        self,
        source: File = "-",
        *,
        batch_size: int = 100,
        batch_seconds: float = 0.5,
        window: str | timedelta | None = None,
        confirm: Confirm = False,
        follow: bool = True,
        refit: bool = True,
        stop: threading.Event | None = None,
        **options: Unpack[Options],
    ) -> Iterator[Batch]:
        """Add the lines of stdin or of a growing file, in batches.

        A file is resumed where the last watch of it stopped. A bad line is reported and skipped,
        and the next watch tries it again. A lost server is waited for.

        Parameters
        ----------
        source : path
            The file; ``"-"`` is stdin.
        batch_size : int
            The most documents in one commit.
        batch_seconds : float
            The longest that a document waits for others.
        window : str or timedelta, optional
            Remove the documents that are this much older than the newest, such as ``"30d"``.
        confirm : bool or callable
            Needed for the first use of a ``window``. Without it, a line that `add` would ask about
            is skipped.
        follow : bool
            Whether to wait for more at the end of a file.
        refit : bool
            Whether to refit weights and threshold when enough has changed.
        stop : threading.Event, optional
            Ends the watch when it is set.
        **options
            As for `add`.

        Returns
        -------
        iterator of Batch
            Each batch, once it has been committed.

        Raises
        ------
        InputError
            If the file or an option cannot be used, or the window is not confirmed.

        Examples
        --------
        >>> from pathlib import Path
        >>> _ = Path("feed.jsonl").write_text('{"id": "b1", "text": "The docks reopen."}\\n')
        >>> [row["id"] for batch in news.watch("feed.jsonl", follow=False) for row in batch.rows]
        ['b1']
        """
        choices = Choices.check(options)
        return operations.watch.watch(
            self._client,
            Follower(Path(source), stop or threading.Event(), follow=follow),
            choices,
            batch_size=batch_size,
            batch_seconds=batch_seconds,
            window=window,
            confirm=confirm,
            refit=refit,
        )

    def rebuild(
        self,
        *,
        threshold: float | str | None = None,
        measure: str | None = None,
        weighting: str | None = None,
        max_edges: int | None = None,
        level: int | None = None,
        topics: int | None = None,
        dates: bool | None = None,
        language: str | None = None,
        stop_words: str | Iterable[str] | None = None,
        clean: bool | None = None,
        scheduler: str | None = None,
    ) -> Change:
        """Refit, and compute graph, cover and topics anew. The stars are then those of `cluster`.

        A setting that is not given stays as it is. Templates are learned again, and named groups
        keep their documents.

        Parameters
        ----------
        threshold : float or "auto", optional
            The least similarity of neighbours; ``"auto"`` gives up a threshold that was set.
        measure, weighting, max_edges, level, topics, dates : optional
            As for `cluster`.
        language, stop_words, clean : optional
            As for `cluster`. With one of these, terms are first counted again from the stored
            text. With ``clean``, an embedding model also reads it again.
        scheduler : str, optional
            The address of a Dask cluster to join and embed on.

        Returns
        -------
        Change
            The collection afterwards, and what happened to topics.

        Raises
        ------
        InputError
            If a setting is unusable, or does not suit the model.
        EdgeBudgetError
            If the threshold would give more edges than ``max_edges``.

        Examples
        --------
        >>> news.rebuild(threshold=0.3).threshold
        0.3
        """
        options = Options(threshold=threshold, measure=measure, weighting=weighting, level=level)
        options |= Options(topics=topics, dates=dates)
        options |= Options(
            max_edges=max_edges, language=language, stop_words=stop_words, clean=clean
        )
        return operations.rebuild.rebuild(self._client, Choices.check(options).given, scheduler)

    def refresh_topics(
        self, *, level: int | None = None, topics: int | None = None, dates: bool | None = None
    ) -> Change:
        """Move, split and merge groups where the documents give clear evidence, or change scale.

        A scale is kept until another is given. Going back to a former one restores its groups.

        Parameters
        ----------
        level : int, optional
            Finer topics above 0, and broader ones below.
        topics : int, optional
            About how many topics to have, instead of a level; 0 leaves it to the documents.
        dates : bool, optional
            Whether dates may part events.

        Returns
        -------
        Change
            What happened to topics.

        Raises
        ------
        InputError
            If the level is not a whole number from -10 to 10, or is given with ``topics``.

        Examples
        --------
        >>> news.refresh_topics(level=1).refreshed
        True
        """
        given = Choices.check({"level": level, "topics": topics, "dates": dates}).given
        return operations.refresh.refresh_topics(self._client, given)

    def rename_topic(self, topic: int, name: str) -> None:
        """Give a topic, an area or a subtopic a name, and hold it to its documents and subject.

        Parameters
        ----------
        topic : int
            The group's id.
        name : str
            Its name; ``""`` brings the automatic label back.

        Raises
        ------
        NotFoundError
            If there is no such topic.
        InputError
            If the name has more than 200 characters.

        Examples
        --------
        >>> news.rename_topic(news.show("n003")["topic"], "Dock strike")
        >>> news.show("n003")["label"]
        'Dock strike'
        """
        operations.taxonomy.rename_topic(self._client, topic, name)

    def drop(self, *, confirm: Confirm = True) -> int:
        """Delete the collection and its snapshot.

        Parameters
        ----------
        confirm : bool or callable
            Whether to go ahead, or a function that is asked.

        Returns
        -------
        int
            How many documents it had.

        Raises
        ------
        InputError
            If it is not confirmed.

        Examples
        --------
        >>> news.drop()
        260
        """
        return self._client.drop(confirm)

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
        layer : {"area", "topic", "subtopic"}, optional
            Which layer to list; by default the topics.
        tree : bool
            List all three layers, with each group followed by its parts.
        limit : int, optional
            The most rows or, in a tree, the most parts of each group; by default all.
        where : dict, optional
            Count only documents with a value, or one of a list of values, in each of these fields.
            ``id`` and ``star`` work too, and so does ``topic``, with an id of any layer.
        since : str or datetime, optional
            Count only documents from this date on, or in a span up to now such as ``"7d"``.

        Returns
        -------
        list of TopicRow

        Raises
        ------
        InputError
            If no document has a field that ``where`` names, or the date is unclear.

        Examples
        --------
        >>> sum(topic["size"] for topic in news.topics())
        260
        """
        selection, most = Selection.parse(where, since), at_most(limit)
        return self._client.read(lambda stored: topic_rows(stored, selection, most, layer, tree))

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
        >>> topic = news.show_topic(news.show("n003")["topic"])
        >>> sum(part["size"] for part in topic["parts"]) == topic["size"]
        True
        """
        return self._client.read(lambda stored: group_row(stored, int(topic)))

    def stars(
        self,
        *,
        limit: int | None = None,
        topic: int | None = None,
        where: Where = None,
        since: Moment = None,
    ) -> list[StarRow]:
        """The stars, largest first.

        Parameters
        ----------
        limit : int, optional
            The most rows; by default all.
        topic : int, optional
            Only the stars of this area, topic or subtopic.
        where, since : optional
            As for `topics`. ``home`` then counts only the selected documents, and sets the order.

        Returns
        -------
        list of StarRow

        Raises
        ------
        NotFoundError
            If there is no such topic.
        InputError
            If no document has a field that ``where`` names, or the date is unclear.

        Examples
        --------
        >>> sum(star["home"] for star in news.stars())
        260
        """
        selection = Selection.parse(where, since)
        return operations.read.stars(self._client, selection, topic, at_most(limit))

    def show(self, id: str | int) -> ExplainedRow:
        """A document's row, with the evidence for its place.

        Parameters
        ----------
        id : str or int
            The document's id.

        Returns
        -------
        ExplainedRow
            Its ``memberships``, home star first, its ``nearest`` neighbours and its ``copies``. A
            field of yours with one of those names gains ``user_``.

        Raises
        ------
        NotFoundError
            If there is no such document.

        Examples
        --------
        >>> row = news.show("n003")
        >>> row["title"], row["memberships"][0]["star"] == row["star"]
        ('Dockers at Port Selwick vote to strike', True)
        """
        key, show = as_key(id), operations.explain.show
        return self._client.read(lambda stored: show(stored, key))

    def events(
        self,
        *,
        since: Moment = None,
        after: int = 0,
        kinds: Sequence[str] | None = None,
        limit: int | None = None,
    ) -> list[Event]:
        """What happened to topics, oldest first.

        Parameters
        ----------
        since : str or datetime, optional
            Only from this date on: by an event's ``date`` or, if it has none, by when it was made.
        after : int
            Only after this version of the collection.
        kinds : list of str, optional
            Only some of ``first``, ``born``, ``split``, ``merged`` and ``ended``.
        limit : int, optional
            Only the last so many.

        Returns
        -------
        list of Event

        Raises
        ------
        InputError
            If a kind is unknown, or the date is unclear.

        Examples
        --------
        >>> [event.kind for event in news.events(kinds=["born"], limit=2)]
        ['born', 'born']
        """
        return operations.read.events(self._client, since, after, kinds, limit)

    def status(self) -> StatusRow:
        """The collection's counts and settings.

        Returns
        -------
        StatusRow

        Examples
        --------
        >>> status = news.status()
        >>> status["documents"], status["model"]
        (260, 'tfidf')
        """
        return operations.read.status(self._client)

    def collections(self) -> list[CollectionRow]:
        """Every collection on this one's server.

        Returns
        -------
        list of CollectionRow

        Examples
        --------
        >>> "news" in [row["name"] for row in news.collections()]
        True
        """
        return self._client.store.collections()

    def thresholds(self) -> list[ThresholdRow]:
        """What a range of thresholds would give after a rebuild. Nothing is changed.

        Returns
        -------
        list of ThresholdRow

        Examples
        --------
        >>> [row["automatic"] for row in news.thresholds() if row["current"]]
        [True]
        """
        return operations.rebuild.thresholds(self._client)

    def export(
        self,
        output: File | None = None,
        *,
        format: str | None = None,
        where: Where = None,
        since: Moment = None,
    ) -> list[DocumentRow]:
        """A row for each document, in the order of the ids.

        Parameters
        ----------
        output : path, optional
            Also write them to this file, in the format that its suffix names.
        format : str, optional
            ``jsonl``, ``json``, ``csv``, ``tsv``, ``parquet``, ``xlsx`` or ``graphml``. With no
            ``output``, the rows are also written to stdout.
        where, since : optional
            Only some documents, as for `topics`.

        Returns
        -------
        list of DocumentRow

        Raises
        ------
        InputError
            If the file cannot be written, or the selection is unusable.

        Examples
        --------
        >>> {row["desk"] for row in news.export("sport.csv", where={"desk": "sport"})}
        {'sport'}
        """
        path, selection = None if output is None else Path(output), Selection.parse(where, since)
        return operations.export.export(self._client, selection, path, format)

    def backup(self, output: File) -> int:
        """Write a file from which `add` restores the collection.

        Parameters
        ----------
        output : path
            A name that ends in ``.jsonl`` or ``.jsonl.gz``.

        Returns
        -------
        int
            How many documents it holds.

        Raises
        ------
        InputError
            If the file cannot be written.

        Examples
        --------
        >>> news.backup("news-backup.jsonl.gz")
        260
        """
        return operations.backup.backup(self._client, Path(output))

    def export_to_cypher(self, statement: str) -> int:
        """Set ``graphstar_star``, ``graphstar_topic`` and ``graphstar_label`` on your own nodes.

        Parameters
        ----------
        statement : str
            The statement that `add` was given as ``from_cypher``.

        Returns
        -------
        int
            How many nodes were written to.

        Raises
        ------
        InputError
            If the statement is refused, or a row does not hold exactly one node of yours.

        Examples
        --------
        >>> news.export_to_cypher("MATCH (a:Bulletin) RETURN a")  # there are none yet
        0
        """
        return operations.export.export_to_cypher(self._client, statement)

    def cypher(self, query: str, /, **parameters: Any) -> list[Row]:
        """Run a shipped query or your own statement, read-only.

        Parameters
        ----------
        query : str
            The name of a shipped query, or a statement.
        **parameters
            Its parameters. ``$collection`` is set for you, and ``$limit`` is 20 unless given.

        Returns
        -------
        list of dict

        Raises
        ------
        NotFoundError
            If there is no query of that name.
        InputError
            If the statement writes, or Neo4j refuses it.

        Examples
        --------
        >>> news.cypher("MATCH (d:StarDocument {collection: $collection}) RETURN count(d) AS n")
        [{'n': 260}]
        """
        return operations.export.cypher(self._client, query, parameters)

    def verify(self, *, full: bool = False) -> Report:
        """Recompute graph and cover from the stored vectors, independently, and compare.

        Parameters
        ----------
        full : bool
            Look for missing edges at every document. Above 100,000, a sample is the default.

        Returns
        -------
        Report
            Whether all is ``ok``, and else the ``problems``.

        Examples
        --------
        >>> news.verify().ok
        True
        """
        return operations.verify.verify(self._client, full)

    def mirror(self) -> nx.Graph:
        """The stored graph in NetworkX.

        Returns
        -------
        networkx.Graph
            A node for each id, with its marks, and weighted edges. A copy has one edge, of weight
            1 and ``kind="DUPLICATE_OF"``, to the document that carries its edges.

        Examples
        --------
        >>> news.mirror().number_of_nodes()
        260
        """
        return self._client.read(lambda stored: stored.graph()).to_networkx()

    def map(
        self,
        output: File | None = None,
        query: Any = None,
        text: bool = True,
        *,
        limit: int | None = None,
    ) -> Map:
        """The map of the collection, which a notebook displays.

        Parameters
        ----------
        output : path, optional
            Also write it to this ``.html``, ``.svg`` or ``.png`` file.
        query : optional
            Draw only the hits of this query, in stars and topics of their own.
        text : bool
            Whether the map holds titles and excerpts.
        limit : int, optional
            How many hits to draw; 300 by default.

        Returns
        -------
        Map

        Raises
        ------
        InputError
            If the file cannot be written, or there is a ``limit`` and no query.

        Examples
        --------
        >>> news.map("news.html").html().startswith("<!doctype html>")
        True
        """
        return operations.map.draw_map(self._client, output, query, text, limit)

    def baseline(
        self, method: str, /, *, dendrogram: File | None = None, **options: Any
    ) -> Clustering:
        """The stored stars, under the groups that a baseline finds. Nothing is changed.

        It runs on the stored edges and vectors. Documents count as having arrived in the order of
        their dates, and then of their ids.

        Parameters
        ----------
        method : str
            The baseline, such as ``"average"`` or ``"kmeans"``.
        dendrogram : path, optional
            A file for a linkage method's merges.
        **options
            The baseline's own options.

        Returns
        -------
        Clustering
            One whose topics are the baseline's groups.

        Raises
        ------
        InputError
            If the method or an option is unknown, or the file cannot be written.

        Examples
        --------
        >>> len(news.baseline("average", clusters=12).topics())
        12
        """
        path = None if dendrogram is None else Path(dendrogram)
        return operations.baseline.baseline(self._client, method, path, options)

    def search(
        self,
        query: Any = None,
        limit: int | None = None,
        *,
        like: str | int | None = None,
        method: str = "auto",
        stars: int = STARS,
        diverse: bool = False,
        organize: bool = False,
        where: Where = None,
        since: Moment = None,
    ) -> list[Hit]:
        """The documents that best answer a query, by falling score and then by id.

        Parameters
        ----------
        query : str, vector or dict
            Text, a vector, or a record with ``text``, ``terms`` or ``vector``.
        limit : int, optional
            The most hits: by default 10, 50 with ``organize``, and all for ``"best-star"``.
        like : str or int, optional
            Instead of a query, the id of a document to find more of.
        method : str
            The ranking, such as ``"bm25"``, ``"cosine"`` or ``"top-stars"``.
        stars : int
            How many stars ``"top-stars"`` retrieves.
        diverse : bool
            Keep only the best hit of each home star.
        organize : bool
            Put the hits into labelled groups of their own.
        where, since : optional
            Only some documents, as for `topics`.

        Returns
        -------
        list of Hit

        Raises
        ------
        InputError
            If the query or an option cannot be used.
        NotFoundError
            If ``like`` names no document.

        Examples
        --------
        >>> [hit.id for hit in news.search("dockers vote to strike", limit=1)]
        ['n003']
        """
        how = {"method": method, "stars": stars, "diverse": diverse, "organize": organize}
        how |= {"where": where, "since": since}
        return operations.search.search(self._client, query, like, limit, how)

    def search_many(
        self,
        queries: Any,
        limit: int | None = None,
        *,
        layout: Layout | None = None,
        **options: Any,
    ) -> dict[str, list[Hit]]:
        """The hits of many queries.

        Parameters
        ----------
        queries : path, frame or iterable
            Anything that `add` reads.
        limit : int, optional
            The most hits for each, as for `search`.
        layout : Layout, optional
            How to read the queries.
        **options
            Those of `search`, but for ``like``.

        Returns
        -------
        dict of str to list of Hit
            The hits by query id.

        Raises
        ------
        InputError
            If a query or an option cannot be used.

        Examples
        --------
        >>> len(news.search_many([{"id": "q1", "text": "dock strike"}], limit=3)["q1"])
        3
        """
        return operations.search.search_many(self._client, queries, layout, limit, options)

    def search_run(
        self,
        queries: Any,
        limit: int | None = None,
        *,
        layout: Layout | None = None,
        **options: Any,
    ) -> dict[str, dict[str, float]]:
        """As `search_many`, but only ids and scores, as ir-measures takes them.

        Parameters
        ----------
        queries : path, frame or iterable
            Anything that `add` reads.
        limit : int, optional
            The most hits for each; 1,000 by default.
        layout : Layout, optional
            How to read the queries.
        **options
            Those of `search`, but for ``like`` and ``organize``.

        Returns
        -------
        dict of str to dict of str to float
            The scores by query id and document id.

        Raises
        ------
        InputError
            If a query or an option cannot be used.

        Examples
        --------
        >>> "n003" in news.search_run([{"id": "q1", "text": "dock strike"}])["q1"]
        True
        """
        return operations.search.search_run(self._client, queries, layout, limit, options)

    def create_profile(
        self,
        name: str,
        query: Any = None,
        *,
        relevant: Any = (),
        irrelevant: Any = (),
        method: str = DEFAULT,
        threshold: float | None = None,
        source: Any = None,
        layout: Layout | None = None,
    ) -> ProfileRow:
        """Store a standing interest, from a query, judgements, or both.

        Parameters
        ----------
        name : str
            The profile's name.
        query : optional
            A query, as `search` takes it.
        relevant, irrelevant : iterable
            Ids, records and ``Path`` objects of documents that do and do not suit it.
        method : str
            The filter, such as ``"star"`` or ``"static-cent"``.
        threshold : float, optional
            The least score that matches, for the centroid filters.
        source : path, frame or iterable, optional
            Where ids are looked up before the collection.
        layout : Layout, optional
            How to read the records and files.

        Returns
        -------
        ProfileRow

        Raises
        ------
        InputError
            If the name is taken, or there is neither a query nor a relevant document.
        NotFoundError
            If an id names no document.

        Examples
        --------
        >>> news.create_profile("docks", "dock strike", relevant=["n003"])["relevant"]
        1
        """
        judge, client = operations.judge, self._client
        feedback = judge.read_feedback(client, relevant, irrelevant, (), source, layout)
        return judge.create_profile(client, name, query, feedback, method, threshold)

    def judge(
        self,
        name: str,
        relevant: Any = (),
        irrelevant: Any = (),
        *,
        forget: Any = (),
        source: Any = None,
        layout: Layout | None = None,
    ) -> ProfileRow:
        """Give a profile feedback. A later verdict on a document replaces an earlier one.

        Parameters
        ----------
        name : str
            The profile's name.
        relevant, irrelevant : iterable
            As for `create_profile`.
        forget : iterable
            The ids whose judgements are to go.
        source, layout : optional
            As for `create_profile`.

        Returns
        -------
        ProfileRow

        Raises
        ------
        InputError
            If no document is named, or one is given two verdicts.
        NotFoundError
            If there is no such profile, or an id names no document.

        Examples
        --------
        >>> _ = news.create_profile("docks", "dock strike")
        >>> news.judge("docks", irrelevant=["n001"])["irrelevant"]
        1
        """
        judge, client = operations.judge, self._client
        feedback = judge.read_feedback(client, relevant, irrelevant, forget, source, layout)
        return judge.judge(client, name, feedback)

    def route(
        self, source: Any, *, deliver: bool = True, layout: Layout | None = None
    ) -> list[Match]:
        """The profiles that documents match. The documents may be stored or not; none is added.

        Parameters
        ----------
        source : path, frame or iterable
            Anything that `add` reads.
        deliver : bool
            Whether to remember the matches, so that later ones can be flagged as repeats.
        layout : Layout, optional
            How to read the documents.

        Returns
        -------
        list of Match
            In the order of the input, and then by the profile's name.

        Raises
        ------
        InputError
            If a record cannot be used.

        Examples
        --------
        >>> _ = news.create_profile("docks", "dock strike at Port Selwick")
        >>> record = {"id": "b1", "text": "A new strike shuts the docks at Port Selwick."}
        >>> [(match.id, match.profile) for match in news.route([record])]
        [('b1', 'docks')]
        """
        return operations.route.route(self._client, source, layout, deliver)

    def profiles(self) -> list[ProfileRow]:
        """Every profile, by name.

        Returns
        -------
        list of ProfileRow

        Examples
        --------
        >>> _ = news.create_profile("docks", "dock strike")
        >>> [row["name"] for row in news.profiles()]
        ['docks']
        """
        found = self._client.read(lambda stored: stored.profiles())
        return list(map(operations.profiles.as_row, found.values()))

    def profile(self, name: str) -> ProfileRow:
        """One profile, with its ``judgements``, oldest first.

        Parameters
        ----------
        name : str
            The profile's name.

        Returns
        -------
        ProfileRow

        Raises
        ------
        NotFoundError
            If there is no such profile.

        Examples
        --------
        >>> _ = news.create_profile("docks", relevant=["n003"])
        >>> [judgement["id"] for judgement in news.profile("docks")["judgements"]]
        ['n003']
        """
        return self._client.read(lambda stored: operations.profiles.show(stored, name))

    def drop_profile(self, name: str) -> None:
        """Delete a profile, with its judgements and its memory of deliveries.

        Parameters
        ----------
        name : str
            The profile's name.

        Raises
        ------
        NotFoundError
            If there is no such profile.

        Examples
        --------
        >>> _ = news.create_profile("docks", "dock strike")
        >>> news.drop_profile("docks")
        >>> news.profiles()
        []
        """
        self._client.write(lambda stored: (operations.profiles.plan_drop(stored, name), None))

    def close(self) -> None:
        """Save the snapshot that lets the next process start quickly, and disconnect.

        Leaving a ``with`` block does the same.

        Examples
        --------
        >>> news.close()
        """
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Collection {self.name!r} on {self.server}>"


def open(
    name: str = "default",
    *,
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    encoder: Encoder | None = None,
) -> Collection:
    """Open a collection, which the first ``add`` makes. Nothing is contacted until it is used.

    Parameters
    ----------
    name : str
        The collection's name.
    uri : str, optional
        The server. By default it is ``NEO4J_URI`` or, if that is not set, a local Neo4j.
    username, password, database : str, optional
        By default ``NEO4J_USERNAME``, ``NEO4J_PASSWORD`` and ``NEO4J_DATABASE``.
    encoder : Encoder, optional
        Needed only if the collection's model is a Python object.

    Returns
    -------
    Collection

    Raises
    ------
    InputError
        If the name is blank or has more than 200 characters, or the URI holds a user.

    Examples
    --------
    >>> import graphstar
    >>> with graphstar.open("news") as news:
    ...     news.status()["documents"]
    260
    """
    return Collection(name, address_from(uri, username, password, database), encoder)
