"""Prints rows to stdout and messages to stderr, with users' text made harmless to the terminal."""

import logging
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from graphstar.cli.options import Format
from graphstar.files.cells import to_text
from graphstar.files.writers import printable, write_rows
from graphstar.layers import LAYERS

Row = Mapping[str, Any]

NARROWEST, WIDEST = 12, 100
LINEAGE = ("layer", "parent")  # the columns of a group that a table shows by other means
GROWTH = (*LINEAGE, "first", "last", "growth")  # and those that only `topics` draws
UNCUT = frozenset({"id", "star", "document", "name", "growth"})


class Messages(logging.Handler):
    """A log handler that writes to whatever ``sys.stderr`` is when the message arrives."""

    def emit(self, record: logging.LogRecord) -> None:
        """Print one message, without characters that could control the terminal."""
        print(printable(record.getMessage()), file=sys.stderr, flush=True)


def say(line: str = "") -> None:
    """Print a line of results."""
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(line).encode(encoding, "replace").decode(encoding), flush=True)


def print_rows(rows: Iterable[Row], style: Format = Format.table, hide: Sequence[str] = ()) -> None:
    """Print rows as JSON Lines, CSV, or a table that leaves out the columns in ``hide``."""
    if style is not Format.table:
        write_rows(rows, None, style.value)
    elif rows := list(rows):
        names = [name for name in {name: None for row in rows for name in row} if name not in hide]
        say("\n".join(_table(rows, names)))


def print_record(record: Row, style: Format = Format.table) -> None:
    """Print one row. In table style each column gets a line, wrapped to the terminal."""
    if style is not Format.table:
        print_rows([record], style)
        return
    shown = [(cell(name), cell(value, name)) for name, value in record.items()]
    shown = [(name, text) for name, text in shown if text]
    width = max(len(name) for name, _ in shown)
    room = shutil.get_terminal_size().columns - width - 2 if sys.stdout.isatty() else 0
    for name, text in shown:
        lines = textwrap.wrap(text, room) if NARROWEST <= room < len(text) else [text]
        say(f"{name:{width}}  " + ("\n" + " " * (width + 2)).join(lines))


def cell(value: Any, column: str = "") -> str:
    """Format a value on one line, for people. An id keeps its spaces, so it can be copied."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return str(value)
        case float():
            return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
        case datetime():
            return value.strftime("%Y-%m-%d %H:%M").removesuffix(" 00:00")
        case list():
            return ", ".join(map(cell, value))
        case str() if column in UNCUT:
            return printable(value).replace("\n", "\\n").replace("\t", "\\t")
    return printable(" ".join(to_text(value).split()))


def indented(rows: Iterable[Row]) -> list[Row]:
    """The rows of a tree, with each label marked by its depth.

    >>> indented([{"layer": "subtopic", "label": "toner"}])[0]["label"]
    '· · toner'
    """
    return [{**row, "label": "· " * LAYERS.index(row["layer"]) + row["label"]} for row in rows]


def unused(rows: Sequence[Row]) -> list[str]:
    """The names of the columns that are empty or false in every row."""
    names = rows[0] if rows else ()
    return [
        name for name in names if all(row[name] is False or not cell(row[name]) for row in rows)
    ]


def _table(rows: list[Row], names: list[str]) -> list[str]:
    from rich.cells import cell_len, set_cell_size

    values = [[row.get(name) for row in rows] for name in names]
    kinds = [set(map(type, column)) - {type(None)} for column in values]
    numeric = [kind <= {int, float} for kind in kinds]
    columns = [
        [cell(name), *(_decimals(column) if kind == {float} else (cell(v, name) for v in column))]
        for name, column, kind in zip(names, values, kinds, strict=True)
    ]
    widths = [min(max(map(cell_len, column)), WIDEST) for column in columns]
    # Only prose is cut, and only on a terminal, so that ids, dates and numbers can be copied.
    cuts = [
        sys.stdout.isatty() and name not in UNCUT and not kind <= {int, float, datetime}
        for name, kind in zip(names, kinds, strict=True)
    ]
    prose = [i for i, cut in enumerate(cuts) if cut]
    for _ in range(sum(widths) + 2 * len(widths) - 2 - shutil.get_terminal_size().columns):
        widest = max(prose, key=widths.__getitem__, default=None)
        if widest is None or widths[widest] <= NARROWEST:
            break
        widths[widest] -= 1

    def fitted(text: str, width: int, right: bool, cut: bool) -> str:
        if cell_len(text) > width:
            return set_cell_size(text, width - 1) + "…" if cut else text
        return text.rjust(width) if right else set_cell_size(text, width)

    return [
        "  ".join(map(fitted, line, widths, numeric, cuts, strict=False)).rstrip()
        for line in zip(*columns, strict=True)
    ]


def _decimals(column: list[Any]) -> list[str]:
    """Format floats with their decimal points aligned, unless one needs an exponent."""
    texts = list(map(cell, column))
    if any("e" in text for text in texts):
        return texts
    places = min(4, max(len(text.partition(".")[2]) for text in texts))
    return ["" if value is None else f"{value:.{places}f}" for value in column]
