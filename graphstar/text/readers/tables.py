"""The rows of a CSV file or a sheet become records."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any

from graphstar.errors import InputError
from graphstar.progress import counted, log
from graphstar.text.columns import choose_columns, listing
from graphstar.text.layout import Layout
from graphstar.text.readers.header import HEAD_ROWS, Row, best_header, column_names, width
from graphstar.text.readers.source import Numbered, Records

_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
_AS_TEXT = re.compile(r'="(\d+)"')
_TOTALS = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt):?[\W\d]*", re.I)


def table(rows: Iterator[Row], name: str, unit: str, layout: Layout) -> Records:
    """A record for each row under the header, from rows that are not blank."""
    return Records(name, unit, _records(rows, name, unit, layout), sparse=True)


def _records(rows: Iterator[Row], name: str, unit: str, layout: Layout) -> Numbered:
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        return
    found = best_header(head, layout)
    if found.position and found.roles:
        log.info(f"{name}: skipped {counted(found.position, unit)} above the header.")
    number, header = head[found.position]
    names = column_names(header)
    try:
        columns = choose_columns(tuple(names), layout.named, False)
    except ValueError as error:
        raise InputError(f"{name}, {unit} {number}: {error}.") from None
    parts = (*columns.texts, columns.title, columns.terms, columns.vector)
    content = [column for column in names if column in parts]
    texts = [(names.index(column), column) for column in columns.texts]
    ids = [columns.id] if columns.id else columns.likely_ids
    needed = names.index(content[0]) + 1 if content else 0
    short: list[int] = []
    body = chain(head[found.position + 1 :], rows, [(0, ())])
    for (number, cells), (following, _) in pairwise(body):
        if cells == header and len(names) > 1:
            continue
        if len(cells) != len(names):
            if len(cells) < needed or width(cells[len(names) :]):
                raise ragged(f"{name}, {unit} {number}", cells, names)
            if len(cells) < len(names) and width(header[len(cells) :]):
                short.append(number)
            cells = [*cells, *[""] * len(names)]
        record = {
            column: (cell.strip() or None) if type(cell) is str else cell
            for column, cell in zip(names, cells, strict=False)
        }
        nameless = columns.id and content and record[columns.id] is None
        if (nameless and all(record[column] is None for column in content)) or (
            not following and _is_totals(record)
        ):
            log.info(f"{name}, {unit} {number}: skipped, as it holds totals, units or notes.")
            continue
        for at, column in texts:
            record[column] = cells[at]
        for column in ids:
            if type(cell := record[column]) is str and ("E+" in cell or "=" in cell):
                record[column] = _mended_id(cell, f"{name}, {unit} {number}")
        yield number, record
    if short:
        log.warning(
            f"{name}: fewer cells than columns on {counted(len(short), unit)}, first on {unit} "
            f"{short[0]}. The rest are taken as empty; check for a line break outside quote marks."
        )


def _is_totals(record: dict[str, Any]) -> bool:
    filled = [str(cell) for cell in record.values() if cell is not None]
    return len(filled) > 1 and bool(_TOTALS.fullmatch(" ".join(filled)))


def _mended_id(cell: str, place: str) -> str:
    if _ROUNDED.fullmatch(cell):
        raise InputError(
            f"{place}: a spreadsheet has rounded the id to {cell}. Export the column again as text."
        )
    # Exports write ="007" so that a spreadsheet keeps the zeros.
    return match[1] if (match := _AS_TEXT.fullmatch(cell)) else cell


def ragged(place: str, cells: Sequence[Any], names: Sequence[str]) -> InputError:
    """The error for a row that does not fit the header."""
    return InputError(
        f"{place}: {counted(len(cells), 'cell')} under the columns {listing(names)}. "
        "Put quote marks around a cell that holds the separator or a line break."
    )
