"""Finding a table's header, below any titles and export details."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from graphstar.text.columns import CONTENT, role_of
from graphstar.text.layout import Layout

Row = tuple[int, Sequence[Any]]

HEAD_ROWS = 30


class Header(NamedTuple):
    """A row that could be the header. Of two, the greater is the likelier."""

    roles: int
    regular: bool
    width: int
    position: int


def best_header(head: Sequence[Row], layout: Layout) -> Header:
    """The row that names some content and most roles, with only narrower rows above it.

    Failing that, ``roles`` is 0 and it is the first row of several cells. It is ``regular`` if
    most rows below it have as many cells.
    """

    def header(position: int, roles: int) -> Header:
        cells, below = head[position][1], head[position + 1 :]
        alike = sum(len(row) == len(cells) for _, row in below)
        return Header(roles, 2 * alike > len(below), width(cells), position)

    found, widest, named = [], 0, layout.named
    for position, (_, cells) in enumerate(head):
        roles = {role_of(cell, named) for cell in cells if len(str(cell)) < 1000} - {None}
        under_titles = widest < width(cells) or widest == 1 or (widest == 2 and len(roles) > 1)
        if roles & CONTENT and under_titles:
            found.append(header(position, len(roles)))
        widest = max(widest, width(cells))
    if found:
        return max(found, key=lambda row: row[:-1])
    first = next((position for position, (_, cells) in enumerate(head) if width(cells) > 1), 0)
    return header(first, 0) if head else Header(0, False, 0, 0)


def width(cells: Iterable[Any]) -> int:
    """How many cells are not blank."""
    return sum(1 for cell in cells if str(cell).strip())


def column_names(header: Sequence[Any]) -> list[str]:
    """Distinct names: a blank one is ``column 3``, and a second ``tag`` is ``tag 2``."""
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(header, 1):
        name = stem = str(cell).strip() or f"column {position}"
        while name in names:
            repeats[stem] += 1
            name = f"{stem} {repeats[stem] + 1}"
        names[name] = None
    return list(names)
