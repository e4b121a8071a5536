"""A file's bytes and text, unpacked within limits."""

import codecs
import io
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from graphstar.errors import InputError
from graphstar.progress import log

MAX_LINE_BYTES = 64 << 20
FREE_UNPACKED_BYTES = 256 << 20
MAX_EXPANSION = 100

_CHUNK = 1 << 18
# What Windows and spreadsheets write. Rarer encodings would only win short files by chance.
_ENCODINGS = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "gb18030", "cp949", "cp950", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32"),
]

Numbered = Iterable[tuple[int | str, dict[Any, Any]]]


class Records(NamedTuple):
    """An input's records, each with its number; ``unit`` says what the numbers count.

    If ``sparse``, None stands for an empty cell, which gives no field.
    """

    name: str
    unit: str
    numbered: Numbered
    sparse: bool = False


def read_bytes(path: Path, name: str, *, by_line: bool = True) -> bytes:
    """The content of a file, or of stdin for ``-``, gunzipped if need be."""
    try:
        if str(path) == "-":
            data = _drain(sys.stdin.buffer, name, by_line)
        else:
            with path.open("rb") as stream:
                data = _drain(stream, name, by_line)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if not data.startswith(b"\x1f\x8b"):
        return data
    from isal import igzip, isal_zlib

    try:
        return _drain(igzip.open(io.BytesIO(data)), name, by_line, len(data))
    except (EOFError, OSError, isal_zlib.error) as error:  # type: ignore[misc]
        raise InputError(f"{name} is a damaged gzip file ({error}). Fetch it again.") from None


def _drain(stream: Any, name: str, by_line: bool, packed: int | None = None) -> bytes:
    data, line_start = io.BytesIO(), 0
    while chunk := stream.read(_CHUNK):
        if b"\n" in chunk or b"\r" in chunk:
            line_start = data.tell() + len(chunk)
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
            "If that is meant, give its content as uncompressed JSON Lines or CSV."
        )


def as_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    """Text in a given or recognised encoding, as UTF-8 with no byte-order mark."""
    # UTF-16 with no mark is valid UTF-8 too, but nearly half of it is NUL.
    wide = data.count(0, 0, 256) > min(len(data), 256) // 3
    if not encoding and not wide and _is_utf8(data):
        return data.removeprefix(codecs.BOM_UTF8)
    return decoded(data, encoding or _recognise(data, name), name).encode(errors="replace")


def decoded(data: bytes, encoding: str, name: str, first_line: int = 1) -> str:
    """Text with no byte-order mark; an ``InputError`` names the line that does not fit."""
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise InputError(
            f"{name}, line {line}: not valid {encoding}. Mend it, or give the right --encoding."
        ) from None
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding {encoding!r} is unknown. Try utf-8 or cp1252.") from None


def _is_utf8(data: bytes) -> bool:
    # In chunks: a single emoji would make the whole text four bytes a character.
    chunks = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
    try:
        return data.isascii() or all(codecs.iterdecode(chunks, "utf-8"))
    except UnicodeDecodeError:
        return False


def _recognise(data: bytes, name: str) -> str:
    import chardet

    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if marked or 0 in data[:256]:
        sample = data
    else:
        sample = b"".join(islice((line for line in io.BytesIO(data) if not line.isascii()), 2000))
        text = sample.decode(errors="replace")
        # Read in a code page, UTF-8 with a few damaged bytes would be garbled throughout.
        if len(text) - len(text.encode("ascii", "ignore")) > 2 * text.count("\ufffd"):
            return "utf-8"
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if encoding is None or (sample is data and data.count(0, 0, 256) > 8 and "utf" not in encoding):
        raise InputError(f"{name} is not text in a known encoding. If it is text, give --encoding.")
    if not encoding.startswith("utf"):
        log.warning(f"{name} is not UTF-8 and is read as {encoding}; --encoding overrides.")
    return encoding
