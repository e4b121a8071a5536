"""Rows under a header: CSV, TSV and spreadsheets."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from graphstar.errors import InputError
from graphstar.progress import counted, log
from graphstar.text.cells import restore_cell, unguard
from graphstar.text.columns import CONTENT, listing, role_of
from graphstar.text.fields import EXPORT_MARKS
from graphstar.text.layout import Layout
from graphstar.text.readers.source import MAX_LINE_BYTES, Numbered, Records, check_expansion
from graphstar.text.values import brief

Row = tuple[int, Sequence[Any]]

_HEAD_ROWS = 30
_NO_SEPARATOR = "\x1f"
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*(?=[\r\n])', re.I)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


def read_csv(data: bytes, name: str, layout: Layout) -> Records:
    """The rows of delimited text, under whichever separator gives the best header."""
    if declared := _SEPARATOR_LINE.match(data):
        separator, data = declared[1].decode(), data[declared.end() :]
    else:
        separator, _ = _separator(data, layout)
    quoting = csv.QUOTE_MINIMAL
    if separator == "\t":
        # Many programs write tab-separated text with no quoting, so a quote mark is just text.
        try:
            all(_split(data, name, separator))
        except InputError:
            quoting = csv.QUOTE_NONE
    rows = _split(data, name, separator, quoting)
    _, first = next(_split(data, name, separator, quoting), (0, []))
    if EXPORT_MARKS.issubset(first):
        # With each quote mark tripled, a cell that was quoted still starts with one.
        marked = _split(data.replace(b'"', b'"""'), name, separator, quoting)
        return Records(name, "line", _exported(rows, marked, f"{name}, line"))
    return Records(name, "line", _records(rows, name, "line", layout))


def has_header(data: bytes, layout: Layout) -> bool:
    """Whether text of unknown format starts like a table, with two known column names."""
    return bool(_SEPARATOR_LINE.match(data)) or _separator(data, layout)[1] > 1


def _separator(data: bytes, layout: Layout) -> tuple[str, int]:
    """The best separator, and how many roles the header that it gives has names for."""
    fits = {}
    for separator in (_NO_SEPARATOR, ",", "\t", ";", "|"):
        head: list[Row] = []
        with suppress(InputError):
            head.extend(islice(_split(data, "", separator, strict=False), _HEAD_ROWS))
        cells = head[_header_index(head, layout)][1] if head else []
        roles = _roles(cells, layout)
        fits[separator] = (len(roles) if roles & CONTENT else 0, len(cells))
    best = max(fits, key=fits.__getitem__)
    return best, fits[best][0]


def _split(
    data: bytes, name: str, separator: str, quoting: Any = csv.QUOTE_MINIMAL, strict: bool = True
) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, strict=strict, skipinitialspace=True
    )
    number = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {number}: a quote mark is out of place ({error}). "
            "Close the quoted cell, and double the quote marks inside it."
        ) from None


def read_workbook(data: bytes, name: str, layout: Layout) -> Records:
    """The rows of the named sheet, or of the only visible one that holds documents."""
    from zipfile import BadZipFile, ZipFile

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with suppress(BadZipFile), ZipFile(io.BytesIO(data)) as archive:
        check_expansion(name, len(data), sum(entry.file_size for entry in archive.infolist()))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if layout.sheet and layout.sheet not in book.sheet_names:
            raise InputError(
                f"{name} has no sheet {brief(layout.sheet)}, only {listing(book.sheet_names)}."
            )
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        titles = [layout.sheet] if layout.sheet else visible
        sheets = {title: _sheet_rows(book.get_sheet_by_name(title)) for title in titles}
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}.") from None
    filled = [title for title, rows in sheets.items() if rows]
    fitting = [title for title in filled if _candidates(sheets[title], layout)] or filled
    if len(fitting) > 1:
        raise InputError(f"{name} has the sheets {listing(fitting)}. Choose one with --sheet.")
    if len(filled) > 1:
        log.info(f"{name}: reading the sheet {brief(fitting[0])}; --sheet names another.")
    rows = sheets[fitting[0]] if fitting else []
    return Records(name, "row", _records(iter(rows), name, "row", layout))


def _sheet_rows(sheet: Any) -> list[Row]:
    def whole(cell: Any) -> Any:
        return int(cell) if type(cell) is float and cell % 1 == 0 and abs(cell) < 1e15 else cell

    rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
    return [(number, [whole(cell) for cell in cells]) for number, cells in rows if _width(cells)]


def _width(cells: Iterable[Any]) -> int:
    return sum(1 for cell in cells if str(cell).strip())


def _roles(cells: Iterable[Any], layout: Layout) -> set[str | None]:
    named = layout.named
    return {role_of(cell, named) for cell in cells if len(str(cell)) < 1000} - {None}


def _candidates(rows: Sequence[Row], layout: Layout) -> list[int]:
    """The rows that could be the header: they name some content, and only titles precede them."""
    found, widest = [], 0
    for index, (_, cells) in enumerate(rows[:_HEAD_ROWS]):
        width, roles = _width(cells), _roles(cells, layout)
        if roles & CONTENT and (widest < width or widest == 1 or (widest == 2 and len(roles) > 1)):
            found.append(index)
        widest = max(widest, width)
    return found


def _header_index(head: Sequence[Row], layout: Layout) -> int:
    if found := _candidates(head, layout):
        return max(found, key=lambda index: len(_roles(head[index][1], layout)))
    return next((index for index, (_, cells) in enumerate(head) if _width(cells) > 1), 0)


def _records(rows: Iterator[Row], name: str, unit: str, layout: Layout) -> Numbered:
    head = list(islice(rows, _HEAD_ROWS))
    if not head:
        return
    index = _header_index(head, layout)
    if index and _candidates(head, layout):
        log.info(f"{name}: skipped {counted(index, unit)} above the header.")
    header = head[index][1]
    names = _column_names(header)
    roles = [role_of(column, layout.named) for column in names]
    needed = next((at + 1 for at, role in enumerate(roles) if role in CONTENT), 0)
    for number, cells in chain(head[index + 1 :], rows):
        if cells == header:
            continue
        if len(cells) < needed or _width(cells[len(names) :]):
            raise _ragged(f"{name}, {unit} {number}", cells, names)
        record = dict.fromkeys(column for column, role in zip(names, roles, strict=True) if role)
        for column, role, cell in zip(names, roles, cells, strict=False):
            if role == "id" and isinstance(cell, str) and _ROUNDED.fullmatch(cell := cell.strip()):
                raise InputError(
                    f"{name}, {unit} {number}: a spreadsheet has rounded the id to {cell}. "
                    "Export the column again as text."
                )
            if cell != "" or role == "text":
                record[column] = cell
        yield number, record


def _column_names(header: Sequence[Any]) -> list[str]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(header, 1):
        name = stem = str(cell).strip() or f"column {position}"
        while name in names:
            repeats[stem] += 1
            name = f"{stem} {repeats[stem] + 1}"
        names[name] = None
    return list(names)


def _exported(rows: Iterator[Row], marked: Iterator[Row], place: str) -> Numbered:
    """The rows of a table that graphstar wrote, with the values that it was given."""
    names = [unguard(cell) for cell in next(rows)[1]]
    for (number, cells), (_, marks) in zip(rows, islice(marked, 1, None), strict=False):
        if len(cells) != len(names):
            raise _ragged(f"{place} {number}", cells, names)
        yield (
            number,
            {
                column: restore_cell(column, cell, quoted=mark.startswith('"'))
                for column, cell, mark in zip(names, cells, marks, strict=False)
                if mark or column in EXPORT_MARKS or column == "text"
            },
        )


def _ragged(place: str, cells: Sequence[Any], names: Sequence[str]) -> InputError:
    return InputError(
        f"{place}: {counted(len(cells), 'cell')} under the columns {listing(names)}. "
        "Put quote marks around a cell that holds the separator or a line break."
    )
