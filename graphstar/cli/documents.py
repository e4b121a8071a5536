"""``add``, ``remove`` and ``export``."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import graphstar
from graphstar.cli import options as shared
from graphstar.cli.options import STDIO, Name, Refit, Scheduler, Since, Where, Yes, asking
from graphstar.errors import InputError, NotFoundError
from graphstar.files.values import brief
from graphstar.progress import counted, log


@shared.with_options(shared.SETTINGS, shared.LAYOUT)
def add(
    files: Annotated[
        list[Path] | None, Argument(help="Files or folders; - is stdin.", metavar="FILE")
    ] = None,
    collection: Name = "default",
    from_cypher: Annotated[
        str | None, Option(metavar="STATEMENT", help="Read the nodes that this returns instead.")
    ] = None,
    sync: Annotated[bool, Option("--sync", help="Also remove what the input lacks.")] = False,
    yes: Yes = False,
    refit: Refit = True,
    scheduler: Scheduler = None,
    **options: Any,
) -> None:
    """Add documents, all or none. A known id is replaced.

    The first add makes the collection and fixes its model, language and id column. Given a backup,
    it restores the collection.
    """
    if not files and from_cypher is None:
        raise InputError("Name a file to add, or - for stdin, or give --from-cypher.")
    with graphstar.open(collection) as target:
        change = target.add(
            files or (),
            from_cypher=from_cypher,
            sync=sync,
            confirm=asking(yes),
            refit=refit,
            scheduler=scheduler,
            **options,
        )
        counts = [f"Added {len(change.added):,}", f"changed {len(change.changed):,}"]
        counts += [f"removed {len(change.removed):,}"] * sync
        counts += [f"left {change.unchanged:,} unchanged"] * bool(change.unchanged)
        report(target, change, ", ".join(counts))


def remove(
    ids: Annotated[
        list[str] | None, Argument(help="Ids; - reads one a line from stdin.", metavar="ID")
    ] = None,
    collection: Name = "default",
    before: Annotated[
        str | None,
        Option(
            metavar="DATE", help="Remove what is older than this date, or than a span such as 30d."
        ),
    ] = None,
    yes: Yes = False,
    refit: Refit = True,
) -> None:
    """Remove documents, by id or by date."""
    if not ids and before is None:
        raise InputError("Name the ids to remove, or give --before.")
    if ids == ["-"]:
        lines = typer.get_text_stream("stdin", "utf-8-sig", errors="replace")
        ids = [key for line in lines if (key := line.rstrip("\r\n"))]
    with graphstar.open(collection) as target:
        change = target.remove(ids or (), before=before, confirm=asking(yes), refit=refit)
        if change.missing:
            others = len(change.missing) - 1
            more = f" and {counted(others, 'other id')}" if others else ""
            message = f"Not found: {brief(change.missing[0])}{more}."
            if not change.removed:
                raise NotFoundError(f"{message} Nothing was removed from {collection!r}.")
            log.warning(message)
        report(target, change, f"Removed {len(change.removed):,}")


def export(
    collection: Name = "default",
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="A file, whose suffix names the format."),
    ] = None,
    format: Annotated[
        str | None,
        Option(
            "--format",
            "-f",
            metavar="FORMAT",
            help="jsonl, json, csv, tsv, parquet, xlsx or graphml.",
        ),
    ] = None,
    where: Where = None,
    since: Since = None,
    backup: Annotated[
        bool, Option("--backup", help="Write all that `add` needs to restore the collection.")
    ] = False,
    to_cypher: Annotated[
        str | None,
        Option(metavar="STATEMENT", help="Write star, topic and label to the nodes this returns."),
    ] = None,
) -> None:
    """Write a row for each document, to a file or to stdout."""
    output, writes_back = None if output == STDIO else output, to_cypher is not None
    if (backup or writes_back) and (where or since or format):
        raise InputError("--where, --since and --format do not go with --backup or --to-cypher.")
    if (backup and not output) or (writes_back and output):
        raise InputError("--backup needs --output FILE, and --to-cypher takes none.")
    with graphstar.open(collection) as source:
        if to_cypher is not None:
            nodes = counted(source.export_to_cypher(to_cypher), "node")
            log.info(f"Wrote star, topic and label to {nodes} on {source.server}.")
        elif output and backup:
            log.info(f"Backed up {counted(source.backup(output), 'document')} to {output}.")
        else:
            kind = format.lower() if format else None if output else "jsonl"
            rows = source.export(output, format=kind, where=where, since=since)
            if output:
                log.info(f"Wrote {counted(len(rows), 'document')} to {output}.")


def report(target: graphstar.Collection, change: graphstar.Change, done: str) -> None:
    """Say what a command wrote, and where."""
    log.info(
        f"{done}. Collection {target.name!r} on {target.server} has "
        f"{counted(change.documents, 'document')}, at threshold {change.threshold:g}."
    )
