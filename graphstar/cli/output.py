"""Prints rows to stdout and messages to stderr, with users' text made harmless to the terminal."""

import logging
import shutil
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from graphstar.cli.options import Format

Row = dict[str, Any]

BARS = " ▁▂▃▄▅▆▇█"
NARROWEST, WIDEST = 12, 100
UNCUT = frozenset({"id", "star", "document", "name", "growth"})


class Messages(logging.Handler):
    """Writes each message to the stderr of the moment."""

    def emit(self, record: logging.LogRecord) -> None:
        from graphstar.text.writers import printable

        print(printable(record.getMessage()), file=sys.stderr, flush=True)


def say(line: str = "") -> None:
    """Print a line of results."""
    from graphstar.text.writers import printable

    encoding = sys.stdout.encoding or "utf-8"
    print(printable(line).encode(encoding, "replace").decode(encoding), flush=True)


def print_rows(rows: Iterable[Row], style: Format = Format.table, hide: Sequence[str] = ()) -> None:
    """Print rows as JSON Lines, CSV, or a table that leaves out the columns in ``hide``."""
    if style is not Format.table:
        from graphstar.text.writers import write_rows

        write_rows(rows, None, style.value)
    elif rows := list(rows):
        names = [name for name in {name: None for row in rows for name in row} if name not in hide]
        say("\n".join(_table(rows, names)))


def print_record(record: Row, style: Format = Format.table) -> None:
    """Print one row; as a table, a line for each column."""
    if style is not Format.table:
        print_rows([record], style)
        return
    shown = {name: value for name, value in record.items() if value is not None}
    width = max(map(len, shown))
    for name, value in shown.items():
        say(f"{cell(name):{width}}  {cell(value, name)}")


def cell(value: Any, column: str = "") -> str:
    """A value on one line, for people."""
    from graphstar.text.cells import to_text
    from graphstar.text.writers import printable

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
            return value.strftime("%Y-%m-%d %H:%M")
        case list() if column == "growth":
            return "".join(BARS[-(-8 * count // max(1, *value))] for count in value)
        case list():
            return ", ".join(map(cell, value))
    return printable(" ".join(to_text(value).split()))


def _table(rows: list[Row], names: list[str]) -> list[str]:
    from rich.cells import cell_len, set_cell_size

    columns = [[cell(name), *(cell(row.get(name), name) for row in rows)] for name in names]
    numeric = [
        all(type(row.get(name)) in (int, float, type(None)) for row in rows) for name in names
    ]
    widths = [max(map(cell_len, column)) for column in columns]
    # Only prose is cut, widest column first, so that ids and numbers can be copied.
    prose = [i for i, name in enumerate(names) if name not in UNCUT and not numeric[i]]
    if sys.stdout.isatty():
        for i in prose:
            widths[i] = min(widths[i], WIDEST)
        for _ in range(sum(widths) + 2 * len(widths) - 2 - shutil.get_terminal_size().columns):
            widest = max(prose, key=widths.__getitem__, default=None)
            if widest is None or widths[widest] <= NARROWEST:
                break
            widths[widest] -= 1

    def fitted(text: str, width: int, right: bool) -> str:
        if cell_len(text) > width:
            return set_cell_size(text, width - 1) + "…"
        return text.rjust(width) if right else set_cell_size(text, width)

    return [
        "  ".join(map(fitted, line, widths, numeric)).rstrip()
        for line in zip(*columns, strict=True)
    ]
