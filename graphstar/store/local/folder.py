"""The server's folder: what clients and the supervisor tell each other through its files."""

import json
import os
import re
import socket
from pathlib import Path
from typing import NamedTuple

import psutil

HOST = "127.0.0.1"


class Record(NamedTuple):
    """The latest launch. It outlives the server, so that the next one keeps port and version."""

    pid: int
    supervisor: int
    port: int
    neo4j: str
    java: str
    ready: bool


class Folder:
    """Neo4j's home folder, with our own files beside its ``data``, ``conf`` and ``logs``."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.password = path / "password"
        self.output = path / "server.log"
        self.used = path / "used"  # its modification time is that of the last use
        self.keep = path / "keep"  # while it exists, the server does not stop when idle
        self.lock = path / "supervisor.lock"
        self._record = path / "server.json"
        # Both processes carry this argument, which tells them from a stranger with a reused id.
        self.argument = f"--home-dir={path}"

    def read(self) -> Record | None:
        try:
            return Record(**json.loads(self._record.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def write(self, record: Record) -> None:
        replace_text(self._record, json.dumps(record._asdict()))

    def process(self, pid: int) -> psutil.Process | None:
        """The process with this id, if it is alive and was started for this folder."""
        try:
            process = psutil.Process(pid)
            return process if self.argument in process.cmdline() else None
        except psutil.Error:
            return None

    def serving(self) -> Record | None:
        """The record of a server that has started and still accepts connections."""
        record = self.read()
        if not (record and record.ready and self.process(record.pid)):
            return None
        with socket.socket() as probe:
            probe.settimeout(5)
            return record if probe.connect_ex((HOST, record.port)) == 0 else None

    def supervised(self) -> Record | None:
        """The record of a serving server that also has its supervisor."""
        record = self.serving()
        return record if record and self.process(record.supervisor) else None

    def last_words(self) -> str:
        """The end of a sentence about a failure: its deepest cause, and where to read more."""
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
    partial.replace(file)
