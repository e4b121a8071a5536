"""Documents from files, frames and Python records."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, groupby, islice
from os import PathLike
from pathlib import Path
from typing import Any

from graphstar.document import Document
from graphstar.errors import InputError
from graphstar.files.layout import Layout
from graphstar.files.readers import arrays, json_text
from graphstar.files.readers.formats import read_path
from graphstar.files.readers.source import NumberedRecords, Records
from graphstar.files.sample import SAMPLE_RECORDS
from graphstar.files.values import UnfitVectorError, as_float32, brief, plain
from graphstar.interface import either, option
from graphstar.progress import counted, log, progress
from graphstar.text.columns import Columns
from graphstar.text.converting import RecordConverter
from graphstar.text.reading import Reading

__all__ = ["Layout", "read_documents", "read_input"]

_DEFAULT = Layout()
_PROGRESS_STEP = 1_000  # records


def read_documents(source: Any, layout: Layout = _DEFAULT) -> list[Document]:
    """Read and check a whole input, in time and memory proportional to its size.

    Parameters
    ----------
    source : path, table, array, mapping or iterable
        The path of a file or folder, or ``"-"`` for stdin; a pandas, Polars or Arrow table; a 2-D
        array of vectors; one record, or a mapping of parallel lists; or an iterable of records,
        documents, ``Path`` objects and texts. Inside an iterable, a string is always a text.
    layout : Layout, optional
        Which fields hold the id, text, title, date and vector, and how to read a file. By default
        all of that is recognised or guessed.

    Returns
    -------
    list of Document
        The documents in input order. If an id comes twice, the last record wins. A record with no
        id gets one that is made from its content.

    Raises
    ------
    InputError
        If the input cannot be read, or a record cannot be used. The message names the place.

    Examples
    --------
    >>> [(one.id, one.text) for one in read_documents([{"ticket_id": 7, "body": "It jams"}])]
    [('7', 'It jams')]
    """
    return read_input(source, layout).documents


def read_input(
    source: Any,
    layout: Layout = _DEFAULT,
    held: Callable[[], Columns] = Columns,
    *,
    strict: bool = False,
) -> Reading:
    """Read as ``read_documents`` does, but with the columns that a collection has chosen before.

    ``held`` gives those columns, and is called only once there is a record. If ``strict``, a table
    must have the collection's id column.

    >>> held = Columns(id=("ref",), fields=("ticket_id",))
    >>> read_input({"ticket_id": 7, "ref": "a", "text": "It jams"}, held=lambda: held).id_columns
    {'a': 'ref'}
    """
    reading, first, last_summary, has_documents = Reading(), None, "", False
    with _not_collecting():
        for part in _parts(source, layout):
            if isinstance(part, Document):
                reading.documents.append(part)
                has_documents = True
                continue
            numbered = iter(part.numbered)
            if not (head := list(islice(numbered, SAMPLE_RECORDS))):
                continue
            if first is None:
                first = reading.columns = held()
            converter = RecordConverter(
                part.name,
                part.unit,
                layout,
                reading.columns,
                sample=[record for _, record in head],
                required=first.required if strict else (),
                sparse=part.sparse,
            )
            _convert_into(reading, converter, chain(head, numbered))
            if (summary := converter.summary()) != last_summary:
                log.info(f"{part.name}: {summary}.")
                last_summary = summary
    if has_documents:
        reading.columns = reading.columns.then(Columns(id=("id",)))
    if layout.vectors is not None:
        reading.documents = _with_vectors(reading.documents, layout.vectors)
    if len({document.id for document in reading.documents}) < len(reading.documents):
        reading.documents = _last_of_each(reading, layout)
    return reading


def _convert_into(reading: Reading, converter: RecordConverter, numbered: NumberedRecords) -> None:
    with progress("Reading") as advance:
        documents = converter.convert(chain.from_iterable(_in_steps(numbered, advance)))
    reading.documents += documents
    reading.columns = converter.columns
    reading.unnamed |= converter.unnamed
    if converter.id_column != "id":
        reading.id_columns |= dict.fromkeys((one.id for one in documents), converter.id_column)


def _in_steps(numbered: NumberedRecords, advance: Callable[[int], object]) -> Iterator[Any]:
    """Yield the records in runs, and report progress after each."""
    records = iter(numbered)
    for first in records:
        yield chain([first], islice(records, _PROGRESS_STEP - 1))
        advance(_PROGRESS_STEP)


@contextmanager
def _not_collecting() -> Iterator[None]:
    """Pause the garbage collector, which would take as long as parsing and find no cycles."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _parts(source: Any, layout: Layout) -> Iterator[Records | Document]:
    """Yield each file, each ``Document``, and each run of other records between those."""
    runs = groupby(
        enumerate(_items(source, layout), 1), lambda one: isinstance(one[1], Document | PathLike)
    )
    for whole, items in runs:
        if not whole:
            yield Records("The input", "record", ((n, _record(item, n)) for n, item in items))
        else:
            for _, item in items:
                yield item if isinstance(item, Document) else read_path(Path(item), layout)


def _items(source: Any, layout: Layout) -> Iterable[Any]:
    if isinstance(source, str | PathLike):
        return [Path(source)]
    if isinstance(source, Mapping):
        record = dict(source)
        return json_text.parallel_rows(record, "The input", layout.named) or [record]
    if isinstance(source, Document):
        return [source]
    if hasattr(source, "columns"):
        return arrays.frame_records(source)
    if getattr(source, "ndim", None) == 2:
        return arrays.vector_records(arrays.load_matrix(source, "The input"))
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InputError(f"Cannot read {brief(source)}. Give a path, a frame or a list of records.")
    return source


def _record(item: Any, number: int) -> dict[Any, Any]:
    if isinstance(item, Mapping):
        return item if type(item) is dict else dict(item)
    if number == 1 and isinstance(item, str) and os.path.isfile(item):  # noqa: PTH113
        log.warning(f"{brief(item)} is taken as a text. To read the file, give a Path.")
    if isinstance(item, str | None) or (isinstance(item, float) and plain(item) is None):
        return {"text": item}
    raise InputError(f"The input, record {number}: {brief(item)} is not a mapping or a text.")


def _with_vectors(documents: list[Document], vectors: Any) -> list[Document]:
    name = str(vectors) if isinstance(vectors, str | PathLike) else "The array of vectors"
    rows = arrays.load_matrix(vectors, name)
    if len(rows) != len(documents):
        raise InputError(
            f"{name} has {counted(len(rows), 'row')} for {counted(len(documents), 'record')}. "
            "Give one vector for each record, in the same order."
        )
    try:
        rows = as_float32(rows)
    except UnfitVectorError as error:
        whose = f"in document {brief(documents[error.row].id)}"
        raise InputError(f"{name}, row {error.row + 1}: {whose}, {error}.") from None
    return [replace(document, vector=row) for document, row in zip(documents, rows, strict=True)]


def _last_of_each(reading: Reading, layout: Layout) -> list[Document]:
    from graphstar.text.overlap import SEVERAL, is_bulk, unrelated_versions

    documents = reading.documents
    latest = {document.id: document for document in documents}
    repeats = len(documents) - len(latest)
    lost = [] if layout.id_field else unrelated_versions([d.id for d in documents], documents)
    # A few rewrites of one document count as one lost text.
    count = len(lost) if len(lost) >= SEVERAL else len({one.id for one in lost})
    if is_bulk(count, repeats, len(latest)) or any(reading.is_guessed(one.id) for one in lost):
        column = brief(reading.id_column(lost[0].id))
        raise InputError(
            f"{counted(len(lost), 'text')} would give way to an unrelated one with the same "
            f"{column}, such as {brief(lost[0].id)}. To keep both, give {option('id_field', '')}. "
            f"To keep the last, give {either('id_field=', '--id-field ')}{column}."
        )
    example = next((d.id for d in documents if latest[d.id] is not d), documents[0].id)
    log.warning(
        f"Skipped {counted(repeats, 'record')} with a duplicate id, "
        f"such as {brief(example)}: the last one wins."
    )
    return list(latest.values())
