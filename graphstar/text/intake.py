"""The records of one input become documents."""

from collections import Counter
from datetime import datetime
from typing import Any

import orjson
from xxhash import xxh3_64_hexdigest, xxh3_128_digest

from graphstar.errors import InputError
from graphstar.progress import log
from graphstar.text.columns import Columns, choose_columns, folded, listing
from graphstar.text.dates import readings
from graphstar.text.document import Document
from graphstar.text.layout import Layout
from graphstar.text.values import as_id, as_terms, as_text, as_vector, brief, plain


class Intake:
    """Checks the records of one input, and settles what only the whole input can tell.

    That is the order of day and month, and whether a field such as ``doc_id`` is an id. A document
    from ``check`` is complete once ``settle`` has been called.
    """

    def __init__(self, name: str, unit: str, layout: Layout) -> None:
        self.place, self.name, self.layout = f"{name}, {unit}", name, layout
        self._named = layout.named
        self._shapes: dict[tuple[Any, ...], Columns] = {}
        self._dimensions = 0
        self._orders: dict[bool, str] = {}
        self._undated: list[tuple[Document, datetime, datetime, str]] = []
        self._unnamed: list[Document] = []
        self._copies: Counter[bytes] = Counter()
        self._likely_ids: dict[str, dict[str, bytes]] = {}

    def check(self, record: dict[Any, Any], number: int) -> Document:
        """The document for a record; an ``InputError`` names the place and the cause."""
        try:
            keys = tuple(record)
            columns = self._shapes.get(keys) or self._learn(keys)
            return self._document(record, columns, number)
        except ValueError as error:
            raise InputError(f"{self.place} {number}: {error}.") from None

    def _learn(self, keys: tuple[Any, ...]) -> Columns:
        columns = choose_columns(keys, self._named)
        if self.layout.id_field and columns.id is None:
            raise ValueError(_no_such(self.layout.id_field, "id", keys))
        if not (columns.texts or columns.terms or columns.vector):
            if not columns.title and self.layout.vectors is None:
                raise ValueError(
                    f"no text, title, terms or vector among the columns ({listing(keys)}). "
                    "Name the text with --text-field"
                )
            if columns.title and columns.kept and not self._shapes and not self._named:
                log.info(
                    f"{self.name}: only {brief(columns.title)} is read as text. "
                    f"--text-field adds another of {listing(keys)}."
                )
        self._shapes[keys] = columns
        return columns

    def _document(self, record: dict[Any, Any], columns: Columns, number: int) -> Document:
        id_key, texts, title, date, terms, vector, likely_ids, likely_date, kept = columns
        document = Document("" if id_key is None else as_id(record[id_key]), fields={})
        for key, name in kept:
            document.fields[name] = plain(record[key])
        if len(texts) == 1:
            document.text = as_text(record[texts[0]])
        elif texts:
            document.text = as_text([text for key in texts if (text := as_text(record[key]))])
        if title is not None:
            document.title = as_text(record[title])
        if terms is not None or vector is not None:
            self._add_numbers(document, record, columns)
        if date is not None:
            self._add_date(document, record[date], number)
        elif likely_date and self._is_date(record[likely_date]):
            del document.fields[likely_date]
            self._add_date(document, record[likely_date], number)
        if not document.id:
            if not (self._unnamed or self._copies or self._likely_ids):
                self._likely_ids = {name: {} for name in likely_ids}
            self._unnamed.append(document)
        return document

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
        try:
            return any(readings(value, self.layout.date_format))
        except ValueError:
            if self.layout.date_format:
                raise
            return False

    def _add_date(self, document: Document, value: Any, number: int) -> None:
        day_first, month_first = readings(value, self.layout.date_format)
        document.date = day_first or month_first
        if day_first == month_first:
            return
        if day_first and month_first:
            self._undated.append((document, day_first, month_first, f"{number}: {brief(value)}"))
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
        for document, day_first, month_first, where in undated:
            if not self._orders:
                raise InputError(
                    f"{self.place} {where} could be day first or month first. "
                    "Say which with --date-format, such as '%d/%m/%Y' or '%m/%d/%Y'."
                )
            document.date = day_first if True in self._orders else month_first
        if unnamed:
            self._name(unnamed)

    def _check_named(self) -> None:
        keys = dict.fromkeys(key for shape in self._shapes for key in shape)
        for role, name in self._named:
            if folded(name) not in map(folded, keys):
                raise InputError(f"{self.name}: {_no_such(name, role, keys)}.")

    def _name(self, documents: list[Document]) -> None:
        digests = [_digest(document) for document in documents]
        for name, owners in list(self._likely_ids.items()):
            fresh = not owners
            if ids := _distinct_ids(documents, digests, name, owners):
                if fresh:
                    log.info(f"{self.name}: ids are taken from {brief(name)}.")
                for document, document_id in zip(documents, ids, strict=True):
                    document.id = document_id
                    del document.fields[name]
                return
            log.warning(f"{self.name}: {brief(name)} repeats or has gaps, so it is not the id.")
            del self._likely_ids[name]
        for document, digest in zip(documents, digests, strict=True):
            self._copies[digest] += 1
            document.id = xxh3_64_hexdigest(digest, seed=self._copies[digest])


def _distinct_ids(
    documents: list[Document], digests: list[bytes], name: str, owners: dict[str, bytes]
) -> list[str] | None:
    """Each document's value of a field, unless one lacks it or different documents share one."""
    try:
        ids = [as_id(document.fields.get(name)) for document in documents]
    except ValueError:
        return None
    pairs = zip(ids, digests, strict=True)
    return ids if all(key and owners.setdefault(key, own) == own for key, own in pairs) else None


def _digest(document: Document) -> bytes:
    parts = [document.text, document.title, document.terms, document.date, document.fields]
    vector = b"" if document.vector is None else document.vector.tobytes()
    return xxh3_128_digest(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS) + vector)


def _is_wording(value: Any, openers: str = "[({+-.0123456789") -> bool:
    if isinstance(value, list):
        return bool(value) and all(isinstance(item, str) and _is_wording(item) for item in value)
    return isinstance(value, str) and not value.lstrip().startswith(tuple(openers))


def _no_such(name: str, role: str, keys: Any) -> str:
    return f"--{role}-field {brief(name)} is not among the columns ({listing(keys)})"
