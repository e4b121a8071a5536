"""``topics``, and its subcommands."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

import typer
from typer import Argument

import graphstar
from graphstar.cli import options as shared
from graphstar.cli.options import Format, Limit, Name, Since, Style, Where, row_limit
from graphstar.cli.output import LINEAGE, Row, cell, indented, print_record, print_rows, say, unused
from graphstar.layers import LAYERS, layer_number
from graphstar.progress import counted, log
from graphstar.results import StatusRow

BARS = " ▁▂▃▄▅▆▇█"

GroupId = Annotated[int, Argument(help="The id of a topic, area or subtopic.", metavar="ID")]

app = typer.Typer(subcommand_metavar="[COMMAND]")


@app.callback(invoke_without_command=True)
def topics(
    context: typer.Context,
    collection: Name = "default",
    layer: shared.Layer = None,
    tree: shared.AsTree = False,
    where: Where = None,
    since: Since = None,
    limit: Limit = None,
    style: Style = Format.table,
) -> None:
    """List the topics, largest first, with their growth over time.

    `topics show ID` tells more of one. For its documents, run `export --where topic=ID`.
    """
    if context.invoked_subcommand:
        shared.pass_collection_down(context, collection)
        return
    most = row_limit(limit, style)
    with graphstar.open(collection) as source:
        rows = source.topics(layer=layer, tree=tree, limit=most, where=where, since=since)
        status = source.status()
    if style is Format.table:
        _print_groups(indented(rows) if tree else rows)
    else:
        print_rows(rows, style)
    totals = dict(
        zip(LAYERS, (status["areas"], status["topics"], status["subtopics"]), strict=True)
    )
    listed = LAYERS if tree else [LAYERS[layer_number(layer or "topic")]]
    count = ", ".join(counted(totals[name], name) for name in listed)
    if len(rows) < sum(totals[name] for name in listed):
        cut = most and (tree or len(rows) == most)
        count = f"Showing {len(rows):,} of {count}" + "; --limit 0 shows all" * bool(cut)
    start, end = _period(rows)
    period = f" Growth is from {cell(start)} to {cell(end)}." if start != end else ""
    log.info(f"{count}.{period}")
    if not (where or since or layer or tree or status["wanted_topics"]):
        _suggest_levels(status)


@app.command()
def show(topic: GroupId, collection: Name = "default", style: Style = Format.table) -> None:
    """Describe an area, topic or subtopic: its typical documents, parts and counts by period."""
    with graphstar.open(collection) as source:
        row = source.show_topic(topic)
    if style is not Format.table:
        print_record(row, style)
        return
    lists = ("title", "growth", "typical", "parts", "periods")
    print_record({name: value for name, value in row.items() if name not in lists})
    say("\nTypical documents:")
    print_rows(row["typical"])
    if row["parts"]:
        say(f"\nIts {row['parts'][0]['layer']}s:")
        _print_groups(row["parts"])
    if row["first"] != row["last"]:
        say("\nDocuments by period:")
        print_rows(row["periods"])


@app.command()
def rename(
    topic: GroupId,
    name: Annotated[
        str, Argument(help='Its name; "" brings the automatic label back.', metavar="NAME")
    ],
    collection: Name = "default",
) -> None:
    """Name a topic, area or subtopic. It then keeps its documents and its subject."""
    with graphstar.open(collection) as target:
        target.rename_topic(topic, name)
        log.info(f"Renamed topic {topic} of collection {collection!r} on {target.server}.")


@app.command()
@shared.with_options(shared.SCALE)
def refresh(collection: Name = "default", **options: Any) -> None:
    """Move, split and merge groups on clear evidence; or change the scale, which is then kept."""
    with graphstar.open(collection) as target:
        target.refresh_topics(**options)
        count = counted(target.status()["topics"], "topic")
        log.info(f"Collection {collection!r} on {target.server} has {count}.")


def _print_groups(rows: Sequence[Row]) -> None:
    start, end = _period(rows)
    shown = [{**row, "growth": _sparkline(row["growth"])} for row in rows]
    print_rows(
        shown, hide=[*LINEAGE, "first", "last", *unused(shown), *["growth"] * (start == end)]
    )


def _period(rows: Sequence[Row]) -> tuple[datetime | None, datetime | None]:
    start = min((row["first"] for row in rows if row["first"]), default=None)
    return start, max((row["last"] for row in rows if row["last"]), default=None)


def _sparkline(counts: list[int]) -> str:
    return "".join(BARS[-(-8 * count // max(1, *counts))] for count in counts)


def _suggest_levels(status: StatusRow) -> None:
    """Say what the neighbouring levels would give, if that is anything else."""
    level, broader, finer = status["level"], status["broader_topics"], status["finer_topics"]
    if broader != finer:
        log.info(
            f"`topics refresh --level {level - 1}` would give about {broader:,}, "
            f"and `--level {level + 1}` about {finer:,}."
        )
