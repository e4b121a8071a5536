"""The records of one input become documents."""

import re
from datetime import datetime
from typing import Any

from graphstar.errors import InputError
from graphstar.progress import log
from graphstar.text.cells import is_exported
from graphstar.text.columns import Columns, choose_columns, folded, listing
from graphstar.text.dates import readings
from graphstar.text.document import Document
from graphstar.text.identity import Namer
from graphstar.text.layout import Layout
from graphstar.text.values import as_id, as_terms, as_text, as_vector, brief, plain

_SMALL_NUMBER = re.compile(r"\d{1,7}(\.\d*)?")


class Intake:
    """Checks the records of one input, and settles what only the whole input can tell.

    That is the order of day and month, and whether a field such as ``doc_id`` is an id. A document
    from ``check`` is complete once ``settle`` has been called.
    """

    def __init__(self, name: str, unit: str, layout: Layout, *, sparse: bool = False) -> None:
        self._place, self.name, self.layout = f"{name}, {unit}", name, layout
        self._named, self._sparse = layout.named, sparse
        self._shapes: dict[tuple[Any, ...], Columns] = {}
        self._dimensions = 0
        self._orders: dict[bool, str] = {}
        self._undated: list[tuple[Document, datetime, datetime, Any, int | str]] = []
        self._unnamed: list[Document] = []
        self._namer: Namer | None = None

    def check(self, record: dict[Any, Any], number: int | str) -> Document:
        """The document for a record; an ``InputError`` names the place and the cause."""
        try:
            columns = self._shapes.get(tuple(record)) or self._learn(record)
            id_key, texts, title, date, terms, vector, likely_ids, likely_date, kept = columns
            fields = {}
            for key, name in kept:
                if (value := record[key]) is not None or not self._sparse:
                    fields[name] = plain(value)
            document = Document(
                "" if id_key is None else as_id(record[id_key]),
                as_text(record[texts[0]]) if len(texts) == 1 else _joined(record, texts),
                None if title is None else as_text(record[title]),
                None,
                None,
                None,
                fields,
            )
            if terms is not None or vector is not None:
                self._add_numbers(document, record, columns)
            if date is not None:
                self._add_date(document, record[date], number)
            elif likely_date and self._is_date(record[likely_date]):
                del fields[likely_date]
                self._add_date(document, record[likely_date], number)
        except ValueError as error:
            raise InputError(f"{self._place} {number}: {error}.") from None
        if not document.id:
            self._namer = self._namer or Namer(self.name, likely_ids)
            self._unnamed.append(document)
        return document

    def _learn(self, record: dict[Any, Any]) -> Columns:
        keys, exported = tuple(record), is_exported(record)
        columns = choose_columns(keys, self._named, exported)
        if self.layout.id_field and columns.id is None:
            raise ValueError(_no_such(self.layout.id_field, "id", keys))
        guessing = not (self._shapes or self.layout.text_field or exported)
        if not (columns.texts or columns.terms or columns.vector or exported):
            if not columns.title and self.layout.vectors is None:
                raise ValueError(
                    f"no text, title, terms or vector among the columns ({listing(keys)}). "
                    "Name the text with --text-field, or with no header give --input-format lines"
                )
            if columns.title and columns.kept and guessing:
                log.info(
                    f"{self.name}: only {brief(columns.title)} is read as text. "
                    f"--text-field adds another of {listing(keys)}."
                )
        elif guessing and columns.texts and folded(text := columns.texts[0]) != "text":
            log.info(f"{self.name}: the text is taken from {brief(text)}.")
        self._shapes[keys] = columns
        return columns

    def _add_numbers(self, document: Document, record: dict[Any, Any], columns: Columns) -> None:
        # Beside a text, payment "terms" or an attack "vector" is an ordinary field.
        optional = bool(columns.texts or columns.title)
        try:
            if (key := columns.terms) is not None:
                if optional and _is_wording(record[key], "{"):
                    document.fields[key] = plain(record[key])
                else:
                    document.terms = as_terms(record[key])
            if (key := columns.vector) is not None:
                if optional and not self.layout.vector_field and _is_wording(record[key]):
                    document.fields[key] = plain(record[key])
                else:
                    document.vector = as_vector(record[key])
            if document.vector is not None:
                size = len(document.vector)
                self._dimensions = self._dimensions or size
                if size != self._dimensions:
                    raise ValueError(
                        f"the vector has {size} dimensions and earlier ones have "
                        f"{self._dimensions}. Use one model for all"
                    )
        except ValueError as error:
            whose = f"in document {brief(document.id)}, " if document.id else ""
            raise ValueError(f"{whose}{error}") from None

    def _is_date(self, value: Any) -> bool:
        # Under a name such as "timestamp", a small number is likelier an offset or a count.
        if not self.layout.date_format and _SMALL_NUMBER.fullmatch(str(value)):
            return False
        try:
            return any(readings(value, self.layout.date_format))
        except ValueError:
            if self.layout.date_format:
                raise
            return False

    def _add_date(self, document: Document, value: Any, number: int | str) -> None:
        day_first, month_first = readings(value, self.layout.date_format)
        document.date = day_first or month_first
        if day_first == month_first:
            return
        if day_first and month_first:
            self._undated.append((document, day_first, month_first, value, number))
        elif other := self._orders.get(not day_first):
            raise ValueError(
                f"{brief(value)} and the earlier {other} order day and month differently. "
                "Write all dates one way, and give it as --date-format"
            )
        else:
            self._orders[bool(day_first)] = brief(value)

    def settle(self, *, final: bool) -> None:
        """Complete the documents checked since the last call; ``final`` if they are all of them."""
        undated, unnamed = self._undated, self._unnamed
        self._undated, self._unnamed = [], []
        if final and self._shapes:
            self._check_named()
        for document, day_first, month_first, value, number in undated:
            if not self._orders:
                raise InputError(
                    f"{self._place} {number}: {brief(value)} could be day first or month first. "
                    "Say which with --date-format, such as '%d/%m/%Y' or '%m/%d/%Y'."
                )
            document.date = day_first if True in self._orders else month_first
        if unnamed and self._namer:
            self._namer.name(unnamed)

    def _check_named(self) -> None:
        keys = dict.fromkeys(key for shape in self._shapes for key in shape)
        for role, name in self._named:
            if name and folded(name) not in map(folded, keys):
                raise InputError(f"{self.name}: {_no_such(name, role, keys)}.")


def _joined(record: dict[Any, Any], keys: tuple[Any, ...]) -> str | None:
    return as_text([text for key in keys if (text := as_text(record[key]))]) if keys else None


def _is_wording(value: Any, openers: str = "[({+-.0123456789") -> bool:
    if isinstance(value, list):
        return bool(value) and all(isinstance(item, str) and _is_wording(item) for item in value)
    return isinstance(value, str) and not value.lstrip().startswith(tuple(openers))


def _no_such(name: str, role: str, keys: Any) -> str:
    return f"--{role}-field {brief(name)} is not among the columns ({listing(keys)})"
