"""What every operation works through: one process's store and cached state for a collection."""

import copy
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from graphstar.document import Document
from graphstar.engine.plan import BehindError, Plan
from graphstar.errors import DocumentsError, GraphstarError, NotFoundError
from graphstar.files.layout import Layout
from graphstar.interface import either
from graphstar.operations.mutex import exclusive
from graphstar.progress import counted
from graphstar.store.address import Address
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import DROPPING, READY
from graphstar.store.looking import OutdatedError
from graphstar.store.reader import Reader
from graphstar.store.transactions import Store
from graphstar.text.columns import Columns

if TYPE_CHECKING:
    from graphstar.engine.cache import Cache
    from graphstar.engine.state import State
    from graphstar.text.embeddings import Encoder

Confirm = bool | Callable[[str], bool]
"""Whether a bulk deletion may go ahead, or a function that is asked, with its size."""

PATIENT_TRIES = 4  # of catching up with no lock, while others keep writing

_clients = WeakSet["Client"]()


class Client:
    """Work that is given to it may run more than once. Threads take turns only at the state.

    The engine, and with it Numba, is imported only once some work needs it.
    """

    def __init__(self, name: str, address: Address | None, encoder: Encoder | None) -> None:
        self.name, self.encoder = name, encoder
        self.store, self.mutex = Store(address, name), threading.RLock()
        self.cache: Cache | None = None
        self.warned: set[str] = set()  # what the user has been told once
        self.rests_until = 0.0  # after it has failed to finish another process's work
        self._has_planned = False
        _clients.add(self)

    def read[Result](self, work: Callable[[Reader], Result]) -> Result:
        """The result of ``work``, which needs no state, on the collection as one commit left it."""
        return self.persist(lambda: self.store.read(work))

    @exclusive
    def compute[Result](self, work: Callable[[Reader], Result]) -> Result:
        """As ``read``, for work that asks for the ``state``."""
        self.prepare()
        return self.persist(lambda: self.store.read(work, self._fetch))

    @exclusive
    def preview[Result](self, work: Callable[[Reader], Result], *, create: bool = False) -> Result:
        """As ``compute``, for work that it does no harm to if it also reads later commits.

        With ``create``, a missing collection is shown as empty.
        """
        self.prepare()
        return self.persist(lambda: work(self.store.view(self._fetch, create=create)))

    @exclusive
    def write[Result](
        self,
        work: Callable[[Reader], tuple[Plan | None, Result]],
        *,
        create: bool = False,
        ahead: bool = False,
        lighten: Callable[[], bool] | None = None,
    ) -> Result:
        """Commit the plan that ``work`` makes under the lock, if it makes one; return its result.

        It is first tried ``ahead`` of the lock if that is asked for, and the first time, when
        kernels may have to be compiled. A step of big work says how to ``lighten`` it.
        """

        def attempt(stored: Reader) -> tuple[ChangeSet | None, tuple[Plan | None, Result]]:
            plan, result = work(stored)
            self._has_planned |= plan is not None
            return plan.change if plan else None, (plan, result)

        def transact() -> tuple[Plan | None, Result]:
            is_first = self.cache and not (self._has_planned or self.store.is_busy())
            fetch = self._fetch if ahead or is_first else None
            return self.store.transact(attempt, create=create, ahead=fetch, lighten=lighten)

        plan, result = self.persist(transact)
        if plan and plan.state:
            self.held().committed(plan.state, plan.change)
        return result

    def apart[Result](self, work: Callable[[Client], Result], store: Store | None = None) -> Result:
        """Run long work on a client of its own, which borrows the state. Other threads go on."""
        worker = copy.copy(self)
        worker.store, worker.mutex = store or self.store, threading.RLock()
        worker.cache, worker._has_planned = self._swap(None), True
        try:
            return work(worker)
        finally:
            self._swap(worker.cache)

    def claimed[Result](
        self, work: Callable[[Client], Result], *, create: bool = False, migrating: bool = False
    ) -> Result:
        """As ``apart``, for big work, of which one process at a time does any."""
        return self.store.claimed(
            lambda store: self.apart(work, store), create=create, migrating=migrating
        )

    def state(self, stored: Reader) -> State:
        """The collection as arrays, caught up with what is stored."""
        return self.held().current(stored)

    def held(self) -> Cache:
        """The cache, which is made on first use."""
        if self.cache is None:
            from graphstar.engine.cache import Cache

            self.cache = Cache()
        return self.cache

    @exclusive
    def prepare(self) -> None:
        """Load the snapshot, unless there is a state."""
        cache = self.held()
        if not (cache.state and cache.state.stamp) and (header := self.store.peek()):
            cache.load(header.uid)

    def persist[Result](self, attempt: Callable[[], Result]) -> Result:
        """Try until the collection has been migrated and the state has caught up."""
        tries = 0
        while True:
            if self.cache:
                self.cache.is_impatient = tries >= PATIENT_TRIES
            try:
                return attempt()
            except OutdatedError:
                with suppress(NotFoundError):
                    self.claimed(Client._migrate, migrating=True)
            except BehindError:
                tries += 1
                self._catch_up()

    def may_embed(self) -> bool:
        """Whether the collection's model may be one that embeds, for all that has been seen."""
        seen = self.store.last_seen
        return not (seen and seen.documents) or seen.settings.embeds

    def columns(self) -> Columns:
        """The columns that the collection holds its input to; none if it does not exist."""
        seen = self.store.last_seen
        # What was seen earlier will do, unless it could have an input refused.
        if seen and seen.documents and not seen.held_columns.required:
            return seen.held_columns
        try:
            return self.read(lambda stored: stored.header.held_columns)
        except NotFoundError:
            return Columns()

    def read_documents(self, source: Any, layout: Layout | None) -> list[Document]:
        """An input that is not being added, with the ids that ``add`` would give it."""
        from graphstar.text.records import read_input  # loads the readers

        return read_input(source, layout or Layout(), self.columns).documents

    def ask(
        self, confirm: Confirm, question: str, remedy: str = "", ids: Sequence[str] = ()
    ) -> None:
        """Raise ``DocumentsError`` unless the user agrees. Never call it under the lock."""
        question = f"{question} collection {self.name!r} on {self.store.server}?"
        if not (confirm(f"{remedy} {question}".lstrip()) if callable(confirm) else confirm):
            ahead = f"To go ahead, give {either('confirm=True', '--yes')}."
            refusal = f"{question} Not confirmed, so nothing was changed. {ahead} {remedy}"
            raise DocumentsError(refusal.rstrip(), ids)

    def drop(self, confirm: Confirm) -> int:
        """Delete the collection, in whichever format it is; return how many documents it had."""
        seen = self.store.peek()
        if seen is None or not (seen.version or seen.state != READY):
            raise self.store.missing()
        if seen.state != DROPPING:
            self.ask(confirm, f"Delete all {counted(seen.documents, 'document')} and drop")
        self.store.drop(seen.uid)
        self.forget()
        return seen.documents

    def forget(self) -> None:
        """Give up the state."""
        self._swap(None)

    @exclusive
    def tidy_snapshot(self, *, erase: bool) -> None:
        """Keep the snapshot recent. To ``erase`` removed documents at once, it may be deleted."""
        if self.cache and erase:
            self.cache.erase()
        elif self.cache:
            self.cache.save_now_and_then()

    @exclusive
    def close(self) -> None:
        """Save the snapshot if it lags, and disconnect."""
        # A state that is itself behind may hold a document that another process has removed.
        with suppress(GraphstarError):
            header = self.store.glance() if self.cache and self.cache.lags() else None
            # Big work saves its own.
            if self.cache and header and self.cache.shows(header) and not header.unfinished:
                self.cache.save()
        self.store.close()

    def _migrate(self) -> None:
        """Bring a collection of an earlier release up to date, unless another process just has."""
        from graphstar.engine.migration import plan_migration

        if (stored := self.store.prepare_migration()).header.outdated:
            plan = plan_migration(stored)
            if plan.change.is_big():
                plan = plan._replace(change=self.store.migrate(stored.header, plan.change))
            self.write(lambda _: (plan, None))

    def _fetch(self, stored: Reader) -> None:
        self.held().fetch(stored)

    def _catch_up(self) -> None:
        cache = self.held()
        if not (cache.advance() or ((header := self.store.peek()) and cache.load(header.uid))):
            cache.advance(self.store.read(cache.read))

    @exclusive
    def _swap(self, cache: Cache | None) -> Cache | None:
        former, self.cache = self.cache, cache
        return former


def _forget_other_threads() -> None:
    """A thread that was using a state does not exist in a forked child."""
    for client in _clients:
        if client.mutex.acquire(blocking=False):
            client.mutex.release()
        else:
            client.mutex, client.cache = threading.RLock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)
