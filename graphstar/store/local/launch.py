"""Sets up Neo4j's folder and launches its process."""

import hashlib
import os
import secrets
import socket
import subprocess
from pathlib import Path
from typing import NamedTuple

from graphstar.errors import ServerError
from graphstar.store.local.console import prepare_console
from graphstar.store.local.folder import HOST, LaunchRecord, ServerFolder, replace_text
from graphstar.store.local.java import Java, library_path
from graphstar.store.local.releases import Release
from graphstar.store.local.settings import configuration, jvm_flags, memory_limits


class Installation(NamedTuple):
    """What was fetched or found to run the server with."""

    release: Release
    jars: Path
    java: Java


def launch(folder: ServerFolder, installation: Installation) -> LaunchRecord:
    """Start Neo4j, on its former port if that is free, and record it as not yet ready."""
    release, jars, java = installation
    former = folder.read()
    port = (former and free_port(former.port)) or free_port(0)
    if not port:
        raise ServerError(f"Cannot listen on {HOST}.")
    heap, page_cache = memory_limits()
    conf = folder.path / "conf"
    conf.mkdir(exist_ok=True)
    replace_text(conf / "neo4j.conf", configuration(release, port, page_cache))
    _prepare_data(folder)
    folder.keep.unlink(missing_ok=True)
    command = [java.executable, *jvm_flags(heap), "-cp", str(jars / "*"), release.main_class]
    with folder.output.open("ab") as output:
        output.truncate(0)
        server = subprocess.Popen(
            [*command, folder.argument, f"--config-dir={conf}", "--console-mode"],
            stdout=output,
            stderr=output,
            env=os.environ | library_path(java.executable),
            creationflags=prepare_console(),
        )
    record = LaunchRecord(server.pid, os.getpid(), port, release.version, java.version, ready=False)
    try:
        folder.write(record)
    except OSError:
        server.kill()  # without a record, nothing could ever find it
        raise
    return record


def free_port(port: int) -> int | None:
    """``port`` if a server could listen on it now; for 0, any such port."""
    try:
        with socket.create_server((HOST, port)) as listener:
            return listener.getsockname()[1]
    except OSError:
        return None


def _prepare_data(folder: ServerFolder) -> None:
    data = folder.path / "data"
    if folder.creating.exists() and data.exists():
        # Neo4j cannot open a store whose creation was cut short. Nothing of ours is in it, but
        # it is kept, in case somebody has since restored a backup there.
        data.rename(folder.path / f"unfinished-{secrets.token_hex(4)}")
    if not data.exists():
        folder.creating.touch()
    if not (data / "databases/system").exists():
        _set_password(folder)


def _set_password(folder: ServerFolder) -> None:
    """Write what ``neo4j-admin dbms set-initial-password`` would, without starting another JVM."""
    password, salt, rounds = secrets.token_hex(16), secrets.token_bytes(32), 1024
    digest = salt + password.encode()
    for _ in range(rounds):
        digest = hashlib.sha256(digest).digest()
    replace_text(folder.password, password)
    initial = folder.path / "data/dbms/auth.ini"
    initial.parent.mkdir(parents=True, exist_ok=True)
    replace_text(initial, f"neo4j:SHA-256,{digest.hex()},{salt.hex()},{rounds}:\n")
