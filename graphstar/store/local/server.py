"""The client's side of the local server."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from graphstar.errors import ServerError
from graphstar.progress import log
from graphstar.store.address import Address, home
from graphstar.store.local.folder import HOST, Folder, Record
from graphstar.store.local.releases import SETTING, release_for, requested_release
from graphstar.store.local.shutdown import shut_down

IDLE_SECONDS = 30 * 60
START_SECONDS = 10 * 60


@dataclass(frozen=True)
class ServerStatus:
    """``address`` and ``pid`` are ``None`` unless it runs; the versions, if it never has."""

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
        self._folder = Folder((folder or home() / "neo4j").resolve())

    def start(self, keep: bool = False) -> Address:
        """Return the server's address, fetching, setting up and starting it as needed.

        It stops by itself after half an hour without use or connections, unless ``keep`` is given
        at some time while it runs.
        """
        folder, requested = self._folder, requested_release()
        self.touch()
        try:
            record = folder.supervised() or self._start()
            if keep:
                folder.keep.touch()
        except OSError as error:
            raise ServerError(
                f"Cannot set up the local Neo4j: {error}. Make that place writable, "
                "or set GRAPHSTAR_HOME or NEO4J_URI."
            ) from error
        if requested and requested.version != record.neo4j:
            raise ServerError(
                f"The local server runs Neo4j {record.neo4j}, but {SETTING} asks for "
                f"{requested.version}. Unset it, or run `graphstar db stop` first."
            )
        return self._address(record)

    def stop(self) -> None:
        """Stop the server, also one that is still starting, and wait until it has gone."""
        from filelock import FileLock, Timeout

        while self._folder.lock.exists():
            shut_down(self._folder)
            with suppress(Timeout), FileLock(self._folder.lock, timeout=0.1):
                return

    def status(self) -> ServerStatus:
        """Look, without starting anything or counting as use."""
        folder = self._folder
        serving = folder.serving()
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

    def touch(self) -> None:
        """Mark the server as in use. One system call."""
        with suppress(OSError):
            self._folder.used.touch()

    def _address(self, record: Record) -> Address:
        try:
            password = self._folder.password.read_text(encoding="utf-8").strip()
        except OSError as error:
            raise ServerError(
                f"Cannot read the local server's password from {self._folder.password} "
                f"({error.strerror}). Restore that file, or set GRAPHSTAR_HOME to another folder."
            ) from error
        return Address(f"bolt://{HOST}:{record.port}", "neo4j", password, "neo4j")

    def _start(self) -> Record:
        folder = self._folder
        supervisor = self._spawn_supervisor()
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            ended = supervisor.poll() is not None
            if record := folder.supervised():
                return record
            if ended:
                raise ServerError(f"The local Neo4j did not start{folder.last_words()}")
            time.sleep(0.02)
        raise ServerError(f"The local Neo4j is still starting; see {folder.output}, and try again.")

    def _spawn_supervisor(self) -> subprocess.Popen[bytes]:
        from graphstar.store.local.jars import fetch_jars, manifest
        from graphstar.store.local.java import clean_environment, find_java

        folder = self._folder
        former = folder.read()
        release = release_for(former.neo4j if former else None)
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.path.chmod(0o700)
        cache = platformdirs.user_cache_path("graphstar", appauthor=False).absolute()
        jars = cache / f"neo4j-{release.version}"
        fetch_jars(manifest(release.version), jars)
        java = find_java(release.javas, cache)
        log.info("Starting Neo4j %s in %s", release.version, folder.path)
        arguments = [folder.argument, release.version, str(jars), *java, str(IDLE_SECONDS)]
        import_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        # Its own session or console keeps Ctrl-C away, and its own output keeps our pipes closable.
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        with folder.output.open("ab") as output:
            supervisor = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.supervisor", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=folder.path,
                env=clean_environment() | {"PYTHONPATH": import_path},
                start_new_session=True,
                creationflags=flags,
            )
        threading.Thread(target=supervisor.wait, daemon=True).start()
        return supervisor
