"""Runs work under a collection's lock, and commits its change exactly once."""

import math
import random
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, cast

from graphstar.errors import NotFoundError, UnreachableError
from graphstar.interface import command
from graphstar.progress import log
from graphstar.results import CollectionRow
from graphstar.store import committing, foreign
from graphstar.store.address import Address
from graphstar.store.changeset import ChangeSet
from graphstar.store.connection import ConflictError, Database, Transaction
from graphstar.store.header import DROPPING, READY, Header, new_token
from graphstar.store.mutex import exclusive
from graphstar.store.reader import Reader
from graphstar.store.schema import ensure_schema

PATIENCE_SECONDS = 30
LEAST_RETRIES = 4
QUIET_SECONDS = 3

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


@contextmanager
def patient_until(stop: threading.Event) -> Iterator[None]:
    """Make this thread wait for a lost server for as long as ``stop`` is not set."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


class Store:
    """One collection on one server. Its threads take turns, by the ``mutex``."""

    def __init__(self, address: Address | None, name: str, recompute: committing.Recompute) -> None:
        self.name, self.mutex = name, threading.RLock()
        self.last_seen: Header | None = None
        self._database, self._recompute = Database(address), recompute
        self._has_locked = False

    @property
    def server(self) -> str:
        """The server, as messages name it."""
        return str(self._database)

    def transact[Result](
        self, plan: Callable[[Reader], tuple[ChangeSet | None, Result]], *, create: bool = False
    ) -> Result:
        """Commit the change set that ``plan`` makes, if it makes one, and return its result.

        After a lost connection ``plan`` is run again, unless the change went through: each commit
        leaves its token in the log.
        """
        sent: list[tuple[Header, Result]] = []

        def work(transaction: Transaction, header: Header) -> Result:
            stored = Reader(transaction, header)
            for after, result in sent:
                if any(e["token"] == after.token for e in stored.log(after.commits, after.commits)):
                    return result
            change, result = plan(stored)
            if change is not None:
                sent[:] = [(change.header, result)]
                committing.commit(self._database, transaction, header, change)
                self.last_seen = change.header
            return result

        return self._retrying(work, create)

    def drop(self, uid: str) -> None:
        """Delete the collection, unless it has gone or its name now belongs to another."""

        def work(transaction: Transaction, header: Header) -> None:
            if header.uid == uid:
                committing.drop(self._database, transaction, header)

        with suppress(NotFoundError):
            self._retrying(work, create=False)
        self.last_seen = None

    @exclusive
    def collections(self) -> list[CollectionRow]:
        """Every collection on the server."""
        with self._database.transaction() as transaction:
            return cast(list[CollectionRow], transaction.run("read/collections"))

    @exclusive
    def query(self, text: str, parameters: dict[str, Any]) -> list[Any]:
        """The records of a user's statement. Inside ``transact`` it sees no update half applied."""
        return self._database.query(text, {"collection": self.name} | parameters)

    @exclusive
    def write_back(self, pairs: Sequence[tuple[str, Mapping[str, Any]]]) -> int:
        """Set each row's star, topic and label on a user's node; return how many were found."""
        return foreign.write_back(self._database, pairs)

    @exclusive
    def close(self) -> None:
        """Disconnect. The next use connects again."""
        self._database.close()

    @exclusive
    def _retrying[Result](
        self, work: Callable[[Transaction, Header], Result], create: bool
    ) -> Result:
        since, failures, told = math.inf, 0, False
        while True:
            try:
                return self._when_ready(work, create)
            except KeyboardInterrupt, SystemExit:
                # It may have come just as a `with` began or ended, unseen by the transaction.
                self._database.close()
                raise
            except UnreachableError as error:
                since, failures = min(since, time.monotonic()), failures + 1
                waited, stop = time.monotonic() - since, _stop.get()
                enough = stop.is_set() if stop else waited > PATIENCE_SECONDS
                if (enough and failures > LEAST_RETRIES) or not self._database.has_answered:
                    raise
                if waited > QUIET_SECONDS and not told:
                    told = True
                    log.warning(f"{error} Still trying.")
                time.sleep(random.uniform(0.02, 0.3) + min(waited / 10, 1))

    def _when_ready[Result](
        self, work: Callable[[Transaction, Header], Result], create: bool
    ) -> Result:
        """Wait for another process's big work, or recover from it if that process has died."""
        making = announced = False
        while True:
            if making:
                ensure_schema(self._database)
            with self._database.transaction(self.name) as transaction:
                header, leased = self._lock(transaction, making)
                self.last_seen = header
                if header is None:
                    if not create:
                        raise NotFoundError(
                            f"There is no collection {self.name!r} on {self.server}. "
                            f"{command('add')} makes one, and {command('collections')} lists them."
                        )
                    making = True
                    continue
                if header.state == READY:
                    return work(transaction, header)
                if not leased:
                    committing.recover(self._database, transaction, header, self._recompute)
                    continue
            if not announced:
                announced = True
                doing = "dropped" if header.state == DROPPING else "given a large change"
                log.warning(f"Waiting: collection {self.name!r} is being {doing}.")
            time.sleep(0.2)

    def _lock(self, transaction: Transaction, making: bool) -> tuple[Header | None, bool]:
        if self._has_locked:
            return _lock(transaction, self.name, making)
        # A thread costs more than a small update, so only a first wait is explained.
        message = f"Waiting for collection {self.name!r}, which another process may be using."
        timer = threading.Timer(QUIET_SECONDS, log.warning, [message])
        timer.daemon = True  # Ctrl-C can leave it stuck
        try:
            timer.start()
            return _lock(transaction, self.name, making)
        finally:
            timer.cancel()
            self._has_locked = True


def _lock(transaction: Transaction, name: str, making: bool) -> tuple[Header | None, bool]:
    """Lock the collection; return its header, if it exists, and whether a lease is running."""
    if making:
        blank = Header(name, uid=new_token())
        records = transaction.stream("write/create", header=blank.properties())
    else:
        records = transaction.stream("read/lock")
    for properties, leased in list(records):
        if "name" not in properties:
            raise ConflictError("The collection was dropped while this process waited for it.")
        return Header.of(properties), leased
    return None, False
