"""Fetches what the server needs, hands it to a new supervisor, and waits until it is ready."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from graphstar.errors import ServerError
from graphstar.progress import log
from graphstar.store.address import downloads
from graphstar.store.local.disk import lack_of_room
from graphstar.store.local.folder import LaunchRecord, ServerFolder
from graphstar.store.local.jars import fetch_jars, manifest
from graphstar.store.local.java import clean_environment, find_java
from graphstar.store.local.processes import supervised
from graphstar.store.local.releases import release_for
from graphstar.store.local.settings import memory_limits

IDLE_SECONDS = 30 * 60
START_SECONDS = 10 * 60


def start_up(folder: ServerFolder) -> LaunchRecord:
    """The record of the folder's server, which is started unless it runs already."""
    if record := supervised(folder):
        return record
    supervisor = _spawn_supervisor(folder)
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        ended = supervisor.poll() is not None
        if record := supervised(folder):
            return record
        if ended:
            _require_room(folder)
            raise ServerError(f"The local Neo4j did not start{folder.failure_cause()}")
        time.sleep(0.02)
    raise ServerError(f"The local Neo4j is still starting; see {folder.output}, and try again.")


def _require_room(folder: ServerFolder) -> None:
    if message := lack_of_room(folder.path):
        raise ServerError(message)


def _spawn_supervisor(folder: ServerFolder) -> subprocess.Popen[bytes]:
    memory_limits()  # a bad setting is refused here, before any download
    former = folder.read()
    release = release_for(former.neo4j if former else None)
    folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.path.chmod(0o700)
    _require_room(folder)
    cache = downloads()
    jars = cache / f"neo4j-{release.version}"
    fetch_jars(manifest(release.version), jars)
    java = find_java(release.javas, cache)
    log.info("Starting Neo4j %s in %s", release.version, folder.path)
    arguments = [folder.argument, release.version, str(jars), java.executable, java.version]
    arguments.append(str(IDLE_SECONDS))
    import_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    # In a session of its own it gets no Ctrl-C, and with its own output it holds no pipe of ours.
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
