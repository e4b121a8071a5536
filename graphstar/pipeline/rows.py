"""The row that ``cluster`` and ``export`` give for each document."""

from collections.abc import Iterable
from pathlib import Path
from typing import cast

from graphstar.document import Document
from graphstar.files.writers import check_output, write_graphml, write_rows
from graphstar.results import DocumentRow, Placement, document_columns

Link = tuple[str, str, str, float | None]
"""Two ids, the relationship's type, and its weight if it has one."""
Placed = tuple[Document, Placement, list[str]]
"""A document, where it stands, and all the stars that it is in."""


def document_row(document: Document, place: Placement, stars: list[str], label: str) -> DocumentRow:
    """Our columns, the document's parts that it has, then the user's fields."""
    row = {
        "id": place.id,
        "center": place.center,
        "degree": place.degree,
        "star": place.star,
        "similarity": place.similarity,
        "stars": stars,
        "topic": place.topic,
        "label": label,
        "topic_path": place.topic_path,
    }
    row |= document_columns(document, vector=document.vector is not None)
    return cast(DocumentRow, row)


def headline(title: str | None, text: str | None, length: int = 100) -> str:
    """A title, or else the start of the text, on one line."""
    line = " ".join((title or text or "")[: 4 * length].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def save(
    rows: Iterable[DocumentRow], links: Iterable[Link], path: Path | None, format: str | None
) -> None:
    """Write rows to a file or to stdout. Only GraphML reads the ``links``."""
    if check_output(path, format) == "graphml":
        write_graphml(rows, links, path)
    else:
        write_rows(rows, path, format)
