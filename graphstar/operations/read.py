"""Describing a collection, and listing its stars and events."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import cast

from graphstar.errors import InputError
from graphstar.files.dates import parse_moment
from graphstar.operations.arguments import check_topic
from graphstar.operations.client import Client
from graphstar.pipeline.listing import ALL, at_most
from graphstar.pipeline.rows import headline
from graphstar.results import EVENT_KINDS, Event, StarRow, StatusRow
from graphstar.store.nodes import to_document
from graphstar.store.reader import Reader
from graphstar.text.columns import Columns
from graphstar.text.selection import Moment, Selection

STAR_SAMPLE = 11


def status(client: Client) -> StatusRow:
    """The collection's settings and counts."""
    header, counts = client.read(lambda stored: (stored.header, stored.counts()))
    settings = asdict(header.settings)
    del settings["templates"]
    row = {
        "collection": client.name,
        "server": client.store.server,
        "documents": header.documents,
        **counts,
        "edges": header.edges,
        **settings,
        "wanted_topics": header.wanted_topics or None,
        "template_phrases": len(header.templates.splitlines()),
        "stop_words": list(header.stop_words),
        "id_field": next(iter(Columns.from_json(header.columns).id), None) or None,
        "threshold": header.threshold,
        "automatic": header.automatic,
        "dimensions": header.dimensions or None,
        "broader_topics": header.broader,
        "finer_topics": header.finer,
        "version": header.version,
        "state": header.state,
        "pending": header.queued,
        "unfinished": bool(header.unfinished),
        "format": header.format,
        "updated": datetime.fromtimestamp(header.updated, UTC),
    }
    return cast(StatusRow, row)


def stars(client: Client, selection: Selection, topic: int | None, limit: int) -> list[StarRow]:
    """The largest stars or, with a selection, those that most selected documents call home."""

    def work(stored: Reader) -> list[StarRow]:
        if topic is not None:
            check_topic(topic, stored)
        if not selection:
            return _star_rows(stored, stored.centers(topic, limit), {})
        homes = Counter(place["star"] for place in stored.selected(selection))
        listed = homes.keys() if topic is None else homes.keys() & stored.centers(topic, ALL)
        return _star_rows(stored, sorted(listed, key=lambda s: (-homes[s], s))[:limit], homes)

    return client.read(work)


def events(
    client: Client, since: Moment, after: int, kinds: Sequence[str] | None, limit: int | None
) -> list[Event]:
    """The last events after a version, oldest first."""
    wanted = [kinds] if isinstance(kinds, str) else list(kinds or ())
    if unknown := set(wanted) - set(EVENT_KINDS):
        raise InputError(f"Unknown kind {min(unknown)!r}. Choose from {', '.join(EVENT_KINDS)}.")
    moment, most = None if since is None else parse_moment(since), at_most(limit)
    after = max(0, min(after, 2**63 - 1))
    return client.read(lambda stored: stored.events(moment, after, wanted or None, most))


def _star_rows(stored: Reader, centers: list[str], homes: dict[str, int]) -> list[StarRow]:
    """A row for each star, with a label made from its center and closest satellites."""
    from graphstar.topics.labels import (
        label_groups,  # loads the tokenizer, which `status` can spare
    )

    details = stored.star_details(centers, STAR_SAMPLE)
    samples = [[detail["id"], *detail["closest"]] for detail in details]
    wanted = list({key: None for sample in samples for key in sample})
    nodes = {node["id"]: node for node in stored.nodes(wanted)}
    documents = {key: to_document(node) for key, node in nodes.items()}
    groups = [[documents[key] for key in sample if key in documents] for sample in samples]
    labels = label_groups(groups, stored.header.settings.analyzer, stored.vocabulary)
    return [
        {
            "star": center["id"],
            "size": center["degree"] + 1,
            "home": homes.get(center["id"]) or detail["home"],
            "topic": center["topic"],
            "label": label,
            "title": headline(center.get("title"), center.get("text")),
        }
        for detail, label in zip(details, labels, strict=True)
        for center in [nodes[detail["id"]]]
    ]
