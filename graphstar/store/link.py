"""A driver that can be given up at any moment, without waiting for the server.

Ctrl-C may leave a connection in mid-message. The driver's own clean-up then talks on it: it waits
for an answer that will never come, or fails before it has closed the socket that holds a lock.
Only the asynchronous driver can cancel, so this module, and no other, reaches into the pool.
"""

import os
from contextlib import suppress
from typing import Any
from weakref import WeakSet

import neo4j

_links = WeakSet["Link"]()


class Link:
    """A driver with one session, for one thread at a time. The ``options`` are the session's."""

    def __init__(self, driver: neo4j.Driver, **options: Any) -> None:
        self._driver, self._options = driver, options
        self.session = driver.session(**options)
        self.is_cut = False
        self._silence: list[float | None] = [None]
        _never_reset(driver._pool)
        _limit_silence(driver._pool, self._silence)
        _links.add(self)

    def expect_answers_within(self, seconds: float | None) -> None:
        """Take the connection for lost after so long a silence, or else as the server says."""
        self._silence[0] = seconds

    def follower(self) -> neo4j.Session:
        """A session that cannot write, and sees all that this link's own session has seen."""
        options: dict[str, Any] = self._options | {"default_access_mode": neo4j.READ_ACCESS}
        return self._driver.session(bookmarks=self.session.last_bookmarks(), **options)

    def cut(self, *, silently: bool = False) -> None:
        """Close every socket, on which the server rolls back. It may be called again."""
        self.is_cut = True
        for connections in list(self._driver._pool.connections.values()):
            for connection in connections:
                if connection.in_use or silently:
                    connection.kill()
        # Whatever an interruption has left inconsistent in them no longer matters.
        for close in () if silently else (self._driver.close, self.session.close):
            with suppress(Exception):
                close()


def _leave_to_parent() -> None:
    """A forked child must neither talk on its parent's sockets nor keep them open."""
    for link in list(_links):
        link.cut(silently=True)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_to_parent)


def _limit_silence(pool: Any, silence: list[float | None]) -> None:
    """Give each connection that the pool hands out the present timeout."""
    acquire = pool.acquire

    def acquire_and_limit(*arguments: Any, **named: Any) -> Any:
        connection = acquire(*arguments, **named)
        if socket := getattr(connection, "socket", None):
            servers_own = connection.connection_hints.get("connection.recv_timeout_seconds")
            socket.set_read_timeout(silence[0] or servers_own)
            socket.set_write_timeout(silence[0])
        return connection

    pool.acquire = acquire_and_limit


def _never_reset(pool: Any) -> None:
    """Make the pool close a connection that comes back in mid-request, and not talk on it.

    The driver gives connections back in ``finally`` clauses, before we learn of an interruption.
    """
    release = pool.release

    def close_and_release(*connections: Any) -> None:
        for connection in connections:
            if not connection.is_reset:
                connection.kill()
        release(*connections)

    pool.release = close_and_release
