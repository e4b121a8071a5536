"""The commands that only read."""

from typing import Annotated, Any

import orjson
from typer import Argument, Option

import graphstar
from graphstar.cli.options import Format, Limit, Name, Since, Style, Where, pairs, row_limit
from graphstar.cli.output import cell, print_record, print_rows, say, unused
from graphstar.errors import InputError
from graphstar.files.values import plain
from graphstar.progress import counted, log

EXCERPT, COPIES = 600, 10


def stars(
    collection: Name = "default",
    topic: Annotated[int | None, Option(metavar="ID", help="Only those of this group.")] = None,
    where: Where = None,
    since: Since = None,
    limit: Limit = None,
    style: Style = Format.table,
) -> None:
    """List the stars, largest first.

    `size` counts all of a star's members, and `home` those whose home star it is.
    """
    most = row_limit(limit, style)
    with graphstar.open(collection) as source:
        rows = source.stars(limit=most, topic=topic, where=where, since=since)
    print_rows(rows, style, hide=unused(rows))
    note_length(len(rows), most, "star")


def show(
    id: Annotated[str, Argument(help="The document's id.", metavar="ID")],
    collection: Name = "default",
    style: Style = Format.table,
) -> None:
    """Explain a document: its stars, similarities and shared terms.

    `expected` is its mean expected similarity to its fellow satellites, and `at_least` a bound.
    """
    with graphstar.open(collection) as source:
        row: dict[str, Any] = dict(source.show(id))
    if style is not Format.table:
        print_record(row, style)
        return
    memberships, nearest, copies = (row.pop(name) for name in ("memberships", "nearest", "copies"))
    del row["stars"]
    more = len(copies) - COPIES
    row["copies"] = cell(copies[:COPIES]) + f" and {more:,} more" * (more > 0)
    for name in row.keys() & {"text", "terms"}:
        if len(text := cell(row[name])) > EXCERPT:
            row[name] = text[:EXCERPT] + "…"
    print_record(row)
    for heading, rows in (("In these stars:", memberships), ("Nearest neighbours:", nearest)):
        if rows:
            say(f"\n{heading}")
            print_rows(rows, hide=unused(rows))


def status(collection: Name = "default", style: Style = Format.table) -> None:
    """Print a collection's settings and counts."""
    with graphstar.open(collection) as source:
        print_record(source.status(), style)


def collections(style: Style = Format.table) -> None:
    """List the collections on the server."""
    with graphstar.open("default") as any_one:
        rows = any_one.collections()
    print_rows(rows, style)
    note_length(len(rows), None, "collection")


def events(
    collection: Name = "default",
    since: Since = None,
    after: Annotated[int, Option(metavar="VERSION", help="Only those of later versions.")] = 0,
    kind: Annotated[
        list[str] | None,
        Option(metavar="KIND", help="first, born, split, merged or ended. Repeatable."),
    ] = None,
    limit: Limit = None,
    style: Style = Format.table,
) -> None:
    """List what happened to topics, and which documents opened a story."""
    most = row_limit(limit, style)
    with graphstar.open(collection) as source:
        rows = [
            vars(event) for event in source.events(since=since, after=after, kinds=kind, limit=most)
        ]
    dated = any(row["date"] for row in rows)
    print_rows(rows, style, hide=[*unused(rows), *["at"] * dated])
    note_length(len(rows), most, "event", "the last ")


def cypher(
    query: Annotated[
        str | None, Argument(metavar="NAME-OR-STATEMENT", help="With none, lists the names.")
    ] = None,
    collection: Name = "default",
    param: Annotated[
        list[str] | None,
        Option(
            "--param", "-p", metavar="NAME=TEXT", help="A parameter; NAME:=JSON for other types."
        ),
    ] = None,
    limit: Annotated[
        int | None,
        Option("--limit", "-n", min=0, metavar="N", help="Rows to print, and $limit; 0 is all."),
    ] = None,
    style: Style = Format.table,
) -> None:
    """Run a shipped query or your own Cypher, read-only. $collection is set for you."""
    from graphstar.pipeline.listing import at_most
    from graphstar.store.queries import shipped_queries

    if query is None:
        print_rows(({"name": n, "gives": gives} for n, gives in shipped_queries().items()), style)
        return
    parameters = dict(map(_parameter, pairs(param, "--param").items()))
    with graphstar.open(collection) as source:
        if limit is not None:
            parameters["limit"] = at_most(limit or None)
        rows = source.cypher(query, **parameters)[: limit or None]
    print_rows(rows, style)
    note_length(len(rows), limit, "row")


def note_length(count: int, limit: int | None, thing: str, which: str = "") -> None:
    """Say if a list is empty, or may have been cut short."""
    if not count:
        log.info(f"No {thing}s.")
    elif count == limit:
        log.info(f"Showing {which}{counted(count, thing)}; --limit 0 shows all.")


def _parameter(pair: tuple[str, str]) -> tuple[str, Any]:
    name, text = map(plain, pair)
    try:
        return (name[:-1], plain(orjson.loads(text))) if name.endswith(":") else (name, text)
    except ValueError as error:
        raise InputError(f"--param {name}= needs JSON: {error}.") from None
