"""Choosing documents by their fields and dates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from unicodedata import normalize

from graphstar.errors import InputError
from graphstar.text.cells import to_text
from graphstar.text.dates import parse_moment
from graphstar.text.document import Document
from graphstar.text.fields import inner_name
from graphstar.text.values import brief, plain


@dataclass(frozen=True)
class Selection:
    """Documents that have one of the wanted values in every named field, and are not too old."""

    wanted: Mapping[str, Sequence[str]] = field(default_factory=dict)
    since: datetime | None = None

    @classmethod
    def parse(
        cls,
        where: Sequence[str] | Mapping[str, Any] | None = (),
        since: str | datetime | None = None,
    ) -> Selection:
        """From ``FIELD=VALUE`` conditions, or a mapping of fields to a value or a list of them."""
        wanted: dict[str, list[str]] = {}
        if isinstance(where, Mapping):
            for name, value in plain(where).items():
                wanted[name] = [to_text(v) for v in (value if isinstance(value, list) else [value])]
        else:
            for condition in [where] if isinstance(where, str) else where or ():
                name, equals, value = plain(condition).partition("=")
                if not (name.strip() and equals):
                    raise InputError(f"--where {brief(condition)} is not of the form FIELD=VALUE.")
                wanted.setdefault(name.strip(), []).append(value.strip())
        return cls(wanted, None if since is None else parse_moment(since))

    def __bool__(self) -> bool:
        return bool(self.wanted or self.since)

    def matches(self, document: Document) -> bool:
        """Whether the document is selected. One with no date is never recent enough."""
        if self.since and (document.date is None or document.date < self.since):
            return False
        return all(
            any(_equals(_value(document, name), text) for text in texts)
            for name, texts in self.wanted.items()
        )


def _value(document: Document, name: str) -> Any:
    if name in ("id", "title", "text", "date"):
        return getattr(document, name)
    return document.fields.get(name, document.fields.get(inner_name(name)))


def _equals(value: Any, text: str) -> bool:
    match value:
        case None:
            return text in ("", "null")
        case bool():
            return text.lower() == to_text(value)
        case int() | float():
            try:
                return value == (int(text) if text.lstrip("-").isdigit() else float(text))
            except ValueError:
                return False
        case list():
            return any(_equals(item, text) for item in value)
        case datetime():
            return bool(text) and value.isoformat().startswith(text.removesuffix("Z"))
        case str() if text.lower() in ("true", "false"):
            return value.lower() == text.lower()
    return normalize("NFC", to_text(value)) == normalize("NFC", text)
