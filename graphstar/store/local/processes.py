"""Finds, checks and ends the processes that a folder's record names."""

import socket
from contextlib import suppress

import psutil

from graphstar.store.local.console import ask_to_stop
from graphstar.store.local.disk import lack_of_room
from graphstar.store.local.folder import HOST, LaunchRecord, ServerFolder
from graphstar.store.local.health import Health, examine

PATIENCE_SECONDS = 120


def process(folder: ServerFolder, pid: int) -> psutil.Process | None:
    """The process with this id, if it is alive and was started for this folder."""
    try:
        found = psutil.Process(pid)
        return found if folder.argument in found.cmdline() else None
    except psutil.Error:
        return None


def serving(folder: ServerFolder) -> LaunchRecord | None:
    """The record of a server that has started and still accepts connections."""
    record = folder.read()
    if not (record and record.ready and process(folder, record.pid)):
        return None
    with socket.socket() as probe:
        probe.settimeout(5)
        return record if probe.connect_ex((HOST, record.port)) == 0 else None


def supervised(folder: ServerFolder) -> LaunchRecord | None:
    """The record of a serving server that also has its supervisor."""
    record = serving(folder)
    return record if record and process(folder, record.supervisor) else None


def shut_down(folder: ServerFolder) -> None:
    """Stop the folder's server, if any, and wait until it has gone.

    It is asked to stop only if it has room and shows that its database works. After a failed write
    to its log, a clean stop would write the same bytes again behind the torn ones, and the log
    could never be read. A kill is always safe: the next start recovers every commit.
    """
    record = folder.read()
    if record and (server := process(folder, record.pid)):
        may_write = record.ready and not lack_of_room(folder.path)
        is_sound = may_write and examine(folder, record) is Health.SOUND
        with suppress(OSError):
            folder.write(record._replace(ready=False))
        with suppress(psutil.NoSuchProcess):
            if not (is_sound and ask_to_stop(server) and has_ended(server, PATIENCE_SECONDS)):
                server.kill()
                has_ended(server, within=PATIENCE_SECONDS)


def has_ended(target: psutil.Process, within: float) -> bool:
    """Wait for a process to end. A zombie has ended: in a container nobody may ever reap it."""
    step = min(within, 0.25)
    for _ in range(round(within / step)):
        try:
            target.wait(step)
        except psutil.TimeoutExpired:
            with suppress(psutil.NoSuchProcess):
                # A JVM's first thread turns zombie while the others still hold its files.
                if target.status() != psutil.STATUS_ZOMBIE or target.num_threads() > 1:
                    continue
        return True
    return False
