"""Options that several commands share, and the functions that interpret them."""

import inspect
import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from graphstar.core.budget import MAX_EDGES
from graphstar.errors import InputError
from graphstar.files.writers import printable

TABLE_ROWS = 20
STDIO = Path("-")


class Format(StrEnum):
    """The ways in which a command can print its rows."""

    table = "table"
    jsonl = "jsonl"
    csv = "csv"


def _threshold(text: str) -> float | str:
    """Parse a number. Other text is passed on, and the collection accepts or refuses it."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return text.lower()


def _optional(kind: Any, help: str, **details: Any) -> Any:
    return Annotated[kind | None, Option(help=help, **details)]


Name = Annotated[str, Option("--collection", "-c", help="The collection.", metavar="NAME")]
Files = Annotated[list[Path], typer.Argument(help="Files or folders; - is stdin.", metavar="FILE")]
Style = Annotated[
    Format,
    Option("--format", "-f", case_sensitive=False, metavar="table|jsonl|csv", help="How to print."),
]
Limit = Annotated[
    int | None,
    Option(
        "--limit",
        "-n",
        min=0,
        metavar="N",
        help=f"Rows to print; 0 is all. By default {TABLE_ROWS} in a table, else all.",
    ),
]
Where = Annotated[
    list[str] | None,
    Option(metavar="FIELD=VALUE", help="Only documents with this value. Repeatable."),
]
Since = Annotated[
    str | None,
    Option(metavar="DATE", help="Only from this date on, or in a span up to now, such as 7d."),
]
Layer = Annotated[
    str | None, Option(metavar="area|topic|subtopic", help="List this layer; topics unless set.")
]
AsTree = Annotated[
    bool, Option("--tree", help="List all layers; --limit is for each group's parts.")
]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask before deleting or overwriting.")]
Refit = Annotated[bool, Option(help="Refit weights and threshold when enough has changed.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Join and embed on this Dask cluster.")
]

GRAPH = {
    "threshold": _optional(
        str,
        "Least similarity of neighbours, in (0, 1], or auto.",
        parser=_threshold,
        metavar="S",
    ),
    "measure": _optional(
        str, "How terms are compared; cosine unless set.", metavar="cosine|dice|jaccard"
    ),
    "weighting": _optional(
        str, "TF-IDF weights or none; weighted unless set.", metavar="weighted|binary"
    ),
    "max_edges": _optional(int, f"The edge budget; {MAX_EDGES:,} unless set.", metavar="N"),
    "level": _optional(int, "Finer topics above 0, broader ones below.", metavar="N"),
    "topics": _optional(int, "About how many topics to find, instead of a level.", metavar="N"),
    "dates": _optional(bool, "Let dates part events where the documents show it; on unless set."),
}
SCALE = {name: GRAPH[name] for name in ("level", "topics", "dates")}
WORDING = {
    "language": _optional(str, "For stop words and stems; detected unless set.", metavar="NAME"),
    "stop_words": _optional(
        list[str], "More words to leave out, parted by commas. Repeatable.", metavar="WORDS"
    ),
    "clean": _optional(
        bool, "Drop markup and links, and play down signatures and templates; on unless set."
    ),
}
SETTINGS = (
    GRAPH
    | WORDING
    | {
        "model": _optional(
            str,
            "tfidf (the default), vectors, or an embedding model's hub name or folder.",
            metavar="M",
        ),
    }
)
LAYOUT = {
    "id_field": _optional(str, "The column of ids.", metavar="NAME"),
    "text_field": _optional(list[str], "A column of text. Repeatable.", metavar="NAME"),
    "title_field": _optional(str, "The column of titles.", metavar="NAME"),
    "date_field": _optional(str, "The column of dates.", metavar="NAME"),
    "vector_field": _optional(str, "The column of vectors.", metavar="NAME"),
    "vectors": _optional(Path, "A .npy file with a vector for each record.", metavar="FILE"),
    "date_format": _optional(str, "How dates are written, such as %d/%m/%Y.", metavar="PATTERN"),
    "input_format": _optional(
        str, "The files' format, if their names do not say.", metavar="FORMAT"
    ),
    "sheet": _optional(str, "The sheet of a workbook.", metavar="NAME"),
    "encoding": _optional(str, "The files' encoding, if it is not recognised.", metavar="CODEC"),
    "header": _optional(bool, "Whether a table's first row names its columns, if that is unclear."),
}


def with_options[Command: Callable[..., Any]](
    *groups: dict[str, Any],
) -> Callable[[Command], Command]:
    """Give a command whole groups of options, which it receives as ``**options``."""

    def decorate(command: Command) -> Command:
        added = {name: kind for group in groups for name, kind in group.items()}
        own = list(inspect.signature(command).parameters.values())[:-1]
        more = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in added.items()
        ]
        command.__signature__ = inspect.Signature(own + more)  # type: ignore[attr-defined]
        command.__annotations__ |= added
        return command

    return decorate


def pass_collection_down(context: typer.Context, collection: str | None) -> None:
    """Let ``-c`` stand before a subcommand as well as after it."""
    if collection is not None and context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"collection": collection}}


def row_limit(limit: int | None, style: Format) -> int | None:
    """How many rows to print. By default a table is short, and other formats are complete."""
    if limit is None:
        return TABLE_ROWS if style is Format.table else None
    return limit or None


def asking(yes: bool) -> bool | Callable[[str], bool]:
    """How to confirm a bulk deletion: by ``--yes``, or else by a question at a terminal."""
    if yes or not sys.stdin.isatty():
        return yes
    return lambda question: typer.confirm(printable(question), abort=True, err=True)


def pairs(given: list[str] | None, option: str) -> dict[str, str]:
    """Parse the ``NAME=VALUE`` arguments of an option into a mapping."""
    parts = [text.partition("=") for text in given or ()]
    for name, equals, _ in parts:
        if not (name and equals):
            raise InputError(f"{option} {name!r} is not of the form NAME=VALUE.")
    return {name: value for name, _, value in parts}
