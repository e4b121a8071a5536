"""Whether the server's disk has room, and what to tell the user if it has not."""

import errno
import shutil
import tempfile
from pathlib import Path

LEAST_MB = 16
# A full disk, a quota, and a limit on the size of files.
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def lack_of_room(folder: Path) -> str | None:
    """A message that names the folder's disk and the remedy, if that disk is full or nearly so.

    >>> lack_of_room(Path("no such folder")) is None
    True
    """
    try:
        if (free := shutil.disk_usage(folder).free // 10**6) < LEAST_MB:
            return _message(folder, f"{free} MB are free, and Neo4j needs at least {LEAST_MB}")
        # Quotas and limits show only in a write.
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(4096))
    except OSError as error:
        if error.errno in NO_ROOM:
            return _message(folder, error.strerror)
    return None


def _message(folder: Path, cause: str | None) -> str:
    return (
        f"The disk that holds {folder} is full ({cause}). Free some space and run the command "
        "again; what was committed is kept."
    )
