"""Documents from files, frames and Python records."""

from __future__ import annotations

import gc
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from graphstar.errors import InputError
from graphstar.progress import counted, log, progress
from graphstar.text.document import Document
from graphstar.text.intake import Intake
from graphstar.text.layout import Layout
from graphstar.text.readers import arrays, json_text
from graphstar.text.readers.formats import format_named, read_path
from graphstar.text.readers.source import decoded
from graphstar.text.values import NOT_FINITE, brief, plain

__all__ = ["Layout", "LineReader", "read_documents"]

_DEFAULT = Layout()
# The start of an object, or the end of one, as when a stream is joined in mid-line.
_JSON_OBJECT = re.compile(r'^\{|["\]\d]\s*\}$').search


def read_documents(source: Any, layout: Layout = _DEFAULT) -> list[Document]:
    """Read and check a whole input, in time and memory proportional to its size.

    ``source`` is a path, ``"-"`` for stdin, a pandas or Polars frame, a 2-D array, a mapping, or an
    iterable of mappings, documents, ``Path`` objects and texts. Ids are unique in the result: the
    last wins. A missing id is a hash of the record and of its count among identical records in
    its file. Raises ``InputError``, naming the place, for the first record that cannot be used.
    """
    documents: list[Document] = []
    intake = Intake("The input", "record", layout)
    for number, item in enumerate(_items(source), 1):
        if isinstance(item, Document):
            documents.append(item)
        elif isinstance(item, PathLike):
            documents += _read_file(Path(item), layout)
        else:
            if number == 1 and isinstance(item, str) and os.path.isfile(item):  # noqa: PTH113
                log.warning(f"{brief(item)} is taken as a text. To read the file, give a Path.")
            documents.append(intake.check(_record(item, number), number))
    intake.settle(final=True)
    if layout.vectors is not None:
        documents = _with_vectors(documents, layout.vectors)
    return _last_of_each(documents)


def _items(source: Any) -> Iterable[Any]:
    if isinstance(source, str | PathLike):
        return [Path(source)]
    if isinstance(source, Mapping | Document):
        return [source]
    if hasattr(source, "columns"):
        return arrays.frame_records(source)
    if getattr(source, "ndim", None) == 2:
        return arrays.vector_records(arrays.matrix(source, "The input"))
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InputError(f"Cannot read {brief(source)}. Give a path, a frame or a list of records.")
    return source


def _record(item: Any, number: int) -> dict[Any, Any]:
    if isinstance(item, Mapping):
        return item if type(item) is dict else dict(item)
    if isinstance(item, str | None) or (isinstance(item, float) and plain(item) is None):
        return {"text": item}
    raise InputError(f"The input, record {number}: {brief(item)} is not a mapping or a text.")


def _read_file(path: Path, layout: Layout) -> list[Document]:
    documents: list[Document] = []
    # Records hold no cycles, and collecting among them would cost as much as parsing them.
    collecting = gc.isenabled()
    gc.disable()
    try:
        name, unit, numbered, sparse = read_path(path, layout)
        intake = Intake(name, unit, layout, sparse=sparse)
        checked = (intake.check(record, number) for number, record in numbered)
        with progress("Reading") as advance:
            while batch := list(islice(checked, 4096)):
                documents += batch
                advance(len(batch))
        intake.settle(final=True)
    finally:
        if collecting:
            gc.enable()
    return documents


def _with_vectors(documents: list[Document], vectors: Any) -> list[Document]:
    name = str(vectors) if isinstance(vectors, str | PathLike) else "The array of vectors"
    rows = arrays.matrix(vectors, name)
    if len(rows) != len(documents):
        raise InputError(
            f"{name} has {counted(len(rows), 'row')} for {counted(len(documents), 'record')}. "
            "Give one vector for each record, in the same order."
        )
    import numpy as np

    with np.errstate(over="ignore"):
        rows = np.array(rows, np.float32, order="C")
    if len(faulty := np.flatnonzero(~np.isfinite(rows).all(axis=1))):
        whose = f"in document {brief(documents[faulty[0]].id)}"
        raise InputError(f"{name}, row {faulty[0] + 1}: {whose}, {NOT_FINITE}.")
    return [replace(document, vector=row) for document, row in zip(documents, rows, strict=True)]


def _last_of_each(documents: list[Document]) -> list[Document]:
    if len({document.id for document in documents}) == len(documents):
        return documents
    latest = {document.id: document for document in documents}
    example = next((d.id for d in documents if latest[d.id] is not d), documents[0].id)
    log.warning(
        f"Skipped {counted(len(documents) - len(latest), 'record')} with a duplicate id, "
        f"such as {brief(example)}: the last one wins."
    )
    return list(latest.values())


class LineReader:
    """Reads a stream a line at a time: JSON Lines, or a text on each line.

    The layout or the name's suffix says which; else lines are texts until one looks like JSON.
    Documents get the ids that ``read_documents`` gives the same lines; for that, a hash of each
    record with no id is kept.
    """

    def __init__(self, name: str, layout: Layout = _DEFAULT) -> None:
        self._intake = Intake(name, "line", layout)
        self._encoding = layout.encoding or "utf-8"
        self._format = format_named(Path(name), layout)
        if self._format not in (None, "jsonl", "json", "lines") or layout.vectors is not None:
            raise InputError(f"{name}: only JSON Lines and lines of text can be followed.")

    def read(self, line: bytes, number: int) -> Document | None:
        """The line's document, or None if it is blank. An ``InputError`` spoils no later line."""
        name = self._intake.name
        text = decoded(line, self._encoding, name, number).strip()
        if not text:
            return None
        if self._format is None and _JSON_OBJECT(text):
            self._format = "jsonl"
        if self._format in (None, "lines"):
            record = {"text": text}
        else:
            json_text.refuse_backup(line := text.encode(), name)
            [(_, record)] = json_text.parse_lines([line], name, number)
        document = self._intake.check(record, number)
        self._intake.settle(final=False)
        return document
