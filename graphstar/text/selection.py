"""Choosing documents by their fields and dates."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypedDict

from graphstar.document import Document
from graphstar.errors import InputError
from graphstar.fields import inner_name
from graphstar.files.cells import to_text
from graphstar.files.dates import parse_moment
from graphstar.files.names import folded, listing
from graphstar.files.nesting import roots, values_named
from graphstar.files.values import brief, composed, plain
from graphstar.interface import option

_PARTS = ("id", "title", "text", "date")

Where = Sequence[str] | Mapping[str, Any] | None
Moment = str | datetime | None


class Place(TypedDict):
    """Where a selected document stands, with its date and when it was stored, in epoch seconds."""

    id: str
    star: str
    topic_path: list[int]
    time: int | None
    added: int | None


@dataclass(frozen=True)
class Selection:
    """Documents that have one of the wanted values in every named field, and are not too old."""

    wanted: Mapping[str, Sequence[str]] = field(default_factory=dict)
    since: datetime | None = None

    @classmethod
    def parse(cls, where: Where = (), since: Moment = None) -> Selection:
        """From ``FIELD=VALUE`` conditions, or a mapping of fields to a value or a list of them."""
        wanted: dict[str, list[str]] = {}
        if isinstance(where, Mapping):
            for name, value in plain(where).items():
                wanted[name] = [to_text(v) for v in (value if isinstance(value, list) else [value])]
        else:
            for condition in [where] if isinstance(where, str) else where or ():
                name, equals, value = plain(condition).partition("=")
                if not (name.strip() and equals):
                    raise InputError(
                        f"{option('where')} {brief(condition)} is not of the form FIELD=VALUE."
                    )
                wanted.setdefault(name.strip(), []).append(value.strip())
        return cls(wanted, None if since is None else parse_moment(since))

    def __bool__(self) -> bool:
        return bool(self.wanted or self.since)

    def fields_among(self, present: Collection[str]) -> list[str]:
        """Those of the fields ``present`` that it reads. Refuses a name that fits none."""
        found = []
        for name in self.wanted:
            starts = roots(name) | roots(inner_name(name))
            fitting = [field for field in present if folded(field) in starts]
            if not fitting and folded(name) not in (*_PARTS, "star", "topic"):
                raise InputError(
                    f"No document has the field {brief(name)}. "
                    f"Select by one of {listing(sorted({*present, *_PARTS, 'star', 'topic'}))}."
                )
            found += fitting
        return list(dict.fromkeys(found))

    def chosen(self, placed: Iterable[tuple[Document, Place]]) -> list[Place]:
        """The places of the selected documents. Refuses a dotted name that none of them has."""
        found, document = [], None
        unreached = set() if self.since else {name for name in self.wanted if "." in name}
        for document, place in placed:
            if self.matches(document, place["star"], place["topic_path"]):
                found.append(place)
            if unreached:
                unreached -= {name for name in unreached if values_named(document.fields, name)}
        if unreached and document:
            raise InputError(f"No document has the field {brief(min(unreached))}.")
        return found

    def matches(self, document: Document, star: str, path: list[int]) -> bool:
        """Whether a document in that star and those groups is selected. Undated is never recent."""
        if self.since and (document.date is None or document.date < self.since):
            return False
        # Our own columns can be selected by too, unless the user has a field of that name.
        fields = {"star": star, "topic": path} | document.fields
        return all(
            any(_equals(value, text) for value in _values(document, fields, name) for text in texts)
            for name, texts in self.wanted.items()
        )


def _values(document: Document, fields: dict[str, Any], name: str) -> list[Any]:
    """What a name selects by, in any letter case. A document that lacks it has None."""
    if name not in _PARTS:
        for spelling in (name, inner_name(name)):
            if found := values_named(fields, spelling):
                return found
    return [getattr(document, folded(name)) if folded(name) in _PARTS else None]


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
    return composed(to_text(value)) == composed(text)
