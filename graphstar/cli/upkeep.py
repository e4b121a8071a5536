"""``thresholds``, ``verify``, ``rebuild`` and ``drop``."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import graphstar
from graphstar.cli import options as shared
from graphstar.cli.documents import report
from graphstar.cli.options import Format, Name, Scheduler, Style, Yes, asking
from graphstar.cli.output import print_rows, say
from graphstar.errors import InputError
from graphstar.progress import counted, log


@shared.with_options(
    {k: v for k, v in shared.SETTINGS.items() if k not in ("threshold", *shared.SCALE)},
    shared.LAYOUT,
)
def thresholds(
    files: Annotated[
        list[Path] | None, Argument(metavar="FILE", help="Sweep these, not a collection.")
    ] = None,
    collection: Name = "default",
    style: Style = Format.table,
    **options: Any,
) -> None:
    """Show the edges and stars that a range of thresholds would give."""
    if files:
        found = graphstar.cluster(files, **options).thresholds()
    elif any(value is not None for value in options.values()):
        raise InputError(
            "Those options are for files. A collection is swept with its own settings."
        )
    else:
        with graphstar.open(collection) as source:
            found = source.thresholds()
    rows, marks = list(map(dict, found)), ("automatic", "current")
    if style is Format.table:
        rows = [row | {"": [mark for mark in marks if row[mark]]} for row in rows]
        # Once no edge is left, every higher threshold gives the same.
        while len(rows) > 1 and not (rows[-2]["edges"] or rows[-1][""]):
            rows.pop()
    print_rows(rows, style, hide=marks)


def verify(
    collection: Name = "default",
    full: Annotated[bool, Option("--full", help="Never sample, whatever the size.")] = False,
) -> None:
    """Recompute the graph and the cover independently. Exits with 1 and names what differs."""
    with graphstar.open(collection) as source:
        found = source.verify(full=full)
    if found.sampled:
        log.info(
            f"Missing edges were sought at {found.sampled:,} random documents; --full does all."
        )
    if found.ok:
        parts = (found.documents, "document"), (found.edges, "edge"), (found.stars, "star")
        say("Verified: {}, {} and {} are right.".format(*(counted(*part) for part in parts)))
        return
    for problem in found.problems:
        say(problem)
    kinds = ", ".join(f"{kind} ({count:,})" for kind, count in found.counts.items())
    log.error(f"Verification failed: {kinds}. `graphstar rebuild` mends it.")
    raise typer.Exit(1)


@shared.with_options(shared.GRAPH, shared.WORDING)
def rebuild(collection: Name = "default", scheduler: Scheduler = None, **options: Any) -> None:
    """Refit, and compute the graph, the stars and the topics anew. Options given are kept."""
    with graphstar.open(collection) as target:
        report(target, target.rebuild(scheduler=scheduler, **options), "Rebuilt")


def drop(collection: Name = "default", yes: Yes = False) -> None:
    """Delete a collection."""
    with graphstar.open(collection) as target:
        count = counted(target.drop(confirm=asking(yes)), "document")
        log.info(f"Dropped collection {collection!r} and its {count} on {target.server}.")
