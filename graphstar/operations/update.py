"""Adding and removing documents."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from graphstar.engine.doubts import Doubt
from graphstar.engine.graph_changes import Refits
from graphstar.engine.plan import Plan
from graphstar.engine.planning import Review, Updated, is_short, plan_update, review
from graphstar.engine.rehearsal import Rehearsal, as_it_is
from graphstar.engine.request import Request, language
from graphstar.engine.state import State
from graphstar.errors import InputError, NotFoundError
from graphstar.files.dates import parse_moment
from graphstar.files.values import as_id
from graphstar.interface import either, option
from graphstar.operations.backup import backup_in, restore
from graphstar.operations.big_work import Job, finish_abandoned
from graphstar.operations.client import Client, Confirm
from graphstar.operations.rebuild import rebuild, relearn_if_due
from graphstar.operations.refresh import placed, refresh_if_due
from graphstar.pipeline.encoding import Embedder
from graphstar.pipeline.settings import Choices
from graphstar.progress import counted, log
from graphstar.results import Change
from graphstar.store.changeset import ChangeSet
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


def update(
    client: Client,
    request: Request,
    confirm: Confirm,
    *,
    create: bool = False,
    watching: bool = False,
) -> Updated:
    """Embed what is new; then plan and commit, at once or in steps; then see to the upkeep.

    For one who is ``watching``, the documents' matches with profiles are stored with them.
    """
    client.encoder = request.choices.encoder or client.encoder
    approved = dict[str, int]()
    request = request if confirm is True else replace(request, approved=approved)
    work = _Update(client, request, create, watching)

    def confirmed[Result](step: Callable[[], Result | Doubt]) -> Result:
        """A step that meets a doubt changes nothing, and is taken again if the user agrees."""
        while isinstance(result := step(), Doubt):
            client.ask(confirm, result.question, result.remedy, result.ids)
            approved[result.kind] = len(result.ids)
        return result

    client.prepare()
    if request.reading.documents:
        _correct_language(client, request)
        if _embeds(client, request):
            found = confirmed(work.look)
            work.embedder.embedded(found.compared.fresh(), found.header.settings)
    done = confirmed(lambda: (is_short(request) and work.at_once()) or work.in_steps())
    try:
        return done._replace(change=_upkeep(client, request, done))
    except KeyboardInterrupt:
        log.warning("Interrupted. The update itself is stored.")
        raise
    finally:
        client.tidy_snapshot(erase=not watching)


class _Update:
    """The two ways of carrying out a request."""

    def __init__(self, client: Client, request: Request, create: bool, delivers: bool) -> None:
        self.client, self.request, self.create, self.delivers = client, request, create, delivers
        self.embedder = Embedder(client.encoder, request.scheduler)

    def look(self) -> Review | Doubt:
        client, request = self.client, self.request
        return client.preview(lambda s: review(client.state(s), request, s), create=self.create)

    def at_once(self) -> Updated | Doubt | None:
        """In one transaction, or not at all if it is too big for that."""
        client = self.client

        def plan(stored: Reader) -> tuple[Plan | None, Updated | Doubt | None]:
            refits: Refits = (
                "none" if stored.header.unfinished or client.store.is_busy() else "brief"
            )
            state = client.state(stored)
            plan, done = plan_update(state, self.request, stored, self.embedder, refits)
            if not (self.delivers and isinstance(done, Updated)):
                return plan, done
            routed = plan or Plan(ChangeSet(stored.header.after_profile_change()), state)
            done = self._routed(done, routed.state or state, routed.change, stored)
            return routed if routed.change.profiles else plan, done

        return client.write(plan, create=self.create)

    def in_steps(self) -> Updated | Doubt:
        """As big work."""
        outcomes: list[Updated | Doubt | None] = []

        def rehearse(worker: Client, stored: Reader) -> Rehearsal | None:
            state, named = deepcopy(worker.state(stored)), frozenset(stored.anchors())
            plan, done = plan_update(state, self.request, stored, self.embedder)
            outcomes[:] = [done]
            if not isinstance(done, Updated) or not (plan or self.delivers):
                return None
            change = plan.change if plan else ChangeSet(stored.header.after_profile_change())
            state = (plan and plan.state) or state

            def complete(change: ChangeSet, stored: Reader) -> None:
                outcomes[:] = [self._routed(done, state, change, stored)]

            rehearsal = Rehearsal(stored.header, change, state, named, complete=complete)
            # The filters are trained now, so that the lock does not wait for them.
            return rehearsal if as_it_is(rehearsal, stored).profiles or plan else None

        job = Job(lambda worker: worker.preview(partial(rehearse, worker)))
        change, [done] = job.run(self.client, create=self.create), outcomes
        assert done is not None
        if change is None or isinstance(done, Doubt):
            return done
        header = self.client.store.last_seen or done.header
        counts = {name: getattr(change, name) for name in ("version", "documents", "threshold")}
        result = replace(done.change, **counts, events=change.events)
        return done._replace(change=placed(self.client, result), header=header)

    def _routed(self, done: Updated, state: State, change: ChangeSet, stored: Reader) -> Updated:
        if not (self.delivers and done.documents and stored.profiles()):
            return done
        from graphstar.operations.route import deliver_with  # loads the filters' kernels

        found = deliver_with(self.client, change, state, done.documents, stored, self.embedder)
        return done._replace(matches=found)


def _upkeep(client: Client, request: Request, done: Updated) -> Change:
    if done.change.refitted:
        size = counted(done.change.documents, "document")
        log.info(f"Fitted to {size}: the threshold is {done.change.threshold:g}.")
    if client.store.is_abandoned():
        finish_abandoned(client)
        return placed(client, done.change)
    change = refresh_if_due(client, done.change, done.header, done.documents)
    # A first add has just learned its templates.
    older = change.documents > len(change.added)
    if change.refreshed and request.refit and older and change.documents >= FEWEST_HOLDERS:
        change = (
            change if client.store.is_busy() else relearn_if_due(client, change, request.scheduler)
        )
    return change


def _embeds(client: Client, request: Request) -> bool:
    """Whether the request or, as far as it has been seen, the collection names such a model."""
    seen = client.store.last_seen
    if seen and seen.documents:
        return seen.settings.embeds
    return request.choices.settings([], seen.settings if seen else None).embeds


def _correct_language(client: Client, request: Request) -> None:
    """Count the terms again if the request shows that the first few words misled the detector."""
    seen = client.store.last_seen
    if seen and seen.documents and not seen.language_settled:
        with suppress(NotFoundError):
            found, held = client.read(lambda stored: (language(request, stored), stored.header))
            if found and found.language != held.language:
                rebuild(client, {"language": found.language}, request.scheduler, settles=False)
