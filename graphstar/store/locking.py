"""A collection's lock, which the server takes from any holder after a few seconds."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from graphstar.errors import NotFoundError, ServerError, UnreachableError
from graphstar.interface import command
from graphstar.progress import log
from graphstar.store.connection import Database, Statements, Transaction, Unlocked
from graphstar.store.failures import (
    ConflictError,
    LockWaitError,
    NoMemoryError,
    Patience,
    TimedOutError,
)
from graphstar.store.header import Header, new_token
from graphstar.store.schema import ensure_schema

HOLD_SECONDS, LONGEST_HOLD = 4.0, 3600
LATE_STARTS = 2  # transactions that are begun again, since the wait has used up most of their time


class ClaimLostError(ServerError):
    """Another process took over big work while this one was stalled."""


class Held(NamedTuple):
    """What taking the lock shows."""

    header: Header
    claimant: str | None  # the token of the process that has claimed big work
    silent: float  # for how many seconds that has not been heard from
    is_paused: bool  # whether a long reader has asked it to hold still
    batch: str | None  # the token of the last batch

    @classmethod
    def of(cls, properties: dict[str, Any], claims: list[Any], now: int) -> Held:
        """From the columns of ``read/lock``."""
        if "name" not in properties:
            raise ConflictError("The collection was dropped while this process waited for it.")
        claimant, beat, pause = claims[0] if claims else (None, 0, 0)
        header, batch = Header.of(properties), properties.get("_batch")
        return cls(header, claimant, (now - beat) / 1000, pause > now, batch)


class Lock:
    """The lock of one collection, for a process that may hold the ``claim`` to its big work."""

    def __init__(self, database: Database, name: str, claim: str | None = None) -> None:
        self.database, self.name, self.claim = database, name, claim
        self.unlocked = Unlocked(database, name)

    def hold[Result](
        self,
        work: Callable[[Transaction, Held], Result],
        blank: Header | None = None,
        lighten: Callable[[], bool] | None = None,
    ) -> Result:
        """Run ``work`` under the lock, and again after a passing failure.

        A missing collection is made with the ``blank`` header. Work that runs out of time is given
        twice as much. If the server's memory is short, ``lighten`` says whether less will be asked.
        """
        patience, seconds, late_starts = Patience(), HOLD_SECONDS, 0
        making = has_lock = told = False

        def attempt(transaction: Transaction) -> list[Result] | None:
            nonlocal has_lock, late_starts
            asked = time.monotonic()
            if (held := _take(transaction, blank if making else None)) is None:
                return None
            if time.monotonic() - asked > seconds / 2 and late_starts < LATE_STARTS:
                late_starts += 1
                return []
            has_lock = True
            return [work(transaction, held)]

        while True:
            has_lock = False
            try:
                if making:
                    ensure_schema(self.database)
                done = self.database.transact(attempt, self.name, seconds)
            except TimedOutError as error:
                if has_lock or not isinstance(error, LockWaitError):
                    if (seconds := 2 * seconds) > LONGEST_HOLD:
                        raise
                elif not told:
                    told = True
                    log.warning(
                        f"Waiting for collection {self.name!r}: another client has its lock."
                    )
            except UnreachableError as error:
                if not self.database.has_answered:
                    raise
                if not (isinstance(error, NoMemoryError) and lighten and lighten()):
                    patience.wait(error)
            else:
                if done:
                    return done[0]
                if done is None and blank is None:
                    raise self.missing()
                making |= done is None

    def peek(self) -> Held | None:
        """What the collection's node shows with no lock, which may be in the middle of a commit."""
        return next((Held.of(*record) for record in self.unlocked.stream("read/header")), None)

    def batch[Result](self, write: Callable[[Transaction], Result]) -> Result:
        """Commit, exactly once, a part of claimed work that no reader sees."""
        token, results = new_token(), list[Result]()

        def work(transaction: Transaction, held: Held) -> Result:
            if held.batch != token:
                self.check_claim(held)
                results.append(write(transaction))
                transaction.run("write/header", header={"_batch": token})
                transaction.commit()
            return results[-1]

        return self.hold(work)

    def check_claim(self, held: Held) -> None:
        """Raise ``ClaimLostError`` if this process had the claim, and has it no longer."""
        if self.claim and held.claimant != self.claim:
            raise ClaimLostError("Another process took over the work while this one was stalled.")

    def missing(self) -> NotFoundError:
        """The error for a collection that does not exist."""
        return NotFoundError(
            f"There is no collection {self.name!r} on {self.database}. "
            f"{command('add')} makes one, and {command('collections')} lists them."
        )


def _take(transaction: Statements, blank: Header | None) -> Held | None:
    if blank:
        transaction.run("write/create", header=blank.properties())
    return next((Held.of(*record) for record in list(transaction.stream("read/lock"))), None)
