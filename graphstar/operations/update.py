"""Adding and removing documents."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from graphstar.engine.doubts import Doubt
from graphstar.engine.plan import Plan
from graphstar.engine.planning import Updated, plan_update, review
from graphstar.engine.recount import plan_rebuild
from graphstar.engine.request import Request, language
from graphstar.errors import InputError, NotFoundError
from graphstar.files.dates import parse_moment
from graphstar.files.values import as_id
from graphstar.interface import either, option
from graphstar.operations.backup import backup_in, restore
from graphstar.operations.client import Client, Confirm
from graphstar.operations.rebuild import relearn_if_due
from graphstar.operations.refresh import refresh_if_due
from graphstar.pipeline.encoding import Embedder
from graphstar.pipeline.settings import Choices
from graphstar.progress import counted, log
from graphstar.results import Change
from graphstar.store.foreign import read_records
from graphstar.store.reader import Reader
from graphstar.text.records import read_input
from graphstar.text.template_learning import FEWEST_HOLDERS


def add(
    client: Client,
    source: Any,
    choices: Choices,
    *,
    from_cypher: str | None,
    sync: bool,
    confirm: Confirm,
    refit: bool,
    scheduler: str | None,
) -> Change:
    """Read an input and add it, or else restore the backup that it is."""
    if path := backup_in(source):
        if choices.given or sync:
            raise InputError(f"{path} is a backup, which brings its own settings. Give it alone.")
        return restore(client, path)
    if from_cypher is not None:
        if not isinstance(source, list | tuple) or source:
            raise InputError(
                f"Give {either('a source', 'files')} or {option('from_cypher')}, not both."
            )
        source = read_records(client.store.query(from_cypher, {}))
    reading = read_input(source, choices.layout, client.columns, strict=True)
    request = Request(reading, choices, sync=sync, refit=refit, scheduler=scheduler)
    return update(client, request, confirm, create=True).change


def remove(
    client: Client, ids: Any, before: str | datetime | None, confirm: Confirm, refit: bool
) -> Change:
    """Remove documents by id, which needs no confirmation, or by date."""
    if hasattr(ids, "columns"):
        raise InputError("Give the frame's column of ids, not the whole frame.")
    try:
        keys = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
        given = list(dict.fromkeys(map(as_id, keys)))
    except ValueError as error:
        raise InputError(f"Cannot remove: {str(error).partition('. ')[0]}.") from None
    if before is None:
        return update(client, Request(remove=given, refit=refit), True).change
    if given:
        raise InputError(f"Give ids or {option('before')}, not both.")
    return update(client, Request(before=parse_moment(before), refit=refit), confirm).change


def update(client: Client, request: Request, confirm: Confirm, *, create: bool = False) -> Updated:
    """Embed what is new; then lock, catch up, plan and commit; then refresh the topics if due."""
    client.encoder = request.choices.encoder or client.encoder
    embedder, approved = Embedder(client.encoder, request.scheduler), dict[str, int]()
    request = request if confirm is True else replace(request, approved=approved)

    def confirmed[Result](step: Callable[[], Result | Doubt]) -> Result:
        """A step that meets a doubt changes nothing, and is taken again if the user agrees."""
        while isinstance(result := step(), Doubt):
            client.ask(confirm, result.question, result.remedy, result.ids)
            approved[result.kind] = len(result.ids)
        return result

    def look(stored: Reader) -> Any:
        return review(client.state(stored), request, stored)

    def plan(stored: Reader) -> tuple[Plan | None, Updated | Doubt]:
        return plan_update(client.state(stored), request, stored, embedder)

    if request.reading.documents:
        _correct_language(client, request, embedder)
        if _embeds(client, request):
            found = confirmed(lambda: client.read(look, create=create))
            embedder.embedded(found.compared.fresh(), found.header.settings)
    done = confirmed(lambda: client.write(plan, create=create))
    if done.change.refitted:
        size = counted(done.change.documents, "document")
        log.info(f"Fitted to {size}: the threshold is {done.change.threshold:g}.")
    change = refresh_if_due(client, done.change, done.header, done.documents)
    # A first add has just learned its templates.
    older = change.documents > len(change.added)
    if change.refreshed and request.refit and older and change.documents >= FEWEST_HOLDERS:
        change = relearn_if_due(client, change, request.scheduler)
    return done._replace(change=change)


def _embeds(client: Client, request: Request) -> bool:
    """Whether the request or, as far as it has been seen, the collection names such a model."""
    seen = client.store.last_seen
    if seen and seen.documents:
        return seen.settings.embeds
    return request.choices.settings([], seen.settings if seen else None).embeds


def _correct_language(client: Client, request: Request, embedder: Embedder) -> None:
    """Count the terms again if the request shows that the first few words misled the detector."""

    def plan(stored: Reader) -> tuple[Plan | None, None]:
        found = language(request, stored)
        if not found or found.language == stored.header.language:
            return None, None
        return plan_rebuild({"language": found.language}, stored, embedder, request.scheduler), None

    seen = client.store.last_seen
    if seen and seen.documents and not seen.language_settled:
        with suppress(NotFoundError):
            client.write(plan)
