"""``topics``, and its subcommands."""

from typing import Annotated

import typer
from typer import Argument, Option

from graphstar.cli import options as shared
from graphstar.cli.options import Format, Limit, Name, Since, Style, Where, opened, row_limit
from graphstar.cli.output import cell, print_rows
from graphstar.progress import counted, log

app = typer.Typer()


@app.callback(invoke_without_command=True)
def topics(
    context: typer.Context,
    collection: Name = "default",
    where: Where = None,
    since: Since = None,
    limit: Limit = None,
    style: Style = Format.table,
) -> None:
    """List the topics, largest first, with their growth over time."""
    if context.invoked_subcommand:
        shared.pass_collection_down(context, collection)
        return
    with opened(collection) as source:
        rows = source.topics(limit=row_limit(limit, style), where=where, since=since)
        status = source.status()
    start = min((row["first"] for row in rows if row["first"]), default=None)
    end = max((row["last"] for row in rows if row["last"]), default=None)
    print_rows(rows, style, hide=["first", "last", *["growth"] * (start == end)])
    cut = f"Showing {len(rows):,} of " if len(rows) < status["topics"] else ""
    period = f" Growth is from {cell(start)} to {cell(end)}." if start != end else ""
    log.info(f"{cut}{counted(status['topics'], 'topic')}.{period}")
    if status["finer_topics"]:
        level = status["level"]
        log.info(
            f"`topics refresh --level {level - 1}` would give about {status['broader_topics']:,}, "
            f"and `--level {level + 1}` about {status['finer_topics']:,}."
        )


@app.command()
def rename(
    topic: Annotated[int, Argument(help="The topic's id.")],
    name: Annotated[str, Argument(help='Its name; "" brings the automatic label back.')],
    collection: Name = "default",
) -> None:
    """Give a topic a name, which it keeps through every change."""
    with opened(collection) as target:
        target.rename_topic(topic, name)
        log.info(f"Renamed topic {topic} of collection {collection!r} on {target.server}.")


@app.command()
def refresh(
    collection: Name = "default",
    level: Annotated[int | None, Option(help="Above 0 finer, below 0 broader. Is kept.")] = None,
) -> None:
    """Find the topics anew, keeping their ids and names."""
    with opened(collection) as target:
        target.refresh_topics(level=level)
        count = counted(target.status()["topics"], "topic")
        log.info(f"Collection {collection!r} on {target.server} has {count}.")
