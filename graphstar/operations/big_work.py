"""Big work: rehearsed with no lock, accepted by one commit, and taken in by small steps."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from graphstar.engine import accepting
from graphstar.engine.plan import Plan
from graphstar.engine.refreshing import rehearse_tree
from graphstar.engine.rehearsal import Guide, Rehearsal, as_it_is
from graphstar.errors import ServerError, UnreachableError
from graphstar.interface import command
from graphstar.operations.client import Client
from graphstar.operations.stepping import take_in
from graphstar.progress import log
from graphstar.results import Change, Event
from graphstar.store.header import Header
from graphstar.store.locking import ClaimLostError
from graphstar.store.reader import Reader
from graphstar.topics.tree import Start

REST_SECONDS = 60  # before a process tries again to finish another's work


class Job:
    """One piece of big work. ``change`` is set once it has been accepted."""

    def __init__(self, rehearse: Callable[[Client], Rehearsal | None]) -> None:
        self._rehearse, self._is_sent = rehearse, False
        self.change: Change | None = None

    def run(self, client: Client, *, create: bool = False) -> Change | None:
        """Do all of it, after any earlier work. There is no change if nothing was rehearsed."""
        try:
            client.claimed(self._work, create=create)
        except KeyboardInterrupt:
            log.warning(f"Interrupted. {self._outlook()}")
            raise
        except ServerError as error:
            if self.change is None:
                raise
            raise type(error)(f"{error} {self._outlook()}") from error
        return self.change

    def _outlook(self) -> str:
        if not self._is_sent:
            return "Nothing was changed."
        return (
            f"The update {'has' if self.change else 'may have'} been accepted, and the collection "
            f"can be used meanwhile. {command('status')} shows what is pending, and the next "
            f"update, or {command('topics refresh', 'refresh_topics')}, finishes it."
        )

    def _work(self, worker: Client) -> None:
        """If the claim is lost, this runs again, and then has only to see the work finished."""
        if self.change:
            self._note(worker, finish(worker))
            return
        is_stuck = not _try_to_finish(worker)
        while self.change is None and self.attempt(worker, is_stuck=is_stuck):
            pass

    def attempt(self, worker: Client, *, is_stuck: bool = False) -> bool:
        """Rehearse, and carry that out unless it is overtaken. Was there anything to do?

        Work that thins a collection has served even if earlier work ``is_stuck`` after it too.
        """
        if (rehearsal := self._rehearse(worker)) is None:
            return False
        try:
            self._enact(worker, rehearsal)
        except ServerError as error:
            if not (is_stuck and self.change and _is_refusal(error) and _thins(worker, rehearsal)):
                raise
            self._note(worker, [])
        return True

    def _enact(self, worker: Client, rehearsal: Rehearsal) -> None:
        summary, self._is_sent = rehearsal.change.summary(), not rehearsal.change.is_big()
        if commit_at_once(worker, rehearsal):
            self.change = summary
            return
        self._is_sent = False
        if not rehearsal.seen.documents:
            self.change = summary if self._load(worker, rehearsal) else None
        elif guide := self._accept(worker, rehearsal):
            self.change = replace(summary, events=[])
            self._note(worker, finish(worker, guide, rehearsal))

    def _accept(self, worker: Client, rehearsal: Rehearsal) -> Guide | None:
        def plan(stored: Reader) -> tuple[Plan | None, Guide | None]:
            now, seen = stored.header, rehearsal.seen
            if accepting.is_overtaken(rehearsal, now):
                return None, None
            state, guide = worker.state(stored), Guide(rehearsal, now.next_topic - seen.next_topic)
            guide.is_valid = now.refreshed == seen.refreshed and not now.unfinished
            self._is_sent = True
            return accepting.plan_acceptance(state, stored, rehearsal, guide, weighing), guide

        worker.store.stage(*accepting.staged_blocks(rehearsal))
        if weighing := accepting.weighing_for(rehearsal):
            worker.preview(lambda stored: weighing.prepare(worker.state(stored)))
        if (guide := worker.write(plan)) is None:
            worker.store.unstage()
        return guide

    def _load(self, worker: Client, rehearsal: Rehearsal) -> bool:
        """A first load has no reader to protect: it is written in bulk, and shown by one commit."""
        if (rest := worker.store.load(rehearsal.seen, rehearsal.change)) is None:
            return False
        last, self._is_sent = replace(rehearsal, change=rest), True
        worker.write(lambda stored: (Plan(as_it_is(last, stored), rehearsal.state), None))
        return True

    def _note(self, worker: Client, events: list[Event]) -> None:
        header = worker.store.last_seen
        if self.change and header:
            counts = {name: getattr(header, name) for name in ("version", "documents", "threshold")}
            self.change = replace(self.change, **counts, events=self.change.events + events)


def commit_at_once(client: Client, rehearsal: Rehearsal) -> bool:
    """Commit a rehearsal as it is, if it is small and the collection has not changed since."""

    def plan(stored: Reader) -> tuple[Plan | None, bool]:
        if stored.header != rehearsal.seen:
            return None, False
        return Plan(as_it_is(rehearsal, stored), rehearsal.state), True

    if not rehearsal.is_minimal or rehearsal.change.is_big():
        return False
    change = rehearsal.change
    deleted = change.removed + [node.document.id for node in change.replaced]
    return client.store.can_delete(deleted) and client.write(plan)


def finish(
    worker: Client, guide: Guide | None = None, rehearsal: Rehearsal | None = None
) -> list[Event]:
    """Take in all that has been accepted. With no guide to follow, the tree is found anew."""
    events = take_in(worker, guide, rehearsal)
    while (header := _header(worker)).unfinished:
        job = Job(partial(_regroup, start=Start[header.unfinished]))
        job.attempt(worker)
        events += job.change.events if job.change else []
    return events


def finish_abandoned(client: Client) -> None:
    """Finish or clear up what a process has left, if the last look at the collection showed any."""
    is_due = client.store.is_abandoned() and time.monotonic() >= client.rests_until
    if is_due and not client.claimed(_try_to_finish):
        client.rests_until = time.monotonic() + REST_SECONDS


def _try_to_finish(worker: Client) -> bool:
    if not _header(worker).unfinished:
        return True
    log.warning(f"Finishing interrupted work on collection {worker.name!r}.")
    try:
        finish(worker)
    except ServerError as error:
        if not _is_refusal(error):
            raise
        log.warning(f"It cannot be finished now. {error}")
        return False
    return True


def _is_refusal(error: ServerError) -> bool:
    return not isinstance(error, UnreachableError | ClaimLostError)


def _thins(worker: Client, rehearsal: Rehearsal) -> bool:
    """Whether the work adds nothing, and its removals and its refit are done."""
    change = rehearsal.change
    is_pending = worker.read(lambda stored: stored.queued(change.removed))
    is_unfitted = rehearsal.refits and _header(worker).relinking
    return not (change.created or change.replaced or is_pending or is_unfitted)


def _header(worker: Client) -> Header:
    return worker.persist(worker.store.view).header


def _regroup(worker: Client, start: Start) -> Rehearsal:
    def rehearse(stored: Reader) -> Rehearsal:
        header = replace(stored.header, unfinished="")
        return rehearse_tree(worker.state(stored), stored, header, start)

    return worker.preview(rehearse)
