"""Checks that turn one value of a record into what JSON and Neo4j can both hold.

Each raises ``ValueError`` with the cause; the caller adds the file and line.
"""

import math
import re
import reprlib
import unicodedata
from base64 import b64encode
from collections.abc import Mapping, Set
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import cache
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Literal
from uuid import UUID

import orjson

from graphstar.interface import option

if TYPE_CHECKING:
    import numpy as np

MAX_NAME_BYTES = 1_000
MAX_CHARACTERS = 10_000_000
MAX_DEPTH = 32
TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep. Flatten them"

_NOT_FINITE = "the vector holds NaN, null or infinity. Compute it again"
_TOO_SMALL = "the vector's values are too small to store. Scale it"
# What NumPy, PyTorch and TensorFlow print around a vector's numbers.
_PRINTED = re.compile(r"\b[A-Za-z_][\w.]{0,20}\(|\b\w{1,20}=(?:\([^()]*\)|[^\s,()]+)")
_BLANKS = ("NAType", "NaTType")


def brief(value: Any) -> str:
    """A value as a message quotes it: short, and inert in a terminal."""
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 60
    return shortener.repr(value)


def plain(value: Any, depth: int = 0) -> Any:
    """A field's value as JSON would hold it, within Neo4j's 64-bit integers.

    NaN is null. Infinity, longer integers and decimals that a float would round are kept as text;
    times are ISO 8601 text, and bytes are UTF-8 text or else base64.
    """
    kind = type(value)
    if kind is str:
        return value if value.isascii() and len(value) <= MAX_CHARACTERS else _string(value)
    if value is None or kind is bool:
        return value
    if kind is int:
        return value if -(2**63) <= value < 2**63 else str(value)
    if kind is float:
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if kind is not list and kind is not dict:
        return plain(_builtin(value), depth)
    if depth >= MAX_DEPTH:
        raise ValueError(TOO_DEEP)
    if kind is list:
        return [plain(item, depth + 1) for item in value]
    return {_string(str(key)): plain(item, depth + 1) for key, item in value.items()}


def native(value: Any) -> Any:
    """The standard library's form of a value from NumPy, pandas or the Neo4j driver."""
    if type(value).__name__ in _BLANKS:
        return None
    if hasattr(value, "to_native"):
        return value.to_native()
    if not hasattr(value, "tolist"):
        return value
    kind = getattr(getattr(value, "dtype", None), "kind", None)
    # At nanosecond precision NumPy would give a bare integer.
    return (value.astype(f"{kind}8[us]") if kind in ("M", "m") else value).tolist()


def _builtin(value: Any) -> Any:
    match value := native(value):
        case Enum():
            return value.value
        case None | bool():
            return value
        case int() | float():
            return int(value) if isinstance(value, int) else float(value)
        case date() | time():
            return value.isoformat()
        case str():
            return "".join(value)
        case UUID() | PurePath() | timedelta():
            return str(value)
        case Decimal():
            if value.is_finite() and value.adjusted() < 19 and value == int(value):
                return int(value)
            exact = value.is_nan() or Decimal(repr(float(value))) == value
            return float(value) if exact else str(value)
        case bytes() | bytearray():
            try:
                return value.decode()
            except UnicodeDecodeError:
                return b64encode(value).decode()
        case Mapping():
            return dict(value)
        case Set():
            return sorted(value, key=repr)
        case list() | tuple():
            return list(value)
    raise ValueError(f"a {type(value).__name__} cannot be stored. Convert it to text or a number")


def _string(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            f"{len(text):,} characters are past the limit of {MAX_CHARACTERS:,}. Split the document"
        )
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            # Halves of a surrogate pair are joined; a lone half becomes U+FFFD.
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def composed(text: str, form: Literal["NFC", "NFKC"] = "NFC") -> str:
    r"""A text in a Unicode normal form, in linear time.

    Sorting a run of marks is quadratic, so only thirty are kept, as Unicode's stream-safe form has.

    >>> composed("e\u0301") == "é"
    True
    """
    if text.isascii():
        return text
    return unicodedata.normalize(form, _excess_marks().sub(r"\1", text) if text[30:] else text)


@cache
def _excess_marks() -> Any:
    import regex

    return regex.compile(r"([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+")


def as_name(value: Any) -> str:
    """The name of a field."""
    name = _string(str(value))
    if "\0" in name or len(name.encode()) > MAX_NAME_BYTES:
        raise ValueError(
            f"the field name {brief(name)} holds a NUL or is over {MAX_NAME_BYTES:,} bytes. "
            "Rename it"
        )
    return name


def as_id(value: Any) -> str:
    """An id as text, in its own spelling; ``1``, ``1.0`` and ``"1"`` are one. Empty if missing."""
    if type(value) is not str or not value.isascii():
        value = plain(value)
    if type(value) is str:
        if len(value) > MAX_NAME_BYTES // 4 and len(value.encode()) > MAX_NAME_BYTES:
            raise ValueError(
                f"the id {brief(value)} is longer than {MAX_NAME_BYTES:,} bytes. "
                f"Shorten it, or name another field with {option('id_field')}"
            )
        return "" if value.isspace() else value
    if type(value) is float and abs(value) >= 2**53:
        raise ValueError(f"the id {value} is a float that has lost digits. Store ids as text")
    if type(value) in (int, float):
        return str(value).removesuffix(".0")
    if value is None:
        return ""
    raise ValueError(
        f"the id {brief(value)} is not text or a number. "
        f"Name another field with {option('id_field')}"
    )


def as_text(value: Any) -> str | None:
    """A text or title. A number is spelled out, and a list of paragraphs is joined."""
    if type(value) is str:
        return value if value.isascii() and len(value) <= MAX_CHARACTERS else _string(value)
    value = plain(value.decode() if isinstance(value, bytes) else value)
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return _string("\n".join(value))
    if isinstance(value, dict) and value.get("type") == "doc":
        return _string(_rich_text(value).strip())
    if isinstance(value, list | dict):
        raise ValueError(
            f"{brief(value)} is not text. Name another field with {option('text_field')}"
        )
    return None if value is None else str(value)


def _rich_text(node: Any) -> str:
    """The words of a document tree, as Jira's API and web editors give them."""
    if not isinstance(node, dict):
        return ""
    if isinstance(content := node.get("content"), list):
        return "".join(map(_rich_text, content)) + "\n"
    return str(node.get("text", " "))


def as_terms(value: Any) -> dict[str, float] | None:
    """Positive counts by term, from a mapping or its JSON. Zero and null counts are left out."""
    try:
        counts = orjson.loads(value) if isinstance(value, str) else value
        if not isinstance(counts, Mapping) and plain(counts) is None:
            return None
        terms = {str(term): float(n) for term, n in dict(counts).items() if n}
        if not "".join(terms).isascii():
            terms = {_string(term): count for term, count in terms.items()}
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"terms must map each term to a count, not be {brief(value)}") from None
    for term, count in terms.items():
        if not 1e-30 < count < 1e30:
            raise ValueError(f"the term {brief(term)} has the count {count}. Give a positive one")
    return terms


def as_vector(value: Any) -> np.ndarray | None:
    """A finite float32 vector, from numbers or from text such as ``tensor([0.1, 0.2])``."""
    if value is None:
        return None
    import numpy as np

    if isinstance(value, str):
        value = re.findall(r"[^\s,;\[\](){}]+", _PRINTED.sub("", value) if "(" in value else value)
        if "..." in value:
            raise ValueError("the vector was printed with '...' for its middle. Save it as a list")
    elif not isinstance(value, list | np.ndarray) and (value := plain(value)) is None:
        return None
    try:
        vector = np.asarray(value, dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        vector = np.empty(0)
    if vector.ndim != 1 or not vector.size:
        raise ValueError(f"a vector must be a flat list of numbers, not {brief(value)}")
    return as_float32(vector)


class UnfitVectorError(ValueError):
    """The vector in a ``row`` cannot be stored.

    >>> UnfitVectorError(3, "the vector holds NaN").row
    3
    """

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


def as_float32(numbers: np.ndarray) -> np.ndarray:
    """A copy of a vector, or of rows of them. ``UnfitVectorError`` if float32 would spoil one.

    >>> import numpy as np
    >>> as_float32(np.array([1e-200, 0]))
    Traceback (most recent call last):
    graphstar.files.values.UnfitVectorError: the vector's values are too small to store. Scale it
    """
    import numpy as np

    with np.errstate(over="ignore", under="ignore"):
        vectors = np.array(numbers, np.float32, order="C")
    if not (finite := np.isfinite(vectors).all(axis=-1)).all():
        raise UnfitVectorError(int(finite.argmin()), _NOT_FINITE)
    if (
        not (filled := vectors.any(axis=-1)).all()
        and (lost := filled != numbers.any(axis=-1)).any()
    ):
        raise UnfitVectorError(int(lost.argmax()), _TOO_SMALL)
    return vectors
