"""JSON Lines and JSON."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from graphstar.errors import InputError
from graphstar.text.columns import CONTENT, listing, role_of
from graphstar.text.layout import Layout
from graphstar.text.readers.source import Numbered, Records
from graphstar.text.values import TOO_DEEP, brief

# orjson rounds an integer past 64 bits to a float. Masking finds one far faster than a regex does.
_MASK = bytes(
    48 if byte in b"0123456789" else 32 if byte in b" \t:,[-" else 46 for byte in range(256)
)
_LONG_INTEGER = b" " + b"0" * 19
# The standard decoder also takes NaN, lone surrogates and raw control characters.
_LENIENT = json.JSONDecoder(strict=False)
_NEXT = re.compile(r"\S")


def read(data: bytes, name: str, layout: Layout) -> Records:
    """A record on each line, an array of them, an object holding one such array, or a series."""
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    lines = (line for line in io.BytesIO(data) if not line.isspace())
    first = next(lines, b"").strip()
    if first.startswith((b"{", b'"')) and first.endswith((b"}", b'"')) and next(lines, None):
        return Records(name, "line", _lines(data, f"{name}, line"))
    values = list(_series(data.decode(), name))
    if len(values) == 1 and (items := _array_in(values[0][1], name, layout)) is not None:
        unit, values = "record", list(enumerate(items, 1))
    else:
        unit = "line"
    return Records(name, unit, ((n, _record(value, f"{name}, {unit}", n)) for n, value in values))


def _lines(data: bytes, place: str) -> Numbered:
    for number, line in enumerate(io.BytesIO(data), 1):
        if not line.isspace():
            yield number, parse_line(line, place, number)


def parse_line(line: bytes, place: str, number: int) -> dict[str, Any]:
    """The record on one line of UTF-8."""
    if _LONG_INTEGER not in line.translate(_MASK):
        try:
            return _record(orjson.loads(line), place, number)
        except orjson.JSONDecodeError:
            pass
    try:
        value = _LENIENT.decode(line.decode().lstrip("\ufeff").rstrip())
    except (ValueError, RecursionError) as error:
        raise _invalid(error, place, number) from None
    return _record(value, place, number)


def _series(text: str, name: str) -> Iterator[tuple[int, Any]]:
    start, end, number = 0, 0, 1
    while following := _NEXT.search(text, end):
        number += text.count("\n", start, following.start())
        start = following.start()
        try:
            value, end = _LENIENT.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _invalid(error, f"{name}, line", getattr(error, "lineno", number)) from None
        yield number, value


def _invalid(error: Exception, place: str, number: int) -> InputError:
    if isinstance(error, RecursionError):
        return InputError(f"{place} {number}: {TOO_DEEP}.")
    if isinstance(error, json.JSONDecodeError):
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
    else:
        cause = "a number is too long"
    return InputError(f"{place} {number}: not valid JSON ({cause}). Mend or remove it.")


def _array_in(value: Any, name: str, layout: Layout) -> list[Any] | None:
    """The array of records that a file's only value is or holds; None if it is itself a record."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    roles = {key: role_of(key, layout.named) for key in value}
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


def _record(value: Any, place: str, number: int) -> dict[str, Any]:
    if type(value) is dict:
        return value
    if type(value) is str:
        return {"text": value}
    raise InputError(f'{place} {number}: {brief(value)} is not a record like {{"text": "..."}}.')
