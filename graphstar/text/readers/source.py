"""A file's bytes and text, unpacked within limits."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from graphstar.errors import InputError
from graphstar.progress import log

MAX_LINE_BYTES = 64 << 20
FREE_UNPACKED_BYTES = 256 << 20
MAX_EXPANSION = 100

_CODE_PAGES = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "gb18030", "cp949", "cp950", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
]

Numbered = Iterable[tuple[int, dict[Any, Any]]]


class Records(NamedTuple):
    """An input's records, each with its number; ``unit`` says what the numbers count."""

    name: str
    unit: str
    numbered: Numbered


def read_bytes(path: Path, name: str, *, by_line: bool = True) -> bytes:
    """The content of a file, or of stdin for ``-``, gunzipped if need be."""
    try:
        if str(path) == "-":
            data = _drain(sys.stdin.buffer, name, by_line)
        else:
            with path.open("rb") as stream:
                data = _drain(stream, name, by_line)
        if data.startswith(b"\x1f\x8b"):
            return _drain(gzip.GzipFile(fileobj=io.BytesIO(data)), name, by_line, len(data))
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Fetch it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    return data


def _drain(stream: Any, name: str, by_line: bool, packed: int | None = None) -> bytes:
    data, line_start = io.BytesIO(), 0
    while chunk := stream.read(1 << 20):
        if (end := max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))) >= 0:
            line_start = data.tell() + end
        data.write(chunk)
        if by_line and data.tell() - line_start > MAX_LINE_BYTES:
            raise InputError(
                f"{name} has a line longer than {MAX_LINE_BYTES >> 20} MB. "
                "Split it; or, if it is one JSON array, give --input-format json."
            )
        if packed:
            check_expansion(name, packed, data.tell())
    return data.getvalue()


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    """Refuse a compressed file that grows out of all proportion."""
    if unpacked > max(FREE_UNPACKED_BYTES, MAX_EXPANSION * packed):
        raise InputError(
            f"{name} unpacks to over {MAX_EXPANSION} times its size. "
            "If that is meant, give its content uncompressed."
        )


def as_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    """Text in a given or recognised encoding, as UTF-8 with no byte-order mark."""
    try:
        text = data.decode(encoding or "utf-8")
    except (UnicodeError, LookupError) as error:
        if encoding:
            raise InputError(f"{name}: {error}. Give the right --encoding.") from None
        return _recognise(data, name).encode()
    return (text.encode() if encoding else data).removeprefix(b"\xef\xbb\xbf")


def _recognise(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_CODE_PAGES).best()
    if match is None:
        raise InputError(f"{name} is not text in a known encoding. Name it with --encoding.")
    if not match.bom:
        log.warning(f"{name} is not UTF-8 and is read as {match.encoding}; --encoding overrides.")
    return str(match)
