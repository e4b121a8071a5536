"""Gathers the documents of a followed input into batches, by size or by time."""

import math
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from graphstar.document import Document
from graphstar.errors import InputError
from graphstar.files.following import MAX_LINE, FollowedLine, Follower
from graphstar.files.layout import Layout
from graphstar.files.rotation import START, Position
from graphstar.progress import counted, log
from graphstar.text.columns import Columns
from graphstar.text.lines import LineReader
from graphstar.text.reading import Reading

PREVIEWED_LINES = 200
MOST_RANGES = 1_000  # of skipped lines in a cursor; beyond this, the closest ranges are merged


@dataclass
class PendingBatch:
    """A batch that is not yet committed: its documents, their lines, and where to resume.

    ``skipped`` holds the numbers of all the file's lines so far that the next run is to try again.
    """

    name: str
    reader: LineReader
    skipped: set[int]
    documents: dict[str, Document] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)
    position: Position = START

    def add(self, document: Document, number: int) -> None:
        """Take in the document on a line."""
        self.documents[document.id] = document
        self.numbers[document.id] = number

    def reading(self) -> Reading:
        """The batch's documents, and where their ids came from."""
        converter = self.reader.converter
        columns = dict.fromkeys(self.documents, converter.id_column)
        unnamed = converter.unnamed.intersection(self.documents)
        return Reading(list(self.documents.values()), converter.columns, columns, unnamed)

    def skip(self, ids: Sequence[str], cause: str) -> None:
        """Leave out documents that the collection has refused."""
        numbers = sorted(self.numbers.pop(key) for key in ids)
        for key in ids:
            del self.documents[key]
        self.skipped.update(numbers)
        more = f" and {counted(len(numbers) - 1, 'other')}" if numbers[1:] else ""
        log.warning(f"{self.name}, line {numbers[0]}{more}: {cause} Skipped.")

    def cursor(self) -> list[Any]:
        """The cursor to store: the position, then the bounds of each run of skipped lines."""
        return [*self.position.cursor(), _ranges(self.skipped)]


class Batcher:
    """Ends a batch when it has ``size`` documents, or ``seconds`` after its first line."""

    def __init__(self, follower: Follower, layout: Layout, size: int, seconds: float) -> None:
        if size < 1 or not seconds >= 0:
            raise InputError("The batch size must be at least 1, and its seconds not negative.")
        self.follower, self.layout, self.size, self.seconds = follower, layout, size, seconds
        self._reader = LineReader(follower.name, layout)

    def batches(self, cursor: list[Any] | None, held: Columns) -> Iterator[PendingBatch]:
        """The batches after ``cursor``, for as long as the follower goes on.

        The first holds the lines that an earlier run skipped, and that can now be read.
        """
        self._reader = LineReader(self.follower.name, self.layout, held)
        ranges = cursor[2] if cursor and cursor[2:] else ()
        skipped = {number for first, last in ranges for number in range(first, last + 1)}
        lines = self._previewed(self.follower.lines(cursor and cursor[:2]))
        pending = self._pending(skipped)
        for line in lines:
            if not (line and line.seen):
                lines = chain([line], lines)
                break
            self._retry(line, pending)
        if self.follower.stop.is_set() and self.follower.is_file:
            return
        if skipped and pending.position != START:
            log.warning(
                f"{pending.name}: {counted(len(skipped), 'line')} that an earlier run left out "
                f"cannot be used now either. The first is line {min(skipped)}."
            )
        if pending.documents:
            yield pending
        yield from self._gather(lines, skipped)

    def _gather(
        self, lines: Iterator[FollowedLine | None], skipped: set[int]
    ) -> Iterator[PendingBatch]:
        pending, due = self._pending(skipped), None
        for line in lines:
            if line and line.first:
                if due is not None:
                    yield pending
                pending, due = self._pending(set()), None
            if line:
                document = self._read(line, pending.skipped)
                if document and document.id in pending.documents:
                    # The later version may yet be refused, and then the earlier one must stand.
                    yield pending
                    pending, due = self._pending(pending.skipped), None
                due = time.monotonic() + self.seconds if due is None else due
                pending.position = line.position
                if document:
                    pending.add(document, line.number)
            if due is not None and (len(pending.documents) >= self.size or time.monotonic() >= due):
                yield pending
                pending, due = self._pending(pending.skipped), None
        if due is not None:
            yield pending

    def _pending(self, skipped: set[int]) -> PendingBatch:
        return PendingBatch(self.follower.name, self._reader, skipped)

    def _previewed(self, lines: Iterator[FollowedLine | None]) -> Iterator[FollowedLine | None]:
        """Pass the lines on. At each new file, first choose its columns from its first lines."""
        ahead: deque[FollowedLine | None] = deque()
        follower = self.follower
        while ahead or _take(lines, ahead):
            if (line := ahead.popleft()) and line.first:
                deadline = math.inf if follower.is_file else time.monotonic() + self.seconds
                while len(ahead) < PREVIEWED_LINES and time.monotonic() < deadline:
                    if not (all(ahead) and _take(lines, ahead)):
                        break
                self._reader = LineReader(
                    follower.name, self.layout, self._reader.converter.columns
                )
                self._reader.preview(one.content for one in (line, *ahead) if one and one.content)
            yield line
            if follower.is_file and follower.stop.is_set():
                return

    def _retry(self, line: FollowedLine, pending: PendingBatch) -> None:
        """Read a line that an earlier run has seen, and keep it if that run skipped it.

        The others are read too, because an id that is made from content counts earlier copies.
        """
        pending.reader, pending.position = self._reader, line.position
        again = line.number in pending.skipped
        pending.skipped.discard(line.number)
        if (document := self._read(line, pending.skipped if again else set())) is None:
            return
        # Whatever came later under the same id is the newer version.
        pending.documents.pop(document.id, None)
        if again:
            pending.add(document, line.number)

    def _read(self, line: FollowedLine, skipped: set[int]) -> Document | None:
        try:
            if line.content is None:
                place = f"{self.follower.name}, line {line.number}"
                raise InputError(f"{place}: it is over {MAX_LINE:,} bytes long.")
            return self._reader.read(line.content, line.number)
        except InputError as error:
            if not line.seen:
                log.warning(f"{error} Skipped.")
            skipped.add(line.number)
            return None


def _take(lines: Iterator[FollowedLine | None], ahead: deque[FollowedLine | None]) -> bool:
    """Move one line, or one pause, into ``ahead``; false at the end."""
    ahead.extend(taken := list(islice(lines, 1)))
    return bool(taken)


def _ranges(numbers: Iterable[int]) -> list[list[int]]:
    ordered = sorted(numbers)
    ranges: list[list[int]] = []
    gaps = sorted(map(int.__sub__, ordered[1:], ordered, strict=False), reverse=True)
    bridged = gaps[MOST_RANGES] if len(gaps) > MOST_RANGES else 1
    for number in ordered:
        if ranges and number - ranges[-1][1] <= bridged:
            ranges[-1][1] = number
        else:
            ranges.append([number, number])
    return ranges
