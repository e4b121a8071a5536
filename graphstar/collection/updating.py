"""The methods that add and remove documents."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from graphstar.collection.base import Confirm
from graphstar.collection.ledger import Turn
from graphstar.collection.results import Change
from graphstar.collection.upkeep import Upkeep
from graphstar.errors import InputError
from graphstar.pipeline.settings import Choices, Options, consistent
from graphstar.progress import counted, log
from graphstar.store.header import Header
from graphstar.text.dates import parse_moment
from graphstar.text.document import Document
from graphstar.text.values import as_id

if TYPE_CHECKING:
    from graphstar.store.changeset import ChangeSet

SYNC_SHARE = 1 / 5


@dataclass
class Request:
    """One update. ``doomed`` picks the ids to remove, under the lock."""

    documents: list[Document] = field(default_factory=list)
    choices: Choices = field(default_factory=lambda: Choices.check({}))
    doomed: Callable[[Turn], Sequence[str]] = lambda turn: ()
    confirm: Confirm = True
    unasked_share: float = 0  # of the collection, that may go without a question
    refit: bool = True
    scheduler: str | None = None
    cursors: Callable[[str], str] | None = None  # edits the header's cursors in the same commit


class _UnconfirmedError(Exception):
    def __init__(self, count: int, total: int) -> None:
        self.count, self.total = count, total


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
        input no longer has; more than a fifth needs ``confirm``. ``refit=False`` defers a refit.
        """
        from graphstar.collection import backup
        from graphstar.text.records import read_documents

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
        documents = read_documents(source, choices.layout)
        request = Request(documents, choices, refit=refit, scheduler=scheduler)
        if sync:
            present = {document.id for document in documents}
            request.doomed = lambda turn: [
                key for key in turn.one("read/ids") if key not in present
            ]
            request.confirm, request.unasked_share = confirm, SYNC_SHARE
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
        from graphstar.collection.intake import VectorsNeededError

        self._encoder = request.choices.encoder or self._encoder
        embedded: dict[str, Document] = {}
        approved = math.inf if request.confirm is True else 0
        while True:
            try:
                plan = partial(_plan, request=request, embedded=embedded, approved=approved)
                change, header = self._ledger.write(plan, create=create)
                break
            except _UnconfirmedError as bulk:
                total = counted(bulk.total, "document")
                self._ask(request.confirm, f"Remove {bulk.count:,} of {total} from")
                approved = bulk.count
            except VectorsNeededError as lack:
                from graphstar.pipeline import encoding

                encoder = encoding.encoder_for(lack.model, self._encoder)
                done = encoding.embedded(lack.documents, encoder, request.scheduler)
                embedded |= {document.id: document for document in done}
        if change.refitted:
            size = counted(change.documents, "document")
            log.info(f"Fitted to {size}: the threshold is {change.threshold:g}.")
        return self._refresh_if_due(change, header, request.documents)


def _plan(
    turn: Turn, request: Request, embedded: Mapping[str, Document], approved: float
) -> tuple[ChangeSet | None, tuple[Change, Header]]:
    from graphstar.collection.intake import sort_out
    from graphstar.collection.planning import plan_update
    from graphstar.pipeline.corpus import admitted, report_empty

    header, state = _with_choices(turn.header, request), turn.state
    if request.cursors:
        header = replace(header, cursors=request.cursors(header.cursors))
    doomed = request.doomed(turn)
    rows = state.rows(doomed)
    missing = [key for key, row in zip(doomed, rows.tolist(), strict=True) if row < 0]
    rows = rows[rows >= 0]
    if len(rows) > max(approved, request.unasked_share * header.documents):
        raise _UnconfirmedError(len(rows), header.documents)
    found = sort_out(state, header, admitted(request.documents, header.settings), embedded)
    change, result = None, Change(header.version, header.documents, header.threshold)
    if found.fresh or found.edited or len(rows) or header != turn.header or not header.version:
        change = plan_update(
            turn, header.successor(), found, rows, refit=request.refit, scheduler=request.scheduler
        )
        header, state, result = change.header, turn.state, Change.of(change)
        report_empty(int(state.cover.is_empty(state.rows(found.holdings.corpus.ids)).sum()))
    result = replace(
        result,
        unchanged=len(request.documents) - len(found.fresh) - len(found.edited),
        missing=missing,
        placements=state.placements([document.id for document in request.documents]),
    )
    return change, (result, header)


def _with_choices(header: Header, request: Request) -> Header:
    """An empty collection takes any settings. Later, only its budget can be changed this way."""
    given = request.choices.given
    if not header.documents:
        return header.with_settings(request.choices.settings(request.documents, header.settings))
    if not given:
        return header
    for name, value in given.items():
        held = getattr(header, name)
        if name != "max_edges" and value != held and not (value is None and header.automatic):
            asked = "auto" if value is None else value
            raise InputError(
                f"Collection {header.name!r} has the {name} {held!r}, not {asked!r}. "
                + _REMEDIES.get(name, f"Change it with `graphstar rebuild --{name}`.")
            )
    return header.with_settings(consistent(replace(header.settings, **given)))


_REMEDIES = {
    "model": "A collection has one model: use another collection (-c).",
    "language": "A collection has one language: use another collection (-c).",
    "level": "Change it with `graphstar topics refresh --level`.",
}
