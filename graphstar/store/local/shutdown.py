"""Ends the server's process."""

from contextlib import suppress

import psutil

from graphstar.store.local.folder import Folder

PATIENCE_SECONDS = 120


def shut_down(folder: Folder) -> None:
    """Stop the folder's server, if any, and wait until it has gone.

    One that will not stop is killed; it recovers its commits from its log at the next start.
    """
    record = folder.read()
    if record and (server := folder.process(record.pid)):
        folder.write(record._replace(ready=False))
        with suppress(psutil.NoSuchProcess):
            server.terminate()
            if not has_ended(server, within=PATIENCE_SECONDS):
                server.kill()
                has_ended(server, within=PATIENCE_SECONDS)


def has_ended(process: psutil.Process, within: float) -> bool:
    """Wait for a process to end. A zombie has ended: in a container nobody may ever reap it."""
    step = min(within, 0.25)
    for _ in range(round(within / step)):
        try:
            process.wait(step)
        except psutil.TimeoutExpired:
            with suppress(psutil.NoSuchProcess):
                # A JVM's first thread turns zombie while the others still hold its files.
                if process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                    continue
        return True
    return False
