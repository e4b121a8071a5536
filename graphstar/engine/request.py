"""What one update asks for, and what that decides about the collection's header."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

import orjson

from graphstar.errors import InputError
from graphstar.files.values import brief
from graphstar.interface import another_collection, either
from graphstar.pipeline.settings import Choices, Settings, consistent, with_templates
from graphstar.store.header import Header
from graphstar.store.reader import Reader
from graphstar.text.language import Detected
from graphstar.text.reading import Reading

WINDOW = "window"  # its key among the cursors, whose other keys are absolute paths
KEPT_CURSORS = 50


@dataclass(frozen=True)
class Request:
    """The documents to add, and at most one way of naming those to remove."""

    reading: Reading = field(default_factory=Reading)
    choices: Choices = field(default_factory=lambda: Choices.check({}))
    remove: Sequence[str] = ()
    before: datetime | None = None  # remove what is dated earlier
    window: timedelta | None = None  # remove what is this much older than the newest
    sync: bool = False  # remove what the reading lacks
    refit: bool = True
    scheduler: str | None = None
    cursor: tuple[str, Any] | None = None  # a key and a value to set among the header's cursors
    # How many documents the user has agreed to for each kind of doubt; None agrees to everything.
    approved: Mapping[str, int] | None = None
    _learned: dict[Settings, str] = field(default_factory=dict, init=False, repr=False)

    def templates(self, settings: Settings) -> str:
        """Those that the documents show. They are learned once, however often it is planned."""
        if settings not in self._learned:
            self._learned[settings] = with_templates(settings, self.reading.documents).templates
        return self._learned[settings]


def next_header(request: Request, stored: Reader) -> Header:
    """The header with what a request decides: settings, language, columns and cursors."""
    header, reading = _with_choices(stored.header, request), request.reading
    found = language(request, stored)
    if found and (found.language == header.language or not header.documents):
        header = replace(header, language=found.language, language_settled=found.sure)
    if reading.documents and not header.documents:
        header = replace(header, templates=request.templates(header.settings))
    if reading.documents and (held := header.held_columns) != reading.columns:
        header = replace(header, columns=held.then(reading.columns).to_json())
    if request.cursor:
        header = replace(header, cursors=_with_cursor(header.cursors, *request.cursor))
    return header


def language(request: Request, stored: Reader) -> Detected | None:
    """The language of the stored and the arriving documents, until it has been settled."""
    header, arriving = stored.header, request.reading.documents
    if header.language_settled or not (arriving or "language" in request.choices.given):
        return None
    held = stored.documents(stored.ids()) if header.documents else []
    documents = list({one.id: one for one in held + arriving}.values())
    return request.choices.language(documents, header.language)


def _with_choices(header: Header, request: Request) -> Header:
    """An empty collection takes any settings. Later, only its budget can be changed this way."""
    given = request.choices.given
    if not header.documents:
        documents = request.reading.documents
        return header.with_settings(request.choices.settings(documents, header.settings))
    if not given:
        return header
    for name, value in given.items():
        held = getattr(header, name)
        if name != "max_edges" and value != held and not (value is None and header.automatic):
            name = name.replace("wanted_", "wanted ")
            raise InputError(
                f"Collection {header.name!r} has the {name} {brief(held)}, "
                f"not {brief('auto' if value is None else value)}. {_remedy(name, value)}"
            )
    return header.with_settings(consistent(replace(header.settings, **given)))


def _remedy(setting: str, value: Any) -> str:
    if setting == "model":
        return f"A collection has one model: use {another_collection()}."
    setting = setting.removeprefix("wanted ")
    is_scale = setting in ("level", "topics", "dates")
    method, words = ("refresh_topics", "topics refresh") if is_scale else ("rebuild",) * 2
    flag = "no-" * (value is False) + setting.replace("_", "-")
    return f"Change it with `{either(f'{method}({setting}=...)', f'graphstar {words} --{flag}')}`."


def _with_cursor(stored: str, key: str, value: Any) -> str:
    cursors = orjson.loads(stored)
    cursors.pop(key, None)
    for forgotten in [path for path in cursors if path != WINDOW][:-KEPT_CURSORS]:
        del cursors[forgotten]
    return orjson.dumps(cursors | {key: value}).decode()
