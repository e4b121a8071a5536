"""What the driver's errors mean, and for how long a request is tried again."""

import math
import random
import re
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from neo4j import exceptions

from graphstar.errors import GraphstarError, ServerError, UnreachableError
from graphstar.progress import log

PATIENCE_SECONDS = 30
LEAST_RETRIES = 4
QUIET_SECONDS = 3

# A collection dropped while we waited for its lock, a schema made twice at once, or a shutdown.
_RACES = re.compile("EntityNotFound|AlreadyExists|Transaction(Start|Log)")
_ENDED = re.compile("TimedOut|Terminated")
_ENDED_WAITING = re.compile("LockAcquisitionTimeout|LockClientStopped")
_READ_ONLY = re.compile("ReadOnly|Security.Forbidden")

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


class ConflictError(UnreachableError):
    """The transaction lost a race with another one, and may be tried again."""


class TimedOutError(ConflictError):
    """The server ended the transaction, most likely because its time was up."""


class LockWaitError(TimedOutError):
    """The server ended the transaction while that was waiting for a lock."""


class NoMemoryError(ConflictError):
    """The server's memory for transactions is full, of this one or of another client's."""


class ReadOnlyError(ServerError):
    """The database, or the user, may only read."""


def translate(
    error: exceptions.Neo4jError | exceptions.DriverError, server: str, *, local: bool
) -> GraphstarError:
    """The error that names the cause and the remedy."""
    if local and not isinstance(error, exceptions.ClientError):
        from graphstar.store.local import LocalServer  # not needed beside another server

        if full := LocalServer().lack_of_room():
            return ServerError(full)
    if isinstance(error, exceptions.DriverError):
        return _unreached(error, server, local)
    code, message = error.code or "", (error.message or "").partition("\n")[0]
    if isinstance(error, exceptions.AuthError) or "AuthenticationRateLimit" in code:
        return ServerError(f"{server} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD.")
    if "DatabaseNotFound" in code:
        return ServerError(f"{server} has no such database. Check NEO4J_DATABASE.")
    if not local and ("TransactionLogError" in code or "critical error" in message):
        return ServerError(
            f"{server} cannot write, most likely because its disk is full. Kill it with "
            "`kill -9`, since a clean stop can ruin its log; then free space and start it."
        )
    if "OutOfMemory" in code:
        return NoMemoryError(f"{server} is out of memory. It may need a larger heap. ({message})")
    if _READ_ONLY.search(code):
        return ReadOnlyError(f"{server} allows only reading: {message}")
    if _ENDED_WAITING.search(code):
        return LockWaitError(f"{server} ended a wait for a lock: {message}")
    if _ENDED.search(code):
        return TimedOutError(f"{server} ended the transaction: {message}")
    if error.is_retryable() or _RACES.search(code):
        return ConflictError(f"{server} could not finish the transaction: {message}")
    return ServerError(f"{server} refused a request: {message}")


def _unreached(error: exceptions.DriverError, server: str, local: bool) -> GraphstarError:
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return ServerError(
                f"The certificate of {server} is not trusted: {cause.verify_message.rstrip('.')}. "
                "Name its authority's file in SSL_CERT_FILE, or write +ssc for +s in NEO4J_URI to "
                "accept any certificate."
            )
        if isinstance(cause, exceptions.WriteServiceUnavailable) or "No write" in str(cause):
            return ReadOnlyError(f"{server} allows only reading: no server takes writes.")
    advice = ": see `graphstar db status`." if local else ", and check NEO4J_URI."
    return UnreachableError(f"Cannot reach {server}. Check that it is running{advice}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    if error is not None:
        yield error
        for part in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
            yield from _causes(part)
        yield from _causes(error.__cause__ or error.__context__)


@contextmanager
def patient_until(stop: threading.Event) -> Iterator[None]:
    """Make this thread wait for a lost server for as long as ``stop`` is not set."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


class Patience:
    """The failures of one request."""

    def __init__(self) -> None:
        self.failures, self._since, self._told = 0, math.inf, False

    def wait(self, error: UnreachableError) -> None:
        """Pause before the next try, or raise the error if it has gone on for too long."""
        self._since, self.failures = min(self._since, time.monotonic()), self.failures + 1
        waited, stop = time.monotonic() - self._since, _stop.get()
        if self.failures > LEAST_RETRIES and (stop.is_set() if stop else waited > PATIENCE_SECONDS):
            raise error
        if waited > QUIET_SECONDS and not self._told:
            self._told = True
            log.warning(f"{error} Still trying.")
        time.sleep(random.uniform(0.02, 0.3) + min(waited / 10, 1))
