"""Scores sparse rows against a tile of earlier places, through an inverted index of that tile.

A tile is small enough for its running scores, and the busy part of its index, to stay in cache.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit

from graphstar.core.prefixes import Placed

_BATCH = 1 << 15
_SCANNED_PER_POSTING = 6


class Candidates(NamedTuple):
    """Pairs of places, grouped by query, with the part of their cosine that the index holds."""

    queries: np.ndarray
    targets: np.ndarray
    scores: np.ndarray


class _Index(NamedTuple):
    starts: np.ndarray
    stops: np.ndarray
    """By term: where its postings end so far. A place is posted after it has been a query."""
    holders: np.ndarray
    """By posting: the place, counted from the start of the tile."""
    shares: np.ndarray


def candidates(placed: Placed, tile: slice, queries: slice, bar: float) -> Iterator[Candidates]:
    """Each query with each earlier place of the tile, if their cosine may reach ``bar``.

    A tile has at most 65,536 places, and ``bar`` is above the prefixes' cap. Batches are of bounded
    size, and each overwrites the one before.
    """
    size = tile.stop - tile.start
    starts = np.zeros(len(placed.levels), np.uint32)
    room = _make_room(placed, tile.start, tile.stop, starts)
    index = _Index(starts, starts.copy(), np.empty(room, np.uint16), np.empty(room, np.float32))
    sums, flags = np.zeros(size, np.float32), np.zeros(size // 8 + 1, np.uint64)
    found = Candidates(*(np.empty(_BATCH + size + 1, t) for t in (np.uint32, np.uint32, "f4")))
    _post(placed, index, tile.start, tile.start, min(tile.stop, queries.start))
    query = queries.start
    while query < queries.stop:
        query, count = _score(
            placed, index, tile.start, query, queries.stop, np.float32(bar),
            sums, flags.view(np.uint8), flags, found,
        )  # fmt: skip
        yield Candidates(*(column[:count] for column in found))


@njit(cache=True, nogil=True)
def _make_room(placed: Placed, first: int, stop: int, starts: np.ndarray) -> int:
    for place in range(first, stop):
        for k in range(placed.starts[place], placed.starts[place + 1]):
            starts[placed.terms[k]] += placed.levels[placed.terms[k]] >= placed.ends[place]
    room = 0
    for term in range(len(starts)):
        starts[term], room = room, room + starts[term]
    return room


@njit(cache=True, nogil=True)
def _post(placed: Placed, index: _Index, base: int, first: int, stop: int) -> None:
    for place in range(first, stop):
        for k in range(placed.starts[place], placed.starts[place + 1]):
            term = placed.terms[k]
            if placed.levels[term] >= placed.ends[place]:
                index.holders[index.stops[term]] = place - base
                index.shares[index.stops[term]] = placed.shares[k]
                index.stops[term] += 1


@njit(cache=True, nogil=True, fastmath={"contract"})
def _score(
    placed: Placed,
    index: _Index,
    base: int,
    query: int,
    stop: int,
    bar: np.float32,
    sums: np.ndarray,
    flags: np.ndarray,
    flag_words: np.ndarray,
    found: Candidates,
) -> tuple[int, int]:
    """Fill ``found`` with a batch; return the next query and the number of pairs."""
    starts, stops, holders, shares = index
    prefix_norms, signatures = placed.prefix_norms[base:], placed.signatures[base:]
    last_end = placed.ends[base + len(sums) - 1]
    count = np.uint64(0)
    while query < stop and count < _BATCH:
        entries = range(placed.starts[query], placed.starts[query + 1])
        end, mass, visits = min(last_end, placed.ends[query]), np.float32(0), 0
        for k in entries:
            term, share = placed.terms[k], placed.shares[k]
            mass += np.float32(placed.levels[term] < end) * share * share
            visits += np.int64(stops[term] - starts[term])
            for p in range(np.uint64(starts[term]), np.uint64(stops[term])):
                sums[holders[p]] += share * shares[p]
        norm, earlier, first = np.sqrt(mass), min(len(sums), query - base), count

        # Collect and clear the sums, by a vectorised scan or by walking the postings again.
        if visits * _SCANNED_PER_POSTING > earlier:
            for j in range(earlier):
                flags[j] = sums[j] + norm * prefix_norms[j] >= bar
            for word in range((earlier + 7) // 8):
                if flag_words[word]:
                    for j in range(8 * word, min(8 * word + 8, earlier)):
                        found.targets[count], found.scores[count] = j, sums[j]
                        count += np.uint64(flags[j])
            for j in range(earlier):
                sums[j] = 0
        else:
            for k in entries:
                term = placed.terms[k]
                for p in range(np.uint64(starts[term]), np.uint64(stops[term])):
                    holder = holders[p]
                    score, sums[holder] = sums[holder], 0
                    found.targets[count], found.scores[count] = holder, score
                    count += np.uint64(score + norm * prefix_norms[holder] >= bar)

        # Prefixes with no term in common add nothing.
        last, count, signature = count, first, placed.signatures[query]
        for c in range(first, last):
            target, score = found.targets[c], found.scores[c]
            found.queries[count], found.targets[count] = query, base + target
            found.scores[count] = score
            count += np.uint64((score >= bar) | (signatures[target] & signature != 0))

        if earlier < len(sums):
            _post(placed, index, base, query, query + 1)
        query += 1
    return query, np.int64(count)
