"""Gives work the collection under its lock, once the collection is in a state to be worked on."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from graphstar.errors import GraphstarError, NotFoundError, ServerError
from graphstar.store import claims
from graphstar.store.connection import Statements, Transaction
from graphstar.store.failures import ConflictError, Patience, ReadOnlyError
from graphstar.store.header import DROPPING, LOADING, Header
from graphstar.store.locking import Held, Lock
from graphstar.store.reader import Reader

GRACE_SECONDS, GAP_SECONDS = 0.8, 0.15
# All else that a collection holds is hidden while it is loading.
_OUTLASTS_A_LOAD = {"log", "fit", "events", "profiles", "judgements", "deliveries"}


class OutdatedError(ServerError):
    """An earlier release stored the collection, and it has to be migrated first."""


class _UnreadyError(ServerError):
    """The collection is being loaded or dropped, and the work has to wait or to clear up."""


class _Empty(Statements):
    """Shows a collection that is loading as it was before: with no documents."""

    def __init__(self, source: Statements) -> None:
        self._source = source

    def stream(self, name: str, /, **parameters: Any) -> Iterable[Any]:
        hidden = {} if name.removeprefix("read/") in _OUTLASTS_A_LOAD else {"collection": ""}
        return self._source.stream(name, **parameters | hidden)


def reader(source: Statements, header: Header, *, locked: bool = False) -> Reader:
    """What shows the collection, and none of a first load."""
    return Reader(_Empty(source) if header.state == LOADING else source, header, locked=locked)


class Gate:
    """A collection's lock, with the checks that come before any work. ``seen`` is the last look."""

    def __init__(self, lock: Lock, *, takes_outdated: bool = False) -> None:
        self.lock, self._takes_outdated = lock, takes_outdated
        self.seen: Held | None = None

    def look[Result](
        self, work: Callable[[Statements, Held], Result], blank: Header | None = None
    ) -> Result:
        """Run brief work that only reads. Where nobody may lock, it is run until nothing moves."""
        database = self.lock.database

        def checked(source: Statements, held: Held) -> Result:
            self.check(held, writing=blank is not None, create=blank is not None)
            return work(source, held)

        if blank or not database.read_only:
            try:
                return self.hold(checked, blank)
            except ReadOnlyError:
                if blank:
                    raise
                database.read_only = True
        patience = Patience()
        while held := self.peek():
            result = checked(self.lock.unlocked, held)
            if (later := self.peek()) and later.header == held.header:
                return result
            patience.wait(
                ConflictError("The collection keeps changing, and this user cannot lock.")
            )
        raise self.lock.missing()

    def hold[Result](
        self,
        work: Callable[[Transaction, Held], Result],
        blank: Header | None,
        lighten: Callable[[], bool] | None = None,
    ) -> Result:
        """As ``Lock.hold``, for work that calls ``check``."""
        self.lock.database.read_only = False
        while True:
            try:
                return self.lock.hold(work, blank, lighten)
            except _UnreadyError:
                with suppress(NotFoundError):
                    claims.claimed(Lock(self.lock.database, self.lock.name), lambda _: None)

    def pause(self, seconds: float, gap: float | None = None) -> None:
        """Ask big work to take no step for a while; perhaps only after a ``gap`` since the last."""
        times = {"milliseconds": int(1000 * seconds), "gap": gap and int(1000 * gap)}
        with suppress(GraphstarError):  # A user who may only read has to do without.
            self.lock.unlocked.run("write/pause", **times)

    def ask_for_grace(self, held: Held) -> None:
        """Spare a command that will need the lock again a second wait for a step of big work."""
        if held.header.unfinished and held.claimant not in (None, self.lock.claim):
            self.pause(GRACE_SECONDS, GAP_SECONDS)

    def peek(self) -> Held | None:
        """As ``Lock.peek``, on a database that may take no writes."""
        try:
            self.seen = self.lock.peek()
        except ReadOnlyError:
            self.lock.database.read_only = True
            self.seen = self.lock.peek()
        return self.seen

    def check(self, held: Held, *, writing: bool, create: bool) -> None:
        """Raise unless the work can go ahead."""
        self.seen, header, lock = held, held.header, self.lock
        lock.check_claim(held)
        if header.state in (LOADING, DROPPING) and not lock.claim and not lock.database.read_only:
            waits = create if header.state == DROPPING else writing
            if waits or not claims.is_alive(held):
                raise _UnreadyError
        if header.outdated and header.state != DROPPING and not self._takes_outdated:
            raise OutdatedError
        is_unborn = not (header.version or create or lock.claim or self._takes_outdated)
        if header.state == DROPPING or (is_unborn and (writing or not claims.is_alive(held))):
            raise lock.missing()
