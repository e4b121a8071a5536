"""A driver that can be given up at any moment, without waiting for the server.

Ctrl-C may leave a connection in mid-message. The driver's own clean-up then talks on it: it waits
for an answer that will never come, or fails before it has closed the socket that holds a lock.
Only the asynchronous driver can cancel, so this module, and no other, reaches into the pool.
"""

from contextlib import suppress
from typing import Any

import neo4j


class Link:
    """A driver with at most one transaction for writing, and one for reading, at a time.

    The ``options`` are those of the driver's sessions.
    """

    def __init__(self, driver: neo4j.Driver, **options: Any) -> None:
        self._driver, self._options = driver, options
        self._sessions: dict[str, neo4j.Session] = {}
        self._latest: dict[str, neo4j.Transaction | None] = {}
        self._is_cut = False
        _never_reset(driver._pool)

    def can_begin(self, mode: str) -> bool:
        """Whether it is not cut, and the latest transaction of that access mode has ended."""
        if self._is_cut or mode not in self._latest:
            return not self._is_cut
        latest = self._latest[mode]
        return latest is not None and latest.closed()

    def begin(self, mode: str) -> neo4j.Transaction:
        """A transaction that sees all that this link has committed."""
        self._latest[mode] = None
        if mode == neo4j.READ_ACCESS and (outdated := self._sessions.pop(mode, None)):
            outdated.close()
        if mode not in self._sessions:
            writer = self._sessions.get(neo4j.WRITE_ACCESS)
            self._sessions[mode] = self._driver.session(
                default_access_mode=mode,
                bookmarks=writer.last_bookmarks() if writer else None,
                **self._options,
            )
        transaction = self._latest[mode] = self._sessions[mode].begin_transaction()
        return transaction

    def cut(self) -> None:
        """Close every socket, on which the server rolls back. It may be called again."""
        self._is_cut = True
        for connections in list(self._driver._pool.connections.values()):
            for connection in connections:
                if connection.in_use:
                    connection.kill()
        for close in (self._driver.close, *(session.close for session in self._sessions.values())):
            # Whatever an interruption has left inconsistent in them no longer matters.
            with suppress(Exception):
                close()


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
