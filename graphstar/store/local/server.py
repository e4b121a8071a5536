"""The client's side of the local server. It imports little, since every command loads it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from graphstar.errors import ServerError
from graphstar.store.address import Address, home
from graphstar.store.local.folder import LaunchRecord, ServerFolder
from graphstar.store.local.releases import SETTING, requested_release


@dataclass(frozen=True)
class ServerStatus:
    """The state of a local server.

    ``address`` and ``pid`` are None unless it is running. The versions are None if it never ran.
    """

    running: bool
    address: Address | None
    pid: int | None
    folder: Path
    password_file: Path
    neo4j_version: str | None
    java_version: str | None
    stops_when_idle: bool


class LocalServer:
    """The Neo4j whose data is in ``folder`` (by default ``neo4j`` under ``GRAPHSTAR_HOME``).

    The server belongs to the folder, not to this object: any number of processes share it.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = ServerFolder((folder or home() / "neo4j").resolve())

    def start(self, keep: bool = False) -> Address:
        """Return the server's address, fetching, setting up and starting it as needed.

        It stops by itself after half an hour without use or connections, unless ``keep`` is given
        at some time while it runs.
        """
        folder, requested = self._folder, requested_release()
        self.touch()
        with _needing_its_folder():
            if not (record := folder.answering()):
                from graphstar.store.local.startup import start_up

                record = start_up(folder)
            if keep:
                folder.keep.touch()
        if requested and requested.version != record.neo4j:
            raise ServerError(
                f"The local server runs Neo4j {record.neo4j}, but {SETTING} asks for "
                f"{requested.version}. Unset it, or run `graphstar db stop` first."
            )
        return self._address(record)

    def stop(self) -> None:
        """Stop the server, also one that is still starting, and wait until it has gone."""
        from filelock import FileLock, Timeout

        from graphstar.store.local.processes import shut_down

        with _needing_its_folder():
            while self._folder.lock.exists():
                shut_down(self._folder)
                with suppress(Timeout), FileLock(self._folder.lock, timeout=0.1):
                    return

    def status(self) -> ServerStatus:
        """Report the server's state. This neither starts the server nor counts as using it."""
        from graphstar.store.local import processes

        folder = self._folder
        with _needing_its_folder():
            serving = processes.serving(folder)
            latest = serving or folder.read()
        return ServerStatus(
            running=serving is not None,
            address=self._address(serving) if serving else None,
            pid=serving.pid if serving else None,
            folder=folder.path,
            password_file=folder.password,
            neo4j_version=latest.neo4j if latest else None,
            java_version=latest.java if latest else None,
            stops_when_idle=not (serving and folder.keep.exists()),
        )

    def lack_of_room(self) -> str | None:
        """Why a request may have failed: a message that names the disk if it is full, else None.

        >>> LocalServer(Path("no such folder")).lack_of_room() is None
        True
        """
        from graphstar.store.local.disk import lack_of_room

        return lack_of_room(self._folder.path)

    def touch(self) -> None:
        """Mark the server as in use."""
        with suppress(OSError):
            self._folder.used.touch()

    def _address(self, record: LaunchRecord) -> Address:
        try:
            return self._folder.address(record)
        except OSError as error:
            raise ServerError(
                f"Cannot read the local server's password from {self._folder.password} "
                f"({error.strerror}). Restore that file, or set GRAPHSTAR_HOME to another folder."
            ) from error


@contextmanager
def _needing_its_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        from graphstar.store.local.disk import NO_ROOM

        remedy = "Free some disk space" if error.errno in NO_ROOM else "Make that place writable"
        raise ServerError(
            f"Cannot set up the local Neo4j: {error}. {remedy}, or set GRAPHSTAR_HOME or NEO4J_URI."
        ) from error
