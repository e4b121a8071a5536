"""Lists the groups of the topic tree: a layer, the whole tree, or one group with its parts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import cast

from graphstar.document import Document
from graphstar.errors import InputError, NotFoundError
from graphstar.interface import command, option
from graphstar.layers import LAYERS, TOPIC, layer_number
from graphstar.pipeline.listing import Contents
from graphstar.pipeline.rows import headline
from graphstar.results import GroupRow, Row, TopicRow
from graphstar.text.selection import Place, Selection

PERIODS = 12
TYPICAL = 5


def topic_rows(
    contents: Contents, selection: Selection, limit: int, layer: str | None, tree: bool
) -> list[TopicRow]:
    """The largest groups of a layer; or of all, each followed by at most ``limit`` of its parts."""
    if tree and layer is not None:
        raise InputError(f"Give {option('layer')} or {option('tree')}, not both.")
    layers = range(len(LAYERS)) if tree else [TOPIC if layer is None else layer_number(layer)]
    groups, chosen = contents.groups(layers), None
    if selection:
        chosen = defaultdict(list)
        for place in contents.selected(selection):
            for number in layers:
                chosen[place["topic_path"][number]].append(place)
        groups = [one | {"size": len(chosen[one["id"]])} for one in groups if one["id"] in chosen]
    groups = _largest_first(groups)
    listed = list(_descending(groups, limit)) if tree else groups[:limit]
    return cast(list[TopicRow], _rows(contents, listed, chosen, 1)[0])


def group_row(contents: Contents, group: int) -> GroupRow:
    """One group of any layer. Raises ``NotFoundError`` if there is none of that id."""
    found = contents.family(group) if abs(group) < 2**63 else []
    own = [one for one in found if one["id"] == group]
    if not own:
        raise no_group(group)
    parts = _largest_first([one for one in found if one["id"] != group])
    (row, *rows), typical, starts = _rows(contents, own + parts, None, TYPICAL)
    periods = [{"start": at, "count": n} for at, n in zip(starts, row["growth"], strict=False)]
    return cast(GroupRow, row | {"typical": typical[0], "parts": rows, "periods": periods})


def no_group(group: int) -> NotFoundError:
    """The error for an id that no area, topic or subtopic has."""
    return NotFoundError(f"There is no topic {group}. {command('topics')} lists them.")


def _largest_first(groups: list[Row]) -> list[Row]:
    return sorted(groups, key=lambda group: (-group["size"], group["id"]))


def _descending(groups: list[Row], limit: int) -> Iterator[Row]:
    parts = defaultdict(list)
    for group in groups:
        parts[group["parent"]].append(group)

    def below(parent: int | None) -> Iterator[Row]:
        for group in parts[parent][:limit]:
            yield group
            yield from below(group["id"])

    return below(None)


def _rows(
    contents: Contents, groups: list[Row], chosen: dict[int, list[Place]] | None, typical: int
) -> tuple[list[Row], list[list[Row]], list[datetime]]:
    """The groups' rows, their typical documents, and the starts of the periods of growth."""
    details = contents.group_details(groups, typical)
    for detail in details if chosen else ():
        places = chosen[detail["id"]] if chosen else []
        detail["stars"] = len({place["star"] for place in places})
        detail["times"] = [place["time"] for place in places if place["time"] is not None]
        detail["added"] = [place["added"] for place in places if place["added"] is not None]
    clock = "times" if any(detail["times"] for detail in details) else "added"
    growths, starts = _growth([detail[clock] for detail in details])
    titled = [[_titled(one, contents) for one in detail["typical"]] for detail in details]
    rows = [
        {
            "topic": group["id"],
            "layer": group["layer"],
            "parent": group["parent"],
            "size": group["size"],
            "stars": detail["stars"],
            "label": group["label"],
            "title": shown[0]["title"] if shown else "",
            **growth,
        }
        for group, detail, shown, growth in zip(groups, details, titled, growths, strict=True)
    ]
    return rows, titled, starts


def _titled(document: Row, contents: Contents) -> Row:
    """A document with no title is shown by its own words, and not by its template's."""
    title, text = document["title"], document["text"]
    if text and not title:
        text = contents.settings.analyzer.parts(Document("", text)).own or text
    return {"id": document["id"], "title": headline(title, text)}


def _growth(times: Sequence[list[int]]) -> tuple[list[Row], list[datetime]]:
    spans = [(min(seconds), max(seconds)) if seconds else None for seconds in times]
    start = min((span[0] for span in spans if span), default=0)
    length = max((span[1] for span in spans if span), default=0) - start + 1
    rows = []
    for seconds, span in zip(times, spans, strict=True):
        counts = Counter((second - start) * PERIODS // length for second in seconds)
        first, last = (datetime.fromtimestamp(end, UTC) for end in span) if span else (None, None)
        rows.append({"first": first, "last": last, "growth": [counts[i] for i in range(PERIODS)]})
    steps = range(min(PERIODS, length) if any(spans) else 0)
    return rows, [datetime.fromtimestamp(start - (-i * length // PERIODS), UTC) for i in steps]
