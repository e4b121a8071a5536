"""Which documents have left a window of time."""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

from graphstar.collection.ledger import Turn

# The newest few documents may not expire more than this share, or this many, on their own word.
UNSUPPORTED_SHARE, UNSUPPORTED_DOCUMENTS = 1 / 5, 2
WITNESS_SHARE, FEWEST_WITNESSES, MOST_WITNESSES = 1 / 20, 3, 200


class Expiry(NamedTuple):
    """The ids that have left the window, and the id of a document whose date is not believed.

    >>> Expiry(["a"]).doubted is None
    True
    """

    ids: list[str]
    doubted: str | None = None


def expiry(turn: Turn, span: timedelta) -> Expiry:
    """What is more than ``span`` older than the newest date that is not in the future.

    A date far ahead of the others may be mistyped, so it counts once more documents bear it out.
    """
    size, now = turn.header.documents, datetime.now(UTC)
    allowed = max(UNSUPPORTED_DOCUMENTS, UNSUPPORTED_SHARE * size)

    @cache
    def older(moment: datetime) -> list[str]:
        try:
            return turn.one("read/before", moment=moment - span)
        except OverflowError:
            return []

    def newest(limit: int) -> dict[str, datetime]:
        # Neo4j orders equal instants by their zones, so these must have the zone of stored dates.
        rows = turn.run("read/newest", now=now, limit=limit)
        return {row["id"]: row["date"].to_native().astimezone(UTC) for row in rows}

    first = [key for moment in newest(1).values() for key in older(moment)]
    if len(first) <= allowed:
        return Expiry(first)
    witnesses = newest(min(max(FEWEST_WITNESSES, int(WITNESS_SHARE * size)), MOST_WITNESSES))
    ends = list(witnesses.values())
    most = len(older(ends[-1])) + allowed
    believed = bisect_left(ends, True, key=lambda end: len(older(end)) <= most)
    return Expiry(older(ends[believed]), next(iter(witnesses)) if believed else None)
