"""The lines of a stream, or of a file that grows and may be rotated, as they arrive."""

from __future__ import annotations

import glob
import gzip
import io
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson
from xxhash import xxh3_64_hexdigest

from graphstar.errors import InputError
from graphstar.progress import log

CHUNK = 1 << 18
MAX_LINE = 1 << 26
PRINT = 1024
POLL_SECONDS = 0.05


class Line(NamedTuple):
    """A line, or ``None`` for one that is too long. Numbers start again in a new file."""

    content: bytes | None
    number: int
    end: int  # its file's offset after it
    seen: bool = False  # whether an earlier run has dealt with it


class Follower:
    """Yields ``None`` whenever there is nothing to read, so that its caller can keep time.

    A ``cursor`` from an earlier run says how far a file was read. It holds a fingerprint of the
    bytes before that point, by which the file is recognised even after it has been renamed.
    """

    def __init__(self, path: Path, *, follow: bool = True) -> None:
        self.path, self.follow = path, follow
        self.name = "stdin" if str(path) == "-" else str(path)
        self.is_file = self.name != "stdin" and path.is_file() and path.suffix != ".gz"
        self._head = self._tail = b""
        if self.name != "stdin" and (path.is_dir() or not os.access(path, os.R_OK)):
            raise InputError(f"Cannot follow {path}: it is not a file that can be read.")

    def lines(self, cursor: list[Any] | None = None) -> Iterator[Line | None]:
        if not self.is_file:
            yield from self._split(self._stream(), 0)
            return
        path, seen = self._resume(cursor) if cursor else (self.path, 0)
        while True:
            with path.open("rb", buffering=0) as file:
                yield from self._split(self._growing(file), seen)
            if not self.follow and path == self.path:
                return
            while not self.path.is_file():
                yield None
                time.sleep(POLL_SECONDS)
            path, seen = self.path, 0

    def cursor(self, line: Line) -> list[Any]:
        """Where to resume after ``line``, which must be the one last yielded."""
        return [line.end, xxh3_64_hexdigest(self._head + self._tail)]

    def _resume(self, cursor: list[Any]) -> tuple[Path, int]:
        offset, wanted = cursor
        rotated = self.path.parent.glob(f"{glob.escape(self.path.stem)}*")
        for path in (self.path, *sorted(rotated)):
            with suppress(OSError):
                if path.is_file():
                    with path.open("rb") as file:
                        if xxh3_64_hexdigest(_fingerprint(file, offset)) == wanted:
                            return path, offset
        log.info(f"{self.name} has been replaced, so it is read from its start.")
        return self.path, 0

    def _split(self, chunks: Iterator[bytes | None], seen: int) -> Iterator[Line | None]:
        pending, number, offset, too_long = bytearray(), 1, 0, False
        self._head = self._tail = b""

        def take(data: bytes) -> Line:
            nonlocal offset
            offset += len(data)
            self._head += data[: PRINT - len(self._head)]
            self._tail = (self._tail + data[-PRINT:])[-PRINT:]
            return Line(None if too_long else data, number, offset, offset <= seen)

        idle = False
        for chunk in chunks:
            if chunk is None:
                # A file may end without a line break; a whole JSON object need not wait for one.
                if not idle and not too_long and _is_object(pending):
                    yield take(bytes(pending))
                    pending.clear()
                idle = True
                yield None
                continue
            idle = False
            for piece in io.BytesIO(chunk):
                pending += piece
                if piece.endswith(b"\n"):
                    yield take(bytes(pending))
                    number, too_long = number + 1, False
                elif len(pending) > MAX_LINE:
                    too_long = True
                    take(bytes(pending))
                else:
                    break
                pending.clear()
        if pending or too_long:
            yield take(bytes(pending))

    def _growing(self, file: IO[bytes]) -> Iterator[bytes | None]:
        """A file's bytes, until it is cut short or, read to its end, no longer has our name."""
        last = b""
        while _fingerprint(file, offset := file.tell()) == last:
            # Looked at before reading, so that nothing written before the rotation is missed.
            ended = not self.follow or _is_replaced(file, self.path)
            if chunk := file.read(CHUNK):
                last = _fingerprint(file, offset + len(chunk))
                yield chunk
            elif ended:
                return
            else:
                yield None
                time.sleep(POLL_SECONDS)

    def _stream(self) -> Iterator[bytes | None]:
        chunks: queue.Queue[bytes | Exception] = queue.Queue(16)
        threading.Thread(target=self._pump, args=[chunks.put], daemon=True).start()
        while True:
            try:
                chunk = chunks.get(timeout=POLL_SECONDS)
            except queue.Empty:
                yield None
                continue
            if isinstance(chunk, Exception):
                raise InputError(f"Cannot read {self.name}: {chunk}.")
            if not chunk:
                return
            yield chunk

    def _pump(self, put: Callable[[bytes | Exception], None]) -> None:
        try:
            with self._open_stream() as stream:
                while chunk := stream.read(CHUNK):
                    put(chunk)
            put(b"")
        except Exception as error:
            put(error)

    def _open_stream(self) -> Any:
        # Unbuffered, so that a read returns what has come, and holds no lock at exit.
        if self.name == "stdin":
            return io.FileIO(sys.stdin.fileno(), closefd=False)
        return gzip.open(self.path) if self.path.suffix == ".gz" else io.FileIO(self.path)


def _fingerprint(file: IO[bytes], offset: int) -> bytes:
    """The first and the last bytes before ``offset``, which is where it leaves the file."""
    size, parts = min(PRINT, offset), []
    for start in (0, offset - size):
        file.seek(start)
        parts.append(file.read(size))
    file.seek(offset)
    return b"".join(parts)


def _is_replaced(file: IO[bytes], path: Path) -> bool:
    """Whether another file has the name, and has content, so that the writer has moved on."""
    try:
        named = path.stat()
    except OSError:
        return False
    return named.st_size > 0 and not os.path.samestat(named, os.fstat(file.fileno()))


def _is_object(data: bytearray) -> bool:
    with suppress(orjson.JSONDecodeError):
        return isinstance(orjson.loads(data), dict)
    return False
