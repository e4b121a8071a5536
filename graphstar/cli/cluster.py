"""``cluster``: files to topics with no database."""

import os
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import graphstar
from graphstar.baselines.methods import check, regroup
from graphstar.cli import options as shared
from graphstar.cli.options import STDIO, Files, Format, Limit, Scheduler, Style, pairs, row_limit
from graphstar.cli.output import GROWTH, indented, print_rows, unused
from graphstar.errors import InputError
from graphstar.files.writers import check_output
from graphstar.layers import layer_number
from graphstar.progress import log


@shared.with_options(shared.SETTINGS, shared.LAYOUT)
def cluster(
    files: Files,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write a row for each document; the suffix names the format.",
        ),
    ] = None,
    style: Style = Format.table,
    limit: Limit = None,
    layer: shared.Layer = None,
    tree: shared.AsTree = False,
    map: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the map, as .html, .svg or .png.")
    ] = None,
    text: Annotated[bool, Option(help="Put titles and excerpts in the map.")] = True,
    method: Annotated[
        str | None,
        Option(
            metavar="NAME", help="Fill `topic` by a baseline, such as single, average or kmeans."
        ),
    ] = None,
    method_option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="An option of that method. Repeatable.")
    ] = None,
    dendrogram: Annotated[
        Path | None, Option(metavar="FILE", help="Write a linkage method's merges.")
    ] = None,
    scheduler: Scheduler = None,
    **options: Any,
) -> None:
    """Cluster files in memory, with no database.

    Prints the topics as a table; with --format jsonl or csv, a row for each document instead.
    """
    if method in (None, "star") and (method_option or dendrogram):
        raise InputError("--method-option and --dendrogram need a baseline as --method.")
    inputs = {os.path.realpath(path) for path in files}
    for path in (output, dendrogram, map):
        if path and path != STDIO and os.path.realpath(path) in inputs:
            raise InputError(f"{path} is an input. Write to another file.")
    if output == STDIO:
        output, style = None, Format.jsonl if style is Format.table else style
    kind = None if style is Format.table else style.value
    check_output(output, kind)
    check_output(dendrogram)
    layer_number(layer or "topic")
    if map:
        from graphstar.map import check_path

        check_path(map)
    baseline = None if method == "star" else method
    tuning = pairs(method_option, "--method-option")
    if baseline:
        check(baseline, tuning)
    found = graphstar.cluster(files, scheduler=scheduler, **options)
    if baseline:
        found = regroup(found, baseline, tuning, dendrogram)
    most = row_limit(limit, style)
    if output:
        found.export(output, kind)
    elif kind:
        print_rows(islice(found.rows(), most and min(most, len(found.documents))), style)
    else:
        rows = found.topics(layer=layer, tree=tree, limit=most if tree else None)
        print_rows(indented(rows) if tree else rows[:most], hide=[*GROWTH, *unused(rows)])
        if most and most < len(rows) and not tree:
            log.info(f"Showing {most:,} of {len(rows):,} {rows[0]['layer']}s; --limit 0 shows all.")
    if map:
        from graphstar.map import draw

        draw(found, text=text).save(map)
    written = " and ".join(str(path) for path in (output, dendrogram, map) if path)
    hint = "" if kind else " --output FILE writes each document's star and topic."
    log.info(f"{found!r}." + (f" Wrote {written}." if written else hint))
