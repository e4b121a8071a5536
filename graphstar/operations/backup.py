"""Writing a backup, and restoring one."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from graphstar.errors import InputError
from graphstar.files.readers.backups import is_backup
from graphstar.files.writers import check_output, write_rows
from graphstar.interface import either
from graphstar.operations.client import Client
from graphstar.results import Change
from graphstar.store.backup import backup_lines, read_backup


def backup(client: Client, path: Path) -> int:
    """Write the backup of one version. The file appears whole or not at all."""
    if check_output(path) != "jsonl":
        raise InputError(
            f"A backup is JSON Lines: end the name {path.name} in .jsonl or .jsonl.gz."
        )

    header, lines = client.read(lambda stored: (stored.header, list(backup_lines(stored))))
    write_rows(lines, path)
    return header.documents


def backup_in(source: Any) -> Path | None:
    """The backup, if ``source`` is the path of one, or a list of only that."""
    if isinstance(source, list) and len(source) == 1 and isinstance(source[0], PathLike):
        source = source[0]
    return Path(source) if isinstance(source, str | PathLike) and is_backup(Path(source)) else None


def restore(client: Client, path: Path) -> Change:
    """Make the collection from a backup. It must not exist."""
    # Writing a backup needs no Numba.
    from graphstar.engine.rehearsal import Rehearsal
    from graphstar.engine.restoring import plan_restore
    from graphstar.operations.big_work import Job, finish_abandoned

    saved = read_backup(path)

    def rehearse(worker: Client) -> Rehearsal:
        if (blank := worker.persist(worker.store.view).header).version:
            raise InputError(
                f"Collection {client.name!r} exists, and a backup would not merge with it. "
                f"Restore it under another name{either('', ' (-c)')}, or drop that one first."
            )
        return Rehearsal(blank, *plan_restore(saved, blank), frozenset())

    change = Job(rehearse).run(client, create=True)
    assert change is not None
    finish_abandoned(client)
    header = client.read(lambda stored: stored.header)  # This migrates an earlier format.
    return replace(change, version=header.version, documents=header.documents, refitted=False)
