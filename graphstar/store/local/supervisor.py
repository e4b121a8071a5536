"""The detached process that launches a server, and ends it once it is unused or has failed.

It holds the folder's lock for as long as it lives, so a folder has one supervisor and one server
however many clients race. Clients only wait for it: killing one leaves nothing half done.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from graphstar.store.local.disk import lack_of_room
from graphstar.store.local.folder import PULSE_SECONDS, LaunchRecord, ServerFolder
from graphstar.store.local.health import Health, examine
from graphstar.store.local.java import Java
from graphstar.store.local.launch import Installation, free_port, launch
from graphstar.store.local.processes import (
    PATIENCE_SECONDS,
    has_ended,
    serving,
    shut_down,
    supervised,
)
from graphstar.store.local.releases import RELEASES

LAUNCHES = 3


def supervise(folder: ServerFolder, installation: Installation, idle_seconds: float) -> None:
    """Return once another supervisor's server is up, or once ours has ended."""
    lock = FileLock(folder.lock)
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(timeout=0.1)
        if not lock.is_locked and supervised(folder):
            return
    if record := _adopt(folder) or _start(folder, installation):
        with suppress(psutil.NoSuchProcess):
            _watch(folder, record, idle_seconds)


def _adopt(folder: ServerFolder) -> LaunchRecord | None:
    """Take over a working server whose supervisor was killed, and end one that is not working."""
    if record := serving(folder):
        record = record._replace(supervisor=os.getpid())
        folder.write(record)
        return record
    shut_down(folder)
    return None


def _start(folder: ServerFolder, installation: Installation) -> LaunchRecord | None:
    for _ in range(LAUNCHES):
        record = launch(folder, installation)
        server = psutil.Process(record.pid)
        while not has_ended(server, within=0.02):
            # On a full disk the server could not even say that it has started.
            if not _owns(folder, record) or lack_of_room(folder.path):
                server.kill()
                has_ended(server, within=PATIENCE_SECONDS)
                return None
            if b" Started." in folder.output.read_bytes():
                if _end_if_failed(folder, record):
                    return None
                folder.creating.unlink(missing_ok=True)
                folder.used.touch()
                folder.write(record := record._replace(ready=True))
                return record
        # Another try helps only if something took the port between our choice and Neo4j's bind.
        if free_port(record.port):
            break
    return None


def _watch(folder: ServerFolder, record: LaunchRecord, idle_seconds: float) -> None:
    server = psutil.Process(record.pid)
    seen, idle_since, said = None, time.monotonic(), 0
    while not has_ended(server, within=PULSE_SECONDS):
        if not _owns(folder, record):
            # A clean shutdown would write into whatever has taken the folder's place.
            server.kill()
            continue
        folder.pulse()
        with suppress(FileNotFoundError):
            # A database that fails says so in the output, unless there is no room for that.
            before, said = said, folder.output.stat().st_size
            if (said != before or lack_of_room(folder.path)) and serving(folder):
                _end_if_failed(folder, record)
        with suppress(FileNotFoundError):
            if (used := folder.used.stat().st_mtime_ns) != seen:
                seen, idle_since = used, time.monotonic()
        if folder.keep.exists() or _has_clients(server, record.port):
            idle_since = time.monotonic()
        if time.monotonic() - idle_since > idle_seconds:
            shut_down(folder)


def _end_if_failed(folder: ServerFolder, record: LaunchRecord) -> bool:
    """End a server whose database has failed, so that the next command starts it anew.

    This cannot wait for that command: a SIGTERM from elsewhere would stop it cleanly, and so ruin
    its log.
    """
    if examine(folder, record) is not Health.FAILED:
        return False
    shut_down(folder)
    with suppress(OSError), folder.output.open("a", encoding="utf-8") as output:
        output.write("\nERROR The database has failed; the cause is in logs/debug.log\n")
    return True


def _owns(folder: ServerFolder, record: LaunchRecord) -> bool:
    current = folder.read()
    return current is not None and current.pid == record.pid


def _has_clients(server: psutil.Process, port: int) -> bool:
    with suppress(psutil.AccessDenied):
        return any(
            link.status == psutil.CONN_ESTABLISHED and link.laddr.port == port
            for link in server.net_connections("tcp")
        )
    return False


if __name__ == "__main__":
    # The driver imports these if it can, and they would take over 100 MB.
    sys.modules.update(dict.fromkeys(["numpy", "pandas", "pyarrow"]))  # type: ignore[arg-type]
    home, version, jars, executable, java_version, idle = sys.argv[1:]
    supervise(
        ServerFolder(Path(home.partition("=")[2])),
        Installation(RELEASES[version], Path(jars), Java(executable, java_version)),
        float(idle),
    )
