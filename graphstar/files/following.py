"""The lines of a stream, or of a file that grows and may be rotated, as they arrive."""

import gzip
import io
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from graphstar.errors import InputError
from graphstar.files import rotation
from graphstar.files.cells import from_json
from graphstar.files.readers.source import input_name
from graphstar.files.rotation import START, Position
from graphstar.progress import log

CHUNK = 1 << 18
MAX_LINE = 1 << 26
POLL_SECONDS = 0.05


class FollowedLine(NamedTuple):
    """One line of a followed input. Its ``content`` is None if it is too long to read."""

    content: bytes | None
    number: int  # counted from 1 in each file
    first: bool  # whether it is the first line of its file
    seen: bool  # whether an earlier run has dealt with it
    position: Position  # where the next line starts


class Follower:
    """Reads the lines of a file or a stream as they arrive, as ``tail -F`` does.

    It yields ``None`` whenever there is nothing to read, so that its caller can watch the clock.
    """

    def __init__(self, path: Path, stop: threading.Event, *, follow: bool = True) -> None:
        self.path, self.stop, self.follow = path, stop, follow
        self.name = input_name(path)
        self.is_file = self.name != "stdin" and path.is_file() and path.suffix != ".gz"
        self._finished: os.stat_result | None = None  # the file last read to its end
        if self.name != "stdin" and (path.is_dir() or not os.access(path, os.R_OK)):
            raise InputError(f"Cannot follow {path}: it is not a file that can be read.")

    def lines(self, cursor: list[Any] | None = None) -> Iterator[FollowedLine | None]:
        """The lines, until the input ends or ``stop`` is set. ``cursor`` is an earlier run's.

        What has been taken from a stream cannot be read again, so it is yielded before stopping.
        """
        for line in self._files(cursor) if self.is_file else _split(self._stream(), 0):
            yield line
            if self.stop.is_set() and (self.is_file or line is None):
                return

    def _files(self, cursor: list[Any] | None) -> Iterator[FollowedLine | None]:
        path, seen = self.path, 0
        if cursor and (found := self._file_of_cursor(cursor)):
            path, seen = found, cursor[0]
        while True:
            try:
                with _open_for_rotation(path) as file:
                    yield from _split(self._growing(file), seen)
            except FileNotFoundError:
                self._finished = None
                yield None
                time.sleep(POLL_SECONDS)
            except OSError as error:
                raise InputError(f"Cannot read {path}: {error.strerror}.") from None
            if not self.follow and path == self.path:
                return
            path, seen = rotation.next_file(self.path, self._finished), 0

    def _file_of_cursor(self, cursor: list[Any]) -> Path | None:
        if (found := rotation.file_of_cursor(self.path, cursor)) is None:
            log.warning(
                f"{self.name} has been replaced, and what was last read is not beside it, "
                "so it is read from its start."
            )
        return found

    def _growing(self, file: IO[bytes], position: Position = START) -> Iterator[bytes | None]:
        """Yield a file's bytes, until it has been rotated and also read to its end."""
        while True:
            # This is checked before the read, so that nothing written before a rotation is missed.
            ended = not self.follow or rotation.is_superseded(file, self.path)
            file.seek(position.offset)
            chunk = file.read(CHUNK)
            if Position.within(file, position.offset) != position:
                break
            if chunk:
                position = position.after(chunk)
                yield chunk
            elif ended:
                self._finished = os.fstat(file.fileno())
                return
            else:
                yield None
                time.sleep(POLL_SECONDS)
        # The file has been truncated. Its unread bytes may be in a rotated copy.
        self._finished = None
        if copy := self._file_of_cursor(position.cursor()):
            with _open_for_rotation(copy) as file:
                yield from self._growing(file, position)

    def _stream(self) -> Iterator[bytes | None]:
        chunks: queue.Queue[bytes | Exception] = queue.Queue(1)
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
                while not self.stop.is_set():
                    put(chunk := stream.read(CHUNK))
                    if not chunk:
                        return
        except Exception as error:
            put(error)

    def _open_stream(self) -> Any:
        # Unbuffered, so that a read returns what has come, and holds no lock at exit.
        if self.name == "stdin":
            return io.FileIO(sys.stdin.fileno(), closefd=False)
        return gzip.open(self.path) if self.path.suffix == ".gz" else io.FileIO(self.path)


def _open_for_rotation(path: Path) -> IO[bytes]:
    """Open a file so that others can still rename or delete it, as Windows otherwise forbids."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        share_read_write_delete = 0b111
        handle = _winapi.CreateFile(
            str(path), _winapi.GENERIC_READ, share_read_write_delete, 0, _winapi.OPEN_EXISTING, 0, 0
        )
        return io.FileIO(msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT))
    return io.FileIO(path)


def _split(chunks: Iterator[bytes | None], seen: int) -> Iterator[FollowedLine | None]:
    """The lines of one file, of which an earlier run has dealt with ``seen`` bytes."""
    pending, number, position, too_long = bytearray(), 1, START, False

    def take() -> FollowedLine:
        nonlocal position
        data, start = bytes(pending), position.offset
        pending.clear()
        position = position.after(data)
        # The earlier run may have taken the line before its line break was written.
        known = start < seen and start + len(data.rstrip()) <= seen
        return FollowedLine(None if too_long else data, number, start == 0, known, position)

    idle = False
    for chunk in chunks:
        # A file may end without a line break; a whole JSON object need not wait for one.
        if chunk is None and not (idle or too_long) and isinstance(from_json(pending), dict):
            yield take()
        if idle := chunk is None:
            yield None
        for piece in io.BytesIO(chunk or b""):
            pending += piece
            if piece.endswith(b"\n"):
                yield take()
                number, too_long = number + 1, False
            elif len(pending) > MAX_LINE:
                too_long = True
                take()
    if pending or too_long:
        yield take()
