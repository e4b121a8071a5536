"""The connections to Neo4j, and the ways of running statements on them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from traceback import walk_tb
from typing import Any

import neo4j
from neo4j import exceptions

from graphstar.errors import InputError, UnreachableError
from graphstar.parallel import spans
from graphstar.store.address import Address
from graphstar.store.failures import Patience, translate
from graphstar.store.link import Link
from graphstar.store.statements import statement

RECORDS_AT_ONCE = 5_000
SILENCE_SECONDS = 10  # beyond what a request may take, after which its connection counts as lost


class Statements(ABC):
    """Runs named statements, with ``$collection`` bound."""

    @abstractmethod
    def stream(self, name: str, /, **parameters: Any) -> Iterable[neo4j.Record]:
        """The records, which are tuples that also know their columns."""

    def each(
        self, name: str, ids: Sequence[str], /, **parameters: Any
    ) -> Iterator[tuple[Any, ...]]:
        """The rows of a statement that gives at most one for each of ``$ids``, id first."""
        for span in spans(len(ids), RECORDS_AT_ONCE):
            yield from map(tuple, self.stream(name, ids=[*ids[span]], **parameters))

    def run(self, name: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """The records as dicts."""
        records = list(self.stream(name, **parameters))
        columns = records[0].keys() if records else ()
        return [dict(zip(columns, record, strict=True)) for record in records]

    def column(self, name: str, /, **parameters: Any) -> list[Any]:
        """The values of a statement that returns one column."""
        return [value for (value,) in self.stream(name, **parameters)]

    def value(self, name: str, /, **parameters: Any) -> Any:
        """The value of a statement that returns one row of one column."""
        return self.column(name, **parameters)[0]


class Transaction(Statements):
    """One transaction, which rolls back unless it is committed."""

    def __init__(self, transaction: neo4j.Transaction, collection: str) -> None:
        self._transaction, self._collection = transaction, collection

    def stream(self, name: str, /, **parameters: Any) -> neo4j.Result:
        """The records as they arrive."""
        return self._transaction.run(statement(name), {"collection": self._collection} | parameters)

    def commit(self) -> None:
        """Make the writes last, and end the transaction."""
        self._transaction.commit()


class Unlocked(Statements):
    """Each statement is a transaction of its own, and is run again after a passing failure."""

    def __init__(self, database: Database, collection: str) -> None:
        self._database, self._collection = database, collection

    def stream(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        """All the records."""
        patience, parameters = Patience(), {"collection": self._collection} | parameters
        while True:
            try:
                return self._database.fetch(
                    name, parameters, SILENCE_SECONDS * 2**patience.failures
                )
            except UnreachableError as error:
                if not self._database.has_answered:
                    raise
                patience.wait(error)


class Database:
    """One server. Each request has a connection to itself, so threads do not wait for each other.

    A connection is used again only if its last request ended in order. Any other is cut.
    """

    def __init__(self, address: Address | None) -> None:
        self._given = self._address = address
        self._idle: list[Link] = []
        self._mode = neo4j.WRITE_ACCESS
        self.has_answered = address is None  # the local server is started again if it has gone

    def __str__(self) -> str:
        if self._given is None:
            return "the local Neo4j" + (f" ({self._address.uri})" if self._address else "")
        database = self._given.database
        return self._given.uri + (f" (database {database})" if database else "")

    @property
    def read_only(self) -> bool:
        """Whether requests go to any server that can read, and not to the one that writes."""
        return self._mode == neo4j.READ_ACCESS

    @read_only.setter
    def read_only(self, value: bool) -> None:
        if value != self.read_only:
            self._mode = neo4j.READ_ACCESS if value else neo4j.WRITE_ACCESS
            self.close()

    def transact[Result](
        self, work: Callable[[Transaction], Result], collection: str = "", seconds: float = 600
    ) -> Result:
        """Run ``work`` in a transaction that the server ends after ``seconds``."""

        def request(link: Link) -> Result:
            transaction = link.session.begin_transaction(timeout=seconds)
            self.has_answered = True
            return _then_end(transaction, lambda: work(Transaction(transaction, collection)))

        return self._using(request, seconds + SILENCE_SECONDS)

    def fetch(self, name: str, parameters: dict[str, Any], silence: float) -> list[neo4j.Record]:
        """The records of one of our statements, which is committed by itself."""

        def request(link: Link) -> list[neo4j.Record]:
            records = list(link.session.run(statement(name), parameters))
            self.has_answered = True
            return records

        return self._using(request, silence)

    def query(self, text: str, parameters: dict[str, Any]) -> list[neo4j.Record]:
        """Run a user's statement where it cannot write, and sees all that has been committed."""

        def read(transaction: neo4j.Transaction) -> list[neo4j.Record]:
            try:
                return list(transaction.run(text.encode(errors="replace").decode(), parameters))
            except exceptions.ClientError as error:
                if isinstance(error, exceptions.AuthError):
                    raise
                if "AccessMode" in (error.code or ""):
                    raise InputError(
                        "That statement writes, and only reading is allowed."
                    ) from None
                raise InputError(f"Neo4j refused the statement: {error.message}") from None

        def request(link: Link) -> list[neo4j.Record]:
            link.session.run(statement("read/bookmark")).consume()
            session = link.follower()
            transaction = session.begin_transaction()
            records = _then_end(transaction, lambda: read(transaction))
            session.close()
            return records

        return self._using(request, None)

    def is_connected(self) -> bool:
        """Whether a connection is waiting to be used."""
        return any(not link.is_cut for link in self._idle)

    def close(self) -> None:
        """Give up the connections that are not in use."""
        with suppress(IndexError):
            while True:
                self._idle.pop().cut()

    def _using[Result](self, request: Callable[[Link], Result], silence: float | None) -> Result:
        link, is_sound = self._borrow(), False
        try:
            link.expect_answers_within(silence)
            result = request(link)
            is_sound = True
        except Exception as error:
            is_sound = not _broke_off_a_request(error)
            if isinstance(error, exceptions.DriverError):
                self.close()
            if isinstance(error, exceptions.Neo4jError | exceptions.DriverError):
                raise translate(error, str(self), local=self._given is None) from error
            raise
        finally:
            if is_sound:
                self._idle.append(link)
            else:
                link.cut()
        return result

    def _borrow(self) -> Link:
        with suppress(IndexError):
            while (link := self._idle.pop()).is_cut:
                pass
            return link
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
        options = {"database": address.database, "default_access_mode": self._mode}
        return Link(driver, fetch_size=RECORDS_AT_ONCE, **options)


def _then_end[Result](transaction: neo4j.Transaction, work: Callable[[], Result]) -> Result:
    """Roll back whatever ``work`` has not committed, unless it broke off in mid-message."""
    try:
        result = work()
    except Exception as error:
        if not _broke_off_a_request(error):
            _roll_back(transaction)
        raise
    _roll_back(transaction)
    return result


def _broke_off_a_request(error: Exception) -> bool:
    """Whether it came out of the driver, and is not the server's answer."""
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
