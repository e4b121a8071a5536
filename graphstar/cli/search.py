"""``graphstar search``."""

import sys
from dataclasses import replace
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import graphstar
from graphstar.cli.options import LAYOUT, Format, Name, Since, Where, with_options
from graphstar.cli.output import Row, print_rows
from graphstar.errors import InputError
from graphstar.files.layout import Layout
from graphstar.progress import log
from graphstar.search.methods import METHODS, STARS
from graphstar.search.trec import run_lines

QUERY_LAYOUT = {name: LAYOUT[name] for name in ("id_field", "text_field", "input_format")}


class SearchFormat(StrEnum):
    """The ways in which a search can print its hits."""

    table = "table"
    jsonl = "jsonl"
    csv = "csv"
    trec = "trec"


@with_options(QUERY_LAYOUT)
def search(
    words: Annotated[list[str] | None, Argument(help="Plain text.", metavar="[QUERY]")] = None,
    like: Annotated[str | None, Option(metavar="ID", help="Find more like this document.")] = None,
    vector: Annotated[
        str | None, Option(metavar="NUMBERS|FILE", help="The query's vector, or its .npy file.")
    ] = None,
    queries: Annotated[
        Path | None, Option(metavar="FILE", help="Answer a file of queries, as a TREC run.")
    ] = None,
    limit: Annotated[
        int | None,
        Option(
            "--limit",
            "-n",
            min=0,
            metavar="N",
            help="Hits; 0 is all. By default 10, or 50 organised, or 1,000 in a run.",
        ),
    ] = None,
    method: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(METHODS)}.")] = "auto",
    stars: Annotated[
        int, Option(min=1, metavar="N", help="How many stars top-stars takes.")
    ] = STARS,
    diverse: Annotated[bool, Option("--diverse", help="Keep one hit for each star.")] = False,
    organize: Annotated[bool, Option("--organize", help="Put hits in labelled groups.")] = False,
    where: Where = None,
    since: Since = None,
    style: Annotated[
        SearchFormat | None,
        Option(
            "--format",
            "-f",
            case_sensitive=False,
            metavar="table|jsonl|csv|trec",
            help="By default table, or trec for --queries.",
        ),
    ] = None,
    collection: Name = "default",
    **options: Any,
) -> None:
    """Find the documents that best answer a query."""
    query = _query(words, vector)
    if [query, like, queries].count(None) != 2:
        raise InputError("Give one of these: a query, --like ID or --queries FILE.")
    limit = sys.maxsize if limit == 0 else limit
    how: dict[str, Any] = {"method": method, "stars": stars, "where": where, "since": since}
    how |= {"diverse": diverse, "organize": organize}
    with graphstar.open(collection) as held:
        if queries is None:
            if style is SearchFormat.trec:
                raise InputError("A TREC run needs the ids of queries. Give --queries FILE.")
            _print_hits(held.search(query, limit, like=like, **how), Format(style or "table"))
        elif style in (None, SearchFormat.trec):
            run = held.search_run(queries, limit, layout=layout_of(options), **how)
            sys.stdout.buffer.write("".join(run_lines(run)).encode())
        else:
            answers = held.search_many(queries, limit, layout=layout_of(options), **how)
            # No field of the user's can start with an underscore here, so this one cannot clash.
            name, row = ("query", _brief) if style == "table" else ("_query", lambda hit: hit.row())
            rows = ({name: key, **row(hit)} for key, hits in answers.items() for hit in hits)
            print_rows(rows, Format(style or "table"))


def layout_of(options: dict[str, Any]) -> Layout:
    """How to read a file, by those of a command's options that say so."""
    return Layout(**{name: value for name in LAYOUT if (value := options.get(name)) is not None})


def _query(words: list[str] | None, vector: str | None) -> dict[str, Any] | None:
    query: dict[str, Any] = {"text": " ".join(words).encode(errors="replace")} if words else {}
    if vector is not None and vector.lower().endswith(".npy"):
        import numpy as np

        try:
            query["vector"] = np.atleast_1d(np.load(vector).squeeze())
        except OSError, ValueError, EOFError, AttributeError:
            raise InputError(f"Cannot read a vector from {vector}. Save it with NumPy.") from None
    elif vector is not None:
        query["vector"] = vector
    return query or None


def _print_hits(hits: list[graphstar.Hit], style: Format) -> None:
    if not hits:
        log.info("No document matches.")
    if style is not Format.table:
        print_rows((hit.row() for hit in hits), style)
    elif hits and hits[0].label is not None:
        groups = [list(group) for _, group in groupby(hits, lambda hit: hit.star)]
        rows = (
            {"label": "" if place else f"{hit.label} ({len(group)})", **_brief(hit)}
            for group in groups
            for place, hit in enumerate(group)
        )
        print_rows(rows, hide=["star", "topic"])
    else:
        print_rows(map(_brief, hits))


def _brief(hit: graphstar.Hit) -> Row:
    """What a table shows of a hit."""
    from graphstar.pipeline.rows import headline

    title = headline(hit.document.title, hit.document.text)
    row = replace(hit, label=None, document=replace(hit.document, title=title)).row()
    return {
        name: value for name, value in row.items() if name not in ("text", "terms", "topic_path")
    }
