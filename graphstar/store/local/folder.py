"""The server's folder: what clients and the supervisor tell each other through its files."""

import os
import re
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from graphstar.store.address import Address

HOST = "127.0.0.1"
PULSE_SECONDS = 1
# Windows refuses to replace a file while it is being read, and to open one that is being replaced.
REFUSAL_SECONDS = 2 if sys.platform == "win32" else 0
# Bolt's magic number and four offers of a version, of which we make one: 5.0 to 5.8.
BOLT_GREETING = bytes.fromhex("6060b017 00080805") + bytes(12)


class LaunchRecord(NamedTuple):
    """The latest launch. It outlives the server, so that the next one keeps port and version."""

    pid: int
    supervisor: int
    port: int
    neo4j: str
    java: str
    ready: bool


class ServerFolder:
    """Neo4j's home folder, with our own files beside its ``data``, ``conf`` and ``logs``."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.password = path / "password"
        self.output = path / "server.log"
        self.used = path / "used"  # its modification time is that of the last use
        self.keep = path / "keep"  # while it exists, the server does not stop when idle
        self.creating = path / "creating"  # exists until the first start has succeeded
        self.lock = path / "supervisor.lock"
        self._record = path / "server.json"
        # Server and supervisor have this argument, so a process with a reused id is not mistaken.
        self.argument = f"--home-dir={path}"

    def read(self) -> LaunchRecord | None:
        """The record of the latest launch, or None if there is none that can be read."""
        try:
            return LaunchRecord(**orjson.loads(_patiently(self._record.read_bytes)))
        except FileNotFoundError, ValueError, TypeError:
            return None

    def write(self, record: LaunchRecord) -> None:
        """Replace the record of the latest launch."""
        stored = orjson.dumps(record._asdict(), option=orjson.OPT_SORT_KEYS)
        replace_text(self._record, stored.decode())

    def address(self, record: LaunchRecord) -> Address:
        """How to reach the record's server. Raises ``OSError`` if the password cannot be read."""
        password = self.password.read_text(encoding="utf-8").strip()
        return Address(f"bolt://{HOST}:{record.port}", "neo4j", password, "neo4j")

    def pulse(self) -> None:
        """Touch the record as a heartbeat: the supervisor has seen its server alive."""
        with suppress(OSError):
            os.utime(self._record)

    def answering(self) -> LaunchRecord | None:
        """The record, if the heartbeat is recent and the port answers a Bolt greeting.

        This is every command's check, so it spares them the import of psutil. It can miss a server
        that is merely slow; ``processes.supervised`` does not.
        """
        with suppress(OSError), socket.socket() as probe:
            age = time.time() - self._record.stat().st_mtime
            if abs(age) < 2 * PULSE_SECONDS and (record := self.read()) and record.ready:
                probe.settimeout(2)
                probe.connect((HOST, record.port))
                probe.sendall(BOLT_GREETING)
                return record if probe.recv(4)[3:] == b"\x05" else None
        return None

    def failure_cause(self) -> str:
        """The end of an error message: the last cause in the server's output, and that file."""
        lines = self.output.read_text(encoding="utf-8", errors="replace").splitlines()
        causes = [line for line in lines if re.search(r"^Caused by|ERROR|^\w*Error", line)] or lines
        return f"{f' ({causes[-1].strip()[:300]})' if causes else ''}. See {self.output}."


def replace_text(file: Path, text: str) -> None:
    """Write a private file so that neither a reader nor a power cut sees half of it."""
    partial = file.with_suffix(".part")
    partial.touch(mode=0o600)
    with partial.open("w", encoding="utf-8") as stream:
        stream.write(text)
        stream.flush()
        os.fsync(stream.fileno())
    _patiently(lambda: partial.replace(file))


def _patiently[Result](action: Callable[[], Result]) -> Result:
    deadline = time.monotonic() + REFUSAL_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.01)
    return action()
