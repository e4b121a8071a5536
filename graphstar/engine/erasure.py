"""Copies a state without what it still holds of removed and replaced documents.

Rows keep their numbers and buffers their room, so the copy behaves and grows as the state would.
Every buffer that is copied starts as zeros, which leaves nothing behind in its unused parts.
"""

from copy import copy

import numpy as np

from graphstar.core.growable import END, START, Column, Directory, Lists, TermRows
from graphstar.core.index import DenseIndex, SparseIndex
from graphstar.core.online import OnlineCover
from graphstar.core.repair import ALIVE
from graphstar.engine.state import State
from graphstar.kernels import kernel
from graphstar.keytable import KeyTable


def erased(state: State) -> State:
    """A shallow copy with the dead rows blank, or the state itself if no row is dead.

    It shares arrays with the state, so it is for saving and must not be updated.
    """
    alive = state.cover.cells.values[:, ALIVE] > 0
    if alive.all():
        return state
    clean = copy(state)
    clean.cover = _cover(state.cover, alive)
    clean.counts = _term_rows(state.counts, alive)
    clean.directory = _directory(state.directory, alive)
    clean.hashes = _blanked(state.hashes, alive)
    clean.digests = _blanked(state.digests, alive)
    clean.days = _blanked(state.days, alive)
    return clean


def _cover(cover: OnlineCover, alive: np.ndarray) -> OnlineCover:
    """A group's vector, postings and edges are in its founder's row, and stay while it has rows."""
    inhabited = cover.copies.values > 0
    clean = copy(cover)
    clean.index = _index(cover.index, alive | inhabited, inhabited)
    clean.founders = _directory(cover.founders, inhabited)
    clean.similarity = _blanked(cover.similarity, inhabited)
    # Enough similarities to known vectors would give a removed one away.
    clean.adjacency = _lists(cover.adjacency, inhabited, inhabited)
    clean.ids = copy(cover.ids)
    clean.ids.offsets, [clean.ids.letters] = _ragged(cover.ids.offsets, [cover.ids.letters], alive)
    return clean


def _index(
    index: DenseIndex | SparseIndex, needed: np.ndarray, inhabited: np.ndarray
) -> DenseIndex | SparseIndex:
    index = copy(index)
    index.norms = _blanked(index.norms, needed)
    if isinstance(index, DenseIndex):
        index.rows, index.scales = _blanked(index.rows, needed), _blanked(index.scales, needed)
        return index
    index.rows = _term_rows(index.rows, needed)
    keys = index.terms.keys[: index.terms.size]
    index.postings = _lists(index.postings, np.ones(len(keys), bool), inhabited)
    bounds = index.postings.bounds.values
    used = bounds[:, END] > bounds[:, START]
    index.postings.bounds = _selected(index.postings.bounds, used)
    index.terms = KeyTable()
    index.terms.intern(keys[used])
    return index


def _blank_like(column: Column, size: int) -> Column:
    blank = copy(column)
    blank.buffer, blank.size = np.zeros(column.buffer.shape, column.buffer.dtype), size
    return blank


def _blanked(column: Column, kept: np.ndarray) -> Column:
    """The column with zeros in the rows that are not ``kept``."""
    clean = _blank_like(column, column.size)
    clean.values[:] = column.values
    clean.values[~kept] = 0
    return clean


def _selected(column: Column, kept: np.ndarray) -> Column:
    """Only the ``kept`` rows of the column."""
    clean = _blank_like(column, int(np.count_nonzero(kept)))
    clean.values[:] = column.values[kept]
    return clean


def _ragged(offsets: Column, pools: list[Column], kept: np.ndarray) -> tuple[Column, list[Column]]:
    """Rows that lie one after another in ``pools``, with those not ``kept`` made empty."""
    lengths = np.diff(offsets.values)
    clean, entries = _blank_like(offsets, offsets.size), np.repeat(kept, lengths)
    clean.values[1:] = np.cumsum(lengths * kept)
    return clean, [_selected(pool, entries) for pool in pools]


def _term_rows(rows: TermRows, kept: np.ndarray) -> TermRows:
    clean = copy(rows)
    clean.indptr, (clean.keys, clean.data) = _ragged(rows.indptr, [rows.keys, rows.data], kept)
    return clean


def _directory(directory: Directory, kept: np.ndarray) -> Directory:
    """Only the keys that lead to ``kept`` rows."""
    keys, clean = directory.table.keys[: directory.table.size], Directory()
    rows = directory.get(keys)
    wanted = (rows >= 0) & kept[rows]
    clean.put(keys[wanted], rows[wanted])
    return clean


def _lists(lists: Lists, owners: np.ndarray, targets: np.ndarray) -> Lists:
    """Only the pairs that lead from the marked ``owners`` to the marked ``targets``, in order."""
    clean = copy(lists)
    clean.bounds = _blanked(lists.bounds, owners)
    clean.targets = _blank_like(lists.targets, lists.targets.size)
    clean.values = _blank_like(lists.values, lists.values.size)
    pools = lists.targets.buffer, lists.values.buffer, clean.targets.buffer, clean.values.buffer
    _copy_pairs(clean.bounds.values, targets, *pools)
    return clean


@kernel()
def _copy_pairs(
    bounds: np.ndarray,
    kept: np.ndarray,
    targets: np.ndarray,
    values: np.ndarray,
    new_targets: np.ndarray,
    new_values: np.ndarray,
) -> None:
    """Copy each list's pairs with ``kept`` targets to the start of its room, and move its end."""
    for row in range(len(bounds)):
        end = bounds[row, START]
        for at in range(bounds[row, START], bounds[row, END]):
            if kept[targets[at]]:
                new_targets[end], new_values[end] = targets[at], values[at]
                end += 1
        bounds[row, END] = end
