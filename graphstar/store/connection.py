"""The connection to Neo4j. The driver's errors are translated here, and nowhere else."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from traceback import walk_tb
from typing import Any

import neo4j
from neo4j import exceptions

from graphstar.errors import GraphstarError, InputError, ServerError, UnreachableError
from graphstar.store.address import Address
from graphstar.store.link import Link
from graphstar.store.statements import statement

RECORDS_AT_ONCE = 5_000


class ConflictError(UnreachableError):
    """The transaction lost a race with another one, and may be tried again."""


class Transaction:
    """Runs named statements, with ``$collection`` bound. It rolls back unless committed."""

    def __init__(self, transaction: neo4j.Transaction, collection: str) -> None:
        self._transaction, self._collection = transaction, collection

    def stream[Result](self, name: str, /, **parameters: Any) -> neo4j.Result:
        """The records, which are tuples that also know their columns, as they arrive."""
        return self._transaction.run(statement(name), parameters | {"collection": self._collection})

    def stream_text[Result](self, text: str, parameters: dict[str, Any]) -> neo4j.Result:
        """The records of a statement that is not one of ours."""
        return self._transaction.run(text.encode(errors="replace").decode(), parameters)

    def run(self, name: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """The records as dicts."""
        result = self.stream(name, **parameters)
        columns = result.keys()
        return [dict(zip(columns, record, strict=True)) for record in result]

    def column(self, name: str, /, **parameters: Any) -> list[Any]:
        """The values of a statement that returns one column."""
        return [value for (value,) in self.stream(name, **parameters)]

    def value(self, name: str, /, **parameters: Any) -> Any:
        """The value of a statement that returns one row of one column."""
        return self.column(name, **parameters)[0]

    def commit(self) -> None:
        """Make the writes last, and end the transaction."""
        self._transaction.commit()


class Database:
    """One server, connected to on first use and again after a failure. Not for several threads.

    A connection is used again only if its last transaction ended in order. Any other is cut.
    """

    def __init__(self, address: Address | None) -> None:
        self._given = self._address = address
        self._link: Link | None = None
        self.has_answered = False

    def __str__(self) -> str:
        if self._given is None:
            return "the local Neo4j" + (f" ({self._address.uri})" if self._address else "")
        database = self._given.database
        return self._given.uri + (f" (database {database})" if database else "")

    def transaction(self, collection: str = "") -> AbstractContextManager[Transaction]:
        """A transaction that may write, for a ``with`` statement."""
        return self._transaction(neo4j.WRITE_ACCESS, collection)

    def query(self, text: str, parameters: dict[str, Any]) -> list[neo4j.Record]:
        """Run a user's statement where it cannot write, and roll it back besides."""
        with self._transaction(neo4j.READ_ACCESS, "") as transaction:
            try:
                return list(transaction.stream_text(text, parameters))
            except exceptions.ClientError as error:
                if isinstance(error, exceptions.AuthError):
                    raise
                if "AccessMode" in (error.code or ""):
                    raise InputError(
                        "That statement writes, and only reading is allowed."
                    ) from None
                raise InputError(f"Neo4j refused the statement: {error.message}") from None

    def close(self) -> None:
        """Roll back what is open and disconnect, without waiting for the server."""
        if self._link:
            self._link.cut()

    @contextmanager
    def _transaction(self, mode: str, collection: str) -> Iterator[Transaction]:
        if self._link is None or not self._link.can_begin(mode):
            self.close()
            self._link = self._connect()
        link, transaction = self._link, None
        try:
            try:
                transaction = link.begin(mode)
                self.has_answered = True
                yield Transaction(transaction, collection)
            except Exception as error:
                if transaction and not _broke_off_a_request(error):
                    _roll_back(transaction)
                raise
            _roll_back(transaction)
        except BaseException as error:
            if _broke_off_a_request(error):
                link.cut()
            if isinstance(error, exceptions.Neo4jError | exceptions.DriverError):
                raise self._translate(error) from error
            raise

    def _connect(self) -> Link:
        self._address = address = self._given or _local_address()
        try:
            if not address.uri.lower().startswith(("bolt", "neo4j")):
                raise ValueError("the browser's address, perhaps")
            driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password),
                connection_timeout=10,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )
        except exceptions.ConfigurationError, ValueError:
            raise InputError(
                f"{address.uri!r} is not a URI such as neo4j://host:7687. Check NEO4J_URI."
            ) from None
        return Link(driver, database=address.database, fetch_size=RECORDS_AT_ONCE)

    def _translate(self, error: exceptions.Neo4jError | exceptions.DriverError) -> GraphstarError:
        if isinstance(error, exceptions.DriverError):
            return UnreachableError(
                f"Cannot reach {self}. Check that it is running"
                + (", and check NEO4J_URI." if self._given else ": see `graphstar db status`.")
            )
        code, message = error.code or "", (error.message or "").partition("\n")[0]
        if isinstance(error, exceptions.AuthError) or "AuthenticationRateLimit" in code:
            return ServerError(
                f"{self} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        if "DatabaseNotFound" in code:
            return ServerError(f"{self} has no such database. Check NEO4J_DATABASE.")
        if "OutOfMemory" in code:
            return ServerError(f"{self} ran out of memory. Give it a larger heap. ({message})")
        if "Forbidden" in code and not error.is_retryable():
            return ServerError(f"{self}: {message} Even reading needs the right to take a lock.")
        if error.is_retryable() or _RACES.search(code):
            return ConflictError(f"{self} could not finish the transaction: {message}")
        return ServerError(f"{self} refused a request: {message}")


# A collection dropped while we waited for its lock, a schema made twice at once, or a shutdown.
_RACES = re.compile("EntityNotFound|AlreadyExists|Terminated|LockClientStopped|TransactionStart")


def _broke_off_a_request(error: BaseException) -> bool:
    """Whether it is an interruption, or came out of the driver and is not the server's answer."""
    if not isinstance(error, Exception):
        return True
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
    in_driver = any(module.startswith("neo4j.") for module in modules)
    return in_driver and not isinstance(error, exceptions.Neo4jError)


def _roll_back(transaction: neo4j.Transaction) -> None:
    """End it unless it is committed. If the server has gone, so has the transaction."""
    with suppress(exceptions.DriverError, exceptions.Neo4jError, OSError):
        transaction.close()


def _local_address() -> Address:
    from graphstar.store.local import LocalServer  # not needed beside a server of the user's own

    return LocalServer().start()
