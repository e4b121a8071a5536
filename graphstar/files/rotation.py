"""Recognises a followed file by its bytes, after it has been renamed or copied."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from xxhash import xxh3_64_hexdigest

FINGERPRINT = 1024  # bytes at each end


class Position(NamedTuple):
    """An offset in a file, with the first and the last bytes before it."""

    offset: int = 0
    head: bytes = b""
    tail: bytes = b""

    @classmethod
    def within(cls, file: IO[bytes], offset: int) -> Position:
        """The position at an offset in an open file."""
        size = min(FINGERPRINT, offset)
        file.seek(0)
        head = file.read(size)
        file.seek(offset - size)
        return cls(offset, head, file.read(size))

    def after(self, data: bytes) -> Position:
        """The position once some more bytes have been read."""
        offset, head, tail = self
        if offset < FINGERPRINT:
            head += data[: FINGERPRINT - offset]
        return Position(offset + len(data), head, (tail + data[-FINGERPRINT:])[-FINGERPRINT:])

    def cursor(self) -> list[Any]:
        """The form that is stored, which holds none of the file's text."""
        return [self.offset, xxh3_64_hexdigest(self.head + self.tail)]


START = Position()


def file_of_cursor(path: Path, cursor: list[Any]) -> Path | None:
    """The file in which the cursor was made: ``path``, or a rotated one beside it."""
    for candidate in (path, *(sibling for sibling, _ in _siblings(path))):
        with suppress(OSError), candidate.open("rb") as file:
            if Position.within(file, cursor[0]).cursor() == cursor:
                return candidate
    return None


def next_file(path: Path, finished: os.stat_result | None) -> Path:
    """The file to read after the ``finished`` one: the next of its series, or else ``path``.

    Rotated files are a series if their names differ only in numbers, as ``.1`` and ``.2`` do.
    """
    if finished is None:
        return path
    siblings = [
        (status.st_mtime_ns, sibling, re.sub(r"\d+", "0", sibling.name[len(path.stem) :]), status)
        for sibling, status in _siblings(path)
    ]
    own = {series for _, _, series, status in siblings if os.path.samestat(status, finished)}
    later = [
        (modified, sibling)
        for modified, sibling, series, status in siblings
        if series in own
        and modified > finished.st_mtime_ns
        and not os.path.samestat(status, finished)
    ]
    return min(later)[1] if later else path


def is_superseded(file: IO[bytes], path: Path) -> bool:
    """Whether a later file has content, which shows that the writer has moved on."""
    own = os.fstat(file.fileno())
    try:
        return not os.path.samestat(path.stat(), own) and (
            path.stat().st_size > 0 or next_file(path, own) != path
        )
    except OSError:
        return False


def _siblings(path: Path) -> Iterator[tuple[Path, os.stat_result]]:
    for sibling in sorted(path.parent.glob(f"{glob.escape(path.stem)}*")):
        with suppress(OSError):
            if sibling != path and sibling.is_file():
                yield sibling, sibling.stat()
