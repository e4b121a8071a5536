"""The methods that add and remove documents."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from graphstar.collection.base import Confirm
from graphstar.collection.ledger import Turn
from graphstar.collection.results import Change
from graphstar.collection.upkeep import Upkeep
from graphstar.errors import InputError, NotFoundError
from graphstar.pipeline.settings import Choices, Options, consistent
from graphstar.progress import counted, log
from graphstar.store.header import Header
from graphstar.text.columns import Columns
from graphstar.text.dates import parse_moment
from graphstar.text.document import Document
from graphstar.text.reading import Reading
from graphstar.text.values import as_id, brief

if TYPE_CHECKING:
    from graphstar.collection.doubts import Doubt
    from graphstar.store.changeset import ChangeSet
    from graphstar.text.language import Detected

SYNC_SHARE = 1 / 5


@dataclass
class Request:
    """One update. ``doomed`` picks ids to remove, under the lock, and ``sync`` all it lacks."""

    reading: Reading = field(default_factory=Reading)
    choices: Choices = field(default_factory=lambda: Choices.check({}))
    doomed: Callable[[Turn], Sequence[str]] = lambda turn: ()
    sync: bool = False
    confirm: Confirm = True
    refit: bool = True
    scheduler: str | None = None
    cursors: Callable[[str], str] | None = None  # edits the header's cursors in the same commit


class _DoubtError(Exception):
    def __init__(self, doubt: Doubt) -> None:
        self.doubt = doubt


class Updating(Upkeep):
    """``add`` and ``remove``."""

    def add(
        self,
        source: Any = (),
        *,
        from_cypher: str | None = None,
        sync: bool = False,
        confirm: Confirm = False,
        refit: bool = True,
        scheduler: str | None = None,
        **options: Unpack[Options],
    ) -> Change:
        """Add documents, all or none, making the collection if need be. A known id is replaced.

        ``source`` is a path, a frame, or an iterable of records, texts and ``Path`` objects; or
        ``from_cypher`` is a statement that returns the user's nodes. ``sync`` also removes what the
        input no longer has; more than a fifth needs ``confirm``. So does replacing texts by
        unrelated ones, in bulk or under an id column that graphstar chose. ``refit=False`` defers a
        refit.
        """
        from graphstar.collection import backup
        from graphstar.text.records import read_input

        choices = Choices.check(options)
        if path := backup.among(source):
            if choices.given or sync:
                raise InputError(
                    f"{path} is a backup, which brings its own settings. Give it alone."
                )
            return backup.restore(self._ledger, path)
        if from_cypher is not None:
            from graphstar.store.foreign import read_records

            if not isinstance(source, list | tuple) or source:
                raise InputError("Give files or --from-cypher, not both.")
            source = read_records(self._ledger.query(from_cypher, {}))
        reading = read_input(source, choices.layout, self._columns, strict=True)
        request = Request(
            reading, choices, sync=sync, confirm=confirm, refit=refit, scheduler=scheduler
        )
        return self._update(request, create=True)

    def remove(
        self,
        ids: str | int | Iterable[str | int] = (),
        *,
        before: str | datetime | None = None,
        confirm: Confirm = True,
        refit: bool = True,
    ) -> Change:
        """Remove documents by id, or those dated ``before`` a date, or a span ago such as ``7d``.

        Ids that are not there are listed in the result's ``missing``.
        """
        if hasattr(ids, "columns"):
            raise InputError("Give the frame's column of ids, not the whole frame.")
        try:
            keys = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
            given = [as_id(key) for key in keys]
        except ValueError as error:
            raise InputError(f"Cannot remove: {str(error).partition('. ')[0]}.") from None
        if before is None:
            unique = list(dict.fromkeys(given))
            return self._update(Request(doomed=lambda turn: unique, refit=refit))
        if given:
            raise InputError("Give ids or --before, not both.")
        moment = parse_moment(before)
        request = Request(confirm=confirm, refit=refit)
        request.doomed = lambda turn: turn.one("read/before", moment=moment)
        return self._update(request)

    def _update(self, request: Request, *, create: bool = False) -> Change:
        """Commit a request, leaving the lock to embed or to ask, then refresh topics if due."""
        self._encoder = request.choices.encoder or self._encoder
        self._settle_language(request)
        embedded: dict[str, Document] = {}
        approved: dict[str, int] = {}
        plan = partial(_plan, request=request, embedded=embedded, approved=approved)
        write = partial(self._ledger.write, plan, create=create)
        while True:
            try:
                change, header, documents = self._embedding(write, embedded, request.scheduler)
                break
            except _DoubtError as error:
                kind, ids, question, remedy = error.doubt
            self._ask(request.confirm, question, remedy, ids)
            approved[kind] = len(ids)
        if change.refitted:
            size = counted(change.documents, "document")
            log.info(f"Fitted to {size}: the threshold is {change.threshold:g}.")
        return self._refresh_if_due(change, header, documents)

    def _settle_language(self, request: Request) -> None:
        """Detect the language again, where the first documents were too few words to be sure."""

        def plan(turn: Turn) -> tuple[ChangeSet | None, None]:
            from graphstar.collection.recounting import plan_settings

            if not (found := _language(turn, request)) or found.language == turn.header.language:
                return None, None
            return plan_settings(turn, {"language": found.language}, {}, request.scheduler), None

        seen = self._ledger.last_seen
        if seen and seen.documents and not seen.language_settled and request.reading.documents:
            with suppress(NotFoundError):
                self._ledger.write(plan)


def _plan(
    turn: Turn, request: Request, embedded: Mapping[str, Document], approved: Mapping[str, int]
) -> tuple[ChangeSet | None, tuple[Change, Header, list[Document]]]:
    import numpy as np

    from graphstar.collection.doubts import Doubt, doubts
    from graphstar.collection.intake import Compared, sort_out
    from graphstar.collection.planning import plan_update
    from graphstar.collection.recognising import recognised, superseded
    from graphstar.pipeline.corpus import admitted, report_empty

    header, state, reading = _next_header(turn, request), turn.state, request.reading
    documents = admitted(recognised(turn, reading, reading.documents), header.settings)
    compared = Compared.of(state, documents)
    doomed = _absent(turn, documents) if request.sync else request.doomed(turn)
    rows = state.rows(doomed)
    missing = [key for key, row in zip(doomed, rows.tolist(), strict=True) if row < 0]
    rows = rows[rows >= 0]
    if request.confirm is not True:
        asked = list(doubts(turn, reading, compared, rows))
        if len(rows) > SYNC_SHARE * header.documents * request.sync:
            question = f"Remove {len(rows):,} of {counted(header.documents, 'document')} from"
            asked.append(Doubt("removal", state.names(rows), question))
        for doubt in asked:
            if len(doubt.ids) > approved.get(doubt.kind, 0):
                raise _DoubtError(doubt)
    if outdone := superseded(turn, reading, compared):
        rows = np.union1d(rows, state.rows(outdone))
    found = sort_out(state, header, compared, embedded)
    change, result = None, Change(header.version, header.documents, header.threshold)
    if found.fresh or found.edited or len(rows) or header != turn.header or not header.version:
        change = plan_update(
            turn, header.successor(), found, rows, refit=request.refit, scheduler=request.scheduler
        )
        header, state, result = change.header, turn.state, Change.of(change)
        report_empty(int(state.cover.is_empty(state.rows(found.holdings.corpus.ids)).sum()))
    result = replace(
        result,
        unchanged=len(documents) - len(found.fresh) - len(found.edited),
        missing=missing,
        placements=state.placements([document.id for document in documents]),
    )
    return change, (result, header, documents)


def _absent(turn: Turn, documents: list[Document]) -> list[str]:
    present = {document.id for document in documents}
    return [key for key in turn.one("read/ids") if key not in present]


def _next_header(turn: Turn, request: Request) -> Header:
    """The header with what a request decides: settings, language, columns and cursors."""
    header = _with_choices(turn.header, request)
    found = _language(turn, request)
    if found and (found.language == header.language or not header.documents):
        header = replace(header, language=found.language, language_settled=found.sure)
    if request.reading.documents:
        held = Columns.from_json(header.columns) if header.documents else Columns()
        if held != request.reading.columns:
            header = replace(header, columns=held.then(request.reading.columns).to_json())
    if request.cursors:
        header = replace(header, cursors=request.cursors(header.cursors))
    return header


def _language(turn: Turn, request: Request) -> Detected | None:
    """The language of the stored and the arriving documents, until it has been settled."""
    arriving = request.reading.documents
    if turn.header.language_settled or not (arriving or "language" in request.choices.given):
        return None
    stored = turn.documents(turn.one("read/ids")) if turn.header.documents else []
    documents = list({one.id: one for one in stored + arriving}.values())
    return request.choices.language(documents, turn.header.language)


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
            asked, option = "auto" if value is None else value, name.replace("_", "-")
            option = "no-clean" if value is False else option
            raise InputError(
                f"Collection {header.name!r} has the {name} {brief(held)}, not {brief(asked)}. "
                + _REMEDIES.get(name, f"Change it with `graphstar rebuild --{option}`.")
            )
    return header.with_settings(consistent(replace(header.settings, **given)))


_REMEDIES = {
    "model": "A collection has one model: use another collection (-c).",
    "level": "Change it with `graphstar topics refresh --level`.",
}
