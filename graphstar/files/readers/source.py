"""A file's bytes and text, unpacked within limits."""

import codecs
import io
import re
import sys
import zlib
from collections.abc import Iterable
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any, NamedTuple

from graphstar.errors import InputError
from graphstar.files.values import brief
from graphstar.interface import option
from graphstar.progress import log

MAX_LINE_BYTES = 64 << 20
FREE_UNPACKED_BYTES = 256 << 20
MAX_EXPANSION = 100

_CHUNK = 1 << 18
GZIP_MARK = b"\x1f\x8b"
# Rarer encodings would win short Western files by chance.
_ENCODINGS = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "gb18030", "cp949", "cp950", "euc_jis_2004", "koi8-r", "iso8859-2"),
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
]
# Text labelled with the first is often written in the second, which contains it.
_SUPERSETS = {
    **{"iso8859-1": "cp1252", "iso8859-9": "cp1254", "gb2312": "gb18030", "gbk": "gb18030"},
    **{"shift_jis": "cp932", "euc_kr": "cp949", "big5": "cp950", "tis-620": "cp874"},
}
_WIDE = re.compile(rb"\xff\xfe|\xfe\xff|.{0,64}?\0.\0.\0", re.S)
# A sign on its own, as in "£5", says nothing of the language; part of a word does.
_IN_A_WORD = re.compile(rb"[\x80-\xff][A-Za-z\x80-\xff]")
_NEARBY = re.compile(r"\S{0,20}[^\0-\x7f]\S{0,20}")

NumberedRecords = Iterable[tuple[int | str, dict[Any, Any]]]


class Records(NamedTuple):
    """An input's records, each with its number; ``unit`` says what the numbers count.

    If ``sparse``, None stands for an empty cell, which gives no field.

    >>> Records("a.txt", "line", [(1, {"text": "oil"})]).unit
    'line'
    """

    name: str
    unit: str
    numbered: NumberedRecords
    sparse: bool = False


def input_name(path: Path) -> str:
    """How messages name an input: by its path, or as ``stdin`` for ``-``."""
    return "stdin" if str(path) == "-" else str(path)


def format_suffix(path: Path) -> str:
    """The suffix that names a file's format, in lower case, with no dot and no ``.gz``.

    >>> format_suffix(Path("Papers.BIB.gz"))
    'bib'
    """
    return Path(path.name.lower().removesuffix(".gz")).suffix[1:]


def read_bytes(path: Path, name: str, *, by_line: bool = True) -> bytes:
    """The content of a file, or of stdin for ``-``, gunzipped if need be.

    >>> read_bytes(Path(__file__), "source.py")[3:9]
    b'A file'
    """
    try:
        if str(path) == "-":
            data = _drain(sys.stdin.buffer, name, by_line)
        else:
            with path.open("rb") as stream:
                data = _drain(stream, name, by_line)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if not data.startswith(GZIP_MARK):
        return data
    from isal import igzip, isal_zlib

    try:
        return _drain(igzip.open(io.BytesIO(data)), name, by_line, len(data))
    except (EOFError, OSError, isal_zlib.error) as error:  # type: ignore[misc]
        raise InputError(f"{name} is a damaged gzip file ({error}). Fetch it again.") from None


def read_head(path: Path, size: int) -> bytes:
    """The start of a file, gunzipped if need be; empty unless it is a readable regular file.

    >>> read_head(Path(__file__), 9)[3:]
    b'A file'
    """
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as stream:
            head = stream.read(size)
        packed = head.startswith(GZIP_MARK)
        return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head, size) if packed else head
    except OSError, zlib.error:
        return b""


def _drain(stream: Any, name: str, by_line: bool, packed: int | None = None) -> bytes:
    data, line_start = io.BytesIO(), 0
    while chunk := stream.read(_CHUNK):
        if b"\n" in chunk or b"\r" in chunk:
            line_start = data.tell() + len(chunk)
        data.write(chunk)
        if by_line and data.tell() - line_start > MAX_LINE_BYTES:
            raise InputError(
                f"{name} has a line longer than {MAX_LINE_BYTES >> 20} MB. "
                f"Split it; or, if it is one JSON array, give {option('input_format', 'json')}."
            )
        if packed:
            check_expansion(name, packed, data.tell())
    return data.getvalue()


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    """Refuse a compressed file that grows out of all proportion.

    >>> check_expansion("a.gz", packed=1_000, unpacked=5_000)
    """
    if unpacked > max(FREE_UNPACKED_BYTES, MAX_EXPANSION * packed):
        raise InputError(
            f"{name} unpacks to over {MAX_EXPANSION} times its size. "
            "If that is meant, give its content as uncompressed JSON Lines or CSV."
        )


def is_wide(data: bytes) -> bool:
    """Whether the data starts as UTF-16 and UTF-32 do: with their mark, or with spaced NULs.

    >>> is_wide("text".encode("utf-16-le")), is_wide(b"text")
    (True, False)
    """
    return bool(_WIDE.match(data))


def as_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    r"""Text in a given or recognised encoding, as UTF-8 with no byte-order mark.

    >>> as_utf8(b"\xef\xbb\xbfoil", "a.txt", None), as_utf8(b"\xa35", "a.txt", "cp1252")
    (b'oil', b'\xc2\xa35')
    """
    if not encoding and data.isascii() and not is_wide(data):
        return data
    if not (codec := encoding or guess_encoding(data)):
        raise InputError(
            f"{name} is not text in a known encoding. If it is text, give {option('encoding')}."
        )
    if codec == "utf-8":
        # Blocks save memory: one emoji would make a whole decoded text four bytes a character.
        start, view = 0, memoryview(data)
        while start < len(data):
            end = data.find(b"\n", start + _CHUNK) + 1 or len(data)
            try:
                str(view[start:end], codec)
            except UnicodeDecodeError:
                decoded(data[start:end], codec, name, 1 + data.count(b"\n", 0, start))  # raises
            start = end
        return data.removeprefix(codecs.BOM_UTF8)
    text = decoded(data, codec, name)
    if not encoding and not codec.startswith("utf") and (shown := _NEARBY.search(text)):
        log.warning(
            f"{name} is not UTF-8 and is read as {codec}, as in {brief(shown[0])}; "
            f"{option('encoding')} overrides."
        )
    return text.encode(errors="replace")


def guess_encoding(data: bytes) -> str | None:
    """chardet's choice of codec, from the lines that can tell; None if the data is not text.

    >>> [guess_encoding("It costs £5".encode(codec)) for codec in ("utf-8", "cp1252")]
    ['utf-8', 'cp1252']
    """
    import chardet

    lines = filterfalse(bytes.isascii, iter(partial(io.BytesIO(data).readline, 1024), b""))
    sample = data if is_wide(data) else b"".join(islice(filter(_IN_A_WORD.search, lines), 2000))
    return chardet.detect(
        sample, include_encodings=_ENCODINGS, empty_input_encoding="cp1252", compat_names=False
    )["encoding"]


def codec_for(label: str) -> str | None:
    """The codec for a charset that a mail declares; None if it is unknown.

    >>> codec_for("ISO-8859-1"), codec_for("windows-874"), codec_for("unknown-8bit")
    ('cp1252', 'cp874', None)
    """
    try:
        codec = codecs.lookup(label.lower().removeprefix("x-").replace("windows-", "cp")).name
    except LookupError, ValueError:
        return None
    return _SUPERSETS.get(codec, codec)


def decoded(data: bytes, encoding: str, name: str, first_line: int = 1) -> str:
    """Text with no byte-order mark; an ``InputError`` names the line that does not fit.

    >>> decoded(bytes([163, 53]), "cp1252", "a.txt")
    '£5'
    """
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise InputError(
            f"{name}, line {line}: not valid {encoding}. "
            f"Mend it, or give the right {option('encoding')}."
        ) from None
    except LookupError, UnicodeError:
        raise InputError(
            f"{option('encoding')} {encoding!r} is unknown. Try utf-8 or cp1252."
        ) from None
