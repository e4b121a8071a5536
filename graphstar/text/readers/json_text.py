"""JSON Lines and JSON."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from graphstar.errors import InputError
from graphstar.text.columns import CONTENT, listing, role_of
from graphstar.text.layout import Layout
from graphstar.text.readers.source import Numbered, Records
from graphstar.text.values import TOO_DEEP, brief

# The standard decoder also takes NaN, lone surrogates and raw control characters.
_LENIENT = json.JSONDecoder(strict=False)
_NEXT = re.compile(r"\S")
_BACKUP = re.compile(rb'\s*\{"graphstar_backup"')
_OPENS_RECORD = re.compile(rb'\s*\{[ \t]*"')


def refuse_backup(data: bytes, name: str) -> None:
    """A backup's lines are not documents."""
    if _BACKUP.match(data):
        raise InputError(f"{name} is a backup: give it alone to `graphstar add`.")


def read_json_lines(data: bytes, name: str, layout: Layout) -> Records:
    """A record on each line, unless the file is plainly JSON under another name."""
    if _OPENS_RECORD.match(data):
        return Records(name, "line", parse_lines(_lines(data), name))
    return read_json(data, name, layout)


def read_json(data: bytes, name: str, layout: Layout) -> Records:
    """An array of records, an object that holds them, or a series of them."""
    lines = (line for line in _lines(data) if not line.isspace())
    first = next(lines, b"").strip()
    if first.startswith(b"{") and first.endswith(b"}") and next(lines, b"").startswith(b"{"):
        return Records(name, "line", parse_lines(_lines(data), name))
    unit, values = "line", list(_series(data.decode(), name))
    if len(values) == 1 and (items := _records_in(values[0][1], name, layout)) is not None:
        unit, values = "record", list(enumerate(items, 1))
    return Records(name, unit, ((n, _record(value, f"{name}, {unit} {n}")) for n, value in values))


def _lines(data: bytes) -> Iterable[bytes]:
    return io.BytesIO(data) if b"\n" in data else data.splitlines()


def parse_lines(lines: Iterable[bytes], name: str, first_line: int = 1) -> Numbered:
    """The record on each line of UTF-8 that is not blank."""
    # Unlike orjson, it keeps every digit of an integer past 64 bits, which may be an id.
    from msgspec.json import decode

    for number, line in enumerate(lines, first_line):
        try:
            value = decode(line)
        except (ValueError, RecursionError):
            if not (text := line.decode().lstrip("\ufeff").rstrip()):
                continue
            try:
                value = _LENIENT.decode(text)
            except (ValueError, RecursionError) as error:
                raise _invalid(error, name, number) from None
        yield number, value if type(value) is dict else _record(value, f"{name}, line {number}")


def _series(text: str, name: str) -> Iterator[tuple[int, Any]]:
    start, end, number = 0, 0, 1
    while following := _NEXT.search(text, end):
        number += text.count("\n", start, following.start())
        start = following.start()
        try:
            value, end = _LENIENT.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _invalid(error, name, getattr(error, "lineno", number)) from None
        yield number, value


def _invalid(error: Exception, name: str, line: int) -> InputError:
    if isinstance(error, RecursionError):
        return InputError(f"{name}, line {line}: {TOO_DEEP}.")
    if isinstance(error, json.JSONDecodeError):
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
    else:
        cause = "a number is too long"
    return InputError(f"{name}, line {line}: not valid JSON ({cause}). Mend or remove it.")


def _records_in(value: Any, name: str, layout: Layout) -> list[Any] | None:
    """The records that a file's only value is or holds; None if it is itself a record."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    roles = {key: role_of(key, layout.named) for key in value}
    if {"text", "title"} & set(roles.values()) and (rows := _by_column(value)):
        return rows
    arrays = {
        key: item
        for key, item in value.items()
        if isinstance(item, list) and item and isinstance(item[0], dict)
    }
    has_content = any(role in CONTENT and key not in arrays for key, role in roles.items())
    if has_content and ("text" in value or "id" in roles.values()):
        return None
    if len(arrays) > 1:
        raise InputError(f"{name} holds several arrays of records ({listing(arrays)}). Keep one.")
    if not arrays and not has_content and [] in value.values():
        return []
    return next(iter(arrays.values()), None)


def _by_column(table: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The rows of an object of equally long columns, as pandas writes by default."""
    columns = list(table.values())
    if all(isinstance(item, dict) and item.keys() == columns[0].keys() for item in columns):
        return [{name: item[row] for name, item in table.items()} for row in columns[0]]
    alike = all(isinstance(item, list) and len(item) == len(columns[0]) for item in columns)
    if alike and len(columns) > 1:
        return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]
    return None


def _record(value: Any, place: str) -> dict[str, Any]:
    if type(value) is dict:
        return value
    if type(value) is str:
        return {"text": value}
    raise InputError(f'{place}: {brief(value)} is not a record like {{"text": "..."}}.')
