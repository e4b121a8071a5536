"""Which of the usual folders can be written to: a service's user often has no home."""

import tempfile
from pathlib import Path


def can_write(folder: Path) -> bool:
    """Whether files can be made in the folder, which is itself made if need be.

    A relative path never qualifies. It is what ``~`` stays for a user with no home, and would
    put files that are later run into a working directory that others may share.

    >>> can_write(Path("~/.cache"))
    False
    """
    if not folder.is_absolute():
        return False
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
