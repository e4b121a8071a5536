"""What can be done with a stored collection: read it, and change it exactly once."""

import copy
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, cast

from graphstar.errors import NotFoundError
from graphstar.progress import log
from graphstar.results import CollectionRow
from graphstar.store import claims, clearing, committing, foreign, leftovers
from graphstar.store.address import Address
from graphstar.store.changeset import ChangeSet, batches
from graphstar.store.connection import SILENCE_SECONDS, Database, Transaction
from graphstar.store.header import FORMAT, LOADING, Header, new_token
from graphstar.store.locking import Held, Lock
from graphstar.store.looking import Gate, reader
from graphstar.store.properties import Properties
from graphstar.store.reader import Reader
from graphstar.store.reading import BRIEF_SECONDS, Follow, Outcome, Read, begin
from graphstar.store.schema import ensure_schema

QUERY_TRIES = 3
COURTESY_SECONDS = 0.01  # between two steps of big work: Neo4j's locks keep no queue

type Planner[Result] = Callable[[Reader], tuple[ChangeSet | None, Result]]


class _Planned[Result](NamedTuple):
    base: Header
    outcome: Outcome[tuple[ChangeSet | None, Result]]


class Store:
    """One collection on one server. Any number of threads may use it."""

    def __init__(self, address: Address | None, name: str) -> None:
        self.name, self._gate = name, Gate(Lock(Database(address), name))

    @property
    def server(self) -> str:
        """The server, as messages name it."""
        return str(self._gate.lock.database)

    @property
    def last_seen(self) -> Header | None:
        """The header at the latest look, unless it had yet to be migrated."""
        held = self._gate.seen
        return held.header if held and not held.header.outdated else None

    def is_busy(self) -> bool:
        """Whether another process was at big work, at the latest look."""
        held = self._gate.seen
        return bool(held and held.claimant != self._gate.lock.claim and claims.is_alive(held))

    def is_abandoned(self) -> bool:
        """Whether big work had been left half done, at the latest look."""
        held = self._gate.seen
        return bool(held and (held.claimant or held.header.unfinished) and not self.is_busy())

    def peek(self) -> Header | None:
        """The header, with no wait for the lock, and so perhaps in the middle of a commit."""
        return held.header if (held := self._gate.peek()) else None

    def glance(self) -> Header | None:
        """As ``peek``, on a connection that is open already, and with no second try."""
        lock = self._gate.lock
        if not lock.database.is_connected():
            return None
        records = lock.database.fetch("read/header", {"collection": self.name}, SILENCE_SECONDS)
        return Held.of(*records[0]).header if records else None

    def read[Result](self, work: Callable[[Reader], Result], follow: Follow = id) -> Result:
        """The result of ``work`` on the collection as one commit left it. It may run again."""
        return Read(self._gate, work, follow).result()

    def view(self, follow: Follow = id, *, create: bool = False) -> Reader:
        """A reader with no lock, for work that later commits cannot spoil."""
        return self.unlocked(begin(self._gate, follow, self._blank(create)))

    def unlocked(self, header: Header) -> Reader:
        """As ``view``, with a header that has been read already."""
        return reader(self._gate.lock.unlocked, header)

    def transact[Result](
        self,
        plan: Planner[Result],
        *,
        create: bool = False,
        ahead: Follow | None = None,
        lighten: Callable[[], bool] | None = None,
    ) -> Result:
        """Commit the change set that ``plan`` makes, if it makes one, and return its result.

        With ``ahead``, it is first run with no lock, and again only if a commit came in between.
        A change whose answer was lost is not made twice: each leaves its token in the log.
        """
        gate, blank, is_sent = self._gate, self._blank(create), False
        planned: _Planned[Result] | None = None
        if ahead:
            base = begin(gate, ahead, blank)
            planned = _Planned(base, Outcome.of(plan, self.unlocked(base)))

        def work(transaction: Transaction, held: Held) -> list[Result]:
            nonlocal planned, is_sent
            stored = reader(transaction, held.header, locked=True)
            if planned and is_sent and _is_logged(planned.outcome.result()[0], stored):
                return [planned.outcome.result()[1]]
            gate.check(held, writing=True, create=create)
            if lighten and held.is_paused:
                return []
            if not (planned and planned.base == held.header):
                try:
                    planned = _Planned(held.header, Outcome([plan(stored)]))
                except Exception:
                    gate.ask_for_grace(held)  # It may be back as soon as it has caught up.
                    raise
            change, result = planned.outcome.result()
            if change is not None:
                is_sent = True
                committing.commit(transaction, held.header, change)
                gate.seen = held._replace(header=change.header)
            return [result]

        def plan_less() -> bool:
            nonlocal planned
            if is_less := bool(lighten and lighten()):
                planned = None
            return is_less

        while not (done := gate.hold(work, blank, plan_less)):
            time.sleep(0.05)
        if lighten:
            time.sleep(COURTESY_SECONDS)
        return done[0]

    def claimed[Result](
        self, work: Callable[[Store], Result], *, create: bool = False, migrating: bool = False
    ) -> Result:
        """Run big work, once no other process is at any. It is given the store to do it with."""

        def with_lock(own: Lock) -> Result:
            store = copy.copy(self)
            store._gate = Gate(own, takes_outdated=migrating)
            try:
                return work(store)
            finally:
                seen = store._gate.seen
                self._gate.seen = seen and seen._replace(claimant=lock.claim)

        lock = self._gate.lock
        lock.database.read_only = False
        if lock.claim:
            return with_lock(lock)
        return claims.claimed(lock, with_lock, self._blank(create))

    def stage(self, blocks: Iterable[Properties], total: int) -> None:
        """Store blocks for the queue, which are deleted unless a commit accepts them."""
        committing.stage(self._gate.lock, blocks, total)

    def unstage(self) -> None:
        """Delete the blocks that no commit has accepted."""
        clearing.unstage(self._gate.lock)

    def can_delete(self, ids: list[str]) -> bool:
        """Whether one transaction can take what these documents' nodes hold."""
        sizes = (size for _, size in self._gate.lock.unlocked.each("read/sizes", ids))
        return len(list(batches(sizes))) <= 1

    def load(self, base: Header, change: ChangeSet) -> ChangeSet | None:
        """Write a first load, and return the commit that shows it; none if ``base`` is outdated."""

        def start(transaction: Transaction) -> bool:
            [(properties, *_)] = transaction.stream("read/header")
            if is_unchanged := Header.of(properties) == base:
                transaction.run("write/header", header={"state": LOADING, "_token": new_token()})
            return is_unchanged

        if not self._gate.lock.batch(start):
            return None
        return committing.write_in_bulk(self._gate.lock, change)

    def prepare_migration(self) -> Reader:
        """The collection of an earlier release, once nothing is left half done in it."""
        lock = self._gate.lock
        ensure_schema(lock.database)
        leftovers.settle(lock, self.view().header)
        if not clearing.clear_up(lock, lock.hold(lambda _, held: held), announce=True):
            raise lock.missing()
        return self.view()

    def migrate(self, base: Header, change: ChangeSet) -> ChangeSet:
        """Write a migration in place, and return the commit that ends it."""

        def start(transaction: Transaction) -> None:
            marks = {"format": FORMAT, "_former_format": base.stored_format}
            transaction.run("write/header", header=marks)
            committing.write_profiles(transaction, change)

        self._gate.lock.batch(start)
        return committing.write_in_bulk(self._gate.lock, change)

    def drop(self, uid: str) -> None:
        """Delete the collection, unless it has gone or its name now belongs to another."""
        self._gate.lock.database.read_only = False
        with suppress(NotFoundError):
            claims.claimed(self._gate.lock, lambda _: None, dropped=uid)
        self._gate.seen = None

    def missing(self) -> NotFoundError:
        """The error for a collection that does not exist."""
        return self._gate.lock.missing()

    def collections(self) -> list[CollectionRow]:
        """Every collection on the server."""
        self._gate.peek()
        return cast(list[CollectionRow], self._gate.lock.unlocked.run("read/collections"))

    def query(self, text: str, parameters: dict[str, Any]) -> list[Any]:
        """The records of a user's statement, which sees every commit before it."""
        self._gate.peek()  # This waits for a server that is away, and learns if it only reads.
        return self._gate.lock.database.query(text, {"collection": self.name} | parameters)

    def query_whole(self, text: str, parameters: dict[str, Any]) -> list[Any]:
        """As ``query``, and again if a commit came meanwhile: under the lock, if it is brief."""
        header = begin(self._gate, id)
        for _ in range(QUERY_TRIES):
            started = time.monotonic()
            records, before = self.query(text, parameters), header
            is_brief = time.monotonic() - started < BRIEF_SECONDS
            if (header := begin(self._gate, id)) == before:
                return records
            if is_brief:
                return self._gate.look(lambda *_: self.query(text, parameters))
        log.warning("The collection kept changing, so the rows may show parts of several versions.")
        return records

    def write_back(self, pairs: Sequence[tuple[str, Mapping[str, Any]]]) -> int:
        """Set each row's star, topic and label on a user's node; return how many were found."""
        self._gate.lock.database.read_only = False
        return foreign.write_back(self._gate.lock.unlocked, pairs)

    def close(self) -> None:
        """Disconnect. The next use connects again."""
        self._gate.lock.database.close()

    def _blank(self, create: bool) -> Header | None:
        return Header(self.name, uid=new_token()) if create else None


def _is_logged(change: ChangeSet | None, stored: Reader) -> bool:
    after = change and change.header
    entries = stored.log(after.commits, after.commits) if after else []
    return any(after and entry["token"] == after.token for entry in entries)
