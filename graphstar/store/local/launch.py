"""Sets up Neo4j's folder and launches its process."""

import os
import secrets
import socket
import subprocess
from pathlib import Path
from typing import NamedTuple

from graphstar.errors import ServerError
from graphstar.store.local.folder import HOST, Folder, Record, replace_text
from graphstar.store.local.java import Java
from graphstar.store.local.releases import Release
from graphstar.store.local.settings import configuration, jvm_flags, machine_memory


class Installation(NamedTuple):
    """What was fetched or found to run the server with."""

    release: Release
    jars: Path
    java: Java

    def command(self, *flags: str) -> list[str]:
        return [self.java.executable, *flags, "-cp", str(self.jars / "*")]


def launch(folder: Folder, installation: Installation) -> Record:
    """Start Neo4j, on its former port if that is free, and record it as not yet ready."""
    former = folder.read()
    port = (former and free_port(former.port)) or free_port(0)
    if not port:
        raise ServerError(f"Cannot listen on {HOST}.")
    memory = machine_memory()
    conf = folder.path / "conf"
    conf.mkdir(exist_ok=True)
    replace_text(conf / "neo4j.conf", configuration(installation.release, port, memory))
    if not (folder.path / "data/databases/system").exists():
        _set_password(folder, installation)
    folder.keep.unlink(missing_ok=True)
    command = [*installation.command(*jvm_flags(memory)), installation.release.main_class]
    with folder.output.open("ab") as output:
        output.truncate(0)
        server = subprocess.Popen(
            [*command, folder.argument, f"--config-dir={conf}", "--console-mode"],
            stdout=output,
            stderr=output,
        )
    versions = installation.release.version, installation.java.version
    record = Record(server.pid, os.getpid(), port, *versions, ready=False)
    folder.write(record)
    return record


def free_port(port: int) -> int | None:
    """``port`` if a server could listen on it now; for 0, any such port."""
    try:
        with socket.create_server((HOST, port)) as listener:
            return listener.getsockname()[1]
    except OSError:
        return None


def _set_password(folder: Folder, installation: Installation) -> None:
    # Hex, since a leading "-" would read as an option; in a file, since `ps` shows arguments.
    password = secrets.token_hex(16)
    replace_text(folder.password, password)
    arguments = folder.path / "password.args"
    replace_text(arguments, f"org.neo4j.cli.AdminTool dbms set-initial-password {password}")
    try:
        subprocess.run(
            [*installation.command("-XX:TieredStopAtLevel=1"), f"@{arguments}"],
            env=os.environ | {"NEO4J_HOME": str(folder.path)},
            check=True,
        )
    finally:
        arguments.unlink()
