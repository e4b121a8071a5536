"""What a long read has seen, so that it need read again only what has changed meanwhile."""

import pickle
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from graphstar.parallel import spans
from graphstar.store.connection import RECORDS_AT_ONCE, Statements

_NEVER_CHANGES = frozenset({"read/log"})


class _Request(NamedTuple):
    name: str
    parameters: bytes  # pickled, which makes them a key

    def arguments(self) -> dict[str, Any]:
        return pickle.loads(self.parameters)


class Recording(Statements):
    """Answers from what it has seen, and else from its ``source``, which then counts as ``missed``.

    Documents' rows are kept pickled, which takes a fraction of the memory.
    """

    def __init__(self, source: Statements) -> None:
        self.source, self.missed = source, False
        self.seconds = 0.0  # spent on the source
        self._whole: dict[_Request, list[Any]] = {}
        self._rows: dict[_Request, dict[str, bytes | None]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._rows.values()))

    def stream(self, name: str, /, **parameters: Any) -> list[Any]:
        """The records."""
        request = _Request(name, pickle.dumps(parameters))
        if request not in self._whole:
            self.missed |= name not in _NEVER_CHANGES
            self._read_whole(request)
        return self._whole[request]

    def each(
        self, name: str, ids: Sequence[str], /, **parameters: Any
    ) -> Iterator[tuple[Any, ...]]:
        """The rows of those ids that have one, in their order."""
        request = _Request(name, pickle.dumps(parameters))
        rows = self._rows.setdefault(request, {})
        for span in spans(len(ids), RECORDS_AT_ONCE):
            unseen = [key for key in ids[span] if key not in rows]
            self.missed |= bool(unseen)
            fresh = self._read_rows(request, unseen)
            for key in ids[span]:
                if row := rows[key]:
                    yield fresh.pop(key) if key in fresh else pickle.loads(row)

    def forget(self, ids: Collection[str] | None) -> None:
        """Drop the rows of some documents, or of all, and everything that is not a document's."""
        self._whole.clear()
        for rows in self._rows.values():
            for key in list(rows) if ids is None else ids:
                rows.pop(key, None)

    def renew(self, ids: Collection[str]) -> None:
        """Read again what ``forget`` would drop."""
        for request in [one for one in self._whole if one.name not in _NEVER_CHANGES]:
            self._read_whole(request)
        for request in self._rows:
            self._read_rows(request, list(ids))

    def _read_whole(self, request: _Request) -> None:
        started = time.monotonic()
        self._whole[request] = list(self.source.stream(request.name, **request.arguments()))
        self.seconds += time.monotonic() - started

    def _read_rows(self, request: _Request, ids: list[str]) -> dict[str, tuple[Any, ...]]:
        started = time.monotonic()
        found = {row[0]: row for row in self.source.each(request.name, ids, **request.arguments())}
        self._rows[request] |= {
            key: pickle.dumps(found[key]) if key in found else None for key in ids
        }
        self.seconds += time.monotonic() - started
        return found
